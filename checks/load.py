"""What the load and fault drivers share: reading a server's state, concurrent clients and a busy processor."""

import json
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from checks.server import PATIENCE, Endpoint, Reply, Server


def summary(reply: Reply) -> str:
    """The status, and what an error says."""
    if reply.status < 300:
        return str(reply.status)
    return f"{reply.status} ({json.loads(reply.body)['detail']})"


def outcome(reply: Reply) -> str:
    """`ok`, or the code of solverd's error, or the status of a proxy's."""
    if reply.status < 300:
        return "ok"
    if reply.headers.get_content_type() == "application/problem+json":
        return str(json.loads(reply.body)["code"])
    return str(reply.status)


def listed(server: Endpoint, problem: str) -> set[str]:
    ids: set[str] = set()
    after = ""
    while True:
        page = json.loads(server.request("GET", f"/v1/{problem}/instances?limit=1000{after}").body)
        ids.update(entry["id"] for entry in page["instances"])
        if page["next"] is None:
            return ids
        after = f"&after={page['next']}"


def metric(server: Server, name: str, *, labelled: bool = False) -> float:
    """The sum of a metric over its labels. One that has labels is absent until its first sample."""
    text = server.request("GET", "/metrics").body.decode()
    samples = re.findall(rf"^solverd_{name}(?:{{.*}})? (\S+)$", text, re.MULTILINE)
    assert samples or labelled, f"no metric is called {name}"
    return sum(map(float, samples))


def eventually(condition: Callable[[], object]) -> bool:
    """Waits for the condition, and says whether it came true."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def wait_until(condition: Callable[[], object], what: str) -> None:
    if not eventually(condition):
        raise TimeoutError(f"gave up waiting until {what}")


@contextmanager
def clients(*steps: Callable[[], object], pause: float = 0) -> Iterator[None]:
    """Repeats each step on a thread of its own during the block, and raises whatever one raised."""
    done = threading.Event()

    def repeat(step: Callable[[], object]) -> None:
        while not done.wait(pause):
            step()

    with ThreadPoolExecutor(len(steps)) as pool:
        running = [pool.submit(repeat, step) for step in steps]
        try:
            yield
        finally:
            done.set()
            for client in running:
                client.result()


@contextmanager
def busy_loops(count: int) -> Iterator[None]:
    """Other processes compete for the processor during the block, as in a container that is throttled."""
    with ExitStack() as running:
        for _ in range(count):
            loop = running.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            running.callback(loop.kill)
        yield
