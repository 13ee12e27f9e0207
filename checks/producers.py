"""Sends bodies with real clients: curl, Python and Node. Needs curl, gzip, jq, node and zstd."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy
import requests

from checks.server import ROOT, Server

FIXTURES = ROOT / "tests/fixtures/producers"
MIB = 1 << 20
TEN_MILLION = 10_000_000

# Each posts the file $FILE to $URL and prints the reply, whatever its status.
NODE = """node --input-type=module -e '
    import fs from "node:fs";
    const { URL, FILE } = process.env;
    const reply = await fetch(URL, { method: "POST", body: %s, duplex: "half" });
    process.stdout.write(await reply.text());'"""
PYTHON = """$PYTHON -c 'import os, %s; url, file = os.environ["URL"], open(os.environ["FILE"], "rb"); %s'"""
UPLOADERS = {
    "curl --data-binary": 'curl -sS --data-binary "@$FILE" "$URL"',
    "curl, not waiting for 100": 'curl -sS -H Expect: --data-binary "@$FILE" "$URL"',
    "curl --json": 'curl -sS --json "@$FILE" "$URL"',
    "curl -T": 'curl -sS -X POST -T "$FILE" "$URL"',
    "curl, a chunked pipe": 'cat "$FILE" | curl -sS -X POST -T - "$URL"',
    "requests": PYTHON % ("requests", "print(requests.post(url, file).text)"),
    "requests, chunked": PYTHON
    % ("requests", 'print(requests.post(url, iter(lambda: file.read(65536), b"")).text)'),
    "fetch": NODE % "fs.readFileSync(FILE)",
    "fetch, a string": NODE % 'fs.readFileSync(FILE, "utf8")',
    "fetch, chunked": NODE % "fs.createReadStream(FILE)",
}

# Other ways to send the samples 3, 4 and 5, and what the reply must hold.
ANSWERS = "-1\n2\n1\n"
COMMANDS = {
    "seq 3 5 | curl -sS --data-binary @- $URL": ANSWERS,
    "seq 3 5 | curl -sS -H 'Content-Type: text/csv; charset=utf-8' --data-binary @- $URL": ANSWERS,
    "seq 3 5 | gzip | curl -sS -H 'Content-Encoding: gzip' --data-binary @- $URL": ANSWERS,
    "seq 3 5 | zstd -19 | curl -sS -H 'Content-Encoding: zstd' --data-binary @- $URL": ANSWERS,
    "seq 3 5 | jq -s . | curl -sS -d @- $URL": "[-1,2,1]",
    "echo 3 4 5 | curl -sS --data-binary @- $URL": ANSWERS,
    "seq 3 5 | nl | curl -sS -H 'Content-Type: text/plain' -d @- $URL": "--data-binary",
    "seq 3 5 | curl -sS -d @- $URL": "--data-binary",
    "seq 3 5 | curl -sS -F file=@- $URL": "--data-binary",
    "seq 3 5 | gzip | curl -sS --data-binary @- $URL": "Content-Encoding: gzip",
}


def shell(command: str, folder: Path, **variables: str) -> str:
    environment = {**os.environ, "PYTHON": sys.executable, **variables}
    return subprocess.check_output(command, shell=True, cwd=folder, env=environment, text=True, timeout=120)


def expect(what: str, reply: str, wanted: str) -> None:
    assert wanted in reply and len(reply) < 1000, f"{what}: wanted {wanted!r}, got {reply[:1000]!r}"


def queries_url(server: Server, frequencies: list[int]) -> str:
    instances = f"{server.url}/v1/autotune/instances"
    return f"{instances}/{requests.post(instances, json=frequencies).json()['id']}/queries"


def kept_files_are_current(folder: Path) -> None:
    """The Rust tests post the kept files, so the producers must still write those very bytes."""
    shell('"$SCRIPT"', folder, SCRIPT=str(FIXTURES / "make.sh"))
    changed = [
        file.name for file in folder.iterdir() if file.read_bytes() != (FIXTURES / file.name).read_bytes()
    ]
    assert not changed, f"run make.sh in {FIXTURES}: {changed}"


