"""usage: random_graphs.py PROGRAM SEED [OPTION]...

Has PROGRAM (programs/leaks/graph.c) build a random graph under `ustack record --leaks OPTION...`,
and holds the report against the definitions, which are applied here by brute force.
"""

import json
import random
import subprocess
import sys
from collections import Counter
from typing import Any

BLOCKS = 400
FIRST_SIZE = 256
SLOTS = 32
ROOTS = {-1: "north", -2: "east", -3: "south", -4: "west"}
# The start, and one word in, count alike. The others lie in the middle.
OFFSETS = [0] * 8 + [8, 20, 128]

Edges = dict[int, set[int]]


def distances(edges: Edges, start: int) -> dict[int, int]:
    found, queue = {start: 0}, [start]
    for node in queue:
        for other in edges[node] - found.keys():
            found[other] = found[node] + 1
            queue.append(other)
    return found


def pointers_draw(chance: random.Random) -> list[tuple[int, int, int, int]]:
    """Most pointers stay nearby, which makes rings, and islands that no root reaches."""
    pointers = [
        (root, slot, chance.randrange(BLOCKS), chance.choice(OFFSETS))
        for root in ROOTS
        for slot in chance.sample(range(SLOTS), 8)
    ]
    for block in range(BLOCKS):
        for slot in chance.sample(range(SLOTS), chance.choice([0, 1, 1, 2, 2, 3])):
            reach = BLOCKS if chance.random() < 0.04 else 4
            target = (block + chance.randint(-reach, reach)) % BLOCKS
            pointers.append((block, slot, target, chance.choice(OFFSETS)))
    return pointers


def keeper_check(block: int, site: Any, by_root: dict[int, dict[int, int]]) -> bool:
    """Returns whether the block is shared."""
    (keeper,) = site["kept_by"]
    reach = {ROOTS[root]: found[block] for root, found in by_root.items() if block in found}
    assert reach.get(keeper["root"]) == min(reach.values()), (block, keeper, reach)
    assert keeper["kind"] == ("thread-local" if keeper["root"] == "west" else "global"), keeper
    assert (keeper["blocks"], keeper["bytes"]) == (1, FIRST_SIZE + block), keeper
    assert keeper["shared_blocks"] == (len(reach) > 1), (block, keeper, reach)
    assert len(keeper["through"]) == min(reach[keeper["root"]] - 1, 6), (block, keeper, reach)
    return len(reach) > 1


def main(program: str, seed: str, *options: str) -> None:
    pointers = pointers_draw(random.Random(int(seed)))
    text = "\n".join([str(BLOCKS), *(" ".join(map(str, pointer)) for pointer in pointers)])
    trace = f"graph-{seed}"
    record = ["ustack", "record", "--leaks", "-o", trace, *options, "--", program]
    subprocess.run(record, input=text, text=True, check=True)
    report = json.loads(subprocess.check_output(["ustack", "report", "-f", "json", trace]))
    block_of = {
        index: site["unfreed_bytes"] - FIRST_SIZE
        for index, site in enumerate(report["sites"])
        if report["frames"][site["stack"][0]]["function"] == "make"
    }
    sites = {block: report["sites"][index] for index, block in block_of.items()}
    assert sorted(sites) == list(range(BLOCKS))

    strong: Edges = {node: set() for node in [*ROOTS, *sites]}
    every: Edges = {node: set() for node in strong}
    for source, _, target, offset in pointers:
        every[source].add(target)
        if offset <= 8:
            strong[source].add(target)
    by_root = {root: distances(strong, root) for root in ROOTS}
    reachable = set().union(*by_root.values())
    leaked = sites.keys() - set().union(*(distances(every, root) for root in ROOTS))
    below = {block: distances(every, block).keys() & leaked for block in leaked}
    seen: Counter[str] = Counter()

    for block, site in sites.items():
        kind = "reachable" if block in reachable else "leaked" if block in leaked else "maybe_leaked"
        for key in "reachable", "leaked", "maybe_leaked":
            assert site[f"{key}_blocks"] == (key == kind), (block, kind, site)
        seen[kind] += 1
        if kind == "reachable":
            seen["shared" if keeper_check(block, site, by_root) else "sole"] += 1
            way = [block_of[step] for step in site["kept_by"][0]["through"]]
            assert all(b in strong[a] for a, b in zip(way, way[1:])), (block, way)
        elif kind == "leaked":
            above = {other for other in leaked if block in below[other]}
            if above <= below[block]:
                assert sum(not sites[other]["indirect_blocks"] for other in above) == 1, above
                seen["ring"] += len(above) > 1
            else:
                assert site["indirect_blocks"] == 1, block
    for part in report["leaks"]:
        first = block_of[part["first_site"]]
        assert not sites[first]["indirect_blocks"] and block_of[part["site"]] in below[first], part
    assert len(report["leaks"]) == len(leaked)
    assert len(+seen) == 6, f"this seed's graph lacks some kind of block: {seen}"


main(*sys.argv[1:])
