"""Requests in each form that a client can send. A successful reply with a wrong answer raises."""

import gzip
import json
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

import numpy as np

from checks.instances import Instance, Integers
from checks.load import outcome, summary
from checks.server import Body, Endpoint, Reply

MEDIA_TYPES = {"binary": "application/vnd.solverd.i64le", "text": "text/plain", "json": "application/json"}
LIST_FIELDS = {"circus": "ropes", "wrong-queue": "indices", "autotune": "frequencies"}
CHUNK_BYTES = 2**16


@dataclass(frozen=True)
class Form:
    """How a body travels."""

    format: str
    encoding: str | None = None
    chunked: bool = False
    # For zstd, the base-2 logarithm of the window that the decoder is told to keep.
    window_log: int | None = None

    def __str__(self) -> str:
        words = [self.format, self.encoding, *self._zstd_flags(), "chunked" if self.chunked else None]
        return " ".join(word for word in words if word)

    def _zstd_flags(self) -> list[str]:
        return [f"--long={self.window_log}"] if self.window_log else []

    def headers(self) -> dict[str, str]:
        encoding = {"Content-Encoding": self.encoding} if self.encoding else {}
        return {"Content-Type": MEDIA_TYPES[self.format], **encoding}

    def write(self, values: Integers) -> bytes:
        if self.format == "binary":
            return values.tobytes()
        if self.format == "json":
            return json.dumps(values.tolist(), separators=(",", ":")).encode()
        return "\n".join(map(str, values.tolist())).encode() + b"\n"

    def compress(self, body: bytes) -> bytes:
        if self.encoding == "gzip":
            return gzip.compress(body, compresslevel=1)
        if self.encoding == "zstd":
            return subprocess.check_output(["zstd", "-1", *self._zstd_flags()], input=body)
        return body

    def frame(self, body: bytes) -> Body:
        if self.chunked:
            return (body[start : start + CHUNK_BYTES] for start in range(0, len(body), CHUNK_BYTES))
        return body


BINARY = Form("binary")
TEXT = Form("text")
JSON = Form("json")


@dataclass
class Call:
    """A request that is ready to send, any number of times."""

    path: str
    form: Form
    # Already compressed.
    body: bytes
    # Works out the right answers. A create has none.
    answers: Callable[[], Integers] | None = None
    headers: dict[str, str] = field(default_factory=dict)
    method: str = "POST"
    # Whether the store or a replica is meant to be down. If not, only overload may give 503.
    expects_outage: bool = False
    _right_reply: bytes | None = None

    def send(self, server: Endpoint) -> Reply:
        reply = server.request(self.method, self.path, self.form.frame(self.body), self.all_headers())
        self.check(reply)
        return reply

    def must_succeed(self, server: Endpoint) -> Reply:
        reply = self.send(server)
        assert reply.status < 300, f"{self.path}: {summary(reply)}"
        return reply

    def accepting(self, format: str) -> "Call":
        return replace(self, headers={**self.headers, "Accept": MEDIA_TYPES[format]})

    def during_outage(self) -> "Call":
        return replace(self, expects_outage=True)

    def all_headers(self) -> dict[str, str]:
        return {**self.form.headers(), **self.headers}

    def check(self, reply: Reply) -> None:
        if reply.status == 503 and not self.expects_outage:
            assert outcome(reply) == "overloaded", summary(reply)
            assert "Retry-After" in reply.headers, reply
        if reply.status == 200 and self.answers and reply.body != self._right_reply:
            assert np.array_equal(answers_in(reply), self.answers()), f"wrong answers from {self.path}"
            self._right_reply = reply.body


def answers_in(reply: Reply) -> Integers:
    media_type = reply.headers.get_content_type()
    if media_type == MEDIA_TYPES["binary"]:
        return np.frombuffer(reply.body, np.int64)
    if media_type == MEDIA_TYPES["json"]:
        return np.array(json.loads(reply.body)["answers"], np.int64)
    return np.fromstring(reply.body, np.int64, sep="\n")


def path_to_create(instance: Instance) -> str:
    return f"/v1/{instance.problem}/instances?{urlencode(instance.parameters())}"


def create(instance: Instance, form: Form = BINARY) -> Call:
    return Call(path_to_create(instance), form, form.compress(form.write(instance.values())))


def solve(instance: Instance, queries: Integers, form: Form) -> Call:
    values = instance.values()
    parameters = instance.parameters()
    if form.format == "json":
        fields = {**parameters, LIST_FIELDS[instance.problem]: values.tolist(), "queries": queries.tolist()}
        body = json.dumps(fields, separators=(",", ":")).encode()
    else:
        layouts: dict[str, list[Integers | list[int]]] = {
            "circus": [[len(values), *parameters.values()], values, [len(queries)], queries],
            "wrong-queue": [[len(values)], values, [len(queries), *parameters.values()], queries],
            "autotune": [[len(values), len(queries)], values, queries],
        }
        body = form.write(np.concatenate(layouts[instance.problem]))
    return Call(f"/v1/{instance.problem}/solve", form, form.compress(body), lambda: instance.answers(queries))


def square_solve(problem: str, size: int, form: Form) -> Call:
    """A solve with as many queries as values."""
    instance = Instance(problem, size)
    return solve(instance, instance.queries(size), form)


@dataclass(frozen=True)
class Stored:
    """An instance that a server has acknowledged."""

    instance: Instance
    path: str

    @staticmethod
    def from_reply(instance: Instance, reply: Reply) -> "Stored":
        description = json.loads(reply.body)
        assert description["size"] == instance.size, reply
        return Stored(instance, f"/v1/{instance.problem}/instances/{description['id']}")

    @property
    def id(self) -> str:
        return self.path.rpartition("/")[2]

    def batch(self, count: int, form: Form = BINARY, below: int | None = None) -> Call:
        queries = self.instance.queries(count, below)
        body = form.compress(form.write(queries))
        return Call(f"{self.path}/queries", form, body, lambda: self.instance.answers(queries))

    def must_answer(self, server: Endpoint) -> None:
        self.batch(10).must_succeed(server)

    def export(self) -> Call:
        return Call(
            f"{self.path}/values",
            BINARY,
            b"",
            lambda: np.sort(self.instance.values()),
            headers={"Accept": MEDIA_TYPES["binary"]},
            method="GET",
        )


def store(server: Endpoint, instance: Instance) -> Stored:
    return Stored.from_reply(instance, create(instance).must_succeed(server))
