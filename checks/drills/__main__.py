"""Runs the drills that are named, or all of them. Exits 1 unless every one held."""

import argparse
import resource
import sys
import time
import traceback
from collections.abc import Callable

from . import (
    advice,
    builds,
    connections,
    fitted,
    memory,
    refusals,
    restart,
    silent_uploads,
    slow_readers,
    titles,
    two_large,
)
from .report import Report

DRILLS: dict[str, Callable[[Report], None]] = {
    "memory": memory.drill,
    "builds": builds.drill,
    "connections": connections.drill,
    "silent-uploads": silent_uploads.drill,
    "slow-readers": slow_readers.drill,
    "two-large": two_large.drill,
    "refusals": refusals.drill,
    "titles": titles.drill,
    "restart": restart.drill,
    "fitted": fitted.drill,
    "advice": advice.drill,
}


def attempt(name: str) -> Report:
    print(f"{name}: {DRILLS[name].__doc__}", flush=True)
    report = Report()
    started = time.monotonic()
    try:
        DRILLS[name](report)
    except Exception:  # noqa: BLE001 (it is reported, and the other drills still run)
        report.check(False, traceback.format_exc())
    print(f"  took {time.monotonic() - started:.0f} s", flush=True)
    return report


def holds(name: str) -> bool:
    report = attempt(name)
    if report.slow and not report.failed:
        print("Only a time was missed, which a noisy machine can cause. Trying once more.")
        report = attempt(name)
    return not (report.slow or report.failed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m checks.drills", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(DRILLS))
    names = parser.parse_args().names or list(DRILLS)
    if unknown := [name for name in names if name not in DRILLS]:
        parser.error(f"no drill is called {unknown[0]}; there are {', '.join(DRILLS)}")

    # The server and wrk inherit this limit, and each needs a descriptor for every connection.
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    if failed := [name for name in names if not holds(name)]:
        sys.exit(f"Did not hold: {', '.join(failed)}")
    print("Every drill held.")


if __name__ == "__main__":
    main()
