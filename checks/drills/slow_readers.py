"""Slow readers may be refused, but builds and small requests do not wait for them."""

import tempfile

from checks import calls
from checks.calls import JSON, TEXT, Call
from checks.instances import Instance
from checks.load import summary
from checks.server import Server

from .readers import PATIENT, stalled_readers
from .report import MIB, Report, tally


def drill(report: Report) -> None:
    """Clients leave large solves, batches and exports unread, while others create and query."""
    with tempfile.TemporaryDirectory() as store:
        with Server(store=store) as server:
            uncached = calls.store(server, Instance("circus", 400_000))
            queried = calls.store(server, Instance("wrong-queue", 1000))
            exported = calls.store(server, Instance("autotune", 1_000_000))

        solve = calls.square_solve("wrong-queue", 500_000, TEXT)
        json_batch = queried.batch(1_000_000).accepting("json")
        binary_batch = queried.batch(1_500_000)
        export = exported.export()
        crowds = {
            "solves": [solve] * 20,
            "batches": [json_batch, binary_batch] * 8,
            "exports": [export] * 40,
            "all three": [solve, json_batch, export] * 8,
        }
        for shift, (name, crowd) in enumerate(crowds.items()):
            others = {
                "a create": calls.create(Instance("wrong-queue", 500_000, shift)),
                "a query of an uncached instance": uncached.batch(10, JSON),
                "a small solve": calls.square_solve("autotune", 100, TEXT),
            }
            with Server("--memory", "256MiB", *PATIENT, store=store) as server:
                overtake(report, server, f"unread {name}", crowd, others)
                report.check_peak_rss(f"unread {name}", server, 256 * MIB)


def overtake(report: Report, server: Server, name: str, crowd: list[Call], others: dict[str, Call]) -> None:
    with stalled_readers(server, crowd) as readers:
        replies = {other: call.send(server) for other, call in others.items()}
        meanwhile = [reader.status() for reader in readers]

    for other, reply in replies.items():
        report.check(reply.status < 300, f"{name}: {other} got {summary(reply)}")
    # Whoever waits behind a queued reader is served only when that reader has been refused.
    queued = meanwhile.count(None)
    refused = meanwhile.count(503)
    report.check(
        queued > 0 and refused == 0,
        f"{name}: by then {queued} readers were still queued, and {refused} had been refused",
    )
    statuses = [reader.status() or 0 for reader in readers]
    report.check(set(statuses) in ({200}, {200, 503}), f"{name}: the readers got {tally(statuses)}")
