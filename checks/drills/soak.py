"""Minutes of mixed work on a busy processor, with every answer checked. It is too long for CI."""

import argparse
import itertools
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable

from checks import calls
from checks.calls import BINARY, JSON, TEXT, Call, Form, Stored
from checks.instances import PROBLEMS, Instance
from checks.load import busy_loops, clients, summary
from checks.server import Server
from checks.wrk import Run, wrk

from .report import MIB, Report, tally

SIZES = (10, 1000, 4000, 100_000, 500_000)
TEXT_FORMS = (TEXT, JSON, Form("text", "gzip"), Form("json", "zstd", chunked=True))
FORMS = (*TEXT_FORMS, BINARY, Form("binary", chunked=True))
# How many instances the store holds before some are deleted.
KEPT = 200


class Workload:
    """Each method sends one request of a random problem, size and form."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.statuses: dict[str, list[int]] = defaultdict(list)
        self.flood_runs: list[Run] = []
        self._shifts = itertools.count(1)
        self._stored = [calls.store(server, Instance(problem, 1000)) for problem in PROBLEMS]
        self._flooded = calls.store(server, Instance("wrong-queue", 100_000)).batch(4000, TEXT)

    def create(self) -> None:
        instance = Instance(random.choice(PROBLEMS), random.choice(SIZES), next(self._shifts))
        reply = calls.create(instance, random.choice(FORMS)).send(self.server)
        self.statuses["creates"].append(reply.status)
        if reply.status == 201:
            self._stored.append(Stored.from_reply(instance, reply))
        if len(self._stored) > KEPT:
            self.statuses["deletes"].append(self.server.request("DELETE", self._stored.pop(0).path).status)

    def query(self) -> None:
        self._send("batches", self._recent().batch(random.choice(SIZES), random.choice(FORMS)))

    def solve(self) -> None:
        call = calls.square_solve(random.choice(PROBLEMS), random.choice(SIZES), random.choice(TEXT_FORMS))
        self._send("solves", call)

    def export(self) -> None:
        self._send("exports", self._recent().export())

    def flood(self) -> None:
        """Ten seconds of small batches on 200 connections, and then ten without."""
        run = wrk(self.server, self._flooded.path, 200, 10, self._flooded.body, "text/plain")
        self.flood_runs.append(run)
        time.sleep(10)

    def _recent(self) -> Stored:
        """One that is far from being deleted."""
        return random.choice(self._stored[-KEPT // 2 :])

    def _send(self, kind: str, call: Call) -> None:
        reply = call.send(self.server)
        assert reply.status in (200, 503), summary(reply)
        self.statuses[kind].append(reply.status)


def soak(report: Report, minutes: float, memory: int, threads: int) -> None:
    counts: list[int] = []
    flags = ("--memory", str(memory), "--threads", str(threads))
    with tempfile.TemporaryDirectory() as store, Server(*flags, store=store) as server:
        work = Workload(server)
        steps: list[Callable[[], None]] = [work.create, work.query, work.query, work.solve] * 3
        with (
            busy_loops(2 * len(os.sched_getaffinity(0))),
            clients(*steps, work.export, work.flood),
            clients(lambda: counts.append(server.threads()), pause=0.5),
        ):
            time.sleep(60 * minutes)
        report.check_idle_rss("afterwards", server)
        report.check_peak_rss("in all", server, memory)
        report.check_threads("in all", server, max(counts))
    sent = sum(run.requests for run in work.flood_runs)
    failed = sum(run.failures for run in work.flood_runs)
    report.check(failed < sent / 2, f"in floods, {failed:,} of {sent:,} small batches failed")
    for kind, statuses in sorted(work.statuses.items()):
        failures = [status for status in statuses if status >= 300]
        is_served = set(failures) <= {503} and len(failures) < len(statuses) / 2
        report.check(is_served, f"{kind} got {tally(statuses)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m checks.drills.soak", description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--memory", type=int, default=128, metavar="MIB", help="at least 128")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    report = Report()
    soak(report, options.minutes, options.memory * MIB, options.threads)
    sys.exit(report.failed)


if __name__ == "__main__":
    main()
