"""Runs the manual's scripts on what their pages do not show: awkward cells, a busy server, and every problem."""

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

SOLUTIONS = ROOT / "checks/wrong_solutions.py"

TIME = "2026-01-05T10:00:00"
MICROSECONDS = 1767607200 * 10**6

# What each function of the recipe must give, and what it must refuse.
EXACT = {
    "microseconds": {
        f"{TIME}Z": MICROSECONDS,
        f"{TIME}.000001Z": MICROSECONDS + 1,
        "2026-01-05T11:00:00.75+01:00": MICROSECONDS + 750000,
        "2026-01-05T04:30:00-0530": MICROSECONDS,
        "1969-12-31T23:59:59.25Z": -750000,
    },
    "millionths": {
        "7": 7000000,
        "-0.75": -750000,
        "1e-6": 1,
        "0.100000000": 100000,
        "999999999999.999999": 10**18 - 1,
    },
}
DOUBTFUL = {
    "microseconds": [
        *("", "0", "05/01/2026", "2026-01-05", "2026-02-30T00:00:00Z", "2016-12-31T23:59:60Z"),
        *(TIME + ending for ending in ("", " BST", "BST", " S", ".0000001Z", ",5Z", "Z\tB")),
    ],
    "millionths": [
        "",
        "-",
        "(null)",
        "NaN",
        "inf",
        "1,5",
        "1_000",
        "0.0000001",
        "1." + "0" * 40 + "1",
        "1e40",
    ],
}


def script(page: str, words: str) -> str:
    """The one block of Python on a page that has these words."""
    blocks: list[tuple[str, str]] = FENCED_BLOCK.findall((ROOT / "docs" / page).read_text())
    [found] = [block for language, block in blocks if language == "python" and words in block]
    return found


def check_times_and_decimals_are_exact_or_stop() -> None:
    recipe: dict[str, Any] = {}
    exec(script("recipes.md", "def millionths"), recipe)  # noqa: S102 (our own)
    for name, values in EXACT.items():
        assert {text: recipe[name](text) for text in values} == values
    for name, texts in DOUBTFUL.items():
        for text in texts:
            try:
                value = recipe[name](text)
            except (ValueError, ArithmeticError):
                continue
            raise AssertionError(f"{name}({text!r}) gave {value}")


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
        exec(source.replace("127.0.0.1:8080", f"127.0.0.1:{server.server_port}"), client)  # noqa: S102 (our own)
        assert client["query"]({}, "id", [3]) == [7]
        assert times[1] - times[0] >= 1, "it did not wait"
        try:
            client["query"]({}, "id", [3])
        except RuntimeError as error:
            assert "no such route" in str(error)
        else:
            raise AssertionError("a wrong URL gave answers")
        server.shutdown()


def stress(problem: str, *command: str | Path, rounds: int = 30) -> tuple[str, list[str]]:
    """What the stress script prints about a program, and the numbers of the last input that it tried."""
    source = script("contests.md", "# stress.py").replace("range(1000)", f"range({rounds})")
    source = source.replace('"solverd"', repr(str(BINARY.resolve())))
    with tempfile.TemporaryDirectory() as folder:
        whole = [sys.executable, "-c", source, problem, *command]
        run = subprocess.run(whole, cwd=folder, capture_output=True, text=True, check=False, timeout=PATIENCE)
        assert not run.stderr, run.stderr
        assert (run.returncode == 0) == (run.stdout == "all inputs agree\n"), run
        return run.stdout.strip(), Path(folder, "input.txt").read_text().split()


def check_the_stress_test_passes_right_solutions() -> None:
    for problem in ("circus", "wrong-queue", "autotune"):
        assert stress(problem, BINARY.resolve(), "solve", problem)[0] == "all inputs agree"
    # Without its one mistake, each wrong solution is right.
    for problem, variant in [("circus", "5"), ("wrong-queue", "exact")]:
        assert stress(problem, sys.executable, SOLUTIONS, problem, variant, rounds=5)[0] == "all inputs agree"


