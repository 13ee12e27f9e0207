"""Queries do not wait behind builds."""

import itertools
import statistics
import time
from collections import Counter

from checks.load import clients
from checks.server import Server

from . import calls
from .instances import PROBLEMS, Instance, values_of_size
from .report import MIB, Report, summary, wait_until

BUILDERS = 6
ROPES = 10_000_000
# The drill goes on until it has seen this many of each, or its time is up.
ENOUGH_CREATES = 6
ENOUGH_BATCHES = 300
MOST_SECONDS = 30


def drill(report: Report) -> None:
    """1 MiB batches on cached instances, while six clients create ten million ropes each."""
    values_of_size(ROPES)
    shifts = itertools.count()
    creates: list[int] = []
    statuses: list[int] = []
    seconds: list[float] = []

    def create() -> None:
        instance = Instance("circus", ROPES, next(shifts))
        reply = calls.create(instance).send(server)
        assert reply.status in (201, 503), summary(reply)
        creates.append(reply.status)
        if reply.status == 201:
            reply = calls.Stored.from_reply(instance, reply).batch(10).send(server)
            # With no store, an instance is gone once another build has taken its room.
            assert reply.status in (200, 404), summary(reply)

    def ask() -> None:
        batch = next(turns)
        statuses.append(batch.send(server).status)
        seconds.append(batch.seconds)

    def seen_enough() -> bool:
        return creates.count(201) >= ENOUGH_CREATES and len(seconds) >= ENOUGH_BATCHES

    with Server("--memory", "4GiB") as server:
        batches = [calls.store(server, Instance(problem, 100_000)).batch(MIB // 8) for problem in PROBLEMS]
        for batch in batches:
            batch.must_succeed(server)
        turns = itertools.cycle(batches)
        with clients(*[create] * BUILDERS):
            # By now the builders have made their bodies, which would otherwise be timed as the server's work.
            time.sleep(0.5)
            with clients(ask, pause=0.01):
                wait_until(seen_enough, MOST_SECONDS)
            created = creates.count(201)

    percentiles = statistics.quantiles(seconds, n=100, method="inclusive")
    median = percentiles[49] * 1000
    p99 = percentiles[98] * 1000
    report.check(set(statuses) == {200}, f"batches got {dict(Counter(statuses))}")
    report.check_time(p99 < 150, f"their median was {median:.0f} ms, and p99 {p99:.0f} ms, of 150 allowed")
    report.check_time(
        created >= ENOUGH_CREATES,
        f"{created} creates ended meanwhile; in all they got {dict(Counter(creates))}",
    )
