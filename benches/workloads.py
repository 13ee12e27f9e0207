"""Contest inputs at the contests' own limits, in several shapes.

python -m benches.workloads                          list the shapes
python -m benches.workloads circus/clusters > input  write one (optional: a scale, then a seed)
"""

import sys

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

Integers = NDArray[np.int64]
BILLION = 10**9
TRILLION = 10**12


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


SHAPES = {
    "autotune/uniform": (autotune_uniform, 100_000),
    "autotune/clusters": (autotune_clusters, 100_000),
    "circus/uniform": (circus_uniform, 100_000),
    "circus/clusters": (circus_clusters, 100_000),
    "circus/ladder": (circus_ladder, 100_000),
    "wrong-queue/uniform": (wrong_queue_uniform, 500_000),
    "wrong-queue/few-pops": (wrong_queue_few_pops, 500_000),
    "wrong-queue/dense": (wrong_queue_dense, 500_000),
}


def generate(shape: str, scale: float = 1.0, seed: int = 1) -> bytes:
    make, size = SHAPES[shape]
    return make(np.random.default_rng(seed), int(size * scale)).encode()


if __name__ == "__main__":
    if len(sys.argv) == 1 or sys.argv[1] not in SHAPES:
        raise SystemExit("\n".join([__doc__, *SHAPES]))
    scale, seed = [*sys.argv[2:], "1", "1"][:2]
    sys.stdout.buffer.write(generate(sys.argv[1], float(scale), int(seed)))
