"""Batches of ten as JSON on 32 connections, against the same server's /healthz. Needs wrk."""

import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from checks.server import Server

from .batches import autotune
from .measure import create, heading, row

RUNS = 5


def wrk(*arguments: str | Path) -> float:
    report = subprocess.check_output(["wrk", "-t1", "-c32", "-d2s", *arguments], text=True)
    if "Non-2xx" in report or "Socket errors" in report:
        raise SystemExit(report)
    return float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def main() -> None:
    rng = np.random.default_rng(1)
    good, samples = np.unique(rng.integers(1, 10**9, 100_000)), rng.integers(1, 10**9, 10)
    body = json.dumps({"queries": samples.tolist()})
    with Server() as server, tempfile.TemporaryDirectory() as scratch:
        path, script = create(server, "autotune", "", good.tobytes()), Path(scratch, "post.lua")
        script.write_text(
            f"wrk.method = 'POST'\nwrk.body = '{body}'\nwrk.headers['Content-Type'] = 'application/json'\n"
        )
        runs = [(wrk(f"{server.url}/healthz"), wrk("-s", script, server.url + path)) for _ in range(RUNS)]
        reply = json.loads(server.request("POST", path, body.encode()).body)
    if reply != {"answers": autotune(good, samples).tolist()}:
        raise SystemExit(f"a wrong answer: {reply}")
    health, batches = map(statistics.median, zip(*runs, strict=True))
    heading("/healthz", "batches of ten", "ratio")
    row(f"{health:,.0f} a second", f"{batches:,.0f} a second", f"{batches / health:.2f}x")


if __name__ == "__main__":
    main()
