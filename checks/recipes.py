"""Runs the manual's scripts on what their pages do not show: awkward cells, a busy server, and every problem."""

import csv
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from checks.examples import FENCED_BLOCK
from checks.server import BINARY, PATIENCE, ROOT, Server

TIME = "2026-01-05T10:00:00"
TIME_NS = 1767607200 * 10**9

# A time and a decimal, and the nanoseconds of each.
EXACT = [
    (TIME, "1600000000.0125", TIME_NS, 1600000000012500000),
    (f"{TIME}.000000001Z", "1600000000.000000001", TIME_NS + 1, 1600000000000000001),
    ("2026-01-05T11:00:00.75+01:00", "7", TIME_NS + 750000000, 7000000000),
    ("2026-01-05 04:30:00-0530", "1e-9", TIME_NS, 1),
    (f"{TIME},5Z", "0.1", TIME_NS + 500000000, 100000000),
    ("1969-12-31T23:59:59.25Z", "-0.75", -750000000, -750000000),
]
NOT_TIMES = ["-", "0", "(null)", f"{TIME}\tB", f"{TIME}\tS", f"{TIME} S", "05/01/2026", "2026-02-30T00:00:00"]
NOT_DECIMALS = ["-", "(null)", "1,5", "99999999999.5"]


def script(page: str, words: str) -> str:
    """The one block of Python on a page that has these words."""
    blocks: list[tuple[str, str]] = FENCED_BLOCK.findall((ROOT / "docs" / page).read_text())
    [found] = [block for language, block in blocks if language == "python" and words in block]
    return found


def convert(rows: list[tuple[str, str]]) -> list[list[str]] | None:
    """The two new cells of each row, or None if the recipe stops."""
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "times.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("time", "seconds"), *rows])
        # The result must not depend on the machine's own zone.
        environment = {**os.environ, "TZ": "Asia/Tokyo"}
        command = [sys.executable, "-c", script("recipes.md", "import duckdb")]
        run = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, check=False, timeout=PATIENCE
        )
        if run.returncode != 0:
            assert b"Conversion Error" in run.stderr, run.stderr
            return None
        with Path(folder, "integers.csv").open(newline="") as file:
            return [row[2:] for row in csv.reader(file)][1:]


def check_times_and_decimals_are_exact_or_stop() -> None:
    converted = convert([row[:2] for row in EXACT] + [("", "")])
    assert converted == [[str(row[2]), str(row[3])] for row in EXACT] + [["", ""]], converted
    for row in [(cell, "1") for cell in NOT_TIMES] + [(TIME, cell) for cell in NOT_DECIMALS]:
        assert convert([(TIME, "1"), row]) is None, f"{row} was converted"


def check_the_client_waits_on_503_and_stops_at_a_wrong_url() -> None:
    replies = [(503, b"{}"), (200, b'{"answers": [7]}'), (404, b'{"detail": "no such route"}')]
    times: list[float] = []

    class Scripted(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            times.append(time.monotonic())
            status, body = replies.pop(0)
            self.send_response_only(status)
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = script("clients.md", "# client.py")
        client: dict[str, Any] = {}
        exec(source.replace("localhost:8080", f"127.0.0.1:{server.server_port}"), client)  # noqa: S102 (our own)
        assert client["query"]({}, "id", [3]) == [7]
        assert times[1] - times[0] >= 1, "it did not wait"
        try:
            client["query"]({}, "id", [3])
        except RuntimeError as error:
            assert "no such route" in str(error)
        else:
            raise AssertionError("a wrong URL gave answers")
        server.shutdown()


def check_the_stress_test_writes_valid_inputs() -> None:
    stress = script("contests.md", "# stress.py").replace("range(1000)", "range(30)")
    stress = stress.replace('"solverd"', repr(str(BINARY.resolve())))
    with tempfile.TemporaryDirectory() as folder:
        for problem in ("circus", "wrong-queue", "autotune"):
            command = [sys.executable, "-c", stress, problem, str(BINARY.resolve()), "solve", problem]
            subprocess.run(command, cwd=folder, check=True, timeout=PATIENCE, stdout=subprocess.DEVNULL)


def check_the_pitch_script_keeps_every_cell_and_frame() -> None:
    tracks = {
        "time,f\n0.00,446.2,\n0.01,257.9,\n": "time,f,shift,tuned\n0.00,446.2,-24,440.0\n0.01,257.9,25,261.63\n",
        "f,note\n446.2,None\n--undefined--,n/a\n": "f,note,shift,tuned\n446.2,None,-24,440.0\n--undefined--,n/a,,\n",
        "f\n0\n\n-1\n": "f,shift,tuned\n0,,\n,,\n-1,,\n",
    }
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        tune = script("recipes.md", "# tune.py").replace("localhost:8080", f"127.0.0.1:{server.port}")
        for track, tuned in tracks.items():
            Path(folder, "track.csv").write_text(track)
            command = [sys.executable, "-c", tune, "track.csv", "f", "tuned.csv"]
            subprocess.run(command, cwd=folder, check=True, timeout=PATIENCE)
            assert Path(folder, "tuned.csv").read_text() == tuned, track


def main() -> None:
    for check in (
        check_times_and_decimals_are_exact_or_stop,
        check_the_client_waits_on_503_and_stops_at_a_wrong_url,
        check_the_stress_test_writes_valid_inputs,
        check_the_pitch_script_keeps_every_cell_and_frame,
    ):
        check()
        print(f"{check.__name__} passed")


if __name__ == "__main__":
    main()
