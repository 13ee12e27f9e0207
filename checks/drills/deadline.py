"""A request has ten seconds of waiting in all, and a rebuild does not give it ten more."""

import time
from concurrent.futures import ThreadPoolExecutor

from checks import calls
from checks.calls import Call
from checks.instances import Instance

from .bucket import Bucket, stalled_at_store
from .readers import PATIENT, stalled_readers
from .report import Report

QUERIES = 200_000
STEP_SECONDS = 4


def drill(report: Report) -> None:
    """A batch waits for a rebuild and then for room to reply. It is refused before one that came later."""
    # The first batch comes at 0 s and the second at 4 s. The rebuild can go ahead at 8 s.
    # So the first is refused at 10 s and the second at 14 s, but a new deadline would last until 18 s.
    order: list[tuple[str, int]] = []

    def send(name: str, call: Call) -> None:
        status = call.send(server).status
        order.append((name, status))

    with Bucket() as bucket:
        with bucket.solverd() as server:
            cached = calls.store(server, Instance("wrong-queue", 1000))
            uncached, *rivals = [
                calls.store(server, Instance("wrong-queue", 200_000, shift)) for shift in range(9)
            ]
        first = uncached.batch(QUERIES).accepting("json")
        second = cached.batch(QUERIES).accepting("json")
        downloads = [stored.batch(10) for stored in rivals]

        # Unread replies leave no room for another reply, and stalled downloads none for another rebuild.
        with (
            bucket.solverd("--memory", "64MiB", *PATIENT) as server,
            stalled_readers(server, [second] * 24),
            ThreadPoolExecutor(2) as pool,
        ):
            with stalled_at_store(server, bucket, "GET", downloads, spared=uncached):
                sending = [pool.submit(send, "first", first)]
                time.sleep(STEP_SECONDS)
                sending.append(pool.submit(send, "second", second))
                time.sleep(STEP_SECONDS)
            for batch in sending:
                batch.result()

    report.check(order == [("first", 503), ("second", 503)], f"the replies came as {order}")
