"""Prints Markdown tables, and keeps the rows of the closing one."""
import math

from series import Series

# In the order of the closing table.
MEASURES = {
    "record": "time added by recording, over `heaptrack --raw`'s",
    "report": "report time, over `heaptrack_print`'s",
    "bytes": "bytes an operation",
    "sample": "`--sample 512K`, over the untraced run",
    "fixed": "fixed cost, over plain `heaptrack`'s",
    "stacks": "report of a million distinct stacks, over `heaptrack_print`'s",
    "live": "report time at 20 million live blocks, over that at 2 million",
    "per_call": "time added by the per-call form, over LTTng's stackless wrapper's",
}
target_rows: dict[str, list[tuple[str, ...]]] = {key: [] for key in MEASURES}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    row(*["---"] * len(titles))


def target(measure: str, part: str, value: Series, limit: float, digits: str = ".2f") -> None:
    """Adds a row to the closing table. The target is met if the median is at most the limit."""
    verdict = "met" if value.median <= limit else "missed"
    if math.isnan(value.median):
        verdict = "lost in noise"
    elif value.straddles(limit):
        verdict += ", within the spread"
    target_rows[measure].append((part, format(value, digits), f"{limit:g}", verdict))


def print_targets() -> None:
    if any(target_rows.values()):
        heading("measure", "of", "measured", "target", "result")
    for measure, rows in target_rows.items():
        for index, cells in enumerate(rows):
            row("" if index else MEASURES[measure], *cells)
