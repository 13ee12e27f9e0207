"""Kills the server amid concurrent writes, and sees that it kept every promise it had made.

A kill leaves the page cache alone, so strace shows the syncing that a power cut would need.
"""

import argparse
import http.client
import os
import random
import re
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from checks import calls
from checks.calls import Stored
from checks.instances import Instance, series
from checks.load import clients, listed, wait_until
from checks.server import Server

WRITERS = 6
SIZE = 5_000


class Promises:
    """What the server has acknowledged, over all of its lives."""

    def __init__(self) -> None:
        self.instances = series(SIZE)
        self.stored: dict[str, Stored] = {}
        self.deleted: set[str] = set()
        self.read_back: set[str] = set()

    def write(self, server: Server) -> None:
        """Creates an instance, then leaves it, writes over it or deletes it."""
        stored = calls.store(server, next(self.instances))
        sequel = random.choice(("leave", "post again", "delete"))
        if sequel == "delete":
            assert server.request("DELETE", stored.path).status == 204
            self.deleted.add(stored.id)
            return
        self.stored[stored.id] = stored
        if sequel == "post again":
            assert calls.create(stored.instance).send(server).status == 200

    def write_until_killed(self, server: Server) -> None:
        killed = threading.Event()

        def write() -> None:
            try:
                self.write(server)
            except (OSError, http.client.HTTPException):
                if not killed.is_set():
                    raise

        with clients(*[write] * WRITERS):
            wait_until(lambda: self.stored and self.deleted, "a create and a delete are acknowledged")
            time.sleep(random.uniform(0.02, 0.2))
            killed.set()
            server.kill()

    def check(self, server: Server) -> None:
        """Also reads back each record that is new, acknowledged or not."""
        present = listed(server, "autotune")
        assert not (lost := self.stored.keys() - present), f"lost: {lost}"
        assert not (revived := self.deleted & present), f"deleted, but back: {revived}"
        for id in present - self.read_back:
            found = read_back(server, id)
            assert found == self.stored.get(id, found), f"{id} holds another instance"
        self.read_back = present


def read_back(server: Server, id: str) -> Stored:
    """The instance of the series that is stored under this id. Anything but a whole one raises."""
    path = f"/v1/autotune/instances/{id}"
    reply = server.request("GET", f"{path}/values", headers={"Accept": calls.MEDIA_TYPES["binary"]})
    assert reply.status == 200, reply
    values = calls.answers_in(reply)
    instance = Instance("autotune", SIZE, shift=int(values[0]) - 1)
    assert np.array_equal(values, np.sort(instance.values())), f"{id} is not whole"
    return Stored(instance, path)


def temporary_files(store: Path) -> list[Path]:
    return list(store.rglob("*#*"))


def check_kills(store: Path, rounds: int) -> None:
    promises = Promises()
    swept = 0
    for life in range(rounds + 1):
        leftovers = temporary_files(store)
        swept += len(leftovers)
        # Only old files are swept, since another server may be writing a new one.
        for leftover in leftovers:
            os.utime(leftover, (0, 0))
        with Server(store=store) as server:
            wait_until(lambda: not temporary_files(store), "old temporary files are swept")
            promises.check(server)
            if life < rounds:
                promises.write_until_killed(server)
            else:
                for stored in promises.stored.values():
                    stored.must_answer(server)
    print(
        f"{rounds} kills: {len(promises.stored)} acknowledged instances kept, {len(promises.deleted)} deletes "
        f"kept, {len(promises.read_back)} records whole, {swept} temporary files swept"
    )


def assert_in_order(trace: str, *patterns: str) -> None:
    """Each pattern matches a line of the trace that comes after the last one's."""
    rest = iter(trace.splitlines())
    for call in patterns:
        assert any(re.search(call, line) for line in rest), f"{call} is missing from {patterns} in:\n{trace}"


def check_syncing(folder: Path) -> None:
    store, log = folder / "traced", folder / "strace.log"
    # Asked for successful calls only, strace logs each one as it returns.
    strace = ["strace", "--daemonize", "--follow-forks", "--successful-only", "--decode-fds=path"]
    traced = "--trace=/^(f(data)?sync|mkdir|rename|unlink|write|send)"
    with Server(store=store, wrapper=[*strace, traced, f"--output={log}"]) as server:
        instance = calls.store(server, Instance("autotune", 100))
        assert server.request("DELETE", instance.path).status == 204
        assert server.stop() == 0
    trace = log.read_text()

    def synced(path: Path, suffix: str = "") -> str:
        return rf"sync\(\d+<{re.escape(str(path))}{suffix}>"

    def changed(call: str, path: Path) -> str:
        return rf'{call}.*"{re.escape(str(path))}/?"'

    record = store / "v1/autotune" / instance.id
    created, deleted = "HTTP/1.1 201", "HTTP/1.1 204"
    assert_in_order(trace, synced(record, r"#\d+"), changed("rename", record), synced(record.parent), created)
    assert_in_order(trace, created, changed("unlink", record), synced(record.parent), deleted)
    for new_folder in record.parents[:3]:
        assert_in_order(trace, changed("mkdir", new_folder), synced(new_folder.parent), created)
    print("the record, its folder and each new folder above are synced before 201, and the folder before 204")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        check_kills(Path(folder) / "killed", rounds)
        check_syncing(Path(folder).resolve())


if __name__ == "__main__":
    main()
