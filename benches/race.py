"""`solve` against baseline.cpp, contest text in and out.

The baseline, curl and the `solverd solve` command are each timed as a whole process that reads a
file and writes to a pipe. "HTTP" is Python's http.client, from connecting to the reply's last byte.
The floor is the same client against wire.cpp, which reads the request and sends back as many bytes.
"""

import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from checks.server import Server, request

from . import conditions, workloads
from .conditions import Condition
from .measure import Contender, agreeing, arguments, compile_peer, curl, heading, medians, ms, row
from .wire import wire

FRONTS = ("HTTP", "curl", "command")


def output(file: Path, *command: str | Path) -> bytes:
    """What a process prints for `file` as its standard input."""
    with file.open("rb") as source:
        return subprocess.check_output(command, stdin=source)


def solve(front: str, server: Server, problem: str, file: Path) -> Callable[[], bytes]:
    """Something that solves the input in `file` through one of a build's fronts."""
    route = f"/v1/{problem}/solve"
    if front == "HTTP":
        body = file.read_bytes()
        return lambda: server.request("POST", route, body, {"Content-Type": "text/plain"}).body
    if front == "command":
        return lambda: output(file, server.binary, "solve", problem)
    command = curl(server, route, "text/plain", file)
    return lambda: output(file, *command)


def floor(port: int, body: bytes, reply_length: int) -> Contender:
    """A request to wire.cpp that moves as many bytes as a solve."""
    headers = {"Reply-Length": str(reply_length)}
    return lambda: request(port, "POST", "/", body, headers).body, lambda reply: len(reply) == reply_length


@dataclass
class Race:
    server: Server
    wire_port: int
    program: Path
    fronts: list[str]
    scale: float
    runs: int

    def times(self, shape: str, condition: Condition) -> list[float]:
        """The median seconds of the baseline, of each front, and then of the floor."""
        problem = workloads.problem_of(shape)
        body = workloads.generate(shape, self.scale)
        file = self.program.with_name("input")
        file.write_bytes(body)
        actions = [solve(front, self.server, problem, file) for front in self.fronts]
        contenders = agreeing(lambda: output(file, self.program, problem), *actions)
        moving = floor(self.wire_port, body, len(output(file, self.program, problem)))
        # The floor goes last, so that the first front follows the baseline, on an idle machine.
        return medians(condition.runs(self.runs), *contenders, moving, pause=condition.pause)

    def table(self, shapes: list[str], condition: Condition) -> dict[str, float]:
        """Prints a row for each shape, and returns the first front's ratios."""
        ratios: dict[str, dict[str, float]] = {front: {} for front in self.fronts}
        over_floor: dict[str, float] = {}
        columns = [name for front in self.fronts for name in (front, "ratio")]
        heading("workload", "C++", *columns, "floor", f"{self.fronts[0]} / floor")
        for shape in shapes:
            theirs, *ours, least = self.times(shape, condition)
            cells = []
            for front, seconds in zip(self.fronts, ours, strict=True):
                ratios[front][shape] = theirs / seconds
                cells += [ms(seconds), f"{theirs / seconds:.1f}x"]
            over_floor[shape] = ours[0] / least
            row(shape, ms(theirs), *cells, ms(least), f"{over_floor[shape]:.1f}x")
        for name, group in (("contest", workloads.CONTEST), ("skewed", workloads.SKEWED)):
            if members := group.keys() & shapes:
                each = [*ratios.values(), over_floor]
                means = [statistics.geometric_mean(column[shape] for shape in members) for column in each]
                cells = [cell for mean in means for cell in ("", f"{mean:.1f}x")]
                row(f"geometric mean, {name}", "", *cells)
        return ratios[self.fronts[0]]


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
    parser = arguments(__doc__, runs=9)
    parser.add_argument("only", nargs="*", help="run only the workloads whose names contain one of these")
    parser.add_argument("--front", action="append", choices=FRONTS, help="only this one; may be repeated")
    parser.add_argument("--scale", type=float, default=1, help="input size, relative to the contest's limit")
    parser.add_argument("--chart", type=Path, help="also draw the first table's first front in this SVG file")
    conditions.add_option(parser)
    options = parser.parse_args()
    fronts = options.front or list(FRONTS)

    with tempfile.TemporaryDirectory() as scratch, Server(all_interfaces=True) as server, wire() as port:
        race = Race(server, port, compile_peer("baseline", scratch), fronts, options.scale, options.runs)
        tables = [race.table(each.shapes(options.only), each) for each in conditions.each(options.condition)]
    if options.chart:
        options.chart.write_text(chart(tables[0]))


if __name__ == "__main__":
    main()
