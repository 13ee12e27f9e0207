//! What `/metrics` reports. Labels come from fixed sets, never from a request's own text.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type ByProblem<M> = Family<[(&'static str, &'static str); 1], M>;

pub struct Metrics {
    registry: Registry,
    pub requests: Family<[(&'static str, String); 3], Counter>,
    pub request_seconds: Family<[(&'static str, String); 1], Histogram>,
    pub queries: ByProblem<Counter>,
    pub build_seconds: ByProblem<Histogram>,
    pub cache_hits: Counter,
    pub cache_misses: Counter,
    pub cache_evictions: Counter,
    pub cache_bytes: Gauge,
    pub cache_entries: Gauge,
    pub memory_reserved: Gauge,
    pub memory_limit: Gauge,
    pub requests_waiting: Gauge,
    pub shed: Counter,
    pub store_errors: Counter,
    pub expired_instances: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let seconds: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_125, 2.0, 18));
        let mut registry = Registry::with_prefix("solverd");
        let r = &mut registry;
        Self {
            requests: add(r, "requests", "Requests answered", Family::default()),
            request_seconds: add(
                r,
                "request_duration_seconds",
                "Time to the reply's head",
                Family::new_with_constructor(seconds),
            ),
            queries: add(r, "queries", "Queries answered", Family::default()),
            build_seconds: add(
                r,
                "build_duration_seconds",
                "Time to build a structure",
                Family::new_with_constructor(seconds),
            ),
            cache_hits: add(
                r,
                "cache_hits",
                "Look-ups that found a built structure",
                Counter::default(),
            ),
            cache_misses: add(
                r,
                "cache_misses",
                "Look-ups that did not",
                Counter::default(),
            ),
            cache_evictions: add(
                r,
                "cache_evictions",
                "Structures dropped to make room",
                Counter::default(),
            ),
            cache_bytes: add(
                r,
                "cache_bytes",
                "Memory in cached structures",
                Gauge::default(),
            ),
            cache_entries: add(r, "cache_entries", "Cached structures", Gauge::default()),
            memory_reserved: add(
                r,
                "memory_reserved_bytes",
                "Memory for the cache and requests",
                Gauge::default(),
            ),
            memory_limit: add(
                r,
                "memory_limit_bytes",
                "The --memory in force",
                Gauge::default(),
            ),
            requests_waiting: add(
                r,
                "requests_waiting",
                "Requests waiting for memory or a thread",
                Gauge::default(),
            ),
            shed: add(
                r,
                "requests_shed",
                "Requests refused as overloaded",
                Counter::default(),
            ),
            store_errors: add(
                r,
                "store_errors",
                "Store calls that failed, and corrupt records",
                Counter::default(),
            ),
            expired_instances: add(
                r,
                "expired_instances",
                "Instances deleted by --expire-after",
                Counter::default(),
            ),
            registry,
        }
    }

    /// The OpenMetrics text.
    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }
}
