"""Sends the same varied requests to an older binary and to the current one, and lists how they differ.

Run it before a release. It exits 1 if any difference could break a program written for the older one.
"""

import argparse
import http.client
import json
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from checks.server import Body, Reply, Server
from checks.varied import Request, Requests

FLAGS = ("--memory", "1GiB", "--max-body", "3MiB", "--cors-origin", "https://listed.example")
# A program may rely on these, where the older release sent them.
HEADERS = ("Location", "Retry-After", "WWW-Authenticate", "Access-Control-Allow-Origin")


@dataclass
class Outcome:
    """What a program can tell about a reply. An error's wording is left out, since it may change."""

    status: int = 0
    code: str = ""
    media_type: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    content: object = None
    excerpt: bytes = b""

    def __str__(self) -> str:
        return f"{self.status} {self.code}".strip()

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300


@dataclass
class Difference:
    request: Request
    old: Outcome
    new: Outcome

    def __str__(self) -> str:
        request = self.request
        chunks = f", in chunks of {request.chunk}" if request.chunk else ""
        return (
            f"      {request.method} {request.url()} {request.headers}{chunks}\n"
            f"      body: {request.plain[:200]!r}\n"
            f"      old: {self.old.status} {self.old.excerpt!r}\n"
            f"      new: {self.new.status} {self.new.excerpt!r}"
        )


def send(server: Server, request: Request) -> Outcome:
    body: Body = request.body
    if request.body and request.chunk:
        body = [request.body[at : at + request.chunk] for at in range(0, len(request.body), request.chunk)]
    try:
        return outcome(request, server.request(request.method, request.url(), body, request.headers))
    except (OSError, http.client.HTTPException):
        return Outcome(code="no reply")


def outcome(request: Request, reply: Reply) -> Outcome:
    seen = Outcome(reply.status, media_type=reply.headers.get("Content-Type", ""), excerpt=reply.body[:300])
    seen.headers = {name: reply.headers[name] for name in HEADERS if name in reply.headers}
    if not reply.body:
        return seen
    if seen.media_type == "application/problem+json":
        seen.code = json.loads(reply.body)["code"]
    elif request.path.endswith("/instances") and request.method == "GET":
        # The times at which the two servers stored an instance differ.
        page = json.loads(reply.body)
        seen.content = {**page, "instances": [[entry["id"], *entry] for entry in page["instances"]]}
    elif request.route != "page":
        seen.content = json.loads(reply.body) if seen.media_type == "application/json" else reply.body
    return seen


def keeps(old: object, new: object) -> bool:
    """Whether `new` is `old`, apart from members that were added to an object."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(name in new and keeps(value, new[name]) for name, value in old.items())
    return old == new


def kind_of_difference(old: Outcome, new: Outcome) -> str | None:
    if str(old) != str(new):
        return f"{old} became {new}"
    if old.media_type != new.media_type:
        return f"{old.media_type} became {new.media_type}"
    if not keeps(old.headers, new.headers):
        return "other headers"
    if not keeps(old.content, new.content):
        return "other content"
    return None


def intention(difference: Difference) -> str | None:
    """Why a difference is no break, if it is none."""
    if difference.new.status == 0 or difference.new.status >= 500:
        return None
    if difference.old.status == 0:
        return "a reply arrives where the connection was reset"
    if not difference.old.succeeded and difference.new.succeeded:
        return "accepts what was refused"
    return None


def created_id(seen: Outcome) -> str | None:
    return seen.headers["Location"].rsplit("/")[-1] if seen.status == 201 else None


def keep_in_step(difference: Difference, servers: tuple[Server, Server]) -> None:
    """Deletes from both what one alone stored or deleted, or later requests would differ for that reason."""
    request = difference.request
    paths = [f"{request.path}/{id}" for id in map(created_id, (difference.old, difference.new)) if id]
    if request.method == "DELETE":
        paths.append(request.path)
    for path in paths:
        for server in servers:
            server.request("DELETE", path)


def show(title: str, groups: dict[str, list[Difference]], examples: int) -> None:
    print(f"\n{title}: {sum(map(len, groups.values()))}")
    for kind, differences in sorted(groups.items()):
        print(f"  {len(differences)} x {kind}")
        for difference in sorted(differences, key=lambda each: len(each.request.plain))[:examples]:
            print(difference, end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, metavar="OLD_BINARY")
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--examples", type=int, default=1, help="how many to show of each kind, shortest first"
    )
    options = parser.parse_args()

    requests = Requests(options.seed)
    statuses: Counter[int] = Counter()
    breaks: dict[str, list[Difference]] = defaultdict(list)
    intended: dict[str, list[Difference]] = defaultdict(list)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Server(*FLAGS, store=Path(scratch, "old"), binary=options.old.resolve()) as old_server,
        Server(*FLAGS, store=Path(scratch, "new")) as new_server,
    ):
        for _ in range(options.requests):
            request = requests.next()
            old = send(old_server, request)
            new = send(new_server, request)
            statuses[old.status] += 1
            if kind := kind_of_difference(old, new):
                difference = Difference(request, old, new)
                keep_in_step(difference, (old_server, new_server))
                if reason := intention(difference):
                    intended[f"{reason}: {request.route}, {kind}"].append(difference)
                else:
                    breaks[f"{request.route}, {kind}"].append(difference)
            elif id := created_id(old):
                requests.stored[request.path.split("/")[2]].append(id)

    print(f"{options.requests:,} requests. The older binary's statuses: {dict(sorted(statuses.items()))}")
    show("Intended differences", intended, options.examples)
    show("Breaks", breaks, options.examples)
    sys.exit(bool(breaks))


if __name__ == "__main__":
    main()
