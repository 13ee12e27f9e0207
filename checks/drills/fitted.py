"""What fitted in the last release still fits.

`python -m checks.drills.fitted` finds the sizes anew, by bisection. Run it with `CHECKED_BINARY` set
to a release, and save what it prints as fitted.json.
"""

import functools
import json
from pathlib import Path

from checks.server import Reply, Server

from .calls import BINARY, JSON, TEXT, Form
from .instances import PROBLEMS
from .jobs import Batch, Create, Job, Solve, largest
from .report import Report, summary

GZIP_TEXT = Form("text", "gzip")
ZSTD_JSON = Form("json", "zstd")
ZSTD_BINARY = Form("binary", "zstd")
CHUNKED = Form("binary", chunked=True)

JOBS: list[Job] = [
    *(Create(problem, form) for problem in PROBLEMS for form in (BINARY, TEXT, JSON, GZIP_TEXT, ZSTD_BINARY)),
    *(Solve(problem, form) for problem in PROBLEMS for form in (TEXT, JSON, GZIP_TEXT)),
    Create("autotune", CHUNKED),
    Solve("autotune", ZSTD_JSON),
    *(Batch(problem, BINARY) for problem in PROBLEMS),
    *(Batch("wrong-queue", form) for form in (TEXT, JSON, GZIP_TEXT, ZSTD_BINARY, CHUNKED)),
    *(Batch("autotune", form, below=10) for form in (TEXT, JSON, Form("binary", "gzip"))),
    *(Batch("autotune", form, values=300_000) for form in (BINARY, JSON)),
    Batch("circus", TEXT, values=100_000),
]


def run_alone(job: Job, size: int) -> Reply:
    with Server("--memory", "16MiB") as server:
        return job.run(server, size)


def drill(report: Report) -> None:
    """The largest requests that the last release took at `--memory 16MiB` are sent again."""
    sizes = json.loads(Path(__file__).with_suffix(".json").read_text())
    for job in JOBS:
        size = sizes[str(job)]
        reply = run_alone(job, size)
        report.check(reply.status < 300, f"{job}: {size:,} got {summary(reply)}")

    with Server("--memory", "1536MiB") as server:
        reply = Create("circus", BINARY).run(server, 10_000_000)
    report.check(reply.status == 201, f"the largest Circus instance, at 1536MiB, got {summary(reply)}")


if __name__ == "__main__":
    found = {str(job): largest(functools.partial(run_alone, job), 1_600_000, within=50) for job in JOBS}
    print(json.dumps(found, indent=2))
