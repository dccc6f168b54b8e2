"""How the report's time and memory grow with the length of the trace."""
from measure import commands_in_turns
from sections.live import live_set_report
from tables import heading, row


def run() -> None:
    once, tenfold = commands_in_turns(
        once=live_set_report(100_000, 4_000_000), tenfold=live_set_report(100_000, 40_000_000)
    ).values()
    heading("report, 100,000 live blocks", "8 M operations", "80 M operations", "ratio")
    row("seconds", f"{once.wall:.2f}", f"{tenfold.wall:.2f}", f"{tenfold.wall / once.wall:.1f}")
    ratio = tenfold.peak_mib / once.peak_mib
    row("MiB", f"{once.peak_mib:.0f}", f"{tenfold.peak_mib:.0f}", f"{ratio:.2f}")
