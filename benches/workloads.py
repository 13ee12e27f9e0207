"""Contest inputs at the contests' own limits, in several shapes.

python -m benches.workloads                          list the shapes
python -m benches.workloads circus/clusters > input  write one (optional: a scale, then a seed)
"""

import itertools
import sys
from collections.abc import Iterable, Sequence
from random import Random

BILLION, TRILLION = 10**9, 10**12


def lines(values: Iterable[int]) -> str:
    return "".join(f"{value}\n" for value in values)


def uniform(rng: Random, count: int, low: int, high: int) -> list[int]:
    return [rng.randint(low, high) for _ in range(count)]


def clustered(rng: Random, count: int, low: int, high: int) -> list[int]:
    """Tight groups far apart, which defeat searches that assume evenly spread keys."""
    centres = uniform(rng, 50, low, high)
    draws = (rng.choice(centres) + int(rng.gauss(0, count / 10)) for _ in range(count))
    return [min(max(value, low), high) for value in draws]


def near(rng: Random, values: Sequence[int], count: int, low: int, high: int) -> list[int]:
    return [min(max(rng.choice(values) + rng.randint(-50, 50), low), high) for _ in range(count)]


def autotune(good: Sequence[int], samples: Sequence[int]) -> str:
    good = sorted(set(good))
    return f"{len(good)} {len(samples)}\n{lines(good)}{lines(samples)}"


def circus(target: int, ropes: Sequence[int], starts: Sequence[int]) -> str:
    return f"{len(ropes)} {target}\n{lines(ropes)}{len(starts)}\n{lines(starts)}"


def wrong_queue(indices: Sequence[int], pops: int, queries: Sequence[int]) -> str:
    return f"{len(indices)}\n{' '.join(map(str, indices))}\n{len(queries)} {pops}\n{lines(queries)}"


def autotune_uniform(rng: Random, n: int) -> str:
    return autotune(uniform(rng, n, 1, BILLION), uniform(rng, n, 1, BILLION))


def autotune_clusters(rng: Random, n: int) -> str:
    good = clustered(rng, n, 1, BILLION)
    return autotune(good, near(rng, good, n, 1, BILLION))


def circus_uniform(rng: Random, n: int) -> str:
    return circus(BILLION, uniform(rng, n, 0, BILLION - 1), uniform(rng, n, 0, BILLION - 1))


def circus_clusters(rng: Random, n: int) -> str:
    ropes = clustered(rng, n, 0, BILLION - 1)
    return circus(BILLION, ropes, near(rng, ropes, n, 0, BILLION - 1))


def circus_ladder(rng: Random, n: int) -> str:
    """Evenly spaced ropes: every route visits every rope to its right."""
    gap = BILLION // n
    return circus(gap * n, range(0, gap * n, gap), uniform(rng, n, 0, gap * n - 1))


def wrong_queue_uniform(rng: Random, n: int) -> str:
    indices = rng.sample(range(1, TRILLION + 1), n)
    return wrong_queue(indices, rng.randint(1, TRILLION), uniform(rng, n, 1, TRILLION))


def wrong_queue_few_pops(rng: Random, n: int) -> str:
    """Answers land among the indices, not far beyond the last one."""
    indices = rng.sample(range(1, TRILLION + 1), n)
    return wrong_queue(indices, 100_000, uniform(rng, n, 1, TRILLION))


def wrong_queue_dense(rng: Random, n: int) -> str:
    indices = list(itertools.accumulate(uniform(rng, n, 1, 3)))
    return wrong_queue(indices, 5, uniform(rng, n, 1, indices[-1]))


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
    return make(Random(seed), int(size * scale)).encode()


if __name__ == "__main__":
    if len(sys.argv) == 1 or sys.argv[1] not in SHAPES:
        raise SystemExit("\n".join([__doc__, *SHAPES]))
    scale, seed = [*sys.argv[2:], "1", "1"][:2]
    sys.stdout.buffer.write(generate(sys.argv[1], float(scale), int(seed)))
