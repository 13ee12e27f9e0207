"""Seeded requests of every kind that the last release had a route for, good and bad."""

import csv
import gzip
import io
import json
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from urllib.parse import urlencode

BINARY = "application/vnd.solverd.i64le"
LISTS = {"circus": "ropes", "wrong-queue": "indices", "autotune": "frequencies"}
PARAMETERS = {"circus": "target", "wrong-queue": "pops"}

MEDIA_TYPES = {
    "json": ["application/json", "application/json; charset=utf-8", "Application/JSON", ""],
    "text": ["text/plain", "text/csv", "application/octet-stream", "application/x-www-form-urlencoded", ""],
    "binary": [BINARY],
}
ACCEPTS = [
    *("*/*", "application/json", "text/plain", "text/csv", BINARY, "text/*", "application/*", "image/png"),
    *(
        "text/plain;q=0.5, application/json",
        "application/json;q=0, */*",
        "text/html, */*;q=0.8",
        "TEXT/PLAIN",
    ),
    *("application/json, text/plain, */*", f"text/plain, {BINARY}", "text/plain; charset=utf-8", "*/*;q=0"),
    *("text/html, image/gif, *; q=.2, */*; q=.2", "text/plain;q=abc", "nonsense", ""),
]
ODD_HEADERS = [
    *(("Content-Type", kind) for kind in ("application/json", "text/plain", BINARY, "image/png", "nonsense")),
    ("Content-Type", "multipart/form-data; boundary=x"),
    *(("Content-Encoding", name) for name in ("gzip", "zstd", "br", "identity", "gzip, gzip", "x-gzip")),
    *(("Origin", origin) for origin in ("https://elsewhere.example", "https://listed.example", "null")),
    *(("Sec-Fetch-Site", site) for site in ("same-origin", "same-site", "cross-site", "none")),
    *(("Host", host) for host in ("localhost", "elsewhere.example", "listed.example", "[::1]:8080")),
    *(("X-Request-Id", id) for id in ("mine-1", "not mine!", "a" * 100)),
    ("User-Agent", "curl/8.5.0"),
    ("Accept-Encoding", "gzip"),
    ("Authorization", "Bearer unneeded"),
    ("Expect", "100-continue"),
]
ODD_PARAMETERS = [
    *(("integers", value) for value in ("string", "string", "number", "")),
    *(
        (name, value)
        for name in ("target", "pops")
        for value in ("0", "1", "-1", "1e3", "1e30", "2.5", "x", "")
    ),
    *(("nth", value) for value in ("1", "2", "0", "100000", "x")),
    *(("answer", value) for value in ("nearest", "shift", "x")),
    ("colour", "red"),
]
ODD_VALUES = [0, -1, 1, 2**53 + 1, 10**18, -(10**18), 10**18 + 1, 5 * 10**18, 2**63 - 1]
ODD_WORDS = [
    "4.5",
    "1e30",
    "NaN",
    "null",
    '""',
    "1,500",
    "1.000",
    "1.23457e+06",
    "440Hz",
    "#N/A",
    "-",
    "0x10",
]
SPELLINGS = ["{}.0", '"{}"', "{}e0", "+{}", "00{}", " {} ", "{}.000000000000000000e+00"]
TITLES = ["hz", "Samples 2026", '"value"', "# a comment", "", "Größe", "a\nb", "time,hz"]
NOTES = ["ann", "Größe", "", "flat, a little", "two\nlines", '5" nail', "a;b", "x|y", "#1"]
INSERTS = [bytes([byte]) for byte in b'0 9,;\t\r\n"-+.e#[]{}:a\x00\xff']
PAGES = ["/", "/docs", "/openapi.yaml", "/healthz", "/readyz", "/metrics", "/v1/problems", "/v1", "/nothing"]
METHODS = ["GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS"]

Fields = dict[str, int | list[int]]


@dataclass
class Request:
    # The route's name, under which differences are grouped.
    route: str
    method: str
    path: str
    parameters: list[tuple[str, str]] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes | None = None
    # The body before compression, for a person to read.
    plain: bytes = b""
    # The size of the chunks, or 0 to send a length.
    chunk: int = 0

    def url(self) -> str:
        return f"{self.path}?{urlencode(self.parameters)}" if self.parameters else self.path


