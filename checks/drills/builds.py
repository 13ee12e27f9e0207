"""Batches and small requests, compressed or not, do not queue behind large builds.

Nor do small requests queue behind large batches.
"""

import functools
import itertools

from checks import calls
from checks.calls import JSON, Call, Form
from checks.instances import PROBLEMS, Instance, values_of_size
from checks.load import clients, metric, summary, wait_until
from checks.server import Server

from .report import MIB, Report, tally

BUILDERS = 6
ROPES = 4_000_000
BUILDS = 8
BATCHES = 18


def drill(report: Report) -> None:
    """Six clients keep the one thread for builds busy, while others repeat cheap requests."""
    values_of_size(ROPES)
    shifts = itertools.count()
    created: list[Instance] = []

    def create() -> None:
        instance = Instance("circus", ROPES, next(shifts))
        reply = calls.create(instance).send(server)
        assert reply.status in (201, 503), summary(reply)
        if reply.status == 201:
            created.append(instance)

    def ask(name: str) -> None:
        statuses[name].append(cheap[name].send(server).status)

    with Server("--memory", "8GiB", "--threads", "1") as server:
        cheap = cheap_calls(server)
        statuses: dict[str, list[int]] = {name: [] for name in cheap}
        with clients(*[create] * BUILDERS):
            wait_until(lambda: metric(server, "requests_waiting") > 1, "builds are queued")
            before = len(created)
            with clients(*(functools.partial(ask, name) for name in cheap), pause=0.02):
                wait_until(lambda: len(created) >= before + BUILDS, "enough builds have ended")

    # A client that queued with the builders would get one turn for every six of theirs.
    for name, own in statuses.items():
        overtakes = len(own) >= BUILDS and max(own) < 300
        report.check(overtakes, f"during {BUILDS} builds, {name} got {tally(own)}")

    overtake_batches(report)


def overtake_batches(report: Report) -> None:
    large_statuses: list[int] = []
    small_statuses: list[int] = []
    with Server("--memory", "2GiB", "--threads", "1") as server:
        stored = calls.store(server, Instance("wrong-queue", 500_000))
        large, small = stored.batch(2_000_000), stored.batch(10)
        large.must_succeed(server)
        with clients(*[lambda: large_statuses.append(large.send(server).status)] * BUILDERS):
            wait_until(lambda: metric(server, "requests_waiting") > 1, "batches are queued")
            before = len(large_statuses)
            with clients(lambda: small_statuses.append(small.send(server).status)):
                wait_until(lambda: len(large_statuses) >= before + BATCHES, "enough batches have ended")
    overtakes = len(small_statuses) >= BATCHES and set(small_statuses) == {200}
    report.check(overtakes, f"during {BATCHES} large batches, a small one got {tally(small_statuses)}")


def cheap_calls(server: Server) -> dict[str, Call]:
    cached = {problem: calls.store(server, Instance(problem, 100_000)) for problem in PROBLEMS}
    cheap = {f"a 1 MiB {problem} batch": stored.batch(MIB // 8) for problem, stored in cached.items()}
    cheap["a tiny solve"] = calls.square_solve("circus", 10, JSON)
    for form in (Form("text", "gzip"), Form("json", "zstd", chunked=True)):
        cheap[f"a tiny solve as {form}"] = calls.square_solve("wrong-queue", 10, form)
        cheap[f"a tiny create as {form}"] = calls.create(Instance("autotune", 10), form)
    cheap["a tiny gzip batch"] = cached["circus"].batch(10, Form("binary", "gzip"))
    return cheap
