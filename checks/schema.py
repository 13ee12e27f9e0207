"""Sends requests generated from openapi.yaml, good and bad. Fails on a 5xx or an undescribed reply."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from checks.server import ROOT, Server

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)
OPTIONS = {
    "--checks": ",".join(CHECKS),
    "--phases": "examples,coverage,fuzzing",
    "--seed": "1",
    "--max-examples": "40",
    "--generation-database": "none",
}


def whole_specification() -> str:
    """The specification with what it keeps from generated clients: quoted integers, and replies not in JSON."""
    text = (ROOT / "openapi.yaml").read_text()
    quotable = "type: [integer, string], pattern: '^-?[0-9]+$', format: int64"
    return text.replace("type: integer, format: int64", quotable).replace("      x-other-formats:\n", "")


def pin_ids(server: Server) -> str:
    """Stores an instance of each problem, and returns settings that aim queries at it.

    A random id would get no further than 404. Deletes go elsewhere, so that the instance lasts.
    """
    settings = ""
    for problem in json.loads(server.request("GET", "/v1/problems").body)["problems"]:
        name, parameter = problem["name"], problem["parameter"]
        instance = {problem["list"]["name"]: [1, 7, 1000, 2**40]}
        if parameter:
            instance[parameter["name"]] = parameter["max"]
        created = server.request("POST", f"/v1/{name}/instances", json.dumps(instance).encode())
        for rule, target in (("exclude", json.loads(created.body)["id"]), ("include", "0" * 32)):
            settings += f"""
                [[operations]]
                include-tag = "{name}"
                {rule}-method = "DELETE"
                parameters = {{ "path.id" = "{target}" }}
            """
    return settings


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, Server(store=Path(folder, "store")) as server:
        Path(folder, "schemathesis.toml").write_text(pin_ids(server))
        Path(folder, "openapi.yaml").write_text(whole_specification())
        command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.yaml"]
        options = [f"{name}={value}" for name, value in {**OPTIONS, "--url": server.url}.items()]
        return subprocess.run([*command, *options], cwd=folder, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
