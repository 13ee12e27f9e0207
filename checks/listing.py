"""Lists a folder of 100,000 records: a page must be cheap, and many listers must not hold up queries."""

import argparse
import json
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from checks.load import Family, clients, metric
from checks.server import Server

RECORDS = 100_000
LISTERS = 64
PATH = "/v1/autotune/instances"


def fill(folder: Path) -> list[str]:
    """Returns the ids, in order. Listing and expiry never open a record, so these need not match their ids."""
    folder.mkdir(parents=True)
    ids = [random.randbytes(16).hex() for _ in range(RECORDS)]
    for id in ids:
        (folder / id).write_bytes(b"SOLVERD1" + bytes(8))
    return sorted(ids)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def check_page(server: Server, ids: list[str], first: int, limit: int) -> None:
    after = f"&after={ids[first - 1]}" if first else ""
    reply = server.request("GET", f"{PATH}?limit={limit}{after}")
    assert reply.status == 200, reply
    assert [entry["id"] for entry in json.loads(reply.body)["instances"]] == ids[first : first + limit]


def check_cost(server: Server, folder: Path, ids: list[str]) -> None:
    """The first page of the largest size is the dearest. Each figure is the best of 15, taken in turn."""
    names, pages = [], []
    for _ in range(15):
        names.append(seconds(lambda: os.listdir(folder)))
        pages.append(seconds(lambda: check_page(server, ids, 0, 1000)))
    ratio = min(pages) / min(names)
    print(f"a page of 1,000 takes {min(pages) * 1000:.0f} ms, {ratio:.1f}x the time to read the names")
    assert ratio <= 3, "a page is too dear"


def check_crowd(server: Server, ids: list[str]) -> None:
    family = Family(1_000)
    instance = family.must_create(server.port)
    pages: list[float] = []
    batches: list[float] = []

    def list_a_page() -> None:
        pages.append(seconds(lambda: check_page(server, ids, random.randrange(RECORDS), 100)))

    with clients(*[list_a_page] * LISTERS):
        deadline = time.monotonic() + 5
        while time.monotonic() < deadline:
            batches.append(seconds(lambda: family.must_answer(server.port, instance)))
            time.sleep(0.01)
    p99 = statistics.quantiles(batches, n=100, method="inclusive")[-1]
    print(
        f"beside {LISTERS} listers, small batches take {p99 * 1000:.0f} ms at p99, "
        f"and a page {statistics.median(pages):.1f} s at the median"
    )
    assert len(pages) >= LISTERS, "the listers did not run"
    assert p99 < 0.1, "the listers hold up small batches"


def measure_expiry(store: Path, folder: Path) -> None:
    start = time.monotonic()
    with Server("--expire-after", "1s", store=store) as server:
        while metric(server, "expired_instances_total") < RECORDS or os.listdir(folder):
            assert time.monotonic() < start + 600, "the records did not expire"
            time.sleep(0.2)
        print(f"expiry deletes {RECORDS / (time.monotonic() - start):,.0f} records a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--expiry", action="store_true", help="then let them all expire, and give the rate")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as store:
        folder = Path(store) / "v1/autotune"
        ids = fill(folder)
        with Server(store=store) as server:
            check_cost(server, folder, ids)
            check_crowd(server, ids)
        if arguments.expiry:
            measure_expiry(Path(store), folder)


if __name__ == "__main__":
    main()
