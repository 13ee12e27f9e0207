"""One column of a million rows, answered over HTTP, against pandas only reading that column in process."""

import io

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

from checks.server import Server

from .measure import BINARY, create, heading, medians, ms, row

ROWS, RUNS = 1_000_000, 11


def compare(server: Server, name: str, remarks: list[str]) -> None:
    rng = np.random.default_rng(1)
    frequencies = rng.integers(20_000, 4_000_000, ROWS)
    columns = {"time": np.arange(ROWS) / 100, "frequency": frequencies, "remark": rng.choice(remarks, ROWS)}
    table = pd.DataFrame(columns).to_csv(index=False).encode()
    # With 0 as the only good frequency, each answer is minus its query.
    path = create(server, "autotune", "", bytes(8)) + "?column=frequency"
    headers = {"Content-Type": "text/csv", "Accept": BINARY}
    answers = (-frequencies).astype("<i8").tobytes()

    def read() -> object:
        return pd.read_csv(io.BytesIO(table), usecols=["frequency"])["frequency"]

    pandas, solverd = medians(
        RUNS,
        (read, lambda column: np.array_equal(np.asarray(column), frequencies)),
        (lambda: server.request("POST", path, table, headers).body, lambda reply: reply == answers),
    )
    row(f"{name}, {len(table) / 1e6:.0f} MB", ms(pandas), ms(solverd), f"{pandas / solverd:.1f}x")


def main() -> None:
    heading("table", "pandas.read_csv", "solverd", "ratio")
    with Server() as server:
        compare(server, "plain remarks", ["ok", "flat", "sharp"])
        compare(server, "quoted remarks", ["ok", "flat, a little", 'the "wolf" fifth', ""])


if __name__ == "__main__":
    main()
