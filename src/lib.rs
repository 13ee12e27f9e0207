//! Exact online solvers for Circus, Wrong Queue and Autotune, and an HTTP service around them.
//!
//! [`solvers`] is the library. The default `server` feature adds `run`, which is the `solverd`
//! command. With `default-features = false`, only the solvers are compiled.

// The solvers' tables of names and rules are read only by the server.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

mod cpu;
mod parallel;
pub mod solvers;

#[cfg(feature = "server")]
mod allocator;
#[cfg(feature = "server")]
mod budget;
#[cfg(feature = "server")]
mod cli;
#[cfg(feature = "server")]
mod engine;
#[cfg(feature = "server")]
mod error;
#[cfg(feature = "server")]
mod formats;
#[cfg(feature = "server")]
mod http;
#[cfg(feature = "server")]
mod instances;
#[cfg(feature = "server")]
mod metrics;
#[cfg(feature = "server")]
mod ops;
#[cfg(feature = "server")]
mod outline;
#[cfg(feature = "server")]
mod process;
#[cfg(feature = "server")]
mod report;
#[cfg(feature = "server")]
mod sync;

#[cfg(feature = "server")]
pub use cli::run;

/// For this repository's benchmarks and fuzz targets. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::cpu::Isa;
    #[cfg(feature = "server")]
    pub use crate::error::{Code, Error};
    #[cfg(feature = "server")]
    pub use crate::formats::*;
    #[cfg(feature = "server")]
    pub use crate::instances::record;
    #[cfg(feature = "server")]
    pub use crate::ops::*;
    pub use crate::solvers::PROBLEMS;
    pub use crate::solvers::instance::Instance;
    pub use crate::solvers::problem::{ParameterValue, Part, Problem};
    pub use crate::solvers::search::Search;
    pub use crate::solvers::sorted::Sorted;
    pub use crate::solvers::wrong_queue::insertions::{Element, Insertions};

    pub const BLOCK: usize = crate::solvers::BLOCK;
}
