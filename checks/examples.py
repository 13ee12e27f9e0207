"""Runs the `console` and `python` blocks of the README and the docs, each page against a fresh server.

In a `console` block, a line that starts with `$ ` is a command, and the lines after it are its exact output.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from checks.server import ROOT, Server

END = "<end of output>"


def check_page(page: Path) -> int:
    """Returns how many examples ran."""
    with tempfile.TemporaryDirectory() as scratch, Server(store=Path(scratch, "store")) as server:
        text = page.read_text().replace("localhost:8080", f"localhost:{server.port}")
        count = 0
        for language, block in re.findall(r"^```(console|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            if language == "python":
                subprocess.run([sys.executable, "-c", block], cwd=scratch, check=True, timeout=60)
                count += 1
                continue
            examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
            # One shell for the block, so that a command can use an earlier one's variables.
            script = "".join(f"{command}\necho '{END}'\n" for command, _ in examples)
            shell = ["bash", "-e", "-o", "pipefail", "-c", script]
            outputs = subprocess.check_output(shell, cwd=scratch, text=True, timeout=60).split(END + "\n")
            for (command, expected), output in zip(examples, outputs[:-1], strict=True):
                assert output == expected, f"{page.name}: {command}\nprints {output!r}\nnot {expected!r}"
            count += len(examples)
    return count


def main() -> None:
    counts = {page.name: check_page(page) for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
    assert counts["README.md"] > 0, "the README's examples were not found"
    print(f"all {sum(counts.values())} examples hold: {counts}")


if __name__ == "__main__":
    main()
