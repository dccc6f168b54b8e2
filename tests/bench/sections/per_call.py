"""What the per-call form adds to a run, against LTTng's libc wrapper, which records no stack."""
from hand_made_session import daemon, timed_in_session
from measure import Cost, in_turns, timed
from tables import heading, row, target
from tools import PROVIDER, operations_in
from workloads import python3

COMMAND = python3(25).command
WRAPPER = "liblttng-ust-libc-wrapper.so"


def per_call_record() -> Cost:
    return timed_in_session("per-call", "ustack:*", PROVIDER, COMMAND)


def run() -> None:
    with daemon():
        wrapper, untraced, per_call = in_turns(
            {
                "wrapper": lambda: timed_in_session("libc", "lttng_ust_libc:*", WRAPPER, COMMAND),
                "untraced": lambda: timed(COMMAND),
                "per-call": per_call_record,
            }
        ).values()
    theirs, ours = wrapper.wall - untraced.wall, per_call.wall - untraced.wall
    events = f"python3, {operations_in('per-call') / 1e6:.1f} M events"
    heading(events, "LTTng's libc wrapper", "the per-call form", "ratio")
    row("seconds added", f"{theirs:.2f}", f"{ours:.2f}", f"{ours / theirs:.2f}")
    target("per_call", "wall time", ours / theirs, 1.8)
