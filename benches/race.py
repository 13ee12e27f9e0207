"""`solve` against baseline.cpp, contest text in and out.

The baseline is timed as a whole process that reads a file and writes to a pipe. The server is timed
from connecting to the last byte of its reply.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

from checks.server import Server

from . import workloads
from .measure import heading, medians, ms, row


def race(server: Server, program: Path, shape: str, scale: float, runs: int) -> list[float]:
    problem, body, path = shape.split("/")[0], workloads.generate(shape, scale), program.with_name("input")
    path.write_bytes(body)

    def baseline() -> bytes:
        with path.open("rb") as source:
            return subprocess.run([program, problem], stdin=source, stdout=subprocess.PIPE, check=True).stdout

    def solverd() -> bytes:
        return server.request("POST", f"/v1/{problem}/solve", body, {"Content-Type": "text/plain"}).body

    expected = baseline()
    return medians(runs, (baseline, lambda out: out == expected), (solverd, lambda out: out == expected))


def chart(ratios: dict[str, float]) -> str:
    """A bar for each workload, in colours that read on light and dark pages."""
    left, unit, height = 170, 400 / max(ratios.values()), 28 * len(ratios) + 56
    parts = [f'<text x="{left}" y="18">Times sooner than the C++ baseline</text>']
    for number, (shape, ratio) in enumerate(ratios.items()):
        y = 30 + 28 * number
        parts += [
            f'<text x="{left - 10}" y="{y + 15}" text-anchor="end">{shape}</text>',
            f'<rect x="{left}" y="{y}" width="{ratio * unit:.0f}" height="20" rx="2" fill="#3b82c4"/>',
            f'<text x="{left + ratio * unit + 8:.0f}" y="{y + 15}">{ratio:.1f}x</text>',
        ]
    parts += [
        f'<path d="M{left + unit:.0f} 26V{height - 24}" stroke="#d9822b" stroke-width="2"/>',
        f'<text x="{left + unit:.0f}" y="{height - 8}" text-anchor="middle">baseline</text>',
    ]
    style = 'font-family="sans-serif" font-size="13" fill="#768390"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="620" height="{height}" {style}>'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="input size, relative to the contest's limit")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--chart", type=Path, help="also draw the ratios in this SVG file")
    options = parser.parse_args()
    ratios = {}
    with tempfile.TemporaryDirectory() as scratch, Server() as server:
        program = Path(scratch, "baseline")
        subprocess.run(["g++", "-O2", "-o", program, Path(__file__).with_name("baseline.cpp")], check=True)
        heading("workload", "C++", "solverd", "ratio")
        for shape in workloads.SHAPES:
            theirs, ours = race(server, program, shape, options.scale, options.runs)
            ratios[shape] = theirs / ours
            row(shape, ms(theirs), ms(ours), f"{theirs / ours:.1f}x")
    row("geometric mean", "", "", f"{statistics.geometric_mean(ratios.values()):.1f}x")
    if options.chart:
        options.chart.write_text(chart(ratios))


if __name__ == "__main__":
    main()
