"""Three replicas behind deploy/nginx.conf and over MinIO, under steady load with every answer checked.

The load runs through a rolling restart, a kill -9, and a store that hangs and then goes down.
"""

import http.client
import random
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from checks import calls
from checks.calls import TEXT, Stored
from checks.instances import series
from checks.load import clients, listed, metric, outcome
from checks.minio import Minio
from checks.nginx import nginx
from checks.server import Endpoint, Reply, Server

# nginx leaves a replica that failed alone for a second, counted in whole seconds.
REJOIN_SECONDS = 2.5


class Cluster:
    def __init__(self, folder: Path, running: ExitStack) -> None:
        self._running = running
        self.minio = running.enter_context(Minio(folder))
        self.replicas = [self._start(port=0) for _ in range(3)]
        self.proxy = Endpoint(running.enter_context(nginx([replica.port for replica in self.replicas])))
        self.instances = series(2_000)
        self._solved = series(10)
        self.popular = [calls.store(self.proxy, next(self.instances)) for _ in range(40)]
        self.created = list(self.popular)

    def _start(self, port: int) -> Server:
        server = Server("--memory", "256MiB", store=self.minio.store, env=self.minio.env, port=port)
        return self._running.enter_context(server)

    def replace(self, number: int) -> None:
        """Starts a replica in the place of one that has ended."""
        time.sleep(0.5)
        self.replicas[number] = self._start(self.replicas[number].port)
        time.sleep(REJOIN_SECONDS)

    def create(self) -> Reply:
        """The query that follows usually goes to another replica than the one that stored it."""
        instance = next(self.instances)
        reply = calls.create(instance).during_outage().send(self.proxy)
        if reply.status >= 300:
            return reply
        stored = Stored.from_reply(instance, reply)
        self.created.append(stored)
        return self._query(stored)

    def query_popular(self) -> Reply:
        return self._query(random.choice(self.popular))

    def query_any(self) -> Reply:
        return self._query(random.choice(self.created))

    def _query(self, stored: Stored) -> Reply:
        return stored.batch(10, TEXT).during_outage().send(self.proxy)

    def solve(self) -> Reply:
        instance = next(self._solved)
        return calls.solve(instance, instance.queries(10), TEXT).during_outage().send(self.proxy)

    @contextmanager
    def load(self, phase: str, allowed: str = "") -> Iterator[Counter[tuple[str, str]]]:
        """Loads the proxy during the block, and tallies kinds of request by outcome.

        Any failure whose kind and outcome do not match the pattern `allowed` raises.
        """
        seen: list[tuple[str, str, float]] = []

        def recorded(send: Callable[[], Reply]) -> Callable[[], None]:
            def step() -> None:
                sent = time.monotonic()
                try:
                    result = outcome(send())
                except (OSError, http.client.HTTPException):
                    result = "cut off"
                seen.append((send.__name__, result, time.monotonic() - sent))

            return step

        kinds = (self.create, self.query_popular, self.query_any, self.solve)
        tally: Counter[tuple[str, str]] = Counter()
        with clients(*map(recorded, kinds * 2), pause=0.02):
            yield tally
        tally.update((kind, result) for kind, result, _ in seen)

        print(f"{phase}: {len(seen)} requests")
        for (kind, result), count in sorted(tally.items()):
            slowest = max(seconds for *row, seconds in seen if row == [kind, result])
            print(f"  {kind:14} {result:18} {count:5}, slowest {slowest:.2f} s")
        for kind, result in tally:
            assert result == "ok" or re.fullmatch(allowed, f"{kind} {result}"), f"{kind} got {result}"
        assert all(tally[kind.__name__, "ok"] for kind in kinds), f"{phase}: the load did not run"


def check_routing(cluster: Cluster) -> None:
    def answered() -> list[float]:
        return [metric(replica, "queries_total", labelled=True) for replica in cluster.replicas]

    owners: Counter[int] = Counter()
    for instance in cluster.popular:
        before = answered()
        for _ in range(4):
            instance.must_answer(cluster.proxy)
        used = [number for number, count in enumerate(answered()) if count > before[number]]
        assert len(used) == 1, f"{instance} went to replicas {used}"
        owners.update(used)
    assert len(owners) == len(cluster.replicas), f"a replica gets no instances: {owners}"
    print(f"routing: each id goes to one replica, and they share {sorted(owners.values())}")


def check_rolling_restart(cluster: Cluster) -> None:
    with cluster.load("rolling restart"):
        time.sleep(0.5)
        for number, replica in enumerate(cluster.replicas):
            assert replica.stop() == 0
            cluster.replace(number)


def check_kill(cluster: Cluster) -> None:
    # nginx tries another replica, unless it has begun to pass on the dead one's reply.
    with cluster.load("kill -9", allowed=".* cut off"):
        time.sleep(0.5)
        cluster.replicas[0].kill()
        cluster.replace(0)


def check_store_outage(cluster: Cluster) -> None:
    for instance in cluster.popular:
        instance.must_answer(cluster.proxy)
    with cluster.load("store outage", allowed="(create|query_any) store_unavailable") as tally:
        time.sleep(0.5)
        for fault, seconds in ((cluster.minio.hang, 10), (cluster.minio.kill, 3)):
            fault()
            time.sleep(seconds)
            assert all(replica.request("GET", "/readyz").status == 200 for replica in cluster.replicas)
        cluster.minio.start()
    assert tally["create", "store_unavailable"], "no request met the outage"


def check_nothing_lost(cluster: Cluster) -> None:
    """With no restart since the outage, so this is also the recovery."""
    cluster.created.append(calls.store(cluster.proxy, next(cluster.instances)))
    lost = {instance.id for instance in cluster.created} - listed(cluster.proxy, "autotune")
    assert not lost, f"lost: {lost}"
    for instance in cluster.created:
        instance.must_answer(cluster.proxy)
    print(f"all {len(cluster.created)} acknowledged instances are in the store, and answer")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        cluster = Cluster(Path(folder), running)
        for check in (
            check_routing,
            check_rolling_restart,
            check_kill,
            check_store_outage,
            check_nothing_lost,
        ):
            check(cluster)


if __name__ == "__main__":
    main()
