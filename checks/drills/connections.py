"""Many connections lose no request."""

import itertools
from contextlib import ExitStack

from checks import calls
from checks.instances import PROBLEMS, Instance
from checks.server import Connection, Server

from .readers import PATIENT
from .report import Report, tally

CONNECTIONS = 1000
ROUNDS = 10


def drill(report: Report) -> None:
    """1,000 connections each send a batch of ten before any reads its reply, ten times over."""
    statuses: list[int] = []
    with Server("--memory", "1GiB", *PATIENT) as server, ExitStack() as stack:
        batches = [calls.store(server, Instance(name, 100_000)).batch(10, calls.JSON) for name in PROBLEMS]
        connections = [stack.enter_context(Connection(server.port)) for _ in range(CONNECTIONS)]
        pairs = list(zip(connections, itertools.cycle(batches)))
        for _ in range(ROUNDS):
            for connection, batch in pairs:
                connection.request("POST", batch.path, batch.body, batch.all_headers())
            for connection, batch in pairs:
                reply = connection.reply()
                batch.check(reply)
                statuses.append(reply.status)
    report.check(set(statuses) == {200}, f"they got {tally(statuses)}")
