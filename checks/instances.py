"""Instances of any size whose answers numpy can work out, so that every reply can be checked."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

PROBLEMS = ("circus", "wrong-queue", "autotune")
# About how far the values of an instance reach.
SPAN = 10**12


@dataclass(frozen=True)
class Values:
    ascending: Integers
    shuffled: Integers
    # From each value to the next, or to Circus's target. They never grow, which makes Circus easy to check.
    gaps: Integers


@functools.lru_cache(maxsize=16)
def values_of_size(size: int) -> Values:
    rng = np.random.default_rng(size)
    gaps = -np.sort(-rng.integers(1, 2 * SPAN // size, size))
    ascending = np.cumsum(gaps) - gaps + 1
    return Values(ascending, rng.permutation(ascending), gaps)


@dataclass(frozen=True)
class Instance:
    problem: str
    size: int
    # Added to every value. It makes a new instance for the cost of one copy.
    shift: int = 0
    # Wrong Queue's parameter. It makes a new instance from the same body.
    pops: int = 3

    def values(self) -> Integers:
        return values_of_size(self.size).shuffled + self.shift

    def end(self) -> int:
        """One gap past the last value. It is Circus's target, and the bound of the queries."""
        values = values_of_size(self.size)
        return int(values.ascending[-1] + values.gaps[-1]) + self.shift

    def parameters(self) -> dict[str, int]:
        return {"circus": {"target": self.end()}, "wrong-queue": {"pops": self.pops}, "autotune": {}}[
            self.problem
        ]

    def queries(self, count: int, below: int | None = None) -> Integers:
        return np.random.default_rng([count, self.shift]).integers(1, below or self.end(), count)

    def answers(self, queries: Integers) -> Integers:
        values = values_of_size(self.size)
        if self.problem == "circus":
            return depths(values, queries - self.shift)
        if self.problem == "autotune":
            return shifts(values.ascending, queries - self.shift)
        return survivors(values.ascending + self.shift, queries, self.pops)


def series(size: int) -> Iterator[Instance]:
    """Endless Autotune instances, of which no two give the same answers. Threads may share it."""
    return map(functools.partial(Instance, "autotune", size), itertools.count())


def depths(ropes: Values, starts: Integers) -> Integers:
    """Circus. As the gaps never grow, a rope needs exactly the depth of the gap to its right.

    The answer is the distance to the nearest rope that is at least as far away as it needs.
    """
    positions = ropes.ascending
    last = len(positions) - 1
    best: Integers = positions[last] + ropes.gaps[last] - starts
    first_right = np.searchsorted(positions, starts, side="right")
    # The second rope on each side is always far enough, since its own gap is no wider than the way there.
    for offset in (-2, -1, 0, 1):
        rope = np.clip(first_right + offset, 0, last)
        distance = np.abs(positions[rope] - starts)
        best = np.where(distance >= ropes.gaps[rope], np.minimum(best, distance), best)
    return best


def shifts(frequencies: Integers, samples: Integers) -> Integers:
    """Autotune."""
    above = np.searchsorted(frequencies, samples).clip(1, len(frequencies) - 1)
    up = frequencies[above] - samples
    down = frequencies[above - 1] - samples
    nearest: Integers = np.where(up <= -down, up, down)
    return nearest


def survivors(indices: Integers, queries: Integers, pops: int) -> Integers:
    """Wrong Queue, by undoing one pop at a time."""
    first_moved = indices - np.arange(len(indices))
    for _ in range(pops):
        queries = queries + np.searchsorted(first_moved, queries, side="right")
    return queries
