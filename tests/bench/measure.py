"""Runs commands in turns, and measures what each costs."""
import ctypes
import math
import os
import resource
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import Callable, NamedTuple

from series import Series

RUNS = int(os.environ.get("RUNS", 5))
PR_SET_CHILD_SUBREAPER = 36
OUTPUT = Path("output")


class Cost(NamedTuple):
    wall: float
    # Of the command and of every process that it starts, whether it waits for them or not.
    cpu: float
    # Only weighed() measures it.
    peak_mib: float = math.nan


class Costs(NamedTuple):
    wall: Series
    cpu: Series
    peak_mib: Series


def adopt_orphans() -> None:
    """Makes daemons and their workers our children, so that their processor time comes to us."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        sys.exit("bench: cannot adopt orphans")


def orphans_reap() -> None:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], meanwhile: Callable[[], None] | None = None) -> Cost:
    """Runs a command that must succeed. What it prints is left in OUTPUT."""
    with OUTPUT.open("w") as output:
        cpu, begin = children_cpu(), time.monotonic()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            if meanwhile:
                meanwhile()
        except BaseException:
            child.terminate()
            raise
        child.wait()
        wall = time.monotonic() - begin
    orphans_reap()
    if child.returncode:
        sys.exit(f"bench: `{' '.join(command)}` failed:\n{OUTPUT.read_text(errors='replace')}")
    return Cost(wall, children_cpu() - cpu)


def weighed(command: list[str]) -> Cost:
    """A child of ours would start from our own peak of memory, so `time` stands between."""
    cost = timed(["/usr/bin/time", "-f", "%M", "-o", "peak", *command])
    return cost._replace(peak_mib=int(Path("peak").read_text()) / 1024)


def in_turns(contenders: dict[str, Callable[[], Cost]], rounds: int = RUNS) -> dict[str, Costs]:
    """Runs each once in a round. Every other round goes backwards, so that none is always first."""
    costs: dict[str, list[Cost]] = {name: [] for name in contenders}
    for index in range(rounds):
        for name in reversed(contenders) if index % 2 else contenders:
            costs[name].append(contenders[name]())
    return {name: Costs(*map(Series, zip(*runs))) for name, runs in costs.items()}


def commands_in_turns(**commands: list[str]) -> dict[str, Costs]:
    return in_turns({name: partial(weighed, words) for name, words in commands.items()})


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def folder_empty(name: str) -> None:
    shutil.rmtree(name, ignore_errors=True)
    os.mkdir(name)
