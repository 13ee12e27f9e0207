"""Builds and runs the manual's Rust program, with this repository's last commit as a git dependency."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from checks.examples import FENCED_BLOCK
from checks.server import ROOT

PACKAGE = '[package]\nname = "example"\nedition = "2024"\n\n'
REPOSITORY = '"https://git.example/solverd"'


def main() -> None:
    blocks = dict(FENCED_BLOCK.findall((ROOT / "docs/library.md").read_text()))
    assert REPOSITORY in blocks["toml"]
    with tempfile.TemporaryDirectory() as scratch:
        # Cargo fetches HEAD, which a bare clone has whether or not this checkout is on a branch.
        origin = Path(scratch, "origin")
        subprocess.run(["git", "clone", "--quiet", "--bare", ROOT, origin], check=True)
        crate = Path(scratch, "example")
        (crate / "src").mkdir(parents=True)
        (crate / "Cargo.toml").write_text(
            PACKAGE + blocks["toml"].replace(REPOSITORY, f'"{origin.as_uri()}"')
        )
        (crate / "src/main.rs").write_text(blocks["rust"])
        shutil.copy(ROOT / "Cargo.lock", crate)
        environment = {**os.environ, "CARGO_TARGET_DIR": str(ROOT / "target/library")}
        printed = subprocess.check_output(["cargo", "run", "--quiet"], cwd=crate, env=environment, text=True)
    assert printed == "hold the rope at 4 at depth 2\nhold the rope at 6 at depth 2\n", printed
    print("the manual's Rust program runs")


if __name__ == "__main__":
    main()
