"""A million queries to a cached instance, on a kept connection.

They are timed against wire.cpp, which only echoes the body, against numpy and polars in process, and
as JSON against text. Each peer has what it can prepare from the instance made beforehand, as the
server does.
"""

import json
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from checks.server import Connection, Server

from .client import LeanClient
from .measure import BINARY, Contender, arguments, create, heading, medians, ms, row
from .wire import wire

Integers = NDArray[np.int64]
Client = LeanClient | Connection
CLIENTS: dict[str, type[Client]] = {"lean": LeanClient, "http.client": Connection}
QUERIES = 1_000_000
TARGET = 10**9
POPS = 20
# Each problem's URL parameter, number of values, and bound on the values and the queries.
INSTANCES = {
    "autotune": ("", 100_000, 10**9),
    "circus": (f"target={TARGET}", 100_000, TARGET),
    "wrong-queue": (f"pops={POPS}", 500_000, 10**12),
}


@dataclass
class Batch:
    problem: str
    path: str
    # The instance's, in order.
    values: Integers
    queries: Integers
    answers: Integers

    def __str__(self) -> str:
        return f"{self.problem}, {len(self.values):,} values"

    def sorted(self) -> "Batch":
        order = np.argsort(self.queries)
        return Batch(self.problem, self.path, self.values, self.queries[order], self.answers[order])


def midpoints(frequencies: Integers) -> Integers:
    return (frequencies[:-1] + frequencies[1:] + 1) // 2


def autotune(frequencies: Integers, samples: Integers) -> Integers:
    return frequencies[np.searchsorted(midpoints(frequencies), samples, side="right")] - samples


def wrong_queue(indices: Integers, queries: Integers) -> Integers:
    # The queries stay in order from pop to pop, and numpy searches far sooner for sorted ones.
    order = np.argsort(queries)
    places = queries[order]
    for _ in range(POPS):
        places += np.searchsorted(indices - np.arange(len(indices)), places, side="right")
    answers = np.empty_like(queries)
    answers[order] = places
    return answers


def circus(server: Server, ropes: Integers, starts: Integers) -> Integers:
    """numpy has no way to solve it, so this is `solve`, which the race checks against the C++."""
    body = json.dumps({"target": TARGET, "ropes": ropes.tolist(), "queries": starts.tolist()}).encode()
    return np.array(json.loads(server.request("POST", "/v1/circus/solve", body).body)["answers"])


def prepare(server: Server, problem: str) -> Batch:
    parameter, size, top = INSTANCES[problem]
    rng = np.random.default_rng(1)
    values = np.sort(rng.choice(top - 1, size, replace=False) + 1)
    queries = rng.integers(1, top, QUERIES)
    if problem == "circus":
        answers = circus(server, values, queries)
    else:
        answers = (autotune if problem == "autotune" else wrong_queue)(values, queries)
    return Batch(problem, create(server, problem, parameter, values.tobytes()), values, queries, answers)


def post(client: Client, path: str, headers: dict[str, str], body: bytes, right: bytes) -> Contender:
    def send() -> bytes | memoryview:
        if isinstance(client, LeanClient):
            return client.post(path, body, headers)
        return client.exchange("POST", path, body, headers).body

    # This compares in place, where `==` on a memoryview would go byte by byte.
    return send, lambda reply: len(reply) == len(right) and right.startswith(reply)


def binary(server: Server, client: Client, batch: Batch) -> Contender:
    headers = {**server.authorization, "Content-Type": BINARY}
    return post(client, batch.path, headers, batch.queries.tobytes(), batch.answers.tobytes())


def numpy_peer(batch: Batch) -> Contender:
    """Autotune's answers. For the others it is one search, which is less work than they ask."""
    keys = midpoints(batch.values)

    def search() -> object:
        found = np.searchsorted(keys, batch.queries, side="right")
        return found if batch.problem == "wrong-queue" else batch.values[found] - batch.queries

    return search, lambda found: batch.problem != "autotune" or np.array_equal(found, batch.answers)


def polars_peer(batch: Batch) -> Contender:
    frequencies = pl.Series(batch.values)
    keys = pl.Series(midpoints(batch.values))
    samples = pl.Series(batch.queries)

    def search() -> pl.Series:
        return frequencies.gather(keys.search_sorted(samples, side="right")) - samples

    return search, lambda shifts: np.array_equal(shifts.to_numpy(), batch.answers)


def against_wire(server: Server, batches: list[Batch], runs: int) -> None:
    heading("instance", "client", "wire", "solverd", "times the wire's")
    with wire() as port:
        for name, connect in CLIENTS.items():
            for batch in batches:
                body = batch.queries.tobytes()
                with connect(port) as to_wire, connect(server.port) as to_server:
                    echo = post(to_wire, batch.path, {"Content-Type": BINARY}, body, body)
                    theirs, ours = medians(runs, echo, binary(server, to_server, batch))
                row(str(batch), name, ms(theirs), ms(ours), f"{ours / theirs:.2f}x")


def against_libraries(server: Server, batches: list[Batch], runs: int) -> None:
    races = [(batch, "random", "numpy", numpy_peer) for batch in batches]
    for batch in batches:
        if batch.problem == "autotune":
            races += [
                (batch, "random", "polars", polars_peer),
                (batch.sorted(), "sorted", "numpy", numpy_peer),
            ]
    heading("instance", "queries", "peer", "client", "the peer", "solverd", "times sooner")
    for batch, order, library, peer in races:
        for name, connect in CLIENTS.items():
            with connect(server.port) as client:
                theirs, ours = medians(runs, peer(batch), binary(server, client, batch))
            row(str(batch), order, library, name, ms(theirs), ms(ours), f"{theirs / ours:.1f}x")


def json_against_text(server: Server, batches: list[Batch], runs: int) -> None:
    def lines(numbers: Integers) -> bytes:
        return "\n".join(map(str, numbers.tolist())).encode() + b"\n"

    def field(name: str, numbers: Integers) -> bytes:
        return json.dumps({name: numbers.tolist()}, separators=(",", ":")).encode() + b"\n"

    heading("instance, lean client", "text", "JSON", "JSON / text")
    for batch in batches:
        formats = {
            "text/plain": (lines(batch.queries), lines(batch.answers)),
            "application/json": (field("queries", batch.queries), field("answers", batch.answers)),
        }
        with LeanClient(server.port) as client:
            contenders = [
                post(client, batch.path, {**server.authorization, "Content-Type": kind}, body, right)
                for kind, (body, right) in formats.items()
            ]
            text, as_json = medians(runs, *contenders)
        row(str(batch), ms(text), ms(as_json), f"{as_json / text:.2f}x")


TABLES = {"wire": against_wire, "libraries": against_libraries, "formats": json_against_text}


def main() -> None:
    parser = arguments(__doc__, runs=11)
    parser.add_argument(
        "--problem", action="append", choices=INSTANCES, help="only this one; may be repeated"
    )
    parser.add_argument("--table", action="append", choices=TABLES, help="only this one; may be repeated")
    options = parser.parse_args()
    with Server(all_interfaces=True) as server:
        batches = [prepare(server, problem) for problem in options.problem or INSTANCES]
        for table in options.table or TABLES:
            TABLES[table](server, batches, options.runs)
            print()


if __name__ == "__main__":
    main()
