"""An HTTP client with as little cost of its own as Python allows."""

import re
import socket
from collections.abc import Mapping
from typing import Self

LARGEST_REPLY = 64 * 2**20


class LeanClient:
    """Posts on a kept connection and reads into one buffer, so that it adds little to what it times."""

    def __init__(self, port: int) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._buffer = memoryview(bytearray(LARGEST_REPLY))

    def post(self, path: str, body: bytes, headers: Mapping[str, str]) -> memoryview:
        """The reply's body, which the next request overwrites."""
        fields = {"Host": "127.0.0.1", "Content-Length": len(body), **headers}
        lines = [f"POST {path} HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        self._socket.sendall("\r\n".join(lines).encode())
        self._socket.sendall(body)

        received = b""
        while b"\r\n\r\n" not in received:
            received += self._buffer[: self._receive(self._buffer[:4096])]
        head, early = received.split(b"\r\n\r\n", 1)
        length = int(re.findall(rb"(?i)content-length: *(\d+)", head)[0])
        self._buffer[: len(early)] = early
        done = len(early)
        while done < length:
            done += self._receive(self._buffer[done:length])
        return self._buffer[:length]

    def _receive(self, into: memoryview) -> int:
        count = self._socket.recv_into(into)
        if count == 0:
            raise ConnectionError("the reply ended early")
        return count

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()
