"""How the report's time and memory grow with the number of live blocks."""
import os
import shutil

from measure import commands_in_turns
from tables import heading, row, target
from workloads import Workload, compiled


def live_set_report(blocks: int, replacements: int = 0) -> list[str]:
    """Records live_set, and returns the command that reports on it."""
    trace = f"live-{blocks}-{replacements}"
    Workload([compiled("live_set.c"), str(blocks), str(replacements)]).under("ustack")
    shutil.rmtree(trace, ignore_errors=True)
    os.rename("out/trace", trace)
    return ["ustack", "report", trace]


def run() -> None:
    blocks = {"few": 1000, "once": 2_000_000, "tenfold": 20_000_000}
    costs = commands_in_turns(**{name: live_set_report(count) for name, count in blocks.items()})
    heading("live blocks", "report, seconds", "peak memory, MiB", "bytes for each block")
    for name in "once", "tenfold":
        cost = costs[name]
        each = (cost.peak_mib - costs["few"].peak_mib).median * 2**20 / blocks[name]
        row(f"{blocks[name]:,}", f"{cost.wall:.2f}", f"{cost.peak_mib:.0f}", f"{each:.0f}")
    target("live", "time", costs["tenfold"].wall / costs["once"].wall, 11, ".1f")
