"""What a server took, it can rebuild."""

import tempfile

from checks import calls
from checks.calls import BINARY, Form, Stored
from checks.instances import PROBLEMS, Instance
from checks.load import summary
from checks.server import Reply, Server

from .jobs import largest
from .report import Report

FLAGS = ("--memory", "16MiB")


def drill(report: Report) -> None:
    """The largest instances that `--memory 16MiB` takes are queried after a restart."""
    for problem in PROBLEMS:
        # A compressed body is smaller than the record that the rebuild has to read.
        for form in (BINARY, Form("binary", "zstd")):
            restart(report, problem, form)


def restart(report: Report, problem: str, form: Form) -> None:
    replies: dict[int, Reply] = {}

    def create(size: int) -> Reply:
        replies[size] = calls.create(Instance(problem, size), form).send(server)
        return replies[size]

    with tempfile.TemporaryDirectory() as store:
        with Server(*FLAGS, store=store) as server:
            size = largest(create, too_large=2**21, within=1)
        stored = Stored.from_reply(Instance(problem, size), replies[size])
        with Server(*FLAGS, store=store) as server:
            reply = stored.batch(10).send(server)
    report.check(reply.status == 200, f"{problem} of {size:,} values, sent as {form}: {summary(reply)}")
