//! Passes on what a job took to the metrics and to its request's line in the log.

use crate::metrics::Metrics;
use crate::ops::Usage;
use crate::report::{self, Stage};
use crate::solvers::Problem;

pub fn record(metrics: &Metrics, problem: &'static Problem, usage: &Usage) {
    let label = [("problem", problem.name)];
    if usage.has_built {
        let seconds = metrics.build_seconds.get_or_create(&label);
        seconds.observe(usage.build.as_secs_f64());
    }
    if usage.queries.is_some() {
        let answered = metrics.queries.get_or_create(&label);
        answered.inc_by(usage.answered as u64);
    }
    report::record(|report| {
        report.queries = usage.queries;
        report.add(Stage::Read, usage.read);
        report.add(Stage::Build, usage.build);
        report.add(Stage::Answer, usage.answer);
    });
}
