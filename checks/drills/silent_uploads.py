"""A length that is only declared takes no memory from others, and a stalled upload none from small requests."""

from contextlib import ExitStack

from checks import calls
from checks.calls import Call, Form
from checks.instances import Instance
from checks.load import metric, summary, wait_until
from checks.server import Connection, Reply, Server

from .readers import PATIENT
from .report import MIB, Report, mib

# What one connection may take before any of its body has come.
BYTES_PER_CONNECTION = 128 * 1024


def drill(report: Report) -> None:
    """Two clients declare 60 MiB and 300 declare 1 MiB, and send nothing. Then one stalls near its end."""
    with Server("--memory", "256MiB", *PATIENT) as server, ExitStack() as stack:
        stored = calls.store(server, Instance("autotune", 100_000))
        promised = stored.batch(MIB // 8)
        others = {
            "a batch of ten": stored.batch(10, calls.JSON),
            "a batch of 8 MiB": stored.batch(MIB),
            "a chunked batch": stored.batch(100_000, Form("text", chunked=True)),
            "a create": calls.create(Instance("circus", 200_000)),
            "a compressed solve": calls.square_solve("wrong-queue", 20_000, Form("json", "gzip")),
        }
        reserved_before = metric(server, "memory_reserved_bytes")
        rss_before = server.rss()

        silent = [stack.enter_context(Connection(server.port)) for _ in range(302)]
        for connection in silent[:2]:
            declare(connection, promised.path, calls.TEXT, 60 * MIB)
        for connection in silent[2:]:
            declare(connection, promised.path, promised.form, len(promised.body))
        wait_until(lambda: metric(server, "open_connections") > len(silent), "all are accepted")

        allowed = len(silent) * BYTES_PER_CONNECTION
        reserved = metric(server, "memory_reserved_bytes") - reserved_before
        resident = server.rss() - rss_before
        finding = (
            f"they have {mib(reserved)} reserved and {mib(resident)} resident, of {mib(allowed)} allowed"
        )
        report.check(max(reserved, resident) <= allowed, finding)

        for name, call in others.items():
            reply = call.send(server)
            report.check(reply.status < 300, f"{name} got {summary(reply)}")

        reply = deliver(silent[-1], promised)
        report.check(reply.status == 200, f"a silent client that sent its body at last got {summary(reply)}")

    with Server("--memory", "16MiB", *PATIENT) as server, Connection(server.port) as stalled:
        stored = calls.store(server, Instance("autotune", 1000))
        # This is all of the share for large bodies.
        declare(stalled, f"{stored.path}/queries", calls.BINARY, 4 * MIB)
        stalled.send(bytes(4 * MIB - 1))
        wait_until(lambda: metric(server, "memory_reserved_bytes") >= 4 * MIB, "the upload has its memory")
        reply = stored.batch(10).send(server)
        report.check(reply.status == 200, f"beside a stalled upload, a small batch got {summary(reply)}")


def declare(connection: Connection, path: str, form: Form, length: int) -> None:
    connection.request("POST", path, headers={**form.headers(), "Content-Length": str(length)})


def deliver(connection: Connection, call: Call) -> Reply:
    connection.send(call.body)
    reply = connection.reply()
    call.check(reply)
    return reply
