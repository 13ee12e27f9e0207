"""Runs the release binary on a loopback port, for the checks and the benchmarks."""

import http.client
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("CHECKED_BINARY", ROOT / "target/release/solverd"))


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def request(
    port: int, method: str, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
) -> Reply:
    """One request on a connection of its own."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request(method, path, body, dict(headers or {}))
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


class Server:
    """A running solverd. `wrapper` is a command to run it under, such as strace."""

    def __init__(
        self,
        *flags: str,
        store: str | Path = "none",
        port: int = 0,
        env: Mapping[str, str] | None = None,
        wrapper: Sequence[str] = (),
    ) -> None:
        self._log = tempfile.NamedTemporaryFile(prefix="solverd-log-")  # noqa: SIM115 (closed on exit)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SOLVERD_", "AWS_"))}
        command = [*wrapper, str(BINARY), "--listen", f"127.0.0.1:{port}", "--store", str(store), *flags]
        self.process = subprocess.Popen(command, stderr=self._log, env={**inherited, **(env or {})})
        deadline = time.monotonic() + 30
        while not (bound := re.search(r"listening on http://127\.0\.0\.1:(\d+)", self.log())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(f"solverd did not start:\n{self.log()}")
            time.sleep(0.005)
        self.port = int(bound[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def request(
        self, method: str, path: str, body: bytes | None = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        return request(self.port, method, path, body, headers)

    def log(self) -> str:
        return Path(self._log.name).read_text()

    def peak_rss(self) -> int:
        """The most memory that the process has had resident, in bytes."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    def stop(self) -> int:
        """Sends SIGTERM and returns the exit code."""
        self.process.terminate()
        return self.process.wait(40)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._log.close()
