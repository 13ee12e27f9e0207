"""Two requests never wait for each other's memory."""

import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from checks import calls
from checks.calls import Call, Stored
from checks.instances import Instance
from checks.load import metric, summary
from checks.server import Reply, Server

from .jobs import largest
from .report import Report


def drill(report: Report) -> None:
    """Two large batches that each fit alone come at once, for different cached instances."""
    with tempfile.TemporaryDirectory() as store, Server("--memory", "32MiB", store=store) as server:
        pair = [calls.store(server, Instance("autotune", 350_000, shift)) for shift in range(2)]
        for reply_format in ("json", "binary"):
            collide(report, server, pair, reply_format)


def collide(report: Report, server: Server, pair: list[Stored], reply_format: str) -> None:
    def batch(stored: Stored, size: int) -> Call:
        return stored.batch(size).accepting(reply_format)

    most = largest(lambda size: batch(pair[0], size).send(server), too_large=4_000_000, within=40_000)
    # The largest leave no room for each other's bodies. Smaller ones both arrive, and then compete.
    for size in (most, most * 3 // 4, most // 2):
        for stored in pair:
            stored.batch(10).must_succeed(server)
        assert metric(server, "cache_entries") == 2, "the instances are not both cached"
        replies = send_together(server, [batch(stored, size) for stored in pair])
        report.check(
            all(reply.status == 200 for reply in replies),
            f"{size:,} answers each as {reply_format}: {' and '.join(map(summary, replies))}",
        )


def send_together(server: Server, batches: list[Call]) -> list[Reply]:
    """Holds back the last byte of each body until the others are as far, if the server lets them be."""
    nearly_sent = threading.Barrier(len(batches), timeout=0.5)

    def pieces(body: bytes) -> Iterator[bytes]:
        yield body[:-1]
        with suppress(threading.BrokenBarrierError):
            nearly_sent.wait()
        yield body[-1:]

    def send(call: Call) -> Reply:
        headers = {**call.all_headers(), "Content-Length": str(len(call.body))}
        reply = server.request("POST", call.path, pieces(call.body), headers)
        call.check(reply)
        return reply

    with ThreadPoolExecutor(len(batches)) as pool:
        return list(pool.map(send, batches))
