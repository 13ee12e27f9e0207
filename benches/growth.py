"""How time and memory grow from a thousand to ten million values, uniform below 10^12."""

import numpy as np

from checks.load import metric
from checks.server import Server

from .measure import BINARY, arguments, create, creating, delete, heading, medians, ms, row

TOP = 10**12
QUERIES = 1_000_000
PARAMETERS = {"autotune": "", "circus": f"target={TOP}", "wrong-queue": "pops=100000"}


def measure(problem: str, size: int, runs: int) -> None:
    rng = np.random.default_rng(1)
    values = (rng.choice(TOP - 1, size, replace=False) + 1).tobytes()
    queries = rng.integers(1, TOP, QUERIES).tobytes()
    with Server("--memory", "4GiB", all_interfaces=True) as server:
        idle = server.peak_rss()
        path = create(server, problem, PARAMETERS[problem], values)
        peak = server.peak_rss() - idle - len(values)
        cached = metric(server, "cache_bytes")

        def ask(body: bytes) -> bytes:
            return server.request("POST", path, body, {"Content-Type": BINARY}).body

        answers = ask(queries)
        (one,) = medians(101, (lambda: ask(queries[:8]), lambda reply: reply == answers[:8]))
        (million,) = medians(runs, (lambda: ask(queries), lambda reply: reply == answers))
        delete(server, path)
        (build,) = medians(runs, creating(server, problem, PARAMETERS[problem], values))
    row(
        problem,
        f"{size:,}",
        ms(build),
        ms(one),
        ms(million),
        f"{cached / size:.1f}",
        f"{peak / 2**20:.1f} MiB",
    )


def main() -> None:
    options = arguments(__doc__, runs=5).parse_args()
    heading("problem", "values", "create", "one query", "a million", "cached bytes a value", "peak")
    for problem in PARAMETERS:
        for exponent in range(3, 8):
            measure(problem, 10**exponent, options.runs)


if __name__ == "__main__":
    main()
