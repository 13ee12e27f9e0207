"""A slow store holds up only the requests that need it."""

from checks import calls
from checks.calls import JSON, TEXT
from checks.instances import PROBLEMS, Instance
from checks.load import summary

from .bucket import Bucket, stalled_at_store
from .report import MIB, Report, tally


def drill(report: Report) -> None:
    """Downloads, and then uploads, stall until solves and batches on a cached instance have ended."""
    with Bucket() as bucket:
        with bucket.solverd() as server:
            cached = calls.store(server, Instance("autotune", 1000))
            records = [
                calls.store(server, Instance(problem, 1_000_000, shift))
                for shift in range(3)
                for problem in PROBLEMS
            ]

        others = {
            "a solve of 260 KB": calls.square_solve("circus", 10_000, JSON),
            "a large batch": cached.batch(500_000),
            "a small batch": cached.batch(10, JSON),
            "a full-size solve": calls.square_solve("wrong-queue", 500_000, TEXT),
        }
        rebuilds = [stored.batch(10) for stored in records]
        large_batches = [stored.batch(1_000_000) for stored in records]
        exports = [stored.export() for stored in records]
        creates = [
            calls.create(Instance(problem, 700_000, shift)) for shift in range(5) for problem in PROBLEMS
        ]
        # The larger crowds want more than their share of memory, so some of them may be refused.
        crowds = [
            ("one download", "GET", rebuilds[:1], {200}),
            ("nine downloads", "GET", rebuilds, {200, 503}),
            ("nine downloads for large batches", "GET", large_batches, {200, 503}),
            ("nine exports", "GET", exports, {200, 503}),
            ("15 uploads", "PUT", creates, {201, 503}),
        ]
        for name, method, crowd, allowed in crowds:
            with bucket.solverd("--memory", "256MiB") as server:
                cached.batch(10).must_succeed(server)
                with stalled_at_store(server, bucket, method, crowd, spared=cached) as replies:
                    for other, call in others.items():
                        reply = call.send(server)
                        report.check(reply.status == 200, f"{name}: {other} got {summary(reply)}")
                    # Whoever waits behind the crowd is served only when some of that has been refused.
                    refused = sum(reply.done() for reply in replies)
                    report.check(refused == 0, f"{name}: by then {refused} of them had been refused")
                statuses = [reply.result().status for reply in replies]
                is_served = set(statuses) <= allowed and min(statuses) < 300
                report.check(is_served, f"{name}: once the store went on, they got {tally(statuses)}")
                report.check_peak_rss(name, server, 256 * MIB)
