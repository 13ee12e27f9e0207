"""Runs the manual's recipe for times and decimals on the cells that looser tools get wrong."""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from checks.examples import FENCED_BLOCK
from checks.server import PATIENCE, ROOT

BLOCKS = FENCED_BLOCK.findall((ROOT / "docs/recipes.md").read_text())
[RECIPE] = [block for language, block in BLOCKS if language == "python" and "import duckdb" in block]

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


def convert(rows: list[tuple[str, str]]) -> list[list[str]] | None:
    """The two new cells of each row, or None if the recipe stops."""
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "times.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("time", "seconds"), *rows])
        # The result must not depend on the machine's own zone.
        environment = {**os.environ, "TZ": "Asia/Tokyo"}
        command = [sys.executable, "-c", RECIPE]
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=PATIENCE)
        if run.returncode != 0:
            assert b"Conversion Error" in run.stderr, run.stderr
            return None
        with Path(folder, "integers.csv").open(newline="") as file:
            return [row[2:] for row in csv.reader(file)][1:]


def main() -> None:
    converted = convert([(time, decimal) for time, decimal, _, _ in EXACT] + [("", "")])
    assert converted == [[str(time), str(decimal)] for _, _, time, decimal in EXACT] + [["", ""]], converted
    for row in [(time, "1") for time in NOT_TIMES] + [(TIME, decimal) for decimal in NOT_DECIMALS]:
        assert convert([(TIME, "1"), row]) is None, f"{row} was converted"
    print("the recipe for times and decimals is exact, or stops")


if __name__ == "__main__":
    main()
