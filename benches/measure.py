"""Timing side by side, and printing Markdown tables."""

import argparse
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from checks.server import Server

BINARY = "application/vnd.solverd.i64le"

# Something to time, and whether its result is right.
Contender = tuple[Callable[[], Any], Callable[[Any], bool]]


def seconds_of(contender: Contender) -> float:
    """Its result is checked after the clock stops."""
    action, is_right = contender
    start = time.perf_counter()
    result = action()
    seconds = time.perf_counter() - start
    if not is_right(result):
        raise SystemExit(f"a wrong answer: {str(result)[:200]}")
    return seconds


def medians(runs: int, *contenders: Contender, pause: float = 0) -> list[float]:
    """Each contender's median seconds. They take turns, and each turn follows `pause` idle seconds."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(runs):
        for contender, own in zip(contenders, times, strict=True):
            if pause:
                time.sleep(pause)
            own.append(seconds_of(contender))
    return [statistics.median(own) for own in times]


def agreeing(*actions: Callable[[], bytes]) -> list[Contender]:
    """Contenders that are right if they give what the first one does."""
    right = actions[0]()
    return [(action, lambda result: result == right) for action in actions]


def arguments(description: str | None, runs: int) -> argparse.ArgumentParser:
    """The options that the benchmarks of a server share."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=runs, help="how many times to take each median of")
    return parser


def compile_peer(name: str, folder: str) -> Path:
    """Builds one of the C++ programs that lie beside this file."""
    program = Path(folder, name)
    subprocess.run(["g++", "-O2", "-o", program, Path(__file__).with_name(f"{name}.cpp")], check=True)
    return program


def curl(server: Server, path: str, content_type: str, file: Path) -> list[str]:
    """The command that posts `file`."""
    # In a file, the token stays out of the list of processes.
    header_file = file.with_name(f"headers-{server.port}")
    headers = {"Content-Type": content_type, **server.authorization}
    header_file.write_text("".join(f"{name}: {value}\n" for name, value in headers.items()))
    options = ["-sS", "--noproxy", "*", "-H", f"@{header_file}", "--data-binary", f"@{file}"]
    return ["curl", *options, server.url + path]


def create(server: Server, problem: str, parameter: str, values: bytes) -> str:
    """Stores an instance from binary values, and returns the path for its queries."""
    headers = {"Content-Type": BINARY, "Accept": "text/plain"}
    reply = server.request("POST", f"/v1/{problem}/instances?{parameter}", values, headers)
    if reply.status not in (200, 201):
        raise SystemExit(reply.body.decode())
    return f"/v1/{problem}/instances/{reply.body.decode().strip()}/queries"


def delete(server: Server, path: str) -> bool:
    """Deletes the instance whose queries have this path, and says whether that worked."""
    return server.request("DELETE", path.removesuffix("/queries")).status == 204


def creating(server: Server, problem: str, parameter: str, values: bytes) -> Contender:
    """Its check deletes the instance, so that the next turn builds it again."""
    return lambda: create(server, problem, parameter, values), lambda path: delete(server, path)


def heading(*names: str) -> None:
    row(*names)
    row("---", *["---:"] * (len(names) - 1))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:.{2 if seconds < 1e-3 else 1}f} ms"
