"""Damages the files of a trace.

usage: damage.py random SEED STREAM INDEX METADATA
       damage.py anywhere SEED FOLDER
       damage.py flip FILE OFFSET
       damage.py flip-batch STREAM PID
       damage.py rename FILE [OLD NEW]...
"""
import random
import re
import sys
from pathlib import Path

PACKET_BYTES = 16384
PACKET_HEADER_BYTES = 100


def damage_randomly(seed, stream, index, metadata):
    chance = random.Random(int(seed))
    path = Path(chance.choice([stream, stream, stream, stream, index, metadata]))
    data = bytearray(path.read_bytes())
    for _ in range(chance.choice([1, 1, 3, 30])):
        at = chance.randrange(len(data))
        if chance.random() < 0.4:
            at = at - at % PACKET_BYTES + chance.randrange(PACKET_HEADER_BYTES)
        size = chance.choice([1, 1, 8, 300])
        junk = chance.choice([chance.randbytes(size), bytes(size), b"\xff" * size])
        data[at:at + size] = junk
    if chance.random() < 0.2:
        del data[chance.randrange(len(data)):]
    path.write_bytes(data)


def flip(path: str, offset: str) -> None:
    data = bytearray(Path(path).read_bytes())
    data[int(offset)] ^= 1
    Path(path).write_bytes(data)


def flip_batch(path: str, pid: str) -> None:
    """Flips a bit amid the second packet's longest event. Each event starts with its pid."""
    packet = Path(path).read_bytes()[PACKET_BYTES:2 * PACKET_BYTES]
    starts = [found.start() for found in re.finditer(re.escape(int(pid).to_bytes(4, sys.byteorder)), packet)]
    start, end = max(zip(starts, starts[1:]), key=lambda event: event[1] - event[0])
    flip(path, str(PACKET_BYTES + (start + end) // 2))


def damage_anywhere(seed: str, folder: str) -> None:
    """Flips a bit of one file, cuts it or removes it. Zero bytes are mostly padding."""
    chance = random.Random(int(seed))
    files = [p for p in sorted(Path(folder).rglob("*")) if "debug" not in p.relative_to(folder).parts]
    path = chance.choice([p for p in files if p.is_file() and p.stat().st_size])
    data = bytearray(path.read_bytes())
    at = chance.choice([at for at, byte in enumerate(data) if byte])
    how = chance.choice(["flip", "flip", "flip", "cut", "remove"])
    print(how, path, at)
    data[at] ^= 1 << chance.randrange(8)
    path.write_bytes(data[:at] if how == "cut" else data)
    if how == "remove":
        path.unlink()


def rename(path, *names):
    data = Path(path).read_bytes()
    for old, new in zip(names[::2], names[1::2]):
        data = data.replace(old.encode(), new.encode().ljust(len(old)))
    Path(path).write_bytes(data)


COMMANDS = {"random": damage_randomly, "anywhere": damage_anywhere, "flip": flip,
            "flip-batch": flip_batch, "rename": rename}
COMMANDS[sys.argv[1]](*sys.argv[2:])
