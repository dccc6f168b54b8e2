"""What the provider costs with no session, and for comparison what jemalloc's profiler costs."""
import workloads
from tables import heading, row


def run() -> None:
    heading("wall time", "no session, over untraced", "jemalloc's profiler, over jemalloc")
    for name, workload in workloads.chosen().items():
        costs = workload.compare_net("untraced", "dormant", "jemalloc", "jeprof")
        untraced, dormant, jemalloc, jeprof = (cost.wall for cost in costs.values())
        row(name, f"{dormant / untraced:.2f}", f"{jeprof / jemalloc:.2f}")
