"""The `--memory` that a 413 or the manual advises is enough."""

import functools
import re
import tempfile
from collections.abc import Callable

from checks import calls
from checks.calls import BINARY, JSON, TEXT, Form
from checks.instances import PROBLEMS, Instance
from checks.load import summary
from checks.server import Reply, Server

from .jobs import Batch, Create, Job, Solve
from .report import Report

TOO_LARGE: list[tuple[Job, int]] = [
    # The body alone is too large, and its build needs more again.
    (Create("circus", BINARY), 2_200_000),
    (Create("wrong-queue", TEXT), 1_300_000),
    (Batch("autotune", BINARY), 2_200_000),
    # The body fits, and its build does not.
    (Create("circus", BINARY), 450_000),
    (Create("circus", JSON), 280_000),
    (Solve("circus", TEXT), 1_000_000),
    # The answers do not fit, alone or beside their instance.
    (Batch("autotune", TEXT, below=10), 2_200_000),
    (Batch("autotune", JSON, values=300_000, below=10), 1_900_000),
    # The head does not say how large the body is.
    (Create("circus", Form("binary", chunked=True)), 2_200_000),
    (Batch("wrong-queue", Form("text", chunked=True), below=10), 3_000_000),
    (Create("circus", Form("text", "gzip")), 600_000),
    (Create("autotune", Form("binary", "zstd")), 2_200_000),
    (Batch("circus", Form("binary", "gzip"), below=10), 3_000_000),
    (Batch("autotune", Form("json", "zstd", chunked=True), below=10), 3_000_000),
]


def drill(report: Report) -> None:
    """Requests that `--memory 16MiB` refuses are sent to a server with the size that it advised."""
    for job, size in TOO_LARGE:
        follow_advice(report, f"{job}, {size:,}", functools.partial(job.run, size=size))

    with tempfile.TemporaryDirectory() as store:
        with Server("--memory", "1GiB", store=store) as server:
            instances = [calls.store(server, Instance(problem, 2_200_000)) for problem in PROBLEMS]
        for stored, queries in zip(instances, (10, 10, 400_000), strict=True):
            name = f"rebuild {stored.instance.problem} for {queries:,} queries"
            follow_advice(report, name, stored.batch(queries).send, store)

    with Server("--memory", "1536MiB") as server:
        reply = Create("circus", BINARY).run(server, 10_000_000)
    report.check(reply.status == 201, f"the largest Circus instance, at 1536MiB, got {summary(reply)}")


def follow_advice(report: Report, name: str, send: Callable[[Server], Reply], store: str = "none") -> None:
    with Server("--memory", "16MiB", store=store) as server:
        refusal = send(server)
    advice = re.search(r"--memory\D*(\d+) ?MiB", summary(refusal))
    if refusal.status != 413 or not advice:
        report.check(False, f"{name}: no advice in {summary(refusal)}")
        return
    advised = f"{advice[1]}MiB"
    with Server("--memory", advised, store=store) as server:
        reply = send(server)
    report.check(reply.status < 300, f"{name}: the advised {advised} got {summary(reply)}")
