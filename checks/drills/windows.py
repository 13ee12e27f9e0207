"""A decoder's window counts against `--memory`, like every other buffer that a request can size."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

from checks import calls
from checks.calls import Call, Form
from checks.instances import Instance
from checks.load import summary
from checks.server import Server

from .report import MIB, Report, tally

NARROWER = [Form("text", "gzip"), *(Form("text", "zstd", window_log=log) for log in (21, 23, 25))]
WIDEST = Form("text", "zstd", window_log=27)


def drill(report: Report) -> None:
    """16 small bodies come at once, and each expands past its window of up to 128 MiB."""
    for form in NARROWER:
        bomb = form.compress(b"1\n" * 20_000_000)
        explode(report, form, bomb, memory=16 * MIB, threads=2)
    bomb = WIDEST.compress(b"1\n" * 100_000_000)
    for memory, threads in ((16 * MIB, 2), (256 * MIB, 16)):
        explode(report, WIDEST, bomb, memory, threads)

    # Reserving the whole window would evict the instance, which nothing could then rebuild.
    with Server("--memory", "128MiB", store="none") as server:
        bystander = calls.store(server, Instance("autotune", 1_000_000))
        calls.store(server, Instance("autotune", 1000)).batch(20_000, WIDEST).must_succeed(server)
        reply = bystander.batch(10).send(server)
    report.check(reply.status == 200, f"after a wide window, a cached instance gave {summary(reply)}")


def explode(report: Report, form: Form, bomb: bytes, memory: int, threads: int) -> None:
    flags = ("--memory", f"{memory // MIB}MiB", "--threads", str(threads))
    name = f"{form}, at {' '.join(flags)}"
    # A window may take the cache's room, so the instance needs a store to come back from.
    with tempfile.TemporaryDirectory() as store, Server(*flags, store=store) as server:
        stored = calls.store(server, Instance("autotune", 1000))
        # A short body fills little of its window, so it fits whatever window it declares.
        reply = stored.batch(20_000, form).send(server)
        report.check(reply.status == 200, f"{name}: an honest batch got {summary(reply)}")

        batches = [f"{stored.path}/queries"] * 12
        builds = ["/v1/autotune/instances", "/v1/wrong-queue/solve"] * 2
        bombs = [Call(path, form, bomb) for path in batches + builds]
        with ThreadPoolExecutor(len(bombs)) as pool:
            statuses = list(pool.map(lambda call: call.send(server).status, bombs))
        report.check(set(statuses) in ({413}, {413, 503}), f"{name}: the bombs got {tally(statuses)}")
        report.check_peak_rss(name, server, memory)
