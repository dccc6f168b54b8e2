"""Sessions made with the `lttng` command, in a daemon of the benchmark's own."""
import contextlib
import os
import shutil
import subprocess
import sys
import time
from typing import Iterator

from measure import OUTPUT, Cost, output_of, timed

CHANNEL = "--subbuf-size=8M --num-subbuf=16 --blocking-timeout=10000000"


@contextlib.contextmanager
def daemon() -> Iterator[None]:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["lttng-sessiond", "--no-kernel"], **quiet) as process:
        try:
            while subprocess.run(["lttng", "--no-sessiond", "list"], **quiet).returncode:
                if process.poll() is not None:
                    sys.exit("bench: lttng-sessiond did not start")
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


def timed_in_session(name: str, events: str, preload: str, command: list[str]) -> Cost:
    """Times the command alone, in a session that loses nothing. The trace is the folder `name`."""
    shutil.rmtree(name, ignore_errors=True)
    output_of("lttng", "create", name, f"--output={os.path.abspath(name)}")
    output_of("lttng", "enable-channel", "-u", *CHANNEL.split(), "main")
    output_of("lttng", "enable-event", "-u", "-c", "main", f"{events},lttng_ust_statedump:*")
    output_of("lttng", *"add-context -u -t vpid -t vtid -t ip".split())
    output_of("lttng", "start")
    preloaded = ["env", "LTTNG_UST_ALLOW_BLOCKING=1", f"LD_PRELOAD={preload}"]
    # The first program pays for the buffers.
    output_of(*preloaded, "/bin/true")
    cost = timed(preloaded + command)
    timed(["lttng", "stop"])
    if "discarded" in OUTPUT.read_text():
        sys.exit(f"bench: {OUTPUT.read_text()}")
    output_of("lttng", "destroy")
    return cost
