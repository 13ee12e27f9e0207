"""This build of solverd against another, in turns, so that a regression shows before it lands."""

import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from checks.server import Server

from . import batches, rate, tables, workloads
from .client import LeanClient
from .measure import Contender, agreeing, arguments, creating, heading, medians, ms, row
from .race import solve


class Race:
    """Each method prints rows of the table. `servers` are the other build's and this one's."""

    def __init__(self, servers: list[Server], shapes: list[str], scale: float, runs: int) -> None:
        self.servers = servers
        self.shapes = shapes
        self.scale = scale
        self.runs = runs

    def compare(self, name: str, contenders: list[Contender]) -> None:
        # The second starts while the first's threads still spin, so each goes first for half the time.
        forwards = medians(self.runs, *contenders)
        backwards = medians(self.runs, *reversed(contenders))
        other, this = map(statistics.mean, zip(forwards, reversed(backwards), strict=True))
        row(name, ms(other), ms(this), f"{other / this:.2f}x")

    def solves(self, front: str) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "input")
            for shape in self.shapes:
                file.write_bytes(workloads.generate(shape, self.scale))
                problem = workloads.problem_of(shape)
                actions = [solve(front, server, problem, file) for server in self.servers]
                self.compare(f"{shape}, {front}", agreeing(*actions))

    def batches(self) -> None:
        for problem in batches.INSTANCES:
            with ExitStack() as stack:
                contenders = []
                for server in self.servers:
                    batch = batches.prepare(server, problem)
                    client = stack.enter_context(LeanClient(server.port))
                    contenders.append(batches.binary(server, client, batch))
                self.compare(f"{problem}, a million queries", contenders)

    def creates(self) -> None:
        for problem, (parameter, _, top) in batches.INSTANCES.items():
            values = (np.random.default_rng(1).choice(top - 1, 10**6, replace=False) + 1).tobytes()
            contenders = [creating(server, problem, parameter, values) for server in self.servers]
            self.compare(f"{problem}, creating a million", contenders)

    def tables(self) -> None:
        for name, remarks in tables.REMARKS.items():
            table, frequencies = tables.generate(remarks)
            self.compare(name, [tables.post(server, table, frequencies) for server in self.servers])

    def small_batches(self) -> None:
        turns = [[rate.rates(server)[1] for server in self.servers] for _ in range(3)]
        other, this = map(statistics.median, zip(*turns, strict=True))
        row("batches of ten", f"{other:,.0f} a second", f"{this:,.0f} a second", f"{this / other:.2f}x")


PARTS: dict[str, Callable[[Race], None]] = {
    "HTTP": lambda race: race.solves("HTTP"),
    "command": lambda race: race.solves("command"),
    "batches": Race.batches,
    "creates": Race.creates,
    "tables": Race.tables,
    "small": Race.small_batches,
}


def main() -> None:
    parser = arguments(__doc__, runs=21)
    parser.add_argument("other", type=Path, help="the other build's binary")
    parser.add_argument("only", nargs="*", help="solve only the workloads whose names contain one of these")
    parser.add_argument("--part", action="append", choices=PARTS, help="only this one; may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="input size, relative to the contest's limit")
    options = parser.parse_args()
    with Server(binary=options.other, all_interfaces=True) as other, Server(all_interfaces=True) as this:
        race = Race([other, this], workloads.matching(options.only), options.scale, options.runs)
        heading("work", "the other build", "this build", "times sooner")
        for part in options.part or PARTS:
            PARTS[part](race)


if __name__ == "__main__":
    main()
