"""More creates than a server can take cost neither answers nor stored instances."""

import tempfile

from checks.load import Family, Instance, clients, metric, outcome, wait_until
from checks.server import Server

from .report import MIB, Report, tally

CLIENTS = 64
CREATES = 100


def drill(report: Report) -> None:
    """64 clients post full-size instances as text, while one more queries a small instance."""
    large = Family(500_000)
    small = Family(1000)
    created: list[Instance] = []
    statuses: list[int] = []

    def create() -> None:
        reply, instance = large.create(server.port)
        if instance:
            created.append(instance)
        else:
            assert (reply.status, outcome(reply)) == (503, "overloaded"), reply
            assert "Retry-After" in reply.headers, reply

    def ask() -> None:
        statuses.append(small.query(server.port, queried).status)

    with tempfile.TemporaryDirectory() as store, Server("--memory", "256MiB", store=store) as server:
        queried = small.must_create(server.port)
        with clients(ask, pause=0.01), clients(*[create] * CLIENTS):
            wait_until(lambda: len(created) >= CREATES, "enough are created")
        report.check(set(statuses) == {200}, f"small batches got {tally(statuses)}")

        misses = metric(server, "cache_misses_total")
        for instance in created[:5]:
            large.must_answer(server.port, instance)
        rebuilt = metric(server, "cache_misses_total") - misses
        report.check(rebuilt == 5, f"the first five instances answer, after {rebuilt:.0f} rebuilds")
        report.check_peak_rss("in all", server, 256 * MIB)
