"""Runs the drills that are named, or all of them. Exits 1 unless every one held."""

import argparse
import resource
import subprocess
import sys
import time
import traceback
from collections.abc import Callable

from . import (
    advice,
    builds,
    connections,
    deadline,
    hung_folder,
    listing,
    memory,
    overload,
    refusals,
    reply_memory,
    restart,
    silent_uploads,
    slow_readers,
    slow_store,
    small_requests,
    two_large,
    windows,
)
from .report import Report

DRILLS: dict[str, Callable[[Report], None]] = {
    "advice": advice.drill,
    "builds": builds.drill,
    "connections": connections.drill,
    "deadline": deadline.drill,
    "hung-folder": hung_folder.drill,
    "listing": listing.drill,
    "memory": memory.drill,
    "overload": overload.drill,
    "refusals": refusals.drill,
    "reply-memory": reply_memory.drill,
    "restart": restart.drill,
    "silent-uploads": silent_uploads.drill,
    "slow-readers": slow_readers.drill,
    "slow-store": slow_store.drill,
    "small-requests": small_requests.drill,
    "two-large": two_large.drill,
    "windows": windows.drill,
}

# These spend most of their time waiting for a timeout, so a whole run has them beside the others.
MOSTLY_WAITING = ("deadline", "hung-folder", "reply-memory")


def holds(name: str) -> bool:
    print(f"{name}: {DRILLS[name].__doc__}", flush=True)
    report = Report()
    started = time.monotonic()
    try:
        DRILLS[name](report)
    except Exception:  # noqa: BLE001 (it is reported, and the other drills still run)
        report.check(False, traceback.format_exc())
    print(f"  took {time.monotonic() - started:.0f} s", flush=True)
    return not report.failed


def failures_of_all() -> list[str]:
    command = [sys.executable, "-m", "checks.drills", *MOSTLY_WAITING]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as beside:
        failed = [name for name in DRILLS if name not in MOSTLY_WAITING and not holds(name)]
        print(beside.communicate()[0], end="")
    return [*failed, f"one of {', '.join(MOSTLY_WAITING)}"] if beside.returncode else failed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m checks.drills", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(DRILLS))
    names = parser.parse_args().names
    if unknown := [name for name in names if name not in DRILLS]:
        parser.error(f"no drill is called {unknown[0]}; there are {', '.join(DRILLS)}")

    # The clients need a descriptor for every connection.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    failed = [name for name in names if not holds(name)] if names else failures_of_all()
    if failed:
        sys.exit(f"Did not hold: {', '.join(failed)}")
    print("Every drill held.")


if __name__ == "__main__":
    main()
