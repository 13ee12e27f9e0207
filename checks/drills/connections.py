"""Many connections lose no request and little speed."""

import statistics

from checks.load import clients
from checks.server import Server
from checks.wrk import Run, wrk

from . import calls
from .instances import PROBLEMS, Instance
from .report import Report

FEW = 32
MANY = 1000
SECONDS = 2


def drill(report: Report) -> None:
    """wrk sends batches of ten on 32 connections, and on 1,000."""
    runs: dict[int, list[Run]] = {FEW: [], MANY: []}
    # wrk does not look at the answers, so one more client sends the same batch and does.
    checked: list[int] = []

    def measure(batch: calls.Call) -> None:
        with clients(lambda: checked.append(batch.send(server).status), pause=0.05):
            for connections, own in runs.items():
                own.append(wrk(server, batch.path, connections, SECONDS, batch.body))

    with Server("--memory", "1GiB") as server:
        for problem in PROBLEMS:
            measure(calls.store(server, Instance(problem, 100_000)).batch(10, calls.JSON))

    for connections, own in runs.items():
        failures = sum(run.failures for run in own)
        requests = sum(run.requests for run in own)
        rate = statistics.median(run.rate for run in own)
        finding = f"{connections:,} connections: {failures:,} of {requests:,} failed, at {rate:,.0f} a second"
        report.check(failures == 0 and requests >= connections, finding)
    report.check(set(checked) == {200}, f"{checked.count(200)} of {len(checked)} checked batches answered")
    ratio = statistics.median(many.rate / few.rate for few, many in zip(runs[FEW], runs[MANY], strict=True))
    report.check_time(
        ratio >= 0.6, f"{MANY:,} connections get {ratio:.2f}x the rate of {FEW}, of 0.6x needed"
    )
