"""Replies that are read slowly take a bounded share of memory, and give it back as they go."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from checks.load import clients, metric
from checks.server import Connection, Reply, Server

from . import calls
from .calls import Call
from .instances import Instance
from .report import MIB, Report, mib, wait_until

READERS = 24
BYTES_PER_SECOND = 200 * 1024
# Fewer than this many at once would be a share too small to be of use.
ENOUGH_READING = 4


class Reader:
    """Reads slowly until told to hurry, stops halfway, and reads the rest when told to finish."""

    def __init__(self, hurry: threading.Event, finish: threading.Event) -> None:
        self._hurry = hurry
        self._finish = finish
        self.status: int | None = None
        self.halfway = False

    def read(self, port: int, call: Call) -> Reply:
        with Connection(port) as connection:
            connection.sock = distant_socket(port)
            connection.request("POST", call.path, call.body, call.all_headers())
            response = connection.getresponse()
            self.status = response.status
            body = bytearray()
            if response.status == 200:
                half = int(response.headers["Content-Length"]) // 2
                while len(body) < half and not self._hurry.wait(0.1):
                    body += response.read(BYTES_PER_SECOND // 10)
                body += response.read(max(half - len(body), 0))
            self.halfway = True
            self._finish.wait()
            return Reply(response.status, response.headers, bytes(body) + response.read())


def distant_socket(port: int) -> socket.socket:
    """Loopback's large packets and buffers would let the kernel hold megabytes of each reply."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
    client.settimeout(60)
    client.connect(("127.0.0.1", port))
    return client


def drill(report: Report) -> None:
    """24 clients read a million JSON answers each, at 200 KiB a second."""
    hurry = threading.Event()
    finish = threading.Event()
    readers = [Reader(hurry, finish) for _ in range(READERS)]
    statuses: list[int] = []
    seconds: list[float] = []

    def ask() -> None:
        statuses.append(small.send(server).status)
        seconds.append(small.seconds)

    def held() -> float:
        return metric(server, "memory_reserved_bytes") - metric(server, "cache_bytes")

    # With no store, an instance that answers has never left the cache.
    with Server("--memory", "256MiB", store="none") as server, ThreadPoolExecutor(READERS) as pool:
        small = calls.store(server, Instance("circus", 500_000)).batch(10, calls.JSON)
        large = calls.store(server, Instance("wrong-queue", 1000)).batch(1_000_000)
        large.headers["Accept"] = "application/json"
        large.must_succeed(server)

        replies = [pool.submit(reader.read, server.port, large) for reader in readers]
        try:
            # The pause is long enough that the instance is not spared for being in steady use.
            with clients(ask, pause=0.5):
                time.sleep(3)
                wait_until(lambda: all(reader.status for reader in readers), 20)
            ask()
            held_at_first = held()
            hurry.set()
            wait_until(lambda: all(reader.halfway for reader in readers), 15)
            held_halfway = held()
        finally:
            hurry.set()
            finish.set()
        for reply in replies:
            large.check(reply.result())
        given_back = wait_until(lambda: held() < MIB, 2)
        held_at_last = held()

    reading = sum(reader.status == 200 for reader in readers)
    refused = sum(reader.status == 503 for reader in readers)
    report.check(
        reading >= ENOUGH_READING and reading + refused == READERS,
        f"{reading} readers got their answers, and {refused} got 503",
    )
    report.check(set(statuses) == {200}, f"small batches on another instance got {sorted(set(statuses))}")
    report.check_time(max(seconds) < 1, f"the slowest took {max(seconds) * 1000:.0f} ms, of 1,000 allowed")
    report.check(
        held_halfway < 0.75 * held_at_first and given_back,
        f"replies held {mib(held_at_first)}, {mib(held_halfway)} halfway, and {mib(held_at_last)} at the end",
    )
