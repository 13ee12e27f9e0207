"""Runs MinIO on a loopback port, with one bucket."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from checks.ports import reserve_port
from checks.server import PATIENCE, request

KEY, SECRET = "testkey", "testsecret"


def await_ready(process: subprocess.Popen[bytes], port: int, path: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError):
            if request(port, "GET", path).status == 200:
                return
        time.sleep(0.05)
    process.terminate()
    raise RuntimeError(f"did not start: {process.args!r}")


class Minio:
    """`store` and `env` are what a `Server` needs to use it."""

    store = "s3://bucket/prefix"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._port = reserve_port()
        self.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET,
        }
        (folder / "data/bucket").mkdir(parents=True)
        self.start()

    def start(self) -> None:
        settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET, "PATH": os.environ["PATH"]}
        offline = {f"MINIO_{name}": "off" for name in ("UPDATE", "CALLHOME_ENABLE", "BROWSER")}
        address = f"127.0.0.1:{self._port}"
        self._process = subprocess.Popen(
            ["minio", "server", "--quiet", "--address", address, "--certs-dir", "certs", "data"],
            cwd=self._folder,
            env=settings | offline,
        )
        await_ready(self._process, self._port, "/minio/health/cluster")

    def hang(self) -> None:
        """Connections are still accepted, but nothing replies."""
        self._process.send_signal(signal.SIGSTOP)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
