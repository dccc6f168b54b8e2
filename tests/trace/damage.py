"""Damages the files of a trace.

usage: damage.py random SEED STREAM INDEX METADATA
       damage.py rename FILE [OLD NEW]...
"""
import random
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


def rename(path, *names):
    data = Path(path).read_bytes()
    for old, new in zip(names[::2], names[1::2]):
        data = data.replace(old.encode(), new.encode().ljust(len(old)))
    Path(path).write_bytes(data)


{"random": damage_randomly, "rename": rename}[sys.argv[1]](*sys.argv[2:])
