"""A folder that hangs is an outage of the store, and of nothing else."""

import os
import socket
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from checks import calls
from checks.calls import JSON, TEXT, Call, Stored
from checks.instances import series
from checks.load import eventually, metric, outcome, summary, wait_until
from checks.server import PATIENCE, Server

from .report import Report

ABANDONED = 520
# More than the server makes calls at a time.
HUNG_RECORDS = 30


def drill(report: Report) -> None:
    """Clients abandon 520 requests for a record that never opens, and then some for 29 more such."""
    instances = series(1000)
    with tempfile.TemporaryDirectory() as store:
        with Server(store=store) as server:
            cached, sound, uncached, *hung = [
                calls.store(server, next(instances)) for _ in range(3 + HUNG_RECORDS)
            ]
        without_store = {
            "a small batch": cached.batch(10, JSON),
            "a large batch": cached.batch(200_000),
            "a small solve": calls.square_solve("circus", 10, JSON),
            "a large solve": calls.square_solve("wrong-queue", 50_000, TEXT),
        }
        with_store = {
            "a query of a hung record": hung[0].batch(10),
            "a query of an uncached instance": uncached.batch(10),
            "an export": uncached.export(),
            "a create": calls.create(next(instances)),
            "a list": Call("/v1/autotune/instances", JSON, b"", method="GET"),
        }

        with Server("--memory", "1GiB", "--threads", "2", store=store) as server:
            cached.must_answer(server)
            with ExitStack() as hanging:
                for stored in hung:
                    hanging.enter_context(hang(Path(store, "v1/autotune", stored.id)))
                abandon(server, [hung[0]] * ABANDONED)
                check_answered(report, server, "one record", {**without_store, "a rebuild": sound.batch(10)})

                abandon(server, hung)
                with ThreadPoolExecutor(len(with_store)) as pool:
                    refusals = pool.map(lambda call: call.during_outage().send(server), with_store.values())
                    check_answered(report, server, "every call", without_store)
                    for name, reply in zip(with_store, refusals, strict=True):
                        report.check(
                            outcome(reply) == "store_unavailable", f"every call: {name} got {summary(reply)}"
                        )
                report.check_threads("every call", server, server.threads())

            has_recovered = eventually(lambda: uncached.batch(10).during_outage().send(server).status == 200)
            report.check(has_recovered, "the server recovers with the folder")
            check_answered(report, server, "afterwards", with_store)


@contextmanager
def hang(record: Path) -> Iterator[None]:
    """Puts a FIFO in the record's place, on which `open` waits until the block ends."""
    content = record.read_bytes()
    fifo = record.with_suffix(".fifo")
    record.unlink()
    os.mkfifo(fifo)
    record.hardlink_to(fifo)
    try:
        yield
    finally:
        record.unlink()
        record.write_bytes(content)
        # This fails if nobody is waiting.
        with suppress(OSError):
            os.close(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK))


def abandon(server: Server, instances: list[Stored]) -> None:
    """Asks for the description of each, and hangs up once the server has taken the requests."""
    misses = metric(server, "cache_misses_total")
    with ExitStack() as connections:
        for stored in instances:
            client = connections.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE))
            client.sendall(f"GET {stored.path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        wait_until(
            lambda: metric(server, "cache_misses_total") >= misses + len(instances), "all are looked up"
        )


def check_answered(report: Report, server: Server, phase: str, requests: dict[str, Call]) -> None:
    for name, call in requests.items():
        reply = call.during_outage().send(server)
        report.check(reply.status < 300, f"{phase}: {name} got {summary(reply)}")
