"""Runs wire.cpp, the server that only moves bytes."""

import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from checks.ports import reserve_port

from .measure import compile_peer


@contextmanager
def wire() -> Iterator[int]:
    """Runs wire.cpp, and gives its port."""
    port = reserve_port()
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen([compile_peer("wire", scratch), str(port)]) as process,
    ):
        try:
            while not is_listening(port):
                assert process.poll() is None, "wire.cpp did not start"
                time.sleep(0.01)
            yield port
        finally:
            process.kill()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
