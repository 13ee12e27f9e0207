//! Exact online solvers for Circus, Wrong Queue and Autotune, and an HTTP service around them.

mod cpu;
mod formats;
mod parallel;
pub mod solvers;

/// For this repository's benchmarks and fuzz targets. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::cpu::Isa;
    pub use crate::formats::*;
    pub use crate::solvers::search::Search;
    pub use crate::solvers::wrong_queue::insertions::{Element, Insertions};
}