def clients_are_understood(folder: Path) -> None:
    with Server() as server:
        url = queries_url(server, [2, 6])
        for command, wanted in COMMANDS.items():
            expect(command, shell(command, folder, URL=url), wanted)
        # 2^53 + 1 is the first integer that a double cannot hold.
        (folder / "odd.json").write_text("[-9007199254740993]")
        url = queries_url(server, [0])
        for name, command in UPLOADERS.items():
            expect(name, shell(command, folder, URL=url, FILE="odd.json"), "[9007199254740993]")
        # As strings, it survives programs that parse into doubles, there and back.
        ask = 'curl -sS --json @- "$URL?integers=string"'
        for parser in ("jq .answers", """node -p 'JSON.stringify(JSON.parse(fs.readFileSync(0)).answers)'"""):
            reply = shell(f"<odd.json {ask} | {parser} | {ask}", folder, URL=url)
            expect(parser, reply, '["-9007199254740993"]')


def early_refusals_are_readable(folder: Path) -> None:
    """The server answers long before the upload ends. No client may see a reset instead."""
    (folder / "large.txt").write_bytes(b"1234567\n" * (6 * MIB))
    with Server("--max-body", "1MiB") as small, Server() as usual, Server("--token", "secret") as locked:
        urls = {
            "too_large": f"{small.url}/v1/autotune/instances",
            "not_found": f"{usual.url}/v1/autotune/instances/{'0' * 32}/queries",
            "unauthorized": f"{locked.url}/v1/autotune/instances",
        }
        for code, url in urls.items():
            for name, command in UPLOADERS.items():
                expect(name, shell(command, folder, URL=url, FILE="large.txt"), f'"{code}"')


def limits_take_little_memory(folder: Path) -> None:
    for name in ("gzip", "zstd"):
        shell(f"yes 1 | head -c {257 * MIB} | {name} -1 >{name}", folder)
    bodies = [
        ("a gzip bomb", (folder / "gzip").read_bytes(), "gzip", "--max-body"),
        ("a zstd bomb", (folder / "zstd").read_bytes(), "zstd", "--max-body"),
        ("10^12 promised values", b"1000000000000 1\n1\n1\n", "identity", "too_large"),
        ("a million brackets", b'{"queries":' + b"[" * MIB, "identity", "malformed"),
        ("a million digits", b"1 1\n1\n" + b"9" * MIB, "identity", "invalid"),
        ("a million titles", b"a\n" * MIB, "identity", "at most 1000 titles"),
        ("1e999999999", b'{"frequencies": [1e999999999], "queries": []}', "identity", "invalid"),
        ("a declared 257 MiB", bytes(257 * MIB), "identity", "--max-body"),
    ]
    with Server() as server:
        idle = server.peak_rss()
        for what, body, encoding, wanted in bodies:
            start = time.monotonic()
            reply = requests.post(
                f"{server.url}/v1/autotune/solve", body, headers={"Content-Encoding": encoding}
            )
            expect(what, reply.text, wanted)
            grown = (server.peak_rss() - idle) / MIB
            print(f"  {what}: refused in {time.monotonic() - start:.3f} s, peak {grown:.0f} MiB above idle")
            assert grown < 48, f"{what} took {grown:.0f} MiB"


def the_largest_batch_works(folder: Path) -> None:
    samples = numpy.random.default_rng(1).integers(-(10**18) + 1, -(10**17), TEN_MILLION)
    (folder / "batch.json").write_text(json.dumps({"queries": samples.tolist()}))
    with Server() as server:
        url = queries_url(server, [0])
        shell("curl -sSf -H 'Accept: text/plain' --json @batch.json -o answers $URL", folder, URL=url)
        assert numpy.array_equal(numpy.fromfile(folder / "answers", numpy.int64, sep="\n"), -samples)
        expect("one more", requests.post(url, b"1\n" * (TEN_MILLION + 1)).text, "too_large")


def main() -> None:
    for check in (
        kept_files_are_current,
        clients_are_understood,
        early_refusals_are_readable,
        limits_take_little_memory,
        the_largest_batch_works,
    ):
        print(check.__name__.replace("_", " "), flush=True)
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder))


if __name__ == "__main__":
    main()
