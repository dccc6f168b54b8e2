"""Finding leaks, against Memcheck, and how the report of a census grows with the heap."""
import os
import shutil
import subprocess
import sys

import workloads
from measure import Cost, commands_in_turns, folder_empty, in_turns, timed
from tables import heading, row
from tools import HERE, record


def leaks_find(workload: workloads.Workload) -> Cost:
    folder_empty("out")
    recording = timed(record("--leaks") + workload.command, workload.meanwhile)
    report = timed(["ustack", "report", "--by", "leaked", "out/trace"])
    return report._replace(wall=recording.wall + report.wall, cpu=recording.cpu + report.cpu)


def census_report(blocks: int) -> list[str]:
    folder_empty("out")
    timed([*record("--leaks"), workloads.compiled("linked_set.c"), str(blocks)])
    os.rename("out/trace", f"census-{blocks}")
    return ["ustack", "report", f"census-{blocks}"]


def run() -> None:
    if not shutil.which("valgrind"):
        print("bench: leaks is skipped: apt-get install valgrind", file=sys.stderr)
        return
    heading("seconds", "valgrind --leak-check=full, one run", "record --leaks and report", "ratio")
    for name, workload in workloads.chosen().items():
        # Only plain commands: neither a server nor a build.
        if workload.is_one_process and not workload.meanwhile:
            theirs = timed(["valgrind", "--leak-check=full", *workload.command]).wall
            ours = in_turns({name: lambda: leaks_find(workload)})[name].wall
            row(name, f"{theirs:.1f}", f"{ours:.2f}", f"{ours / theirs:.2f}")

    once, tenfold = commands_in_turns(
        once=census_report(500_000), tenfold=census_report(5_000_000)
    ).values()
    heading("report with a census, two pointers a block", "0.5 M blocks", "5 M blocks", "ratio")
    row("seconds", f"{once.wall:.2f}", f"{tenfold.wall:.2f}", f"{tenfold.wall / once.wall:.1f}")
    ratio = tenfold.peak_mib / once.peak_mib
    row("MiB", f"{once.peak_mib:.0f}", f"{tenfold.peak_mib:.0f}", f"{ratio:.1f}")
    subprocess.run([HERE / "leaks"], check=True)
