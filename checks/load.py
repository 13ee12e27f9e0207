"""What the load and fault drivers share: instances with known answers, and concurrent clients."""

import bisect
import itertools
import json
import random
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from checks.server import PATIENCE, Reply, Server, request

INSTANCES = "/v1/wrong-queue/instances"
TEXT = {"Content-Type": "text/plain"}
POPS = 3
SHARED_BELOW = 10**12


@dataclass(frozen=True)
class Instance:
    """A member of a `Family` that a server has stored."""

    id: str
    last_index: int

    @property
    def path(self) -> str:
        return f"{INSTANCES}/{self.id}"


class Family:
    """Wrong Queue instances that differ in their last index alone, so a new body costs one copy."""

    def __init__(self, size: int) -> None:
        shared = random.Random(size).sample(range(1, SHARED_BELOW), size - 1)
        self._size = size
        self._text = lines(shared)
        self._shared = sorted(shared)
        self._last_indices = itertools.count(SHARED_BELOW)
        # The first place in the queue that each index pulls a number into.
        self._gaps = [index - earlier for earlier, index in enumerate(self._shared)]

    def post(self, port: int, last_index: int) -> Reply:
        return request(port, "POST", f"{INSTANCES}?pops={POPS}", self._text + lines([last_index]), TEXT)

    def create(self, port: int) -> tuple[Reply, Instance | None]:
        """Posts a new member, which is returned if the server acknowledged it."""
        last_index = next(self._last_indices)
        reply = self.post(port, last_index)
        stored = reply.status in (200, 201)
        return reply, Instance(json.loads(reply.body)["id"], last_index) if stored else None

    def must_create(self, port: int) -> Instance:
        reply, instance = self.create(port)
        assert instance, reply
        return instance

    def query(self, port: int, instance: Instance) -> Reply:
        """Asks a batch of ten that tells this member from every other. A wrong answer raises."""
        last_gap = instance.last_index - (self._size - 1)
        queries = [last_gap - 1, last_gap, *random.sample(range(1, SHARED_BELOW), 8)]
        reply = request(port, "POST", f"{instance.path}/queries", lines(queries), TEXT)
        if reply.status == 200:
            answers = queries
            for _ in range(POPS):
                answers = [at + bisect.bisect_right(self._gaps, at) + (at >= last_gap) for at in answers]
            assert reply.body == lines(answers), f"wrong answers from {instance} to {queries}: {reply}"
        return reply

    def must_answer(self, port: int, instance: Instance) -> None:
        reply = self.query(port, instance)
        assert reply.status == 200, f"{instance} does not answer: {reply}"

    def read_back(self, port: int, id: str) -> Instance:
        """The member stored under this id. Anything but a whole member raises."""
        reply = request(port, "GET", f"{INSTANCES}/{id}/values")
        assert reply.status == 200, reply
        *shared, last_index = json.loads(reply.body)["indices"]
        assert shared == self._shared, f"{id} is not whole"
        return Instance(id, last_index)


def lines(values: list[int]) -> bytes:
    return "".join(f"{value}\n" for value in values).encode()


def outcome(reply: Reply) -> str:
    """`ok`, or the code of solverd's error, or the status of a proxy's."""
    if reply.status < 300:
        return "ok"
    if reply.headers.get_content_type() == "application/problem+json":
        return str(json.loads(reply.body)["code"])
    return str(reply.status)


def listed(port: int) -> set[str]:
    ids: set[str] = set()
    after = ""
    while True:
        page = json.loads(request(port, "GET", f"{INSTANCES}?limit=1000{after}").body)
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
