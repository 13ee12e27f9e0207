"""Contest inputs of the contests' largest sizes, in several shapes.

python -m benches.workloads                          list the shapes
python -m benches.workloads circus/clusters > input  write one (optional: a scale, then a seed)
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

Integers = NDArray[np.int64]
BILLION = 10**9
TRILLION = 10**12

# Draws so many values from one distribution.
Spread = Callable[[Generator, int], Integers]


def lines(values: Integers) -> str:
    return pl.DataFrame({"value": values}).write_csv(include_header=False)


def uniform(rng: Generator, count: int, low: int, high: int) -> Integers:
    return rng.integers(low, high, count, endpoint=True)


def distinct(rng: Generator, count: int, high: int) -> Integers:
    return rng.choice(high, count, replace=False) + 1


def clustered(rng: Generator, count: int, low: int, high: int) -> Integers:
    """Tight groups far apart, which defeat searches that assume evenly spread keys."""
    centres = uniform(rng, 50, low, high)
    offsets = rng.normal(0, count / 10, count).astype(np.int64)
    draws: Integers = rng.choice(centres, count) + offsets
    return draws.clip(low, high)


def near(rng: Generator, values: Integers, count: int, low: int, high: int) -> Integers:
    draws: Integers = rng.choice(values, count) + uniform(rng, count, -50, 50)
    return draws.clip(low, high)


def magnitudes(rng: Generator, count: int) -> Integers:
    """As many values of each length, from 1 to 18 digits."""
    return np.exp2(rng.uniform(0, 59, count)).astype(np.int64)


def bursts(rng: Generator, count: int) -> Integers:
    """Timestamps in nanoseconds, with gaps from a microsecond to hours."""
    gaps = (1000 * (1 + rng.pareto(0.6, count))).clip(max=10**13).astype(np.int64)
    return rng.permutation(9 * 10**17 + np.cumsum(gaps))


def prices(rng: Generator, count: int) -> Integers:
    """Mostly near a million, with a long tail."""
    return 1 + rng.lognormal(14, 2, count).astype(np.int64)


def signed(rng: Generator, count: int) -> Integers:
    """Both signs, and from 10 to 19 digits."""
    draws: Integers = np.exp2(rng.uniform(32, 61.5, count)).astype(np.int64) * rng.choice([-1, 1], count)
    return draws


def autotune(good: Integers, samples: Integers) -> str:
    good = np.unique(good)
    return f"{len(good)} {len(samples)}\n{lines(good)}{lines(samples)}"


def circus(target: int, ropes: Integers, starts: Integers) -> str:
    return f"{len(ropes)} {target}\n{lines(ropes)}{len(starts)}\n{lines(starts)}"


def wrong_queue(indices: Integers, pops: int, queries: Integers) -> str:
    one_row = lines(indices).rstrip().replace("\n", " ")
    return f"{len(indices)}\n{one_row}\n{len(queries)} {pops}\n{lines(queries)}"


def autotune_uniform(rng: Generator, n: int) -> str:
    return autotune(uniform(rng, n, 1, BILLION), uniform(rng, n, 1, BILLION))


def autotune_clusters(rng: Generator, n: int) -> str:
    good = clustered(rng, n, 1, BILLION)
    return autotune(good, near(rng, good, n, 1, BILLION))


def circus_uniform(rng: Generator, n: int) -> str:
    return circus(BILLION, uniform(rng, n, 0, BILLION - 1), uniform(rng, n, 0, BILLION - 1))


def circus_clusters(rng: Generator, n: int) -> str:
    ropes = clustered(rng, n, 0, BILLION - 1)
    return circus(BILLION, ropes, near(rng, ropes, n, 0, BILLION - 1))


def circus_ladder(rng: Generator, n: int) -> str:
    """Evenly spaced ropes: every route visits every rope to its right."""
    gap = BILLION // n
    return circus(gap * n, np.arange(0, gap * n, gap), uniform(rng, n, 0, gap * n - 1))


def wrong_queue_uniform(rng: Generator, n: int) -> str:
    pops = int(rng.integers(1, TRILLION))
    return wrong_queue(distinct(rng, n, TRILLION), pops, uniform(rng, n, 1, TRILLION))


def wrong_queue_few_pops(rng: Generator, n: int) -> str:
    """Answers land among the indices, not far beyond the last one."""
    return wrong_queue(distinct(rng, n, TRILLION), 100_000, uniform(rng, n, 1, TRILLION))


def wrong_queue_dense(rng: Generator, n: int) -> str:
    indices = np.cumsum(uniform(rng, n, 1, 3))
    return wrong_queue(indices, 5, uniform(rng, n, 1, int(indices[-1])))


def two_lists(spread: Spread, rng: Generator, n: int) -> tuple[Integers, Integers]:
    """Values and queries that lie among one another."""
    draws = spread(rng, 2 * n)
    return draws[:n], draws[n:]


def autotune_from(spread: Spread, rng: Generator, n: int) -> str:
    return autotune(*two_lists(spread, rng, n))


def circus_from(spread: Spread, rng: Generator, n: int) -> str:
    ropes, starts = two_lists(spread, rng, n)
    return circus(int(max(ropes.max(), starts.max())) + 1, ropes, starts)


def wrong_queue_from(spread: Spread, rng: Generator, n: int) -> str:
    indices, queries = two_lists(spread, rng, n)
    return wrong_queue(rng.permutation(np.unique(indices)), 1000, queries)


Shapes = dict[str, Callable[[Generator, int], str]]

# These keep to the contests' limits on values too.
CONTEST: Shapes = {
    "autotune/uniform": autotune_uniform,
    "autotune/clusters": autotune_clusters,
    "circus/uniform": circus_uniform,
    "circus/clusters": circus_clusters,
    "circus/ladder": circus_ladder,
    "wrong-queue/uniform": wrong_queue_uniform,
    "wrong-queue/few-pops": wrong_queue_few_pops,
    "wrong-queue/dense": wrong_queue_dense,
}
SKEWED: Shapes = {
    "autotune/skewed": partial(autotune_from, magnitudes),
    "autotune/bursts": partial(autotune_from, bursts),
    "autotune/prices": partial(autotune_from, prices),
    "autotune/signed": partial(autotune_from, signed),
    "circus/skewed": partial(circus_from, magnitudes),
    "circus/bursts": partial(circus_from, bursts),
    "circus/prices": partial(circus_from, prices),
    "wrong-queue/skewed": partial(wrong_queue_from, magnitudes),
    "wrong-queue/bursts": partial(wrong_queue_from, bursts),
    "wrong-queue/prices": partial(wrong_queue_from, prices),
}
SHAPES = CONTEST | SKEWED
SIZES = {"autotune": 100_000, "circus": 100_000, "wrong-queue": 500_000}


def problem_of(shape: str) -> str:
    return shape.split("/")[0]


def matching(parts: list[str]) -> list[str]:
    """The shapes whose names contain one of `parts`, or all of them if there is none."""
    shapes = [shape for shape in SHAPES if any(part in shape for part in parts or [""])]
    if not shapes:
        raise SystemExit(f"the workloads are {', '.join(SHAPES)}")
    return shapes


def generate(shape: str, scale: float = 1.0, seed: int = 1) -> bytes:
    size = int(SIZES[problem_of(shape)] * scale)
    return SHAPES[shape](np.random.default_rng(seed), size).encode()


if __name__ == "__main__":
    if len(sys.argv) == 1 or sys.argv[1] not in SHAPES:
        raise SystemExit("\n".join([__doc__, *SHAPES]))
    scale, seed = [*sys.argv[2:], "1", "1"][:2]
    sys.stdout.buffer.write(generate(sys.argv[1], float(scale), int(seed)))
