"""Resident memory under a flood of creates, and after it."""

import itertools
import random
import tempfile
from collections.abc import Iterable

import numpy as np

from checks.load import clients, eventually, metric, wait_until
from checks.server import Server

from . import calls
from .instances import PROBLEMS, Instance, values_of_size
from .report import MIB, Report, mib, summary, tally

CLIENTS = 12
# An instance of any problem must fit if `--memory` has this many bytes for each of its values.
ENOUGH_BYTES_PER_VALUE = 156


def drill(report: Report) -> None:
    """12 clients create instances of every problem and many sizes."""
    flood(report, 256 * MIB, np.linspace(30_000, 1_700_000, 12), least_creates=80)
    with tempfile.TemporaryDirectory() as store:
        sizes = np.geomspace(30_000, 1_700_000, 12)
        flood(report, 64 * MIB, sizes, "--threads", "16", least_creates=150, store=store)
    flood(report, 1536 * MIB, np.linspace(30_000, 5_000_000, 8), least_creates=80)


def flood(
    report: Report, memory: int, spread: Iterable[float], *flags: str, least_creates: int, store: str = "none"
) -> None:
    sizes = [int(size) for size in spread]
    for size in sizes:
        values_of_size(size)
    shifts = itertools.count()
    statuses: list[int] = []

    def create(choices: list[int] = sizes) -> None:
        shift = next(shifts)
        rng = random.Random(shift)
        instance = Instance(rng.choice(PROBLEMS), rng.choice(choices), shift)
        reply = calls.create(instance).send(server)
        statuses.append(reply.status)
        if reply.status == 201:
            reply = calls.Stored.from_reply(instance, reply).batch(10).send(server)
            if reply.status == 404 and store == "none":
                return  # Another create has already taken its room.
        may_be_too_large = instance.size * ENOUGH_BYTES_PER_VALUE > memory
        assert reply.status in (200, 503) or (reply.status == 413 and may_be_too_large), summary(reply)

    flags = ("--memory", f"{memory // MIB}MiB", *flags)
    name = " ".join(flags)
    with Server(*flags, store=store) as server:
        with clients(*[create] * CLIENTS):
            wait_until(lambda: statuses.count(201) >= least_creates, "enough are created")
        filled = metric(server, "cache_evictions_total") > 0
        report.check(filled, f"{name}: the cache filled up; creates got {tally(statuses)}")
        report.check_peak_rss(name, server, memory)

        # The last large builds have evicted much. An idle server is judged with its cache full.
        evictions = metric(server, "cache_evictions_total")
        while metric(server, "cache_evictions_total") == evictions:
            create(sorted(sizes)[:2])
        cached = metric(server, "cache_bytes")
        allowed = 1.05 * cached + 64 * MIB
        given_back = eventually(lambda: server.rss() <= allowed)
        finding = f"{name}: idle RSS {mib(server.rss())} with {mib(cached)} cached, of {mib(allowed)} allowed"
        report.check(given_back, finding)
