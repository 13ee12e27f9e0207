"""One server behind nginx: caching, a path prefix, nginx's own errors, request ids, and a cut export."""

import http.client
import json
import re
import signal
import socket
import subprocess
import sys
import tempfile
from array import array
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from checks.examples import FENCED_BLOCK
from checks.load import metric, outcome, wait_until
from checks.nginx import ACCESS_LOG, CONFIGURATION, nginx
from checks.server import PATIENCE, ROOT, Reply, Server, request

INSTANCES = "/v1/autotune/instances"
APP = "https://app.example"
BINARY = "application/vnd.solverd.i64le"

# The edits of an operator who caches whatever may be cached.
CACHING = {
    "upstream solverd {": "proxy_cache_path cache keys_zone=replies:1m; upstream solverd {",
    "proxy_http_version": "proxy_cache replies; proxy_cache_valid any 10m; proxy_http_version",
}


@contextmanager
def proxy(server: Server, edits: Mapping[str, str] | None = None) -> Iterator[int]:
    with nginx([server.port] * 3, edits) as port:
        yield port


def create(server: Server, body: bytes = b"[2, 6]", headers: Mapping[str, str] | None = None) -> str:
    return server.request("POST", INSTANCES, body, headers).headers["Location"]


def tagged_paths(instance: str) -> list[str]:
    return [instance, f"{instance}/values", f"{instance}/queries?q=3"]


@contextmanager
def http_1_0(port: int, path: str) -> Iterator[http.client.HTTPResponse]:
    """The reply to a GET with no headers, read as far as its body."""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
        connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            yield response


def check_nothing_behind_a_token_is_cached() -> None:
    token = {"Authorization": "Bearer sesame"}
    for flags in ([], ["--max-age", "10m"]):
        with Server("--token", "sesame", *flags) as server, proxy(server, CACHING) as port:
            for path in [*tagged_paths(create(server, headers=token)), INSTANCES, "/v1/problems", "/metrics"]:
                attempts: list[dict[str, str]] = [token, {}, token]
                statuses = [request(port, "GET", path, headers=headers).status for headers in attempts]
                assert statuses == [200, 401, 200], f"{flags} {path}: {statuses}"
            server.stop()
            assert request(port, "GET", "/readyz").status == 503


def check_an_open_server_is_cached_only_under_max_age() -> None:
    max_age = ["--max-age", "10m"]
    # With a listed origin, replies vary by two headers, and nginx must obey both.
    for flags, after_delete in (([], 404), (max_age, 200), ([*max_age, "--cors-origin", APP], 200)):
        with Server(*flags) as server, proxy(server, CACHING) as port:
            instance = create(server)
            for accept, body in (("application/json", b'{"answers":[-1]}\n'), ("text/plain", b"-1\n")):
                assert request(port, "GET", f"{instance}/queries?q=3", None, {"Accept": accept}).body == body
            paths = [*tagged_paths(instance), INSTANCES]
            assert all(request(port, "GET", path).status == 200 for path in paths)

            server.request("DELETE", instance)
            for path in tagged_paths(instance):
                assert request(port, "GET", path).status == after_delete, f"{flags} {path}"
            assert json.loads(request(port, "GET", INSTANCES).body)["instances"] == []


def check_location_keeps_the_prefix() -> None:
    advised = "".join(re.findall(r"^    #   (.*\n)", CONFIGURATION, re.MULTILINE))
    # nginx is asked at /readyz whether it has started.
    edits = {
        "    location / {": "location = /readyz { return 200; }",
        "proxy_pass http://solverd;\n": advised,
    }
    with Server() as server, proxy(server, edits) as port:
        location = request(port, "POST", f"/solverd{INSTANCES}", b"[2, 6]").headers["Location"]
        assert location.startswith(f"/solverd{INSTANCES}/"), location
        assert request(port, "GET", location).status == 200


def check_a_url_may_be_as_long_as_solverd_allows() -> None:
    with Server() as server, proxy(server) as port:
        timestamps = ",".join(["1700000000000000"] * 1900)
        reply = request(port, "GET", f"{create(server)}/queries?q={timestamps}")
        assert len(json.loads(reply.body)["answers"]) == 1900


def check_a_page_can_read_every_error() -> None:
    def origins(reply: Reply) -> list[str]:
        assert reply.headers.get_all("Cache-Control") == ["no-store"], reply.headers
        return reply.headers.get_all("Access-Control-Allow-Origin", [])

    with Server("--cors-origin", APP) as server, proxy(server) as port:
        for status, path, headers in (
            # The length alone is sent, and is enough.
            (413, INSTANCES, {"Content-Length": str(2**28 + 1)}),
            (414, "/" + "a" * 40_000, {}),
            (431, INSTANCES, {"Extra": "a" * 40_000}),
            # nginx passes this one on, and solverd refuses it.
            (431, "/" + "a" * 20_000, {"Extra": "a" * 20_000}),
        ):
            reply = request(port, "POST", path, None, {"Origin": APP, **headers})
            assert (reply.status, outcome(reply), origins(reply)) == (status, "too_large", ["*"]), reply
            error = json.loads(reply.body)
            own = json.loads(server.request("POST", path, None, headers).body)
            assert error["status"] == status and error.keys() == own.keys(), error
            assert error["title"] == own["title"] or status == 414, error

        # Who may read any other reply is still for solverd to say.
        for path in (INSTANCES, "/nowhere"):
            for origin, allowed in ((APP, [APP]), ("https://other.example", [])):
                assert origins(request(port, "GET", path, None, {"Origin": origin})) == allowed

        server.stop()
        reply = request(port, "GET", INSTANCES, None, {"Origin": APP})
        assert (reply.status, origins(reply)) == (503, ["*"])


