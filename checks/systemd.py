"""Verifies and scores deploy/solverd.service, and runs a server under its filter of system calls.

systemd itself is not started, so the unit's other settings are only verified.
"""

import re
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from checks import calls
from checks.instances import PROBLEMS, Instance
from checks.load import listed, wait_until
from checks.minio import Minio
from checks.server import BINARY, PATIENCE, ROOT, Server

UNIT = (ROOT / "deploy/solverd.service").read_text()
# In tenths, on systemd's scale from 0 to 10. A unit with no hardening has 9.6.
MOST_EXPOSURE = 13
# The soft limit on descriptors that systemd gives a service.
SOFT_DESCRIPTORS = 1024


def settings(name: str) -> list[str]:
    return re.findall(rf"^{name}=(.*)", UNIT, re.MULTILINE)


def analyze(*arguments: str) -> str:
    command = ["systemd-analyze", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, check=False, timeout=PATIENCE)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout + run.stderr


def expand(names: list[str]) -> set[str]:
    """The system calls among these names, and in the groups among them."""
    groups = [name for name in names if name.startswith("@")]
    if not groups:
        return set(names)
    members = re.findall(r"^ +([@\w-]+)$", analyze("syscall-filter", *groups), re.MULTILINE)
    return set(names).difference(groups) | expand(members)


def allowed_calls() -> set[str]:
    """As in systemd.exec(5): `@default` is always there, and each line adds to it or takes from it."""
    lines = settings("SystemCallFilter")
    assert not lines[0].startswith("~"), "the first line must be a list of what is allowed"
    assert not settings("SystemCallErrorNumber"), "the unit no longer kills for a call"
    allowed = expand(["@default"])
    for line in lines:
        if line.startswith("~"):
            allowed -= expand(line[1:].split())
        else:
            allowed |= expand(line.split())
    return allowed


def as_a_service() -> list[str]:
    """A command that runs another with no terminal, under systemd's limits and the unit's filter."""
    limits = ["prlimit", f"--nofile={SOFT_DESCRIPTORS}:", "--core=0"]
    return ["setsid", *limits, sys.executable, str(ROOT / "checks/seccomp.py"), ",".join(allowed_calls())]


def check_unit() -> None:
    [program] = settings("ExecStart")
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder, "solverd.service")
        unit.write_text(UNIT.replace(program, str(BINARY.resolve())))
        # A misspelt setting is only a warning.
        warnings = analyze("verify", "--recursive-errors=no", str(unit))
        assert not warnings, warnings
        report = analyze("security", "--offline=true", f"--threshold={MOST_EXPOSURE}", str(unit))
    print(report.strip().splitlines()[-1])


def check_the_filter_kills() -> None:
    for command, status in (
        (["true"], 0),
        (["taskset", "--cpu-list", "0", "true"], -signal.SIGSYS),
        (["chroot", "/", "true"], -signal.SIGSYS),
    ):
        run = subprocess.run([*as_a_service(), *command], check=False, timeout=PATIENCE)
        assert run.returncode == status, f"{command} ended with {run.returncode}"
    print("the filter kills for a call of @resources, and for one of @privileged")


def work(server: Server) -> None:
    for problem in PROBLEMS:
        calls.square_solve(problem, 300_000, calls.TEXT).must_succeed(server)
        stored = calls.store(server, Instance(problem, 100_000))
        stored.batch(100_000, calls.Form("json", "zstd")).must_succeed(server)
        stored.export().must_succeed(server)
        assert listed(server, problem) == {stored.id}
        assert server.request("DELETE", stored.path).status == 204
    assert server.request("GET", "/metrics").status == 200


def reload_tokens(server: Server, tokens: Path) -> None:
    tokens.write_text("second\n")
    [command] = settings("ExecReload")
    words = command.replace("$MAINPID", str(server.process.pid)).split()
    subprocess.run([*as_a_service(), *words], check=True, timeout=PATIENCE)
    server.authorization = {"Authorization": "Bearer second"}
    wait_until(lambda: server.request("GET", "/v1/problems").status == 200, "the new token works")


def check_a_server_lives_under_the_filter(store: str, env: Mapping[str, str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tokens = Path(folder, "tokens")
        tokens.write_text("first\n")
        with Server("--token-file", str(tokens), store=store, env=env, wrapper=as_a_service()) as server:
            server.authorization = {"Authorization": "Bearer first"}
            try:
                work(server)
                reload_tokens(server, tokens)
            except OSError as error:
                status = server.process.wait(PATIENCE)
                raise AssertionError(f"the server ended with {status}:\n{server.log()}") from error
            descriptors, _ = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
            assert descriptors > SOFT_DESCRIPTORS, "the server did not raise its limit on descriptors"
            assert server.stop() == 0, server.log()
    print(f"under the filter, a server on {store} starts, works, reloads and stops")


def main() -> None:
    check_unit()
    check_the_filter_kills()
    with tempfile.TemporaryDirectory() as folder:
        check_a_server_lives_under_the_filter(folder, {})
    with tempfile.TemporaryDirectory() as folder, Minio(Path(folder)) as minio:
        check_a_server_lives_under_the_filter(minio.store, minio.env)


if __name__ == "__main__":
    main()
