"""Runs wrk, the load generator, and reads its report."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass

from checks.server import Server


@dataclass
class Run:
    requests: int
    rate: float
    # Error replies, broken connections and timeouts.
    failures: int


def wrk(
    server: Server,
    path: str,
    connections: int,
    seconds: int,
    body: bytes | None = None,
    media_type: str = "application/json",
) -> Run:
    """Repeats one request on each connection: a POST if there is a body, and otherwise a GET."""
    script = [f"wrk.headers['{name}'] = '{value}'" for name, value in server.authorization.items()]
    if body:
        script += [
            "wrk.method = 'POST'",
            f"wrk.headers['Content-Type'] = '{media_type}'",
            f"wrk.body = {json.dumps(body.decode())}",
        ]
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as file:
        print(*script, sep="\n", file=file, flush=True)
        command = [
            "wrk",
            "-t1",
            f"-c{connections}",
            f"-d{seconds}s",
            "--timeout=20s",
            "-s",
            file.name,
            server.url + path,
        ]
        report = subprocess.check_output(command, text=True)
    errors = " ".join(re.findall(r"(?:Socket errors|3xx responses): (.*)", report))
    return Run(
        requests=int(re.findall(r"(\d+) requests in", report)[0]),
        rate=float(re.findall(r"Requests/sec:\s+(\S+)", report)[0]),
        failures=sum(map(int, re.findall(r"\d+", errors))),
    )
