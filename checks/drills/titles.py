"""Text that is nothing but titles is refused quickly."""

import re

from checks.server import Server

from . import calls
from .calls import Call, Form
from .instances import Instance
from .report import Report, summary

LINES = 100_000_000


def drill(report: Report) -> None:
    """A small compressed body expands to 100 million lines of `a`."""
    text = b"a\n" * LINES
    with Server("--memory", "4GiB") as server:
        stored = calls.store(server, Instance("autotune", 1000))
        for path, encoding in (("/v1/autotune/instances", "gzip"), (f"{stored.path}/queries", "zstd")):
            form = Form("text", encoding)
            call = Call(path, form, form.compress(text))
            reply = call.send(server)
            said = summary(reply)
            states_limit = "title" in said and re.search(r"\d\d", said.removeprefix(str(reply.status)))
            report.check(reply.status in (400, 413) and bool(states_limit), f"{encoding} got {said}")
            report.check_time(call.seconds < 2, f"  in {call.seconds:.2f} s, of 2 allowed")

        titled = stored.batch(10, calls.TEXT)
        titled.body = b"a\n" * 20 + titled.body
        reply = titled.send(server)
        report.check(reply.status == 200, f"a batch under twenty titles got {summary(reply)}")
