"""Batches of ten as JSON on 32 connections, against the same server's /healthz. Needs wrk."""

import json
import statistics

import numpy as np

from checks.server import Server
from checks.wrk import wrk

from .batches import autotune
from .measure import arguments, create, heading, row


def rate(server: Server, path: str, body: bytes | None = None) -> float:
    run = wrk(server, path, connections=32, seconds=2, body=body)
    if run.failures:
        raise SystemExit(f"{run.failures} requests for {path} failed")
    return run.rate


def rates(server: Server) -> tuple[float, float]:
    """The requests a second of /healthz, and then of the batches."""
    rng = np.random.default_rng(1)
    good = np.unique(rng.integers(1, 10**9, 100_000))
    samples = rng.integers(1, 10**9, 10)
    body = json.dumps({"queries": samples.tolist()}).encode()
    path = create(server, "autotune", "", good.tobytes())
    reply = json.loads(server.request("POST", path, body).body)
    if reply != {"answers": autotune(good, samples).tolist()}:
        raise SystemExit(f"a wrong answer: {reply}")
    return rate(server, "/healthz"), rate(server, path, body)


def main() -> None:
    options = arguments(__doc__, runs=5).parse_args()
    with Server(all_interfaces=True) as server:
        runs = [rates(server) for _ in range(options.runs)]
    health, batches = map(statistics.median, zip(*runs, strict=True))
    heading("/healthz", "batches of ten", "ratio")
    row(f"{health:,.0f} a second", f"{batches:,.0f} a second", f"{batches / health:.2f}x")


if __name__ == "__main__":
    main()
