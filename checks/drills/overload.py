"""More creates than a server can take cost neither answers nor stored instances."""

import itertools
import tempfile
from dataclasses import replace

from checks import calls
from checks.calls import TEXT, Stored
from checks.instances import Instance
from checks.load import clients, metric, summary, wait_until
from checks.server import Server

from .report import MIB, Report, tally

CLIENTS = 64
CREATES = 100


def drill(report: Report) -> None:
    """64 clients post full-size instances as text, while one more queries a small instance."""
    large = Instance("wrong-queue", 500_000)
    template = calls.create(large, TEXT)
    pops = itertools.count(1)
    created: list[Stored] = []
    statuses: list[int] = []

    def create() -> None:
        instance = replace(large, pops=next(pops))
        reply = replace(template, path=calls.path_to_create(instance)).send(server)
        assert reply.status in (201, 503), summary(reply)
        if reply.status == 201:
            created.append(Stored.from_reply(instance, reply))

    def ask() -> None:
        statuses.append(small.send(server).status)

    with tempfile.TemporaryDirectory() as store, Server("--memory", "256MiB", store=store) as server:
        small = calls.store(server, Instance("wrong-queue", 1000)).batch(10, TEXT)
        with clients(ask, pause=0.01), clients(*[create] * CLIENTS):
            wait_until(lambda: len(created) >= CREATES, "enough are created")
        report.check(set(statuses) == {200}, f"small batches got {tally(statuses)}")

        misses = metric(server, "cache_misses_total")
        for instance in created[:5]:
            instance.must_answer(server)
        rebuilt = metric(server, "cache_misses_total") - misses
        report.check(rebuilt == 5, f"the first five instances answer, after {rebuilt:.0f} rebuilds")
        report.check_peak_rss("in all", server, 256 * MIB)
