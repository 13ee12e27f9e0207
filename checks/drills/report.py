"""How a drill states its findings."""

import json
from collections import Counter
from collections.abc import Iterable

from checks.server import Reply, Server

MIB = 2**20


class Report:
    """Prints each finding, and remembers a miss so that the drill can go on to the next."""

    def __init__(self) -> None:
        self.failed = False

    def check(self, holds: bool, finding: str) -> None:
        self.failed |= not holds
        print(f"  {'ok    ' if holds else 'FAILED'} {finding}", flush=True)

    def check_peak_rss(self, name: str, server: Server, memory: int) -> None:
        """Holds the server to the bound that the manual gives for its `--memory`."""
        allowed = 1.25 * memory + 64 * MIB
        peak = server.peak_rss()
        self.check(peak <= allowed, f"{name}: peak RSS {mib(peak)}, of {mib(allowed)} allowed")


def mib(count: float) -> str:
    return f"{count / MIB:,.1f} MiB"


def summary(reply: Reply) -> str:
    """The status, and what an error says."""
    if reply.status < 300:
        return str(reply.status)
    return f"{reply.status} ({json.loads(reply.body)['detail']})"


def tally(statuses: Iterable[int]) -> str:
    """Such as `3 x 200, 1 x 503`."""
    return ", ".join(f"{count} x {status}" for status, count in sorted(Counter(statuses).items()))
