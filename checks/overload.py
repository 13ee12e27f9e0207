"""Posts large instances faster than a server with little memory can take them.

Wrong replies and too much resident memory fail the check. Speeds depend on the machine, so they
are only printed beside their targets.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import dataclass, field

from checks.load import Family, Instance, clients, metric, outcome
from checks.server import Server

MIB = 2**20
INDICES = 500_000


@dataclass
class Flood:
    """What the clients of one server saw."""

    created: list[Instance] = field(default_factory=list)
    shed: int = 0
    rate: float = 0
    batch_seconds: list[float] = field(default_factory=list)
    rebuild_seconds: list[float] = field(default_factory=list)
    cached_bytes: float = 0
    peak_rss: int = 0


def flood(family: Family, memory: int, posters: int, seconds: float) -> Flood:
    seen = Flood()

    def post() -> None:
        reply, instance = family.create(server.port)
        if instance:
            seen.created.append(instance)
        else:
            assert (reply.status, outcome(reply)) == (503, "overloaded"), reply
            assert "Retry-After" in reply.headers, reply
            seen.shed += 1

    def seconds_to_answer(instance: Instance) -> float:
        asked = time.monotonic()
        family.must_answer(server.port, instance)
        return time.monotonic() - asked

    def ask() -> None:
        seen.batch_seconds.append(seconds_to_answer(cached))

    with tempfile.TemporaryDirectory() as store, Server("--memory", f"{memory}MiB", store=store) as server:
        cached = family.must_create(server.port)
        seen.cached_bytes = metric(server, "cache_bytes")
        started = time.monotonic()
        with clients(ask, pause=0.01), clients(*[post] * posters):
            time.sleep(seconds)
        seen.rate = len(seen.created) / (time.monotonic() - started)

        misses = metric(server, "cache_misses_total")
        seen.rebuild_seconds = [seconds_to_answer(instance) for instance in seen.created[:5]]
        assert metric(server, "cache_misses_total") > misses, "nothing was evicted: give it more --seconds"
        seen.peak_rss = server.peak_rss()
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", type=int, default=256, help="the server's, in MiB")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=8, help="of each of the two runs")
    options = parser.parse_args()

    family = Family(INDICES)
    calm = flood(family, options.memory, 2, options.seconds)
    storm = flood(family, options.memory, options.clients, options.seconds)

    for posters, seen in ((2, calm), (options.clients, storm)):
        percentiles = statistics.quantiles(seen.batch_seconds, n=100, method="inclusive")
        print(
            f"{posters} clients: {len(seen.created)} created ({seen.rate:.1f} a second), {seen.shed} shed, "
            f"peak RSS {seen.peak_rss / MIB:.0f} MiB; {len(seen.batch_seconds)} small batches, all right, "
            f"median {percentiles[49] * 1000:.1f} ms, p99 {percentiles[98] * 1000:.1f} ms (target: under 100)"
        )
    print(f"rate of creation against 2 clients: {storm.rate / calm.rate:.2f} (target: at least 0.5)")
    print(
        f"a cached instance takes {storm.cached_bytes / MIB:.1f} MiB, "
        f"and an evicted one answers in {statistics.median(storm.rebuild_seconds) * 1000:.0f} ms"
    )
    allowed = 1.25 * options.memory + 64
    assert max(calm.peak_rss, storm.peak_rss) <= allowed * MIB, f"peak RSS is over {allowed:.0f} MiB"
    print(f"peak RSS is within {allowed:.0f} MiB")


if __name__ == "__main__":
    main()
