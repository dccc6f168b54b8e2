"""The time of a report, against heaptrack_print's, and the size of a trace."""
import os
import re
import shutil
from pathlib import Path

import workloads
from measure import OUTPUT, commands_in_turns
from series import Series, geometric_mean, worst
from tables import heading, row, target
from tools import heaptrack_file, report_of


def trace_bytes(trace: str) -> int:
    """Copies of binaries are left out: heaptrack keeps none."""
    files = (path for path in Path(trace).rglob("*") if path.is_file())
    return sum(path.stat().st_size for path in files if "debug" not in path.parts)


def run() -> None:
    ratios, sizes, size_rows = {}, {}, []
    heading("workload", "heaptrack_print, seconds", "ustack report", "ratio", "of CPU times")
    for name, workload in workloads.chosen().items():
        workload.under("ustack")
        shutil.rmtree("trace", ignore_errors=True)
        os.rename("out/trace", "trace")
        summary = report_of("trace")["summary"]
        operations = summary["allocations"] + summary["frees"]
        sizes[name] = Series([trace_bytes("trace") / operations])
        size_row = [name, f"{summary['allocations']:,}", "", f"{sizes[name]:.2f}", ""]
        size_rows.append(size_row)

        report = ["ustack", "report", "trace"]
        if not workload.is_one_process:
            ours = commands_in_turns(ours=report)["ours"].wall
            row(name, "it follows no children", f"{ours:.2f}", "", "")
            continue
        workload.under("heaptrack")
        file = heaptrack_file("out/whole")
        counted = re.search(r"\sallocations:\s*(\d+)", OUTPUT.read_text(errors="replace"))
        size_row[2] = f"{int(counted[1]):,}"
        size_row[4] = f"{file.stat().st_size / operations:.2f}"
        costs = commands_in_turns(theirs=["heaptrack_print", str(file)], ours=report)
        theirs, ours = costs["theirs"].wall, costs["ours"].wall
        ratios[name] = ours / theirs
        cpu = costs["ours"].cpu / costs["theirs"].cpu
        row(name, *(f"{figure:.2f}" for figure in (theirs, ours, ratios[name], cpu)))

    heading("workload", "allocations", "heaptrack's count", "bytes an operation", "heaptrack's")
    for size_row in size_rows:
        row(*size_row)

    if ratios:
        target("report", "geometric mean", geometric_mean(ratios.values()), 0.40)
    name, size = worst(sizes)
    target("bytes", "geometric mean", geometric_mean(sizes.values()), 1)
    target("bytes", f"worst: {name}", size, 2)
