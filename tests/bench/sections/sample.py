"""What `--sample 512K` costs.

A few percent drown in the noise of times, so the cost is also taken from a profile of the program:
all its samples, over those outside ustack's library. Noise slows both alike. That leaves out what
the library has libc and the kernel do, and the collector, which are in the times. Instructions
cannot be counted instead: valgrind refuses the `mremap` by which a thread gets its ring.
"""
import shutil
import subprocess
import sys

import workloads
from measure import output_of
from series import Series, worst
from tables import heading, row, target

LIMIT = 1.03
PROFILER = "perf record -q -e cpu-clock -F 10000 --no-buildid -o out/profile --".split()


def can_profile() -> bool:
    trial = ["perf", "record", "-q", "-e", "cpu-clock", "-o", "trial.profile", "-B", "/bin/true"]
    if shutil.which("perf") and not subprocess.run(trial, capture_output=True).returncode:
        return True
    print("bench: no profiles: they need linux-perf, and the right to use it", file=sys.stderr)
    return False


def ratio_by_profile(workload: workloads.Workload) -> Series:
    workload._replace(command=PROFILER + workload.command).under("sampled")
    samples = output_of(*"perf script -i out/profile -F ip,dso".split()).splitlines()
    return Series([len(samples) / sum("libustack" not in sample for sample in samples)])


def run() -> None:
    times, profiles = {}, {}
    has_profiler = can_profile()
    heading("--sample 512K, over untraced", "wall time", "CPU time of all processes", "by profile")
    for name, workload in workloads.chosen().items():
        untraced, sampled = workload.compare_net("untraced", "sampled").values()
        times[name] = sampled.wall / untraced.wall
        if has_profiler:
            profiles[name] = ratio_by_profile(workload)
        by_profile = f"{profiles[name]:.3f}" if has_profiler else ""
        row(name, f"{times[name]:.3f}", f"{sampled.cpu / untraced.cpu:.3f}", by_profile)

    for title, ratios in ("wall time", times), ("by profile", profiles):
        if ratios:
            name, ratio = worst(ratios)
            target("sample", f"{title}, worst: {name}", ratio, LIMIT, ".3f")
