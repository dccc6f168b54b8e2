"""The percentiles of one call's time, from one run in each way of recording."""
from measure import OUTPUT, folder_empty, timed
from tables import heading, row
from tools import record
from workloads import compiled

WAYS = {
    "packed": [],
    "--event": ["--event", "none:none"],
    "--per-call": ["--per-call"],
    "--sample 512K": ["--sample", "512K"],
}


def percentiles_ns(prefix: list[str]) -> dict[str, list[int]]:
    folder_empty("out")
    timed([*prefix, compiled("latency.c")])
    lines = (line.split() for line in OUTPUT.read_text().splitlines())
    return {call: list(map(int, rest)) for call, *rest in lines if call in ("malloc", "free")}


def percentiles_print(title: str, call: str, ns: list[int]) -> None:
    median, high, higher, worst = ns
    row(title, call, f"{median} ns", f"{high} ns", f"{higher / 1e3:.1f} µs", f"{worst // 1000} µs")


def run() -> None:
    heading("recording", "call", "median", "99%", "99.99%", "worst")
    untraced = percentiles_ns([])
    for call, ns in untraced.items():
        percentiles_print("untraced: the call itself", call, ns)
    for way, options in WAYS.items():
        for call, ns in percentiles_ns(record("--no-block", *options)).items():
            percentiles_print(f"{way} adds", call, [a - b for a, b in zip(ns, untraced[call])])
