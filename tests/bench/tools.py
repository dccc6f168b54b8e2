"""The ways to run a command: untraced, under ustack, and under its peers."""
import json
import os
import shutil
import sys
from pathlib import Path

from measure import output_of

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["USTACK_BUILD"]).resolve()
PROVIDER = f"{BUILD}/provider/.libs/libustack.so"


def record(*options: str) -> list[str]:
    return ["ustack", "record", "-o", "out/trace", *options, "--"]


# Each is followed by the command, and writes into the folder `out`.
PREFIXES = {
    "untraced": [],
    "ustack": record(),
    "sampled": record("--sample", "512K"),
    "provider": record("--event", "none:none"),
    "dormant": ["env", f"LD_PRELOAD={PROVIDER}"],
    "heaptrack --raw": ["heaptrack", "--raw", "-o", "out/raw"],
    # Its interpreter can run away.
    "heaptrack": ["prlimit", f"--as={8 << 30}", "heaptrack", "-o", "out/whole"],
    "jemalloc": ["env", "LD_PRELOAD=libjemalloc.so.2"],
    "jeprof": ["env", "LD_PRELOAD=libjemalloc.so.2", "MALLOC_CONF=prof:true,lg_prof_sample:19"],
}


def set_up() -> None:
    os.environ.update(
        USTACK_BUILD=str(BUILD),
        PATH=f"{BUILD}/bin:{os.environ['PATH']}",
        BABELTRACE_PLUGIN_PATH=f"{BUILD}/plugins/.libs",
        LC_ALL="C",
        PYTHONMALLOC="malloc",
        PYTHONHASHSEED="0",
        PERL_HASH_SEED="0",
    )
    for program in "heaptrack sqlite3 jq time redis-server redis-benchmark g++".split():
        if not shutil.which(program):
            sys.exit(
                f"bench: {program} is missing: apt-get install heaptrack sqlite3 jq time "
                "redis-server redis-tools libjemalloc2 g++"
            )


def report_of(trace: str) -> dict:
    """Fails if any operation may be missing."""
    report = json.loads(output_of("ustack", "report", "--format", "json", trace))
    if not report["complete"]:
        sys.exit(f"bench: the trace is incomplete: {report['warnings']}")
    return report


def operations_in(trace: str) -> int:
    summary = report_of(trace)["summary"]
    return summary["allocations"] + summary["frees"]


def heaptrack_file(stem: str) -> Path:
    """It ends in .zst or .gz."""
    return next(Path().glob(f"{stem}.*"))
