"""Generates clients from openapi.yaml, and runs a small program with each against a server.

Each program is given the server's address and token. It creates a Wrong Queue, asks two queries, and prints
the answers on one line.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

from checks.clients import whole_job
from checks.server import ROOT, Server

HERE = Path(__file__).parent
SPECIFICATION = ROOT / "openapi.yaml"
TOKEN = "sesame"
# OpenAPI Generator. It also holds the Jackson that its Java client needs.
GENERATOR = str(files("openapi_generator_cli") / "openapi-generator.jar")
GENERATOR_OPTIONS: dict[str, dict[str, object]] = {
    "go": {"packageName": "solverd"},
    "java": {"library": "native", "openApiNullable": False, "useJakartaEe": True},
    "python": {"packageName": "solverd"},
    "typescript-fetch": {},
}
# The JVM's optimizing compiler costs more than it saves in runs this short.
QUICK_JVM = "-XX:TieredStopAtLevel=1"

EXACT_ANSWERS = f"4 {2**53 + 5}"
# JavaScript rounds what is above 2^53, so its programs ask a smaller query.
SMALL_ANSWERS = f"4 {2**52 + 4}"


def run(*command: str | Path, **variables: str) -> str:
    """Returns what the command printed, and shows it if the command fails."""
    environment = {**os.environ, **variables}
    result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 0, f"{command[0]} failed:\n{result.stdout}"
    return result.stdout


def generate(folder: Path) -> None:
    """Writes each of OpenAPI Generator's clients to a folder named after it, in one run of the JVM."""
    for name, options in GENERATOR_OPTIONS.items():
        settings = {
            "generatorName": name,
            "inputSpec": str(SPECIFICATION),
            "outputDir": str(folder / name),
            "additionalProperties": options,
            "globalProperties": dict.fromkeys(["apiDocs", "apiTests", "modelDocs", "modelTests"], "false"),
        }
        (folder / f"{name}.json").write_text(json.dumps(settings))
    run("java", QUICK_JVM, "-jar", GENERATOR, "batch", "--fail-fast", *folder.glob("*.json"))


def run_go(folder: Path, url: str) -> str:
    # The client needs only the standard library, so it builds without modules.
    path = folder / "gopath"
    shutil.copytree(folder / "go", path / "src/solverd")
    return run("go", "run", HERE / "go/main.go", url, TOKEN, GO111MODULE="off", GOPATH=str(path))


def run_java(folder: Path, url: str) -> str:
    classes = folder / "classes"
    path = f"{classes}:{GENERATOR}:/usr/share/java/jakarta-annotation-api.jar"
    sources = [HERE / "java/Main.java", *folder.glob("java/src/main/**/*.java")]
    run("javac", f"-J{QUICK_JVM}", "-proc:none", "-encoding", "UTF-8", "-cp", path, "-d", classes, *sources)
    return run("java", QUICK_JVM, "-cp", path, "Main", url, TOKEN)


def run_python(folder: Path, url: str) -> str:
    return run(sys.executable, HERE / "python/main.py", url, TOKEN, PYTHONPATH=str(folder / "python"))


def compile_typescript(folder: Path) -> Path:
    """Compiles a program for each of the two generators, and returns the folder that holds them."""
    project = folder / "typescript"
    modules = HERE / "typescript/node_modules"
    shutil.copytree(HERE / "typescript", project, ignore=shutil.ignore_patterns("node_modules"))
    (project / "node_modules").symlink_to(modules)
    shutil.copytree(folder / "typescript-fetch", project / "client")
    run(modules / ".bin/openapi-typescript", SPECIFICATION, "--output", project / "schema.ts")
    run(modules / ".bin/tsc", "--project", project)
    return project / "compiled"


def expect(client: str, printed: str, answers: str) -> None:
    assert printed.strip() == answers, f"{client} prints {printed!r}, not {answers!r}"
    print(f"{client}: {answers}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, Server("--token", TOKEN) as server:
        folder = Path(scratch)
        whole_job.check(folder, server.url, TOKEN)
        generate(folder)
        expect("Go", run_go(folder, server.url), EXACT_ANSWERS)
        expect("Java", run_java(folder, server.url), EXACT_ANSWERS)
        expect("Python", run_python(folder, server.url), EXACT_ANSWERS)
        compiled = compile_typescript(folder)
        for program in ("typescript-fetch", "openapi-typescript"):
            expect(program, run("node", compiled / f"{program}.js", server.url, TOKEN), SMALL_ANSWERS)


if __name__ == "__main__":
    main()
