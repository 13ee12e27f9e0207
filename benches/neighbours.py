"""How long a short batch takes while another client keeps sending long ones."""

import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from checks.load import clients
from checks.server import Server

from . import batches
from .client import LeanClient
from .measure import BINARY, curl, seconds_of

SHORT = 100_000
LONG = 10_000_000
LONG_BATCHES = 15
GAP_SECONDS = 0.005


def beside_long_batches(server: Server) -> tuple[float, float]:
    """The short batches' 99th percentile and the long ones' median, in seconds."""
    batch = batches.prepare(server, "wrong-queue")
    short = batches.Batch(
        batch.problem, batch.path, batch.values, batch.queries[:SHORT], batch.answers[:SHORT]
    )
    short_times: list[float] = []
    long_times: list[float] = []
    with tempfile.TemporaryDirectory() as scratch, LeanClient(server.port) as client:
        file, reply = Path(scratch, "queries"), Path(scratch, "answers")
        np.resize(batch.queries, LONG).tofile(file)
        # As a process of its own, the long client never holds up the short one's interpreter.
        command = [*curl(server, batch.path, BINARY, file), "--fail", "--output", str(reply)]
        contender = batches.binary(server, client, short)
        with clients(lambda: short_times.append(seconds_of(contender)), pause=GAP_SECONDS):
            for _ in range(LONG_BATCHES):
                long_times.append(float(subprocess.check_output([*command, "--write-out", "%{time_total}"])))
        if not np.array_equal(np.fromfile(reply, np.int64), np.resize(batch.answers, LONG)):
            raise SystemExit("a wrong answer to the long batch")
    return statistics.quantiles(short_times, n=100)[-1], statistics.median(long_times)
