"""Holds the server to real limits on disk space, file descriptors and memory. Needs root."""

import os
import re
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from checks.load import Family, Instance, listed, metric, outcome, wait_until
from checks.server import PATIENCE, Server

MIB = 2**20


def check_full_disk() -> None:
    family = Family(20_000)
    # The mount is in a namespace of the server's own, and goes with it.
    small_disk = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"']
    with (
        tempfile.TemporaryDirectory() as store,
        Server("--memory", "16MiB", store=store, wrapper=[*small_disk, store]) as server,
    ):
        stored: list[Instance] = []
        for _ in range(200):
            reply, instance = family.create(server.port)
            if not instance:
                break
            stored.append(instance)
        assert (reply.status, outcome(reply)) == (507, "store_full"), reply
        assert outcome(family.post(server.port, stored[0].last_index)) == "store_full"

        files = {path.name for path in Path(f"/proc/{server.process.pid}/root{store}").glob("v1/*/*")}
        assert files == listed(server.port) == {instance.id for instance in stored}, "a 507 changed the store"
        for instance in stored:
            family.must_answer(server.port, instance)
        assert metric(server, "cache_misses_total") > 0, "no query had to read the disk"

        assert server.request("DELETE", stored[0].path).status == 204
        family.must_answer(server.port, family.must_create(server.port))
    print(f"a disk full of {len(stored)} instances gives 507, they all answer, and a delete makes room")


def check_descriptors() -> None:
    limit = 40
    family = Family(100)
    with (
        tempfile.TemporaryDirectory() as store,
        Server(store=store, wrapper=["prlimit", f"--nofile={limit}"]) as server,
    ):
        with ExitStack() as connections:
            for _ in range(2 * limit):
                connections.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE))
            wait_until(lambda: "Too many open files" in server.log(), "the server runs out of descriptors")
        assert server.request("GET", "/healthz").status == 200
        family.must_answer(server.port, family.must_create(server.port))
    print("after running out of file descriptors, the server accepts connections again")


@contextmanager
def memory_limit(limit: int) -> Iterator[list[str]]:
    """A command that runs another in a new control group."""
    version_1 = re.search(r"^\d+:memory:(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    if not version_1:
        yield ["systemd-run", "--scope", "--quiet", f"--property=MemoryMax={limit}"]
        return
    group = Path(f"/sys/fs/cgroup/memory{version_1[1]}/solverd-check-{os.getpid()}")
    group.mkdir()
    try:
        (group / "memory.limit_in_bytes").write_text(str(limit))
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', str(group / "cgroup.procs")]
    finally:
        group.rmdir()


def check_default_memory() -> None:
    with memory_limit(300 * MIB) as limited, Server(wrapper=limited) as server:
        budget = metric(server, "memory_limit_bytes")
    assert budget == 150 * MIB, f"--memory defaults to {budget / MIB:.0f} MiB in a control group of 300"
    print("in a control group of 300 MiB, --memory defaults to 150 MiB")


if __name__ == "__main__":
    check_full_disk()
    check_descriptors()
    check_default_memory()
