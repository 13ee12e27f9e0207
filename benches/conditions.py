"""The conditions under which people use solverd. A tuning must hold under all of them."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

from checks.load import busy_loops

from . import workloads


@dataclass(frozen=True)
class Condition:
    title: str
    # The idle seconds before each timed action, in which a server and its host may take memory back.
    pause: float = 0
    # How many other processes keep a core busy.
    busy: int = 0

    def runs(self, wanted: int) -> int:
        return min(wanted, MOST_PAUSED_RUNS) if self.pause else wanted

    def shapes(self, only: list[str]) -> list[str]:
        """Pauses are long, so by default they get one workload for each problem."""
        return workloads.matching(only or (["uniform"] if self.pause else []))


MOST_PAUSED_RUNS = 5
CONDITIONS = {
    "warm": Condition("Back to back"),
    "paused": Condition("After eight idle seconds", pause=8),
    "busy": Condition("Beside one busy process", busy=1),
}


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--condition", action="append", choices=CONDITIONS, help="only this; may be repeated")


def each(names: list[str] | None) -> Iterator[Condition]:
    """Prints the title of each of these conditions, or of all, and keeps it up until the next."""
    for name in names or CONDITIONS:
        condition = CONDITIONS[name]
        print(f"\n{condition.title}:\n", flush=True)
        with busy_loops(condition.busy):
            yield condition
