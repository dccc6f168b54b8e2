"""The programs that the tools are measured on."""
import functools
import os
import socket
import sys
import time
from pathlib import Path
from typing import Callable, NamedTuple

from measure import OUTPUT, RUNS, Cost, Costs, folder_empty, in_turns, output_of, timed
from tools import HERE, PREFIXES

PROGRAMS = HERE / "programs"
REDIS_SOCKET = "redis.socket"
REDIS_START_S = 60


class Workload(NamedTuple):
    command: list[str]
    # What to do while the command runs.
    meanwhile: Callable[[], None] | None = None
    # heaptrack records only the first process.
    is_one_process: bool = True

    def under(self, tool: str) -> Cost:
        """Leaves what the tool writes in the folder `out`."""
        folder_empty("out")
        cost = timed(PREFIXES[tool] + self.command, self.meanwhile)
        said = OUTPUT.read_text(errors="replace")
        if tool in ("ustack", "sampled") and "no events lost" not in said:
            sys.exit(f"bench: the trace is incomplete:\n{said}")
        return cost

    def compare(self, *tools: str, rounds: int = RUNS) -> dict[str, Costs]:
        return in_turns({tool: functools.partial(self.under, tool) for tool in tools}, rounds)

    def compare_net(self, *tools: str, rounds: int = RUNS) -> dict[str, Costs]:
        """As compare(), less each tool's fixed cost."""
        return {
            tool: costs._replace(
                wall=costs.wall - fixed_cost(tool).wall.median,
                cpu=costs.cpu - fixed_cost(tool).cpu.median,
            )
            for tool, costs in self.compare(*tools, rounds=rounds).items()
        }


NOTHING = Workload(["/bin/true"])


@functools.cache
def fixed_cost(tool: str) -> Costs:
    return NOTHING.compare(tool)[tool]


@functools.cache
def compiled(source: str, optimisation: str = "-O2") -> str:
    program = f"./{Path(source).stem}"
    compiler = "g++" if source.endswith(".cpp") else "gcc"
    output_of(compiler, optimisation, "-g", "-pthread", "-o", program, f"{PROGRAMS}/{source}")
    return program


def python3(batches: int = 130) -> Workload:
    return Workload(["/usr/bin/python3", f"{PROGRAMS}/objects.py", str(batches)])


def sqlite3() -> Workload:
    return Workload(["sqlite3", ":memory:", f".read '{PROGRAMS}/rows.sql'"])


def perl() -> Workload:
    return Workload(["perl", f"{PROGRAMS}/words.pl"])


def containers() -> Workload:
    return Workload([compiled("containers.cpp")])


def compiler() -> Workload:
    """The compiler proper, without the g++ that would start it: heaptrack follows no children."""
    output_of("g++", "-O2", "-E", "-o", "containers.ii", f"{PROGRAMS}/containers.cpp")
    cc1plus = output_of("g++", "-print-prog-name=cc1plus").strip()
    return Workload([cc1plus, *"-fpreprocessed -quiet -O2 -g -o out.s containers.ii".split()])


def redis_load() -> None:
    deadline = time.monotonic() + REDIS_START_S
    with socket.socket(socket.AF_UNIX) as control:
        while control.connect_ex(REDIS_SOCKET):
            if time.monotonic() > deadline:
                sys.exit(f"bench: redis did not start:\n{OUTPUT.read_text()}")
            time.sleep(0.002)
        try:
            load = f"-s {REDIS_SOCKET} -t set,get,lpush,lpop -r 100000 -P 16 -n 200000 -q"
            output_of("redis-benchmark", *load.split())
        finally:
            # At a signal redis would wait for the next tick of its timer.
            control.sendall(b"SHUTDOWN NOSAVE\r\n")
            control.recv(1)


def redis() -> Workload:
    server = ["redis-server", "--port", "0", "--unixsocket", REDIS_SOCKET, "--save", ""]
    return Workload(server, redis_load)


def build() -> Workload:
    make = ["make", "-B", "-j2", "-f", f"{PROGRAMS}/build.mk"]
    return Workload(["env", "-u", "MAKEFLAGS", *make], is_one_process=False)


MAKERS = {
    "python3": python3,
    "sqlite3": sqlite3,
    "perl": perl,
    "c++": containers,
    "compiler": compiler,
    "redis": redis,
    "build": build,
}


def chosen() -> dict[str, Workload]:
    """Those that $WORKLOADS names, or all. Each runs for a second or two."""
    names = os.environ.get("WORKLOADS", "").split() or list(MAKERS)
    if set(names) - set(MAKERS):
        sys.exit(f"bench: the workloads are: {' '.join(MAKERS)}")
    return {name: MAKERS[name]() for name in names}
