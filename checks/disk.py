"""Holds the server and the commands to real limits on disk space, processes and memory. Needs root."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from checks import calls
from checks.calls import Stored
from checks.instances import series
from checks.load import listed, metric, outcome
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


def check_processes() -> None:
    """Root is exempt from this limit, so the server runs as a user who has no other process."""
    user = 2_000_000 + os.getpid()
    as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    with tempfile.TemporaryDirectory() as folder:
        binary = Path(shutil.copy(BINARY, folder))
        os.chown(folder, user, user)
        for limit in range(1, 100):
            wrapper = [*as_user, "prlimit", f"--nproc={limit}"]
            try:
                server = Server("--threads", "2", store=Path(folder, "data"), wrapper=wrapper, binary=binary)
                break
            except RuntimeError as refusal:
                assert "pids limit" in str(refusal) and "panicked" not in str(refusal), refusal
        with server:
            assert server.threads() == limit == 5 * 2 + 3, "it starts with other threads than the manual says"
            # By then tokio would have let an idle thread go.
            time.sleep(11)
            assert server.threads() == limit
            instances = islice(series(50_000), 16)
            with ThreadPoolExecutor(8) as pool:
                for stored in pool.map(lambda instance: calls.store(server, instance), instances):
                    stored.must_answer(server)
                    stored.batch(100_000).must_succeed(server)
    print(f"a limit below {limit} processes is named at start-up, and at that limit every request is served")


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
    check_processes()
    check_default_memory()
    check_endless_input()
