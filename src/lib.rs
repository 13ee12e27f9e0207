//! Exact online solvers for Circus, Wrong Queue and Autotune, and an HTTP service around them.
//!
//! [`solvers`] is the library, and [`run`] starts the service.

mod command;
mod config;
mod cpu;
mod formats;
mod http;
mod instances;
mod metrics;
mod parallel;
mod resources;
pub mod solvers;

pub use command::run;

/// For this repository's benchmarks and fuzz targets. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::cpu::Isa;
    pub use crate::formats::*;
    pub use crate::instances::record;
    pub use crate::solvers::instance::Instance;
    pub use crate::solvers::problem::{Given, Part, Problem};
    pub use crate::solvers::search::Search;
    pub use crate::solvers::wrong_queue::insertions::{Element, Insertions};

    pub const BLOCK: usize = crate::solvers::BLOCK;
    pub static PROBLEMS: [&Problem; 3] = crate::solvers::PROBLEMS;
}
