"""A million queries to a cached instance over HTTP, against numpy in process, and as JSON against text."""

import json
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from checks.server import Server

from .measure import BINARY, create, heading, medians, ms, row

Integers = NDArray[np.int64]
QUERIES, RUNS, POPS = 1_000_000, 25, 20


def autotune(good: Integers, samples: Integers) -> Integers:
    return good[np.searchsorted((good[:-1] + good[1:] + 1) // 2, samples, side="right")] - samples


def wrong_queue(indices: Integers, queries: Integers) -> Integers:
    for _ in range(POPS):
        queries = queries + np.searchsorted(indices - np.arange(len(indices)), queries, side="right")
    return queries


def circus(server: Server, ropes: Integers, starts: Integers) -> Integers:
    """numpy has no way to solve it, so this is `solve`, which the race checks against the C++."""
    body = json.dumps({"target": 10**9, "ropes": ropes.tolist(), "queries": starts.tolist()}).encode()
    return np.array(json.loads(server.request("POST", "/v1/circus/solve", body).body)["answers"])


def compare(server: Server, problem: str, parameter: str, size: int, top: int) -> None:
    rng = np.random.default_rng(1)
    values, queries = np.sort(rng.choice(top - 1, size, replace=False) + 1), rng.integers(1, top, QUERIES)
    path = create(server, problem, parameter, values.tobytes())
    if problem == "circus":
        answers = circus(server, values, queries)
    else:
        answers = (autotune if problem == "autotune" else wrong_queue)(values, queries)

    def peer() -> object:
        found = np.searchsorted(values[:-1], queries)
        return found if problem == "wrong-queue" else values[found] - queries

    def post(
        kind: str, body: bytes, expected: bytes
    ) -> tuple[Callable[[], object], Callable[[object], bool]]:
        headers = {"Content-Type": kind}
        return lambda: server.request("POST", path, body, headers).body, lambda reply: reply == expected

    def lines(numbers: Integers) -> bytes:
        return "".join(f"{number}\n" for number in numbers.tolist()).encode()

    def field(name: str, numbers: Integers) -> bytes:
        return json.dumps({name: numbers.tolist()}, separators=(",", ":")).encode() + b"\n"

    numpy, binary = medians(RUNS, (peer, lambda _: True), post(BINARY, queries.tobytes(), answers.tobytes()))
    text, as_json = medians(
        RUNS,
        post("text/plain", lines(queries), lines(answers)),
        post("application/json", field("queries", queries), field("answers", answers)),
    )
    ratios = f"{numpy / binary:.1f}x", f"{as_json / text:.2f}x"
    row(f"{problem}, {size:,} values", ms(numpy), ms(binary), ratios[0], ms(text), ms(as_json), ratios[1])


def main() -> None:
    heading("instance", "numpy", "binary", "ratio", "text", "JSON", "JSON / text")
    with Server() as server:
        compare(server, "autotune", "", 100_000, 10**9)
        compare(server, "circus", f"target={10**9}", 100_000, 10**9)
        compare(server, "wrong-queue", f"pops={POPS}", 500_000, 10**12)


if __name__ == "__main__":
    main()
