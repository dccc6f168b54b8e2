"""What each tool costs on /bin/true. ustack starts and stops its daemons each time."""
from tables import heading, row, target
from workloads import NOTHING


def run() -> None:
    costs = NOTHING.compare("heaptrack", "ustack", "heaptrack --raw", "provider")
    heading("on /bin/true", "wall time, seconds", "CPU time of all processes")
    for tool, cost in costs.items():
        row(tool, f"{cost.wall:.3f}", f"{cost.cpu:.3f}")
    target("fixed", "wall time", costs["ustack"].wall / costs["heaptrack"].wall, 0.5)
