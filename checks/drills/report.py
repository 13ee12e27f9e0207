"""How a drill states its findings."""

import re
import time
from collections import Counter
from collections.abc import Iterable

from checks.load import metric
from checks.server import Server

MIB = 2**20

# How soon after the last large request the manual says that freed memory is given back.
GIVEN_BACK_SECONDS = 4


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

    def check_idle_rss(self, name: str, server: Server) -> None:
        """Call this as a load ends. Nothing may be created meanwhile, since that would reuse the freed pages."""
        time.sleep(GIVEN_BACK_SECONDS)
        resident = server.rss()
        cached = metric(server, "cache_bytes")
        allowed = 1.05 * cached + (64 + 6 * threads_in_force(server)) * MIB
        finding = f"idle RSS {mib(resident)} with {mib(cached)} cached, of {mib(allowed)} allowed"
        self.check(resident <= allowed, f"{name}: {finding}")

    def check_threads(self, name: str, server: Server, count: int) -> None:
        """Holds a count of the server's threads to what the manual gives for `--threads`."""
        allowed = 5 * threads_in_force(server) + 20
        self.check(count <= allowed, f"{name}: {count} threads, of {allowed} allowed")


def threads_in_force(server: Server) -> int:
    """`--threads`, as the server has lowered it to suit its memory."""
    return int(re.findall(r"listening on .* threads=(\d+)", server.log())[0])


def mib(count: float) -> str:
    return f"{count / MIB:,.1f} MiB"


def tally(statuses: Iterable[int]) -> str:
    """Such as `3 x 200, 1 x 503`."""
    return ", ".join(f"{count} x {status}" for status, count in sorted(Counter(statuses).items()))
