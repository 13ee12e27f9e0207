"""Unread replies take a bounded share of memory, and give it back as they are read."""

from checks import calls
from checks.instances import Instance
from checks.load import clients, eventually, metric, summary, wait_until
from checks.server import Server

from .readers import PATIENT, stalled_readers
from .report import MIB, Report, mib, tally

READERS = 24
# Fewer than this many at once would be a share too small to be of use.
ENOUGH_READING = 4


def drill(report: Report) -> None:
    """24 clients ask for a million JSON answers each, and read them in two halves."""
    small_statuses: list[int] = []

    def ask() -> None:
        small_statuses.append(small.send(server).status)

    def held() -> float:
        return metric(server, "memory_reserved_bytes") - metric(server, "cache_bytes")

    # With no store, an instance that answers has never left the cache.
    with Server("--memory", "256MiB", *PATIENT, store="none") as server:
        small = calls.store(server, Instance("circus", 500_000)).batch(10, calls.JSON)
        large = calls.store(server, Instance("wrong-queue", 1000)).batch(1_000_000).accepting("json")
        large.must_succeed(server)

        with stalled_readers(server, [large] * READERS) as readers:
            # The pause is long enough that the instance is not spared for being in steady use.
            with clients(ask, pause=0.5):
                wait_until(lambda: all(reader.status() for reader in readers), "each reader has a reply")
            ask()
            report.check(set(small_statuses) == {200}, f"small batches meanwhile got {tally(small_statuses)}")

            statuses = [reader.status() or 0 for reader in readers]
            is_shared = set(statuses) == {200, 503} and statuses.count(200) >= ENOUGH_READING
            report.check(is_shared, f"the readers got {tally(statuses)}")

            at_first = held()
            for reader in readers:
                reader.read_half()
            has_fallen = eventually(lambda: held() < 0.75 * at_first)
            report.check(has_fallen, f"replies held {mib(at_first)} at first, and {mib(held())} halfway")

        report.check(eventually(lambda: held() < MIB), f"they held {mib(held())} at the end")
        report.check_peak_rss("in all", server, 256 * MIB)

    with Server("--memory", "64MiB", *PATIENT) as server:
        stored = calls.store(server, Instance("wrong-queue", 1000))
        # A reply that is alone may take more than the share of all replies, as this one does.
        with stalled_readers(server, [stored.batch(1_400_000, below=10**18).accepting("json")]):
            reply = stored.batch(10).send(server)
        report.check(reply.status == 200, f"beside one huge unread reply, a small batch got {summary(reply)}")
