"""Runs deploy/nginx.conf on a loopback port."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from checks.minio import await_ready
from checks.ports import reserve_port
from checks.server import ROOT

CONFIGURATION = (ROOT / "deploy/nginx.conf").read_text()
ACCESS_LOG = "/var/log/nginx/access.log"


@contextmanager
def nginx(replica_ports: Sequence[int], edits: Mapping[str, str] | None = None) -> Iterator[int]:
    """Changes nothing but the addresses, the log's path and what `edits` replaces, and gives the port."""
    port = reserve_port()
    addresses = {f"solverd-{n}:8080": f"127.0.0.1:{to}" for n, to in enumerate(replica_ports, 1)}
    local = {**addresses, "listen 8080": f"listen 127.0.0.1:{port}", ACCESS_LOG: "/dev/null"}
    deployed = CONFIGURATION
    for old, new in {**local, **(edits or {})}.items():
        assert old in deployed, f"nginx.conf has no {old}"
        deployed = deployed.replace(old, new)
    buffers = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(
            f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {buffers}\n{deployed}}}"
        )
        Path(folder).chmod(0o755)  # Started by root, the workers run as nobody.
        with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
            try:
                await_ready(process, port, "/readyz")
                yield port
            finally:
                process.terminate()
