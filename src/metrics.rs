//! What `/metrics` reports. Labels come from fixed sets, never from a request's own text.

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type ByProblem<M> = Family<[(&'static str, &'static str); 1], M>;

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct RequestLabels {
    pub method: &'static str,
    /// The route's pattern, not the request's path.
    pub route: String,
    pub status: u16,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct DurationLabels {
    pub method: &'static str,
    pub route: String,
}

/// [`Metrics::new`] says what each one measures.
pub struct Metrics {
    registry: Registry,
    pub requests: Family<RequestLabels, Counter>,
    pub request_seconds: Family<DurationLabels, Histogram>,
    pub requests_waiting: Gauge,
    pub shed: Counter,
    pub open_connections: Gauge,
    pub queries: ByProblem<Counter>,
    pub build_seconds: ByProblem<Histogram>,
    pub cache_hits: Counter,
    pub cache_misses: Counter,
    pub cache_evictions: Counter,
    pub cache_bytes: Gauge,
    pub cache_entries: Gauge,
    pub memory_reserved: Gauge,
    pub memory_limit: Gauge,
    pub store_errors: Counter,
    pub expired_instances: Counter,
    pub log_lines_dropped: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut list = MetricList(Registry::with_prefix("solverd"));
        // This is a gauge because Prometheus's older text format has no type `info`.
        let build: Family<_, Gauge> = list.add("build_info", "The release that is running");
        let version = [("version", env!("CARGO_PKG_VERSION"))];
        build.get_or_create(&version).set(1);
        Self {
            requests: list.add("requests", "Requests answered"),
            request_seconds: list.add_times("request_duration_seconds", "Time to the reply's head"),
            requests_waiting: list.add("requests_waiting", "Requests waiting for memory or CPU"),
            shed: list.add("requests_shed", "Requests refused as overloaded"),
            open_connections: list.add("open_connections", "Connections, idle ones included"),
            queries: list.add("queries", "Queries answered"),
            build_seconds: list.add_times("build_duration_seconds", "Time to build a structure"),
            cache_hits: list.add("cache_hits", "Look-ups that found a built structure"),
            cache_misses: list.add("cache_misses", "Look-ups that did not"),
            cache_evictions: list.add("cache_evictions", "Structures dropped to make room"),
            cache_bytes: list.add("cache_bytes", "Memory in cached structures"),
            cache_entries: list.add("cache_entries", "Cached structures"),
            memory_reserved: list.add("memory_reserved_bytes", "Memory for the cache and requests"),
            memory_limit: list.add("memory_limit_bytes", "The --memory in force"),
            store_errors: list.add("store_errors", "Failed store calls and corrupt records"),
            expired_instances: list.add("expired_instances", "Instances deleted by --expire-after"),
            log_lines_dropped: list.add("log_lines_dropped", "Lines that the log could not write"),
            registry: list.0,
        }
    }

    /// The OpenMetrics text.
    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut output = String::new();
        text::encode(&mut output, &self.registry)?;
        Ok(output)
    }
}

/// A registry that makes each metric as well as registering it.
struct MetricList(Registry);

impl MetricList {
    fn add<M: Metric + Clone + Default>(&mut self, name: &str, help: &str) -> M {
        let metric = M::default();
        self.0.register(name, help, metric.clone());
        metric
    }

    /// Adds histograms of seconds, whose buckets double from 125 µs to 16 s.
    fn add_times<Labels>(&mut self, name: &str, help: &str) -> Family<Labels, Histogram>
    where
        Labels: Clone + Eq + std::hash::Hash,
        Family<Labels, Histogram>: Metric,
    {
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(125e-6, 2.0, 18));
        let family = Family::new_with_constructor(histogram);
        self.0.register(name, help, family.clone());
        family
    }
}
