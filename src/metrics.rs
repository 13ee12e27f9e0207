//! What `/metrics` reports. Labels come from fixed sets, never from a request's own text.

use std::sync::atomic::AtomicU64;
use std::time::UNIX_EPOCH;

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::process;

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
    pub server_errors: Counter,
    pub shed: Counter,
    pub open_connections: Gauge,
    pub queries: ByProblem<Counter>,
    pub build_seconds: ByProblem<Histogram>,
    pub cache_hits: Counter,
    pub cache_misses: Counter,
    pub cache_evictions: Counter,
    pub cache_bytes: Gauge,
    pub cache_limit: Gauge,
    pub cache_entries: Gauge,
    pub memory_reserved: Gauge,
    pub memory_limit: Gauge,
    pub store_errors: Counter,
    pub expired_instances: Counter,
    pub log_lines_dropped: Counter,
    pub max_descriptors: Gauge,
    open_descriptors: Gauge,
    resident: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::default();
        // These have the names that Prometheus's own clients give them.
        let mut list = MetricList(registry.sub_registry_with_prefix("process"));
        let started: Gauge<f64, AtomicU64> = list.add("start_time_seconds", "Since the Unix epoch");
        started.set(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64());
        let resident = list.add("resident_memory_bytes", "Memory that is resident");
        let open_descriptors = list.add("open_fds", "Open file descriptors");
        let max_descriptors = list.add("max_fds", "The limit on file descriptors");

        let mut list = MetricList(registry.sub_registry_with_prefix("solverd"));
        // This is a gauge because Prometheus's older text format has no type `info`.
        let build: Family<_, Gauge> = list.add("build_info", "The release that is running");
        let version = [("version", env!("CARGO_PKG_VERSION"))];
        build.get_or_create(&version).set(1);
        Self {
            requests: list.add("requests", "Requests answered"),
            request_seconds: list.add_times("request_duration_seconds", "Time to the reply's head"),
            requests_waiting: list.add("requests_waiting", "Requests waiting for memory or CPU"),
            server_errors: list.add("server_errors", "Replies with a 5xx status"),
            shed: list.add("requests_shed", "Requests refused as overloaded"),
            open_connections: list.add("open_connections", "Connections, idle ones included"),
            queries: list.add("queries", "Queries answered"),
            build_seconds: list.add_times("build_duration_seconds", "Time to build a structure"),
            cache_hits: list.add("cache_hits", "Look-ups that found a built structure"),
            cache_misses: list.add("cache_misses", "Look-ups that did not"),
            cache_evictions: list.add("cache_evictions", "Structures dropped to make room"),
            cache_bytes: list.add("cache_bytes", "Memory in cached structures"),
            cache_limit: list.add("cache_limit_bytes", "The most that the cache can hold"),
            cache_entries: list.add("cache_entries", "Cached structures"),
            memory_reserved: list.add("memory_reserved_bytes", "Memory for the cache and requests"),
            memory_limit: list.add("memory_limit_bytes", "The --memory in force"),
            store_errors: list.add("store_errors", "Failed store calls and corrupt records"),
            expired_instances: list.add("expired_instances", "Instances deleted by --expire-after"),
            log_lines_dropped: list.add("log_lines_dropped", "Lines that the log could not write"),
            max_descriptors,
            open_descriptors,
            resident,
            registry,
        }
    }

    /// The OpenMetrics text.
    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let resident = process::resident_bytes().unwrap_or(0);
        self.resident.set(resident as i64);
        let open_descriptors = process::open_descriptors().unwrap_or(0);
        self.open_descriptors.set(open_descriptors as i64);

        let mut output = String::new();
        text::encode(&mut output, &self.registry)?;
        Ok(output)
    }
}

/// A registry that makes each metric as well as registering it.
struct MetricList<'a>(&'a mut Registry);

impl MetricList<'_> {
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
