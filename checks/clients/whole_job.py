"""Does each problem's whole job through the client that openapi-python-client generates."""

import importlib
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, get_type_hints

from checks.server import ROOT

PACKAGE = "solverd_client"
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
    assert call("get_answers", created.id, q=queries).answers == answers
    assert call("solve", body=whole).answers == answers
    fields = body("Fields", **instance, queries=queries)
    assert call("parse", body=fields, as_=models.BodyKind.SOLVE) == fields
    # A program that was written when the schemas allowed strings may still ask for them.
    quoted = call("query", created.id, body=batch, integers=models.IntegerStyle.STRING)
    assert quoted.answers == [str(answer) for answer in answers], quoted

    explained = call("explain", created.id, body=batch).explanations
    assert [(each.query, each.answer) for each in explained] == list(zip(queries, answers, strict=True))
    assert all(each.steps for each in explained), explained
    assert call("solve_and_explain", body=whole, nth=2).explanations == explained[1:]

    refusal = call("query", created.id, body=body("Queries", queries=[10**19]))
    assert refusal.code is models.ErrorCode.INVALID and "queries[0]" in refusal.detail, refusal
    assert (refusal.field, refusal.index) == ("queries", 0), refusal
    assert call("delete", created.id) is None
    assert call("describe", created.id).code is models.ErrorCode.NOT_FOUND


def check(folder: Path, url: str, token: str) -> None:
    """Generates the client in `folder`. The server must have no instances yet."""
    generate(folder)
    sys.path.insert(0, str(folder))
    assert get_type_hints(generated("models").Answers)["answers"] == list[int]
    with generated("client").AuthenticatedClient(url, token=token) as client:
        for problem in generated("api.service.list_problems").sync(client=client).problems:
            run_job(client, problem.name.replace("-", "_"))
            print(f"openapi-python-client: the whole job of {problem.name}")
