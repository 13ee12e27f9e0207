//! `solverd create`.

use clap::Args;

use super::input::{FileArgs, InputFile, TableArgs};
use super::output::print;
use super::problem::ProblemArgs;
use super::{Failure, with_store};
use crate::cli::flags::{ReadOnlyFlag, StoreFlag, ThreadsFlag};
use crate::cli::tell;
use crate::formats::Shape;
use crate::instances::{Access, Id, Key, Location, record};
use crate::ops::{self, Operation, Usage};

#[derive(Args)]
pub struct Create {
    #[command(flatten)]
    problem: ProblemArgs,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    table: TableArgs,

    #[command(flatten)]
    store: StoreFlag,

    #[command(flatten)]
    read_only: ReadOnlyFlag,

    #[command(flatten)]
    threads: ThreadsFlag,
}

impl Create {
    pub fn run(&self) -> Result<(), Failure> {
        if self.read_only.is_set && !matches!(self.store.location, Location::None) {
            return Err("create writes to the store, which --read-only forbids".into());
        }
        let request = self.problem.request(Shape::Instance)?;
        let input = InputFile::new(&self.file, &self.table, request);
        let body = input.read_alone(&self.threads)?.into();
        let created = ops::Create.run(&input.request, body, None, &mut Usage::default());
        let (instance, skipped) = created.map_err(|error| input.refusal(error))?;
        input.tell_of(&skipped);

        let key = Key {
            problem: instance.problem(),
            id: Id::of(&instance),
        };
        let stored = with_store(&self.store, Access::ReadWrite, async |store| {
            Ok(store.put(key, record::payload(instance)).await?)
        })?;
        if stored.is_none() {
            tell("nothing was stored, since --store is none");
        }
        print(format!("{}\n", key.id).as_bytes())
    }
}