def check_a_bad_url_gets_a_json_error() -> None:
    with Server() as server, proxy(server) as port:
        reply = request(port, "GET", "/v1/100%")
        assert (reply.status, outcome(reply)) == (400, "malformed"), reply


def check_a_server_that_does_not_reply_gives_503() -> None:
    def must_be_unavailable(reply: Reply) -> None:
        assert (reply.status, outcome(reply)) == (503, "overloaded"), reply
        assert reply.headers.get_all("Retry-After") == ["1"], reply.headers
        assert json.loads(reply.body).keys() == {"status", "title", "code", "cause", "detail"}, reply

    impatient = {"proxy_connect_timeout": "proxy_read_timeout 200ms; proxy_connect_timeout"}
    with Server() as server, proxy(server, impatient) as port:
        server.process.send_signal(signal.SIGSTOP)
        must_be_unavailable(request(port, "POST", INSTANCES, b"[2, 6]"))
        server.kill()
        must_be_unavailable(request(port, "POST", INSTANCES, b"[2, 6]"))


def create_with_the_manuals_client(port: int) -> str:
    """Runs `client.py` of docs/clients.md, and gives the id."""
    blocks = FENCED_BLOCK.findall((ROOT / "docs/clients.md").read_text())
    [client] = [block for _, block in blocks if block.startswith("# client.py")]
    program = client.replace(":8080", f":{port}") + 'print(create({"frequencies": [2, 6]}))'
    return subprocess.check_output([sys.executable, "-c", program], text=True, timeout=PATIENCE).strip()


def check_the_manuals_client_outlasts_a_restart() -> None:
    with (
        tempfile.NamedTemporaryFile("r") as log,
        Server() as server,
        proxy(server, {ACCESS_LOG: log.name}) as port,
        ThreadPoolExecutor() as pool,
    ):
        server.stop()
        created = pool.submit(create_with_the_manuals_client, port)
        wait_until(lambda: "POST" in Path(log.name).read_text(), "nginx has refused the create")
        with Server(port=server.port) as successor:
            assert successor.request("GET", f"{INSTANCES}/{created.result()}").status == 200


def check_one_id_is_in_the_reply_and_both_logs() -> None:
    def logged_id(headers: Mapping[str, str]) -> str:
        reply = request(port, "GET", INSTANCES, None, headers)
        [request_id] = reply.headers.get_all("X-Request-Id", [])
        wait_until(lambda: f"request_id={request_id} " in Path(log.name).read_text(), "nginx logs the id")
        if reply.status == 200:
            wait_until(lambda: request_id in server.log(), "solverd logs the id")
        return request_id

    with (
        tempfile.NamedTemporaryFile("r") as log,
        Server() as server,
        proxy(server, {ACCESS_LOG: log.name}) as port,
    ):
        assert logged_id({}) != logged_id({})
        for own in ("job-7_a.B", "b" * 64):
            assert logged_id({"X-Request-Id": own}) == own
        for unfit in ("two words", "c" * 65):
            assert logged_id({"X-Request-Id": unfit}) != unfit
        # An error of nginx's own has an id too.
        server.stop()
        logged_id({})


def check_a_cut_export_falls_short() -> None:
    """The record is damaged while the client pauses. Its text is far more than the sockets hold."""
    values = array("q", range(10**18, 10**18 + 3_000_000)).tobytes()
    for version in ("1.0", "1.1"):
        edits = {"proxy_http_version 1.1;": f"proxy_http_version {version}; proxy_max_temp_file_size 0;"}
        with tempfile.TemporaryDirectory() as store:
            with Server("--memory", "1GiB", store=store) as writer:
                instance = create(writer, values, {"Content-Type": BINARY})
            with (
                Server(store=store) as server,
                proxy(server, edits) as port,
                http_1_0(port, f"{instance}/values") as response,
                Path(store + instance.replace("/instances", "")).open("r+b") as record,
            ):
                assert response.status == 200
                record.seek(len(values))
                record.write(bytes(8))
                record.flush()
                try:
                    response.read()
                except http.client.IncompleteRead:
                    assert metric(server, "store_errors_total") == 1
                else:
                    raise AssertionError(f"a cut export looks whole when nginx speaks HTTP/{version}")


def main() -> None:
    for check in (
        check_nothing_behind_a_token_is_cached,
        check_an_open_server_is_cached_only_under_max_age,
        check_location_keeps_the_prefix,
        check_a_url_may_be_as_long_as_solverd_allows,
        check_a_page_can_read_every_error,
        check_a_bad_url_gets_a_json_error,
        check_a_server_that_does_not_reply_gives_503,
        check_the_manuals_client_outlasts_a_restart,
        check_one_id_is_in_the_reply_and_both_logs,
        check_a_cut_export_falls_short,
    ):
        check()
        print(f"{check.__name__} passed")


if __name__ == "__main__":
    main()
