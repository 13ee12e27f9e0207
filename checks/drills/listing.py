"""Many listers of a large folder get the right pages, and do not hold up queries."""

import json
import random
import tempfile
from pathlib import Path

from checks import calls
from checks.instances import Instance
from checks.load import clients, wait_until
from checks.server import Server

from .report import Report, tally

RECORDS = 100_000
LISTERS = 64
FOLDER = "v1/autotune"


def fill(store: Path) -> list[str]:
    """Returns the ids, in order. Listing and expiry never open a record, so the files are empty."""
    folder = store / FOLDER
    folder.mkdir(parents=True)
    ids = [random.randbytes(16).hex() for _ in range(RECORDS)]
    for id in ids:
        (folder / id).touch()
    return sorted(ids)


def list_page(server: Server, ids: list[str], first: int, limit: int) -> None:
    """A wrong page raises."""
    after = f"&after={ids[first - 1]}" if first else ""
    reply = server.request("GET", f"/v1/autotune/instances?limit={limit}{after}")
    assert reply.status == 200, reply
    assert [entry["id"] for entry in json.loads(reply.body)["instances"]] == ids[first : first + limit]


def drill(report: Report) -> None:
    """64 clients list a folder of 100,000 records, while one more sends small batches."""
    pages: list[int] = []
    statuses: list[int] = []

    def list_any_page() -> None:
        first = random.randrange(RECORDS)
        list_page(server, ids, first, 100)
        pages.append(first)

    def ask() -> None:
        statuses.append(batch.send(server).status)

    with tempfile.TemporaryDirectory() as store:
        ids = fill(Path(store))
        with Server(store=store) as server:
            list_page(server, ids, 0, 1000)
            batch = calls.store(server, Instance("wrong-queue", 1000)).batch(10, calls.TEXT)
            with clients(*[list_any_page] * LISTERS), clients(ask):
                wait_until(lambda: len(pages) >= LISTERS // 2, "enough pages are listed")

    # A client that queued with the listers would get one turn for every 64 of theirs.
    overtakes = set(statuses) == {200} and len(statuses) >= LISTERS // 2
    report.check(overtakes, f"during {LISTERS // 2} pages, small batches got {tally(statuses)}")
