"""Resident memory under a flood of creates, and after it."""

import itertools
import random
import tempfile
from collections.abc import Iterable

import numpy as np

from checks import calls
from checks.instances import PROBLEMS, Instance, values_of_size
from checks.load import clients, metric, summary, wait_until
from checks.server import Server

from .report import MIB, Report, tally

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

    def create() -> None:
        shift = next(shifts)
        rng = random.Random(shift)
        instance = Instance(rng.choice(PROBLEMS), rng.choice(sizes), shift)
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
        report.check_idle_rss(name, server)
