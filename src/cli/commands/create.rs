//! `solverd create`.

use clap::Args;

use super::input::{FileArgs, Input, TableArgs};
use super::output::{Integers, print};
use super::problem::ProblemArgs;
use super::{Failure, with_store};
use crate::cli::config::Config;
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

    /// It changes nothing, since an id has no integers, but scripts pass it.
    #[arg(long, hide = true)]
    integers: Option<Integers>,
}

impl Create {
    pub fn run(&self, config: &Config) -> Result<(), Failure> {
        if config.read_only && !matches!(config.store, Location::None) {
            return Err("create writes to the store, which --read-only forbids".into());
        }
        let request = self.problem.request(Shape::Instance)?;
        let input = Input::new(&self.file, &self.table, request);
        let body = input.read_alone(config)?.into();
        let created = ops::Create.run(&input.request, body, None, &mut Usage::default());
        let (instance, skipped) = created.map_err(|error| input.refusal(error))?;
        input.tell_of(&skipped);

        let key = Key {
            problem: instance.problem(),
            id: Id::of(&instance),
        };
        let stored = with_store(config, Access::ReadWrite, async |store| {
            Ok(store.put(key, record::payload(instance)).await?)
        })?;
        if stored.is_none() {
            tell("nothing was stored, since --store is none");
        }
        print(format!("{}\n", key.id).as_bytes())
    }
}
