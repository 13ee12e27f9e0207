"""This build of solverd against another, in turns, so that a regression shows before it lands."""

import statistics
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from checks.server import Server

from . import batches, conditions, neighbours, rate, tables, workloads
from .client import LeanClient
from .conditions import Condition
from .measure import Contender, agreeing, arguments, creating, heading, medians, ms, row
from .race import solve


@dataclass
class Race:
    """Each method prints rows of the table."""

    # The other build's, and this one's.
    servers: list[Server]
    condition: Condition
    shapes: list[str]
    scale: float
    runs: int

    def compare(self, name: str, contenders: list[Contender]) -> None:
        if self.condition.pause:
            other, this = medians(self.runs, *contenders, pause=self.condition.pause)
        else:
            # The second starts while the first's threads still spin, so each goes first for half the time.
            forwards = medians(self.runs, *contenders)
            backwards = medians(self.runs, *reversed(contenders))
            other, this = map(statistics.mean, zip(forwards, reversed(backwards), strict=True))
        times_row(name, other, this)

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

    def neighbours(self) -> None:
        other, this = map(neighbours.beside_long_batches, self.servers)
        times_row("a short batch beside long ones, p99", other[0], this[0])
        times_row("one of those long batches", other[1], this[1])


def times_row(name: str, other: float, this: float) -> None:
    row(name, ms(other), ms(this), f"{other / this:.2f}x")


PARTS: dict[str, Callable[[Race], None]] = {
    "HTTP": lambda race: race.solves("HTTP"),
    "command": lambda race: race.solves("command"),
    "batches": Race.batches,
    "creates": Race.creates,
    "tables": Race.tables,
    "small": Race.small_batches,
    "neighbours": Race.neighbours,
}
# Pauses are long, so by default they get only these.
PAUSED_PARTS = ("HTTP", "command")


def main() -> None:
    parser = arguments(__doc__, runs=21)
    parser.add_argument("other", type=Path, help="the other build's binary")
    parser.add_argument("only", nargs="*", help="solve only the workloads whose names contain one of these")
    parser.add_argument("--part", action="append", choices=PARTS, help="only this one; may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="input size, relative to the contest's limit")
    conditions.add_option(parser)
    options = parser.parse_args()
    with Server(binary=options.other, all_interfaces=True) as other, Server(all_interfaces=True) as this:
        for condition in conditions.each(options.condition):
            shapes = condition.shapes(options.only)
            race = Race([other, this], condition, shapes, options.scale, condition.runs(options.runs))
            heading("work", "the other build", "this build", "times sooner")
            for part in options.part or (PAUSED_PARTS if condition.pause else PARTS):
                PARTS[part](race)


if __name__ == "__main__":
    main()
