"""Requests that come in any size, for the drills that look for a server's limits."""

from collections.abc import Callable
from dataclasses import dataclass

from checks import calls
from checks.calls import Form, Stored
from checks.instances import Instance
from checks.load import summary
from checks.server import Reply, Server


@dataclass(frozen=True)
class Create:
    problem: str
    form: Form

    def __str__(self) -> str:
        return f"create {self.problem}, {self.form}"

    def run(self, server: Server, size: int) -> Reply:
        instance = Instance(self.problem, size)
        reply = calls.create(instance, self.form).send(server)
        if reply.status < 300:
            Stored.from_reply(instance, reply).must_answer(server)
        return reply


@dataclass(frozen=True)
class Solve:
    """As many queries as values."""

    problem: str
    form: Form

    def __str__(self) -> str:
        return f"solve {self.problem}, {self.form}"

    def run(self, server: Server, size: int) -> Reply:
        return calls.square_solve(self.problem, size, self.form).send(server)


@dataclass(frozen=True)
class Batch:
    problem: str
    form: Form
    # The size of the instance.
    values: int = 1000
    # A bound on the queries. Short ones take more memory once read than they do in the body.
    below: int | None = None

    def __str__(self) -> str:
        short = f", below {self.below}" if self.below else ""
        return f"batch on {self.problem} of {self.values:,}, {self.form}{short}"

    def run(self, server: Server, size: int) -> Reply:
        stored = calls.store(server, Instance(self.problem, self.values))
        return stored.batch(size, self.form, self.below).send(server)


Job = Create | Solve | Batch


def largest(send: Callable[[int], Reply], too_large: int, within: int) -> int:
    """Bisects for the largest size that does not get 413, and returns one at most `within` below it."""
    fits = 0
    refused = too_large
    while refused - fits > within:
        size = (fits + refused) // 2
        reply = send(size)
        assert reply.status in (200, 201, 413), f"at {size:,}: {summary(reply)}"
        if reply.status == 413:
            refused = size
        else:
            fits = size
    assert fits > 0, "no size fits"
    assert refused < too_large, f"every size up to {fits:,} fits"
    return fits
