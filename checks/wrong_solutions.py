"""Contest solutions with the usual mistakes, for the manual's stress script to catch.

`circus N` turns at most N times, and `circus from-one` takes positions to start at 1.
`wrong-queue int32` and `wrong-queue double` keep the index in that type, and `wrong-queue exact` is right.
"""

import ctypes
import sys
from bisect import bisect_left
from collections.abc import Callable

NUMBER_TYPES: dict[str, Callable[[int], int]] = {
    "exact": int,
    "int32": lambda number: ctypes.c_int32(number).value,
    "double": lambda number: int(float(number)),
}


def circus(numbers: list[int], variant: str) -> list[int]:
    count, target, *rest = numbers
    ropes, queries = [*rest[:count], target], rest[count + 1 :]
    turns = 5 if variant == "from-one" else int(variant)
    if variant == "from-one":
        queries = [max(query, 1) for query in queries]
    needs = {position: target - position for position in [*ropes, *queries]}
    # A route ends rightwards, and each sweep adds a leg in front of it.
    for sweep in range(turns + 1):
        is_rightwards = sweep % 2 == 0
        for position in sorted(needs, reverse=is_rightwards):
            for rope in ropes:
                swing = rope - position if is_rightwards else position - rope
                if needs[rope] <= swing < needs[position]:
                    needs[position] = swing
    return [needs[query] for query in queries]


def wrong_queue(numbers: list[int], variant: str) -> list[int]:
    count, *rest = numbers
    _, pops, *queries = rest[count:]
    survivors = [index - rank for rank, index in enumerate(sorted(rest[:count]), 1)]

    def answer(index: int) -> int:
        for left in range(pops, 0, -1):
            passed = bisect_left(survivors, index)
            if passed == count:
                return index + left * count
            index += passed
        return index

    return [NUMBER_TYPES[variant](answer(query)) for query in queries]


def main() -> None:
    problem, variant = sys.argv[1:]
    solve = {"circus": circus, "wrong-queue": wrong_queue}[problem]
    print(*solve([int(word) for word in sys.stdin.read().split()], variant), sep="\n")


if __name__ == "__main__":
    main()
