"""Checks the manual: follows its relative links, and runs its `console` and `python` blocks.

In a `console` block, a line that starts with `$ ` is a command, and the lines after it are its exact output.
A `python` block whose first line is a comment like `# name.py` is saved under that name, and not run.
Each page gets a fresh server and an empty folder, and finds the checked binary on its PATH as `solverd`.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

from checks.server import BINARY, PATIENCE, ROOT, Server

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("fuzz/*.md")])
FENCED_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\w+\.py)\n")
END = "<end of output>"


def prose(page: Path) -> str:
    return FENCED_BLOCK.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """The names that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    for link in re.findall(r"\]\(([^)\s]+)\)", without_code):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (parts.fragment and parts.fragment not in anchors(target)):
            broken.append(f"{page.relative_to(ROOT)}: {link}")
    return broken


def run_console(page: Path, block: str, folder: Path, environment: dict[str, str]) -> int:
    """Returns how many commands ran."""
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    # One shell for the block, so that a command can use an earlier one's variables.
    script = "".join(f"{command}\necho '{END}'\n" for command, _ in examples)
    shell = ["bash", "-e", "-o", "pipefail", "-c", script]
    printed = subprocess.check_output(shell, cwd=folder, env=environment, text=True, timeout=PATIENCE)
    outputs = printed.split(END + "\n")[:-1]
    for (command, expected), output in zip(examples, outputs, strict=True):
        assert output == expected, f"{page.name}: {command}\nprints {output!r}\nnot {expected!r}"
    return len(examples)


def run_examples(page: Path) -> int:
    """Returns how many examples ran."""
    with tempfile.TemporaryDirectory() as scratch, Server(store=Path(scratch, "store")) as server:
        folder = Path(scratch)
        (folder / "bin").mkdir()
        (folder / "bin/solverd").symlink_to(BINARY.resolve())
        environment = {k: v for k, v in os.environ.items() if not k.startswith(("SOLVERD_", "AWS_"))}
        first = [str(folder / "bin"), str(Path(sys.executable).parent)]
        environment["PATH"] = os.pathsep.join([*first, environment["PATH"]])

        text = re.sub(r"(localhost|127\.0\.0\.1):8080", rf"\1:{server.port}", page.read_text())
        count = 0
        for language, block in FENCED_BLOCK.findall(text):
            if language == "console":
                count += run_console(page, block, folder, environment)
            elif language == "python" and (name := FILE_NAME.match(block)):
                (folder / name[1]).write_text(block)
            elif language == "python":
                command = [sys.executable, "-c", block]
                subprocess.run(command, cwd=folder, env=environment, check=True, timeout=PATIENCE)
                count += 1
    return count


def main() -> None:
    counts = {str(page.relative_to(ROOT)): run_examples(page) for page in PAGES}
    assert counts["README.md"] > 0, "the README's examples were not found"
    print(f"all {sum(counts.values())} examples hold: {counts}")

    broken = [link for page in PAGES for link in broken_links(page)]
    assert not broken, "these links lead nowhere:\n" + "\n".join(broken)
    print(f"the links of all {len(PAGES)} pages hold")


if __name__ == "__main__":
    main()