def check_the_stress_test_catches_the_usual_mistakes() -> None:
    # The problem, its mistake, the numbers that start the input which shows it, and the two answers.
    mistakes = [
        ("circus", "0", ["5", "16"], "yours is 7, and solverd's is 5"),
        ("circus", "1", ["13", "98"], "yours is 18, and solverd's is 17"),
        ("circus", "2", ["19", "1736"], "yours is 259, and solverd's is 251"),
        ("wrong-queue", "int32", ["9008", "1"], "and solverd's is 9008000000000001"),
        (
            "wrong-queue",
            "double",
            ["9008", "1"],
            "yours is 9008000000000000, and solverd's is 9008000000000001",
        ),
    ]
    for problem, variant, start, answers in mistakes:
        verdict, numbers = stress(problem, sys.executable, SOLUTIONS, problem, variant)
        assert verdict.endswith(answers) and numbers[:2] == start, (problem, variant, verdict, numbers[:2])
    verdict, _ = stress("circus", sys.executable, SOLUTIONS, "circus", "from-one")
    assert verdict.startswith("input.txt, query 1:"), verdict


def check_the_pitch_script_keeps_every_cell_and_frame() -> None:
    flat, sharp = "446.2,-24,440.0\n", "257.9,25,261.63\n"
    # A track, its column, and the tuned track, or None if the script must stop.
    tracks = [
        ("time,f\n0.00,446.2,\n0.01,257.9,\n", "f", f"time,f,shift,tuned\n0.00,{flat}0.01,{sharp}"),
        (
            "f,note\n446.2,None\n--undefined--, n/a\n",
            "f",
            "f,note,shift,tuned\n446.2,None,-24,440.0\n--undefined--, n/a,,\n",
        ),
        ("f\n0\n\n-1\n", "f", "f,shift,tuned\n0,,\n,,\n-1,,\n"),
        ("\ufefff;t\r\n446.2;0\r\n", "f", "f,t,shift,tuned\n446.2,0,-24,440.0\n"),
        # As aubio, Sonic Visualiser and Praat lay them out.
        ("0.00 446.2\n0.01 0.000000\n", "2", f"0.00,{flat}0.01,0.000000,,\n"),
        ("0.00,446.2\n0.01,257.9,C\n", "2", "0.00,446.2,,-24,440.0\n0.01,257.9,C,25,261.63\n"),
        ("0.00,446.2,a;b\n", "2", "0.00,446.2,a;b,-24,440.0\n"),
        ("0.00\tNaN\n0.01\t257.9\n", "2", f"0.00,NaN,,\n0.01,{sharp}"),
        ("Time_s   F0_Hz\n0.00   446.2\n", "F0_Hz", f"Time_s,F0_Hz,shift,tuned\n0.00,{flat}"),
        ("Time_s   F0_Hz\n0.00   446.2\n", "2", f"Time_s,F0_Hz,shift,tuned\n0.00,{flat}"),
        ("0.00 446.2\n", "frequency", None),
        ("0.00 446.2\n", "0", None),
        ("time,f\n0,01,446,2\n", "f", None),
    ]
    with Server() as server, tempfile.TemporaryDirectory() as folder:
        tune = script("recipes.md", "# tune.py").replace("127.0.0.1:8080", f"127.0.0.1:{server.port}")
        for track, column, tuned in tracks:
            Path(folder, "track.csv").write_text(track, encoding="utf-8")
            command = [sys.executable, "-c", tune, "track.csv", column, "tuned.csv"]
            run = subprocess.run(command, cwd=folder, capture_output=True, check=False, timeout=PATIENCE)
            assert b"Traceback" not in run.stderr, run.stderr
            written = Path(folder, "tuned.csv").read_text() if run.returncode == 0 else None
            assert written == tuned, (track, written, run.stderr)


def main() -> None:
    for check in (
        check_times_and_decimals_are_exact_or_stop,
        check_the_client_waits_on_503_and_stops_at_a_wrong_url,
        check_the_stress_test_passes_right_solutions,
        check_the_stress_test_catches_the_usual_mistakes,
        check_the_pitch_script_keeps_every_cell_and_frame,
    ):
        check()
        print(f"{check.__name__} passed")


if __name__ == "__main__":
    main()
