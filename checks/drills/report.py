"""How a drill states its findings."""

import json
import time
from collections.abc import Callable

from checks.server import Reply

MIB = 2**20


class Report:
    """Prints each finding, and remembers a miss so that the drill can go on to the next."""

    def __init__(self) -> None:
        self.failed = False
        self.slow = False

    def check(self, holds: bool, finding: str) -> None:
        self.failed |= not holds
        print(f"  {'ok    ' if holds else 'FAILED'} {finding}", flush=True)

    def check_time(self, holds: bool, finding: str) -> None:
        """For a finding that depends on the machine's speed."""
        self.slow |= not holds
        print(f"  {'ok    ' if holds else 'SLOW  '} {finding}", flush=True)


def mib(count: float) -> str:
    return f"{count / MIB:,.1f} MiB"


def summary(reply: Reply) -> str:
    """The status, and what an error says."""
    if reply.status < 300:
        return str(reply.status)
    return f"{reply.status} ({json.loads(reply.body)['detail']})"


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    """Whether the condition came true within the time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True
