"""Many small requests on a busy processor take no more threads or memory than the flags allow."""

import os

from checks import calls
from checks.calls import JSON, TEXT
from checks.instances import Instance, series
from checks.load import busy_loops, clients, metric
from checks.server import Server
from checks.wrk import wrk

from .report import MIB, Report

MEMORY = 128 * MIB
CONNECTIONS = 200
SECONDS = 5


def drill(report: Report) -> None:
    """200 connections send 50 KB batches to a full cache, beside busy loops. A trickle follows."""
    for threads in (2, 96):
        flood(report, threads)


def flood(report: Report, threads: int) -> None:
    name = f"--threads {threads}"
    counts: list[int] = []
    # Tokio takes this for the number of cores, so the server runs as it would on a large machine.
    large_machine = {"TOKIO_WORKER_THREADS": "96"}
    with Server("--memory", f"{MEMORY}", "--threads", str(threads), env=large_machine) as server:
        fillers = series(100_000)
        while not metric(server, "cache_evictions_total"):
            calls.store(server, next(fillers))
        stored = calls.store(server, Instance("wrong-queue", 1000))
        batch = stored.batch(4000, TEXT)
        tiny = stored.batch(10, JSON)

        with (
            busy_loops(2 * len(os.sched_getaffinity(0))),
            clients(lambda: counts.append(server.threads()), lambda: batch.must_succeed(server), pause=0.1),
        ):
            run = wrk(server, batch.path, CONNECTIONS, SECONDS, batch.body, "text/plain")
        is_served = run.requests > CONNECTIONS and not run.failures
        report.check(is_served, f"{name}: {run.failures} of {run.requests:,} batches failed")
        report.check_threads(name, server, max(counts))
        report.check_peak_rss(name, server, MEMORY)

        # These keep threads alive that would otherwise end, and give back their pages.
        with clients(lambda: tiny.must_succeed(server), pause=0.025):
            report.check_idle_rss(name, server)
