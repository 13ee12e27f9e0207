"""Generates a Python client from openapi.yaml, and does each problem's main job through it."""

import importlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from checks.server import ROOT, Server

PACKAGE = "solverd_client"
TOKEN = "sesame"
BIG = 2**53 + 1

# Each problem's instance, queries and answers. One answer in each is more than a double holds.
JOBS: dict[str, tuple[dict[str, Any], list[int], list[int]]] = {
    "circus": ({"target": BIG + 2, "ropes": [0, 1]}, [2, BIG], [BIG, 2]),
    "wrong_queue": ({"pops": 2, "indices": [2, 5]}, [3, BIG], [6, BIG + 4]),
    "autotune": ({"frequencies": [2, 6]}, [3, BIG + 6], [-1, -BIG]),
}


def generate(folder: Path) -> None:
    """Fails if the generator leaves out anything but the formats that it cannot speak."""
    config = folder / "config.yaml"
    config.write_text("post_hooks: []")
    command = [sys.executable, "-m", "openapi_python_client", "generate", "--meta=none", f"--config={config}"]
    command += [f"--path={ROOT / 'openapi.yaml'}", f"--output-path={folder / PACKAGE}"]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    for warning in re.findall(r"^(?:WARNING|ERROR|Unable).*\n+.*", report, re.MULTILINE):
        assert re.search(r"Unsupported content.type", warning), warning


def generated(name: str) -> Any:
    return importlib.import_module(f"{PACKAGE}.{name}")


def run_job(client: Any, problem: str) -> None:
    instance, queries, answers = JOBS[problem]
    models = generated("models")

    def call(verb: str, *path: str, **arguments: Any) -> Any:
        return generated(f"api.{problem}.{verb}_{problem}").sync(*path, client=client, **arguments)

    def body(kind: str, **fields: Any) -> Any:
        return getattr(models, problem.title().replace("_", "") + kind)(**fields)

    created = call("create", body=body("Instance", **instance))
    assert created.size == 2 and call("describe", created.id) == created, created
    assert [stored.id for stored in call("list", limit=10).instances] == [created.id]
    assert call("create", body=call("export", created.id)) == created

    batch, whole = body("Queries", queries=queries), body("Solve", **instance, queries=queries)
    assert call("query", created.id, body=batch).answers == answers
    assert call("solve", body=whole).answers == answers
    quoted = call("query", created.id, body=batch, integers=models.IntegerStyle.STRING)
    assert quoted.answers == [str(answer) for answer in answers], quoted

    explained = call("explain", created.id, body=batch).explanations
    assert [(each.query, each.answer) for each in explained] == list(zip(queries, answers, strict=True))
    assert all(each.steps for each in explained), explained
    assert call("solve_and_explain", body=whole, nth=2).explanations == explained[1:]

    refusal = call("query", created.id, body=body("Queries", queries=[10**19]))
    assert refusal.code is models.ErrorCode.INVALID and "queries[0]" in refusal.detail, refusal
    assert call("delete", created.id) is None
    assert call("describe", created.id).code is models.ErrorCode.NOT_FOUND


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server("--token", TOKEN) as server:
        generate(Path(folder))
        sys.path.insert(0, folder)
        with generated("client").AuthenticatedClient(server.url, token=TOKEN) as client:
            for problem in generated("api.service.list_problems").sync(client=client).problems:
                run_job(client, problem.name.replace("-", "_"))
                print(f"{problem.name}: the generated client does the whole job")


if __name__ == "__main__":
    main()
