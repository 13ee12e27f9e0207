"""Runs the release binary on a loopback port, for the checks and the benchmarks."""

import http.client
import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from checks.ports import reserve_port

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("CHECKED_BINARY", ROOT / "target/release/solverd"))

# The seconds after which a check takes something to have hung. No check makes a claim about speed.
PATIENCE = 180

# Pieces are sent chunked, unless the headers give a length.
Body = bytes | Iterable[bytes] | None


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


class Connection(http.client.HTTPConnection):
    """A connection to a loopback port, which stays open between requests."""

    def __init__(self, port: int) -> None:
        super().__init__("127.0.0.1", port, timeout=PATIENCE)

    def exchange(
        self, method: str, path: str, body: Body = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        """Sends the whole request before it reads any of the reply, as most clients do."""
        self.request(method, path, body, dict(headers or {}))
        return self.reply()

    def reply(self) -> Reply:
        response = self.getresponse()
        return Reply(response.status, response.headers, response.read())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def request(
    port: int, method: str, path: str, body: Body = None, headers: Mapping[str, str] | None = None
) -> Reply:
    """One request on a connection of its own."""
    with Connection(port) as connection:
        return connection.exchange(method, path, body, headers)


class Endpoint:
    """A loopback port that takes requests: a server's, or that of a proxy in front of servers."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.authorization: dict[str, str] = {}

    def request(
        self, method: str, path: str, body: Body = None, headers: Mapping[str, str] | None = None
    ) -> Reply:
        return request(self.port, method, path, body, {**self.authorization, **(headers or {})})


class Server(Endpoint):
    """A running solverd. `wrapper` is a command to run it under, such as strace.

    With `all_interfaces` it listens as the image does, behind a random token that `request` sends.
    """

    def __init__(
        self,
        *flags: str,
        store: str | Path = "none",
        port: int = 0,
        env: Mapping[str, str] | None = None,
        wrapper: Sequence[str] = (),
        binary: Path = BINARY,
        all_interfaces: bool = False,
    ) -> None:
        self._log = tempfile.NamedTemporaryFile(prefix="solverd-log-")  # noqa: SIM115 (closed on exit)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("SOLVERD_", "AWS_"))}
        variables = {**inherited, **(env or {})}
        port = port or reserve_port()
        host = "127.0.0.1"
        authorization = {}
        if all_interfaces:
            host = "0.0.0.0"
            variables["SOLVERD_TOKEN"] = token = secrets.token_hex()
            authorization = {"Authorization": f"Bearer {token}"}
        command = [*wrapper, str(binary), "--listen", f"{host}:{port}", "--store", str(store), *flags]
        self.binary = binary
        self.process = subprocess.Popen(command, stderr=self._log, env=variables)
        deadline = time.monotonic() + PATIENCE
        while f"listening on http://{host}:{port}" not in self.log():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise RuntimeError(
                    f"solverd did not start, and ended with {self.process.wait()}:\n{self.log()}"
                )
            time.sleep(0.005)
        super().__init__(port)
        self.authorization = authorization

    def log(self) -> str:
        return Path(self._log.name).read_text()

    def rss(self) -> int:
        """The memory that the process has resident, in bytes."""
        return self._status("VmRSS") * 1024

    def peak_rss(self) -> int:
        """The most memory that the process has had resident, in bytes."""
        return self._status("VmHWM") * 1024

    def threads(self) -> int:
        return self._status("Threads")

    def _status(self, field: str) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0])

    def stop(self) -> int:
        """Sends SIGTERM and returns the exit code."""
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._log.close()