class Requests:
    """Makes one request after another. The caller adds each instance that both servers took to `stored`."""

    def __init__(self, seed: int) -> None:
        self._rng = Random(seed)
        self.stored: dict[str, list[str]] = {problem: [] for problem in LISTS}

    def next(self) -> Request:
        rng = self._rng
        problem = rng.choice(list(LISTS))
        makers = [self._create, self._solve, self._batch, self._bodiless]
        request = rng.choices(makers, weights=[3, 3, 4, 2])[0](problem)
        if self._chance(0.3):
            request.headers["Accept"] = rng.choice(ACCEPTS)
        if self._chance(0.15):
            request.headers.update([rng.choice(ODD_HEADERS)])
        if self._chance(0.12):
            request.parameters.append(rng.choice(ODD_PARAMETERS))
        if self._chance(0.02):
            request.method = rng.choice(METHODS)
            if request.method not in ("POST", "PUT"):
                request.body = None
        if self._chance(0.01):
            request.path = rng.choice([f"{request.path}/", request.path.replace(problem, "juggling")])
        return request

    def _create(self, problem: str) -> Request:
        request = Request("create", "POST", f"/v1/{problem}/instances")
        fields = self._instance(problem)
        format = self._rng.choice(list(MEDIA_TYPES))
        if format == "text" and self._chance(0.3):
            return self._finish(request, format, self._contest(problem, fields, self._values(top=100)))
        if problem in PARAMETERS and (format != "json" or self._chance(0.3)):
            name = PARAMETERS[problem]
            request.parameters.append((name, str(fields.pop(name))))
        return self._finish(request, format, self._write(request, format, fields, LISTS[problem]))

    def _solve(self, problem: str) -> Request:
        route = self._rng.choice(["solve", "solve", "explain"])
        request = Request(route, "POST", f"/v1/{problem}/{route}")
        fields = self._instance(problem)
        target = fields.get("target", 10**9)
        assert isinstance(target, int)
        queries = self._values(top=target)
        if self._chance(0.5):
            return self._finish(request, "text", self._contest(problem, fields, queries))
        if problem == "wrong-queue" and self._chance(0.2):
            fields["pops"] = [self._rng.randrange(50) for _ in queries]
        return self._finish(request, "json", self._json({**fields, "queries": queries}))

    def _batch(self, problem: str) -> Request:
        route = self._rng.choice(["queries", "queries", "explain"])
        request = Request(f"stored {route}", "POST", f"{self._instance_path(problem)}/{route}")
        queries = self._values(top=self._rng.choice([10, 100, 10**6]))
        fields: Fields = {"queries": queries}
        if problem == "wrong-queue" and self._chance(0.3):
            pops: list[int | list[int]] = [0, 7, 10**18, [3] * len(queries), [1, 2]]
            fields["pops"] = self._rng.choice(pops)
        format = self._rng.choice(list(MEDIA_TYPES))
        return self._finish(request, format, self._write(request, format, fields, "queries"))

    def _bodiless(self, problem: str) -> Request:
        rng = self._rng
        instance = self._instance_path(problem)
        paging = [("limit", rng.choice(["1", "7", "1000", "0", "1001"])), ("after", instance[-32:])]
        queries = ",".join(self._spell(self._values(top=100)[:50]))
        preflight = {"Origin": "https://listed.example", "Access-Control-Request-Method": "POST"}
        return rng.choice(
            [
                Request("describe", "GET", instance),
                Request("values", "GET", f"{instance}/values"),
                Request("values", "GET", f"{instance}/values"),
                Request("batch by GET", "GET", f"{instance}/queries", [("q", queries)]),
                Request("delete", "DELETE", instance),
                Request("list", "GET", f"/v1/{problem}/instances", rng.sample(paging, rng.randrange(3))),
                Request("page", "GET", rng.choice(PAGES)),
                Request("preflight", "OPTIONS", f"/v1/{problem}/solve", headers=preflight),
            ]
        )

    def _instance_path(self, problem: str) -> str:
        ids = self.stored[problem][-20:]
        if not ids or self._chance(0.04):
            ids = ["0" * 32, "F" * 32, "short"]
        return f"/v1/{problem}/instances/{self._rng.choice(ids)}"

    def _instance(self, problem: str) -> Fields:
        top = self._rng.choice([100, 10**6, 10**9, 10**18])
        values = self._values(top)
        if problem == "autotune":
            return {"frequencies": [self._rng.choice([value, -value]) for value in values]}
        if problem == "circus":
            return {"target": top, "ropes": values}
        indices = values if self._chance(0.1) else list(dict.fromkeys(values))
        return {"pops": self._rng.choice([0, 1, 5, 10**6, 10**12]), "indices": indices}

    def _values(self, top: int) -> list[int]:
        rng = self._rng
        count = rng.choices([0, 1, 2, 3, 8, 50, 1500, 20_000, 200_000], [8, 50, 50, 80, 120, 70, 12, 4, 1])[0]
        values = [rng.randrange(1, top) for _ in range(count)]
        if values and self._chance(0.07):
            values[rng.randrange(count)] = rng.choice(ODD_VALUES)
        return values

    def _write(self, request: Request, format: str, fields: Fields, list_name: str) -> bytes:
        values = fields[list_name]
        assert isinstance(values, list)
        if format == "binary":
            return struct.pack(f"<{len(values)}q", *values)
        if format == "text":
            return self._table(request, values) if self._chance(0.4) else self._list(values)
        return self._json(values if len(fields) == 1 and self._chance(0.4) else fields)

    def _json(self, content: Fields | list[int]) -> bytes:
        rng = self._rng
        if isinstance(content, dict):
            members: list[tuple[str, object]] = list(content.items())
            rng.shuffle(members)
            if self._chance(0.1):
                name, value = members.pop()
                quoted = list(map(str, value)) if isinstance(value, list) else str(value)
                members += rng.choice(
                    [[], [(name, quoted)], [(name, [value])], [(name, 4)], [("colour", None)]]
                )
            return json.dumps(dict(members), indent=rng.choice([None, None, 1])).encode()
        return f"[{rng.choice([',', ', ']).join(self._spell(content))}]".encode()

    def _list(self, values: list[int]) -> bytes:
        rng = self._rng
        separator = rng.choice(["\n", "\n", "\n", "\r\n", "\r", "\n\n", ",\n", " ", ",", ", ", "\t", ";"])
        text = separator.join(self._spell(values)) + rng.choice(["\n", "\n", "", "\r\n", "\n\n", " # end\n"])
        if self._chance(0.25):
            text = f"{rng.choice(TITLES)}\n{text}"
        elif self._chance(0.01):
            text = f"hz\nmissing\n{text}"
        return text.encode(rng.choices(["utf-8", "utf-8-sig", "utf-16", "latin-1"], [20, 1, 1, 1])[0])

    def _table(self, request: Request, values: list[int]) -> bytes:
        """A table as Python's `csv` writes it, and the column that picks the values."""
        rng = self._rng
        width = rng.randint(1, 4)
        index = rng.randrange(width)
        rows = [[rng.choice(NOTES) for _ in range(width)] for _ in values]
        for row, word in zip(rows, self._spell(values), strict=True):
            row[index] = word
        has_header = self._chance(0.8)
        if has_header:
            rows.insert(0, ["hz" if at == index else f"note{at}" for at in range(width)])
            if self._chance(0.2):
                rows.insert(0, ["Samples 2026", *[""] * rng.choice([0, width - 1])])
        text = io.StringIO()
        csv.writer(text, delimiter=rng.choice(",,;\t|"), lineterminator=rng.choice(["\n", "\r\n"])).writerows(
            rows
        )
        request.parameters.append(("column", "hz" if has_header and self._chance(0.5) else str(index + 1)))
        return text.getvalue().encode(rng.choices(["utf-8", "utf-16", "latin-1"], [20, 1, 1])[0])

    def _contest(self, problem: str, fields: Fields, queries: list[int]) -> bytes:
        values = fields[LISTS[problem]]
        assert isinstance(values, list)
        layouts: dict[str, list[Sequence[object]]] = {
            "circus": [[len(values), fields.get("target")], values, [len(queries)], queries],
            "wrong-queue": [[len(values)], values, [len(queries), fields.get("pops")], queries],
            "autotune": [[len(values), len(queries)], values, queries],
        }
        within = [" ", self._rng.choice(" \n"), self._rng.choice(" \n"), self._rng.choice(" \n")]
        lines = (gap.join(map(str, part)) for gap, part in zip(within, layouts[problem], strict=False))
        return "".join(f"{line}\n" for line in lines).encode()

    def _spell(self, values: list[int]) -> list[str]:
        spelling = self._rng.choice(SPELLINGS) if self._chance(0.15) else "{}"
        words = [spelling.format(value) for value in values]
        if words and self._chance(0.07):
            words[self._rng.randrange(len(words))] = self._rng.choice(ODD_WORDS)
        return words

    def _finish(self, request: Request, format: str, body: bytes) -> Request:
        """Labels the body, and may damage, compress and chunk it."""
        rng = self._rng
        if media_type := rng.choice(MEDIA_TYPES[format]):
            request.headers["Content-Type"] = media_type
        request.plain = body = self._mutate(body) if self._chance(0.15) else body
        if self._chance(0.15):
            request.headers["Content-Encoding"] = encoding = rng.choice(["gzip", "zstd"])
            body = gzip.compress(body, 1, mtime=0) if encoding == "gzip" else zstd(body)
            body = self._mutate(body) if self._chance(0.15) else body
        if self._chance(0.15):
            request.chunk = max(rng.choice([1, 7, 4096, 100_000]), len(body) // 1000)
        request.body = body
        return request

    def _mutate(self, body: bytes) -> bytes:
        at = self._rng.randint(0, len(body))
        head = body[:at]
        insert = self._rng.choice(INSERTS)
        cut_short = head
        doubled = body + body
        return self._rng.choice(
            [
                cut_short,
                doubled,
                head + body[at + 1 :],
                head + insert + body[at:],
                head + insert + body[at + 1 :],
            ]
        )

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability


def zstd(body: bytes) -> bytes:
    return subprocess.check_output(["zstd", "-1"], input=body)
