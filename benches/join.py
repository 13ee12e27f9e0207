"""Gives each trade in a CSV the nearest quote's timestamp from a gzipped one, beside polars and DuckDB.

Each contender is a process of its own, and must write the same bytes. solverd is timed as a whole process.
The others are timed from after their imports, and sorted input spares polars a sort.
"""

import filecmp
import gzip
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from checks.server import BINARY

from .measure import arguments, heading, ms, row

SOLVERD = "query autotune quotes.csv.gz trades.csv --instance-column ts --column ts --answer nearest --append quote_ts"

# Both leave the other columns as text, which is the least work.
POLARS = """
def scan(name):
    return polars.scan_csv(name, infer_schema=False, schema_overrides={"ts": polars.Int64}).set_sorted("ts")

quotes = scan("quotes.csv.gz").select("ts", quote_ts="ts")
scan("trades.csv").join_asof(quotes, on="ts", strategy="nearest").sink_csv("polars.csv")
"""

# DuckDB has no join to the nearest, so each quote holds from halfway back to the one before it.
DUCKDB = """
duckdb.sql('''
    COPY (
        WITH quotes AS (
            SELECT ts, coalesce((lag(ts) OVER (ORDER BY ts) + ts + 1) // 2, 0) AS since
            FROM read_csv('quotes.csv.gz', all_varchar = true, types = {'ts': 'BIGINT'})
        )
        SELECT trades.*, quotes.ts AS quote_ts
        FROM read_csv('trades.csv', all_varchar = true, types = {'ts': 'BIGINT'}) AS trades
        ASOF JOIN quotes ON trades.ts >= quotes.since
        ORDER BY trades.ts
    ) TO 'duckdb.csv'
''')
"""

TIMED = """
import time, {module}
start = time.perf_counter()
{job}
open("seconds", "w").write(str(time.perf_counter() - start))
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: float


def write_tables(folder: Path, rows: int) -> None:
    """Nanosecond timestamps in rising order, over one trading day."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(1)

    def timestamps() -> object:
        return 1_767_623_400 * 10**9 + rng.integers(1, 2 * 23_400 * 10**9 // rows, rows).cumsum()

    def prices() -> object:
        return rng.integers(10_000, 11_000, rows) / 100

    trades = pl.DataFrame({"ts": timestamps(), "price": prices(), "size": rng.integers(1, 1000, rows)})
    trades.write_csv(folder / "trades.csv", float_precision=2)
    quotes = pl.DataFrame({"ts": timestamps(), "bid": prices(), "ask": prices()})
    text = quotes.write_csv(float_precision=2).encode()
    (folder / "quotes.csv.gz").write_bytes(gzip.compress(text, compresslevel=6))


def run(command: list[str], folder: Path, output: Path) -> Cost:
    with output.open("wb") as file:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{command} failed")
    return Cost(seconds, usage.ru_maxrss * 1024)


def run_peer(module: str, job: str, folder: Path) -> Cost:
    cost = run([sys.executable, "-c", TIMED.format(module=module, job=job)], folder, Path(os.devnull))
    if not filecmp.cmp(folder / f"{module}.csv", folder / "solverd.csv", shallow=False):
        raise SystemExit(f"{module} and solverd wrote different tables")
    (folder / f"{module}.csv").unlink()
    return cost._replace(seconds=float((folder / "seconds").read_text()))


def take_turns(folder: Path) -> list[Cost]:
    own = run([str(BINARY.resolve()), *SOLVERD.split()], folder, folder / "solverd.csv")
    return [run_peer("polars", POLARS, folder), run_peer("duckdb", DUCKDB, folder), own]


def median(costs: tuple[Cost, ...]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def compare(rows: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A child's peak memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_tables, folder, rows).result()
        rounds = [take_turns(folder) for _ in range(runs)]
    polars, duckdb, solverd = costs = [median(own) for own in zip(*rounds, strict=True)]
    faster = min(polars, duckdb)
    row(
        f"{rows:,}",
        *(f"{ms(cost.seconds)}, {cost.peak_bytes / 1e6:.0f} MB" for cost in costs),
        f"{faster.seconds / solverd.seconds:.1f}x",
        f"{solverd.peak_bytes / faster.peak_bytes:.2f}x",
    )


def main() -> None:
    parser = arguments(__doc__, runs=5)
    parser.add_argument("rows", type=int, nargs="*", default=[1_000_000, 10_000_000], help="in each table")
    options = parser.parse_args()
    heading("rows", "polars", "DuckDB", "solverd", "sooner than the faster", "of its memory")
    for rows in options.rows:
        compare(rows, options.runs)


if __name__ == "__main__":
    main()
