"""The report of a million distinct stacks, against heaptrack_print's."""
import os

from measure import commands_in_turns
from tables import heading, row, target
from tools import heaptrack_file
from workloads import Workload, compiled


def thicket() -> Workload:
    # With optimisation its calls would become jumps, and its stacks all the same.
    return Workload([compiled("../../programs/formats/thicket.c", "-O0"), "20"])


def run() -> None:
    thicket().under("heaptrack")
    file = heaptrack_file("out/whole")
    os.rename(file, file.name)
    thicket().under("ustack")
    costs = commands_in_turns(
        heaptrack_print=["heaptrack_print", file.name], ustack=["ustack", "report", "out/trace"]
    )
    heading("1,048,576 distinct stacks", "seconds", "peak memory, MiB")
    for tool, cost in costs.items():
        row(tool, f"{cost.wall:.2f}", f"{cost.peak_mib:.0f}")
    theirs, ours = costs.values()
    target("stacks", "time", ours.wall / theirs.wall, 1)
    target("stacks", "peak memory", ours.peak_mib / theirs.peak_mib, 1)
