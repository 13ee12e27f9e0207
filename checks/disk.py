"""Holds the server and the commands to real limits on disk space, file descriptors and memory. Needs root."""

import os
import re
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from checks import calls
from checks.calls import Stored
from checks.instances import Instance, series
from checks.load import listed, metric, outcome, wait_until
from checks.server import BINARY, PATIENCE, Server

MIB = 2**20


def check_full_disk() -> None:
    instances = series(20_000)
    # The mount is in a namespace of the server's own, and goes with it.
    small_disk = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"']
    with (
        tempfile.TemporaryDirectory() as store,
        Server("--memory", "16MiB", store=store, wrapper=[*small_disk, store]) as server,
    ):
        stored: list[Stored] = []
        for _ in range(200):
            new = next(instances)
            reply = calls.create(new).send(server)
            if reply.status != 201:
                break
            stored.append(Stored.from_reply(new, reply))
        assert (reply.status, outcome(reply)) == (507, "store_full"), reply
        assert outcome(calls.create(stored[0].instance).send(server)) == "store_full"

        files = {path.name for path in Path(f"/proc/{server.process.pid}/root{store}").glob("v1/*/*")}
        assert files == listed(server, "autotune") == {instance.id for instance in stored}, (
            "a 507 changed the store"
        )
        for instance in stored:
            instance.must_answer(server)
        assert metric(server, "cache_misses_total") > 0, "no query had to read the disk"

        assert server.request("DELETE", stored[0].path).status == 204
        calls.store(server, next(instances)).must_answer(server)
    print(f"a disk full of {len(stored)} instances gives 507, they all answer, and a delete makes room")


def check_descriptors() -> None:
    limit = 40
    with (
        tempfile.TemporaryDirectory() as store,
        Server(store=store, wrapper=["prlimit", f"--nofile={limit}"]) as server,
    ):
        with ExitStack() as connections:
            for _ in range(2 * limit):
                connections.enter_context(socket.create_connection(("127.0.0.1", server.port), PATIENCE))
            wait_until(lambda: "Too many open files" in server.log(), "the server runs out of descriptors")
        assert server.request("GET", "/healthz").status == 200
        calls.store(server, Instance("autotune", 100)).must_answer(server)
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


def check_endless_input() -> None:
    """A control group kills without warning, so a command must stop at its own limit first."""
    with tempfile.TemporaryDirectory() as folder, memory_limit(3072 * MIB) as limited:
        Path(folder, "small").write_text("2\n6\n")
        Path(folder, "bomb.zst").write_bytes(calls.Form("text", "zstd").compress(b"1\n" * 8 * MIB) * 256)
        for line in ('yes 1 | "$0" query autotune small', '"$0" solve circus bomb.zst'):
            command = [*limited, "sh", "-c", line, str(BINARY)]
            run = subprocess.run(command, check=False, cwd=folder, capture_output=True, timeout=PATIENCE)
            assert run.returncode == 1, run
            assert b"more than 2.0 GiB" in run.stderr, run
    print("in a control group of 3 GiB, a command refuses endless input and a bomb")


if __name__ == "__main__":
    check_full_disk()
    check_descriptors()
    check_default_memory()
    check_endless_input()
