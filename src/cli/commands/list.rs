//! `solverd list`.

use std::time::UNIX_EPOCH;

use clap::Args;

use super::output::print;
use super::{Failure, problem, read_store};
use crate::cli::flags::StoreFlag;
use crate::instances::Listed;
use crate::solvers::Problem;

#[derive(Args)]
pub struct List {
    #[arg(value_parser = problem::parser())]
    problem: &'static Problem,

    #[command(flatten)]
    store: StoreFlag,
}

impl List {
    pub fn run(&self) -> Result<(), Failure> {
        let all = read_store(&self.store, async |store| {
            Ok(store.list(self.problem, None, usize::MAX, |_| true).await?)
        })?;
        let line = |Listed { id, size, posted }| {
            let posted = humantime::format_rfc3339_millis(UNIX_EPOCH.max(posted));
            format!("{id}\t{size}\t{posted}\n")
        };
        print(String::from_iter(all.into_iter().map(line)).as_bytes())
    }
}
