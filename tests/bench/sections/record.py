"""What recording adds to a run, against `heaptrack --raw`, which is heaptrack's cheapest way."""
import workloads
from series import Series, geometric_mean, worst
from tables import heading, row, target

PEER = "heaptrack --raw"
CLOCKS = {"wall": "wall time", "cpu": "CPU time of all processes"}


def run() -> None:
    ratios: dict[str, dict[str, Series]] = {clock: {} for clock in CLOCKS}
    heading("workload", "seconds", "untraced", f"{PEER} adds", "ustack record adds", "ratio")
    for name, workload in workloads.chosen().items():
        peers = [PEER] if workload.is_one_process else []
        costs = workload.compare_net("ustack", "untraced", *peers)
        for clock in CLOCKS:
            untraced = getattr(costs["untraced"], clock)
            ours = getattr(costs["ustack"], clock) - untraced
            if not peers:
                row(name, clock, f"{untraced:.2f}", "it follows no children", f"{ours:.2f}", "")
                continue
            theirs = getattr(costs[PEER], clock) - untraced
            ratio = ratios[clock][name] = ours / theirs
            row(name, clock, *(f"{figure:.2f}" for figure in (untraced, theirs, ours, ratio)))

    for clock, title in CLOCKS.items():
        if ratios[clock]:
            name, ratio = worst(ratios[clock])
            mean = geometric_mean(ratios[clock].values())
            target("record", f"{title}, geometric mean", mean, 0.10, ".3f")
            target("record", f"{title}, worst: {name}", ratio, 0.20, ".3f")
