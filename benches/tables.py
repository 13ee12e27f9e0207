"""One column of a million rows, answered over HTTP, against pandas only reading that column in process."""

import io

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

from checks.server import Server

from .measure import BINARY, Contender, create, heading, medians, ms, row
from .workloads import Integers

ROWS, RUNS = 1_000_000, 11


REMARKS = {
    "plain remarks": ["ok", "flat", "sharp"],
    "quoted remarks": ["ok", "flat, a little", 'the "wolf" fifth', ""],
}


def generate(remarks: list[str]) -> tuple[bytes, Integers]:
    """A table, and its column of frequencies."""
    rng = np.random.default_rng(1)
    frequencies = rng.integers(20_000, 4_000_000, ROWS)
    columns = {"time": np.arange(ROWS) / 100, "frequency": frequencies, "remark": rng.choice(remarks, ROWS)}
    return pd.DataFrame(columns).to_csv(index=False).encode(), frequencies


def post(server: Server, table: bytes, frequencies: Integers) -> Contender:
    # With 0 as the only good frequency, each answer is minus its query.
    path = create(server, "autotune", "", bytes(8)) + "?column=frequency"
    headers = {"Content-Type": "text/csv", "Accept": BINARY}
    answers = (-frequencies).astype("<i8").tobytes()
    return lambda: server.request("POST", path, table, headers).body, lambda reply: reply == answers


def compare(server: Server, name: str) -> None:
    table, frequencies = generate(REMARKS[name])

    def read() -> object:
        return pd.read_csv(io.BytesIO(table), usecols=["frequency"])["frequency"]

    pandas, solverd = medians(
        RUNS,
        (read, lambda column: np.array_equal(np.asarray(column), frequencies)),
        post(server, table, frequencies),
    )
    row(f"{name}, {len(table) / 1e6:.0f} MB", ms(pandas), ms(solverd), f"{pandas / solverd:.1f}x")


def main() -> None:
    heading("table", "pandas.read_csv", "solverd", "ratio")
    with Server() as server:
        for name in REMARKS:
            compare(server, name)


if __name__ == "__main__":
    main()
