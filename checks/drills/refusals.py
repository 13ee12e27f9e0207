"""A refusal reaches a client that sends its whole body before it reads."""

import http.client

import numpy as np

from checks import calls
from checks.calls import BINARY, TEXT, Call, Form, Stored
from checks.instances import Instance
from checks.load import summary
from checks.server import Connection, Server

from .report import MIB, Report

UPLOAD = bytes(16 * MIB)
CREATE = "/v1/circus/instances?target=8"
ORIGIN = {"Origin": "https://elsewhere.example"}

# The server's flags, the path, more headers, and the status that they get.
EARLY: list[tuple[tuple[str, ...], str, dict[str, str], int]] = [
    ((), "/v1/circus/instances?target=1e30", {}, 422),
    ((), f"{CREATE}&colour=red", {}, 400),
    (("--token", "secret"), CREATE, {}, 401),
    ((), CREATE, ORIGIN, 403),
    ((), "/v1/juggling/instances", {}, 404),
    ((), f"/v1/circus/instances/{'0' * 32}/queries", {}, 404),
    ((), "/v1/problems", {}, 405),
    ((), "/v1/circus/solve", {"Content-Type": "text/plain", "Accept": "image/png"}, 406),
    (("--max-body", "1MiB"), CREATE, {}, 413),
    (("--memory", "16MiB"), CREATE, {}, 413),
    ((), CREATE, {"Content-Type": "image/png"}, 415),
    ((), CREATE, {"Content-Encoding": "br"}, 415),
    ((), CREATE, {f"X-{number}": "1" for number in range(200)}, 431),
]


def drill(report: Report) -> None:
    """Uploads of 16 MiB are refused early with every status, and others once they have all arrived."""
    for flags, path, headers, status in EARLY:
        with Server(*flags) as server:
            forms = (BINARY, Form("binary", chunked=True))
            got = [outcome(server, Call(path, form, UPLOAD, headers=headers)) for form in forms]
        finding = f"an early {status} for {path[:50]} {' '.join(flags)}: with a length and chunked, got {got}"
        report.check(got == [status, status], finding)

    with Server("--memory", "256MiB", "--max-body", "20MiB") as server:
        stored = calls.store(server, Instance("wrong-queue", 1000))
        for name, (call, status) in late_refusals(stored).items():
            with Connection(server.port) as connection:
                reply = connection.exchange("POST", call.path, call.form.frame(call.body), call.all_headers())
                kept = answers_again(connection, stored.batch(10))
            finding = f"{name} got {summary(reply)[:60]}, and the connection was {'kept' if kept else 'lost'}"
            report.check(reply.status == status and kept, finding)


def outcome(server: Server, call: Call) -> int | str:
    try:
        return call.send(server).status
    except (OSError, http.client.HTTPException) as error:
        return type(error).__name__


def late_refusals(stored: Stored) -> dict[str, tuple[Call, int]]:
    """Each has its fault in its last bytes, or is small enough to arrive at once."""
    queries = f"{stored.path}/queries"
    ones = np.ones(2 * MIB, np.int64).tobytes()
    gzip = Form("binary", "gzip")
    return {
        "a bad last query": (Call(queries, BINARY, ones + bytes(8)), 422),
        "the same, chunked": (Call(queries, Form("binary", chunked=True), ones + bytes(8)), 422),
        "half a last query": (Call(queries, BINARY, ones + bytes(4)), 400),
        "a word on the last line": (Call(queries, TEXT, b"1\n" * MIB + b"Total\n"), 400),
        "an answer that overflows": (Call(f"{queries}?pops={10**18}", TEXT, b"%d\n" % 10**15), 422),
        "too many to explain": (Call(f"{stored.path}/explain", TEXT, b"1\n" * 1001), 413),
        "expanding past --max-body": (Call(queries, gzip, gzip.compress(ones * 2)), 413),
    }


def answers_again(connection: Connection, call: Call) -> bool:
    # Without this, http.client would open a new connection in silence.
    connection.auto_open = False
    try:
        reply = connection.exchange("POST", call.path, call.body, call.all_headers())
    except (OSError, http.client.HTTPException):
        return False
    call.check(reply)
    return reply.status == 200
