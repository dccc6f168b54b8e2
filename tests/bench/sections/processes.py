"""What recording costs a process, apart from its calls."""
from pathlib import Path

from measure import OUTPUT
from tables import heading, row
from tools import report_of
from workloads import Workload, compiled

# As in processes.c.
CALLS_A_THREAD = 100_000


def starts_measure(program: str) -> None:
    Path("script").write_text("ls / | sort; date; basename /a/b\n" * 250)
    heading("seconds", "untraced", "ustack record", "ratio", "with the provider, one run")
    for title, workload in (
        ("2,000 forks", Workload([program, "forks", "2000"])),
        ("a script of 1,000 short programs", Workload(["sh", "script"])),
    ):
        untraced, ours = (cost.wall for cost in workload.compare_net("untraced", "ustack").values())
        provider = workload.compare_net("provider", rounds=1)["provider"].wall
        row(title, f"{untraced:.2f}", f"{ours:.2f}", f"{ours / untraced:.2f}", f"{provider:.2f}")


def address_space_kib(program: str, tool: str) -> int:
    Workload([program, "size", "1"]).under(tool)
    return int(OUTPUT.read_text().split()[0])


def crowds_measure(program: str) -> None:
    heading("crowd", "allocations made", "recorded, in a complete trace")
    for threads, processes in (200, 1), (1, 48):
        Workload(["sh", "-c", f"{program} crowd {threads} & " * processes + "wait"]).under("ustack")
        report = report_of("out/trace")
        recorded = sum(
            site["allocations"]
            for site in report["sites"]
            if report["frames"][site["stack"][0]].get("function") == "churn"
        )
        made = threads * processes * CALLS_A_THREAD
        row(f"processes: {processes}, threads in each: {threads}", f"{made:,}", f"{recorded:,}")


def run() -> None:
    program = compiled("processes.c")
    starts_measure(program)
    heading("a small program", "address space added")
    for tool in "ustack", "provider":
        added = address_space_kib(program, tool) - address_space_kib(program, "untraced")
        row(tool, f"{added / 1024:.1f} MiB")
    crowds_measure(program)
