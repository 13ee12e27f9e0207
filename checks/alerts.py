"""Has Prometheus watch four servers, with the manual's scrape job and deploy/alerts.yaml. Needs root.

One server is healthy, one has a full store, one has too small a cache, and one restarts.
deploy/alerts.test.yaml tests what would take minutes here.
"""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlencode

from checks import calls
from checks.examples import FENCED_BLOCK
from checks.instances import Instance, series
from checks.load import eventually, metric, outcome, wait_until
from checks.minio import await_ready
from checks.ports import reserve_port
from checks.server import ROOT, Endpoint, Server

RULES = (ROOT / "deploy/alerts.yaml").read_text()
TOKENS = ("--token", "full", "--read-token", "read")
# A server with 16 MiB caches about ten instances of this size.
SIZE = 60_000


class Prometheus(Endpoint):
    def labels(self, query: str) -> list[dict[str, str]]:
        """The labels of each series that a query gives."""
        reply = self.request("GET", f"/api/v1/query?{urlencode({'query': query})}")
        assert reply.status == 200, reply
        return [found["metric"] for found in json.loads(reply.body)["data"]["result"]]

    def alerts(self, server: Server, state: str) -> set[str]:
        """The alerts that have ever been in this state."""
        query = f'max_over_time(ALERTS{{instance="{target(server)}", alertstate="{state}"}}[1h])'
        return {labels["alertname"] for labels in self.labels(query)}

    def await_scrapes(self, servers: Sequence[Server], count: int) -> None:
        """Waits until each server has had this many more good scrapes, and the rules have run on them."""
        reply = self.request("GET", "/api/v1/query?query=time()")
        began = json.loads(reply.body)["data"]["result"][0]
        query = f"sum_over_time(up[1h]) - (sum_over_time(up[1h] @ {began}) or 0 * up) > {count}"
        wait_until(lambda: len(self.labels(query)) == len(servers), "Prometheus scrapes every server")


def target(server: Server) -> str:
    return f"127.0.0.1:{server.port}"


@contextmanager
def watch(servers: Sequence[Server], folder: Path) -> Iterator[Prometheus]:
    blocks = FENCED_BLOCK.findall((ROOT / "docs/deployment.md").read_text())
    [job] = [block for _, block in blocks if "scrape_configs" in block]
    job = job.replace("127.0.0.1:8080", '", "'.join(map(target, servers)))
    (folder / "prometheus.yml").write_text("global: {scrape_interval: 1s, evaluation_interval: 1s}\n" + job)
    (folder / "solverd-read-token").write_text("read\n")
    # The one change to the rules is how long the cache must be too small.
    (folder / "alerts.yaml").write_text(RULES.replace("for: 15m", "for: 1s"))
    port = reserve_port()
    command = ["prometheus", f"--web.listen-address=127.0.0.1:{port}", "--log.level=warn"]
    command += ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            await_ready(process, port, "/-/ready")
            yield Prometheus(port)
        finally:
            process.kill()


def work_normally(server: Server) -> None:
    """New instances pass through the cache, and clients make mistakes of their own."""
    instances = series(SIZE)
    while metric(server, "cache_evictions_total") == 0:
        stored = calls.store(server, next(instances))
        for _ in range(10):
            stored.must_answer(server)
    assert server.request("POST", f"/v1/autotune/instances/{'0' * 32}/queries", b"[1]").status == 404
    assert server.request("POST", "/v1/autotune/solve", b"{").status == 400


def overfill_the_store(server: Server) -> None:
    """Only one request fails, which is the case that a plain increase() would miss."""
    assert outcome(calls.create(Instance("autotune", SIZE)).send(server)) == "store_full"


def overfill_the_cache(server: Server) -> None:
    instances = series(SIZE)
    in_use = []
    while metric(server, "cache_evictions_total") == 0:
        in_use.append(calls.store(server, next(instances)))
    for stored in in_use:
        stored.must_answer(server)


def check_metrics_exist(prometheus: Prometheus) -> None:
    for name in set(re.findall(r"\b(?:solverd|process)_\w+", RULES)):
        assert prometheus.labels(name), f"the rules name {name}, which no server has"


def main() -> None:
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))

        def start(name: str, port: int = 0, wrapper: Sequence[str] = ()) -> Server:
            (folder / name).mkdir(exist_ok=True)
            server = Server(*TOKENS, "--memory", "16MiB", store=folder / name, port=port, wrapper=wrapper)
            server.authorization = {"Authorization": "Bearer full"}
            return running.enter_context(server)

        mount = 'mount -t tmpfs -o size=64k tmpfs "$0" && exec "$@"'
        full = start("full", wrapper=["unshare", "--mount", "sh", "-c", mount, str(folder / "full")])
        healthy, small, restarted = start("healthy"), start("small"), start("restarted")
        expected = {
            healthy: set(),
            full: {"SolverdStoreFull", "SolverdStoreErrors", "SolverdServerErrors"},
            small: {"SolverdCacheTooSmall"},
            restarted: {"SolverdRestarted"},
        }
        servers = list(expected)
        prometheus = running.enter_context(watch(servers, folder))
        prometheus.await_scrapes(servers, 1)
        assert not any(prometheus.alerts(server, "firing") for server in servers)

        work_normally(healthy)
        overfill_the_store(full)
        overfill_the_cache(small)
        restarted.kill()
        start("restarted", restarted.port)

        def fired() -> dict[Server, set[str]]:
            return {server: prometheus.alerts(server, "firing") for server in servers}

        eventually(lambda: all(expected[server] <= alerts for server, alerts in fired().items()))
        prometheus.await_scrapes(servers, 1)
        assert fired() == expected, list(fired().values())
        # A busy machine may miss a scrape, which is why that alert waits.
        assert prometheus.alerts(healthy, "pending") <= {"SolverdDown"}
        check_metrics_exist(prometheus)
    print("the alerts fire for a full store, too small a cache and a restart, and for nothing else")


if __name__ == "__main__":
    main()
