"""Clients that read the head of a reply and then stop, for as long as a drill wants."""

import http.client
import socket
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from checks.calls import Call
from checks.load import metric, wait_until
from checks.server import PATIENCE, Connection, Reply, Server

# A server needs these flags, or it would hang up on such clients.
PATIENT = ("--stall-timeout", "10m")


class Reader:
    def __init__(self, server: Server, call: Call, pool: ThreadPoolExecutor) -> None:
        self._call = call
        self._connection = Connection(server.port)
        self._connection.sock = distant_socket(server.port)
        self._response: Future[http.client.HTTPResponse] = pool.submit(self._ask)
        self._body = b""

    def _ask(self) -> http.client.HTTPResponse:
        call = self._call
        self._connection.request(call.method, call.path, call.body, call.all_headers())
        return self._connection.getresponse()

    def status(self) -> int | None:
        """None until the head of the reply has come."""
        return self._response.result().status if self._response.done() else None

    def read_half(self) -> None:
        response = self._response.result()
        self._body = response.read(int(response.headers["Content-Length"]) // 2)

    def finish(self) -> None:
        """Reads the rest of the reply. A wrong answer raises."""
        with self._connection:
            response = self._response.result()
            reply = Reply(response.status, response.headers, self._body + response.read())
        self._call.check(reply)


def distant_socket(port: int) -> socket.socket:
    """Loopback's large packets and buffers would let the kernel hold megabytes of each reply."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 * 1024)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
    client.settimeout(PATIENCE)
    client.connect(("127.0.0.1", port))
    return client


@contextmanager
def stalled_readers(server: Server, calls: Sequence[Call]) -> Iterator[list[Reader]]:
    """The block starts once each call has a reply or is queued. After it, all read to the end."""

    def have_settled() -> bool:
        unanswered = sum(reader.status() is None for reader in readers)
        return metric(server, "requests_waiting") >= unanswered

    # Each reader has one thread to ask and one to finish.
    with ThreadPoolExecutor(2 * len(calls)) as pool:
        readers = [Reader(server, call, pool) for call in calls]
        try:
            wait_until(have_settled, "each reader has a reply or is queued")
            yield readers
        finally:
            finishing = [pool.submit(reader.finish) for reader in readers]
        for reader in finishing:
            reader.result()
