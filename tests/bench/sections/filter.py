"""What the symbolizing filter adds to Babeltrace's reading of a per-call trace."""
from hand_made_session import daemon
from measure import commands_in_turns
from sections.per_call import per_call_record
from tables import heading, row


def run() -> None:
    with daemon():
        per_call_record()
    alone, filtered = commands_in_turns(
        alone="babeltrace2 per-call -c sink.utils.dummy".split(),
        filtered="babeltrace2 per-call -c filter.ustack.symbolize -c sink.utils.dummy".split(),
    ).values()
    heading("a per-call trace of python3", "Babeltrace alone", "with the filter", "ratio")
    row("seconds", f"{alone.wall:.2f}", f"{filtered.wall:.2f}", f"{filtered.wall / alone.wall:.2f}")
