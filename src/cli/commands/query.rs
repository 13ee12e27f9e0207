//! `solverd query`.

use std::path::PathBuf;
use std::sync::OnceLock;

use clap::Args;
use futures_util::TryStreamExt;

use super::input::{FileArgs, InputFile, TABLE_HEADING, TableArgs};
use super::output::{OutputArgs, print, widen_pipe};
use super::problem::ProblemArgs;
use super::{Failure, read_store, start_threads};
use crate::cli::flags::{StoreFlag, ThreadsFlag};
use crate::formats::{Compression, Decoded, Delimiter, Format, Shape};
use crate::instances::{Id, Key, record};
use crate::ops::{self, QueryTable, Request, Usage};
use crate::solvers::{Instance, Solver};

#[derive(Args)]
#[command(mut_arg("file", |file| file.help("The queries [default: standard input]")))]
pub struct Query {
    #[command(flatten)]
    problem: ProblemArgs,

    /// The id of an instance in --store, or a file that holds one
    instance: PathBuf,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    table: TableArgs,

    /// Print the table of queries, with the answers as a last column of this name
    #[arg(long, value_name = "NAME", requires = "column", help_heading = TABLE_HEADING)]
    #[arg(conflicts_with_all = ["accept", "explain", "nth"])]
    append: Option<String>,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    store: StoreFlag,

    #[command(flatten)]
    threads: ThreadsFlag,

    #[command(flatten, next_help_heading = "Options for the instance's file")]
    instance_file: InstanceArgs,
}

/// The flags of an input, for the instance's file.
#[derive(Args, Default, PartialEq)]
struct InstanceArgs {
    /// Like --column, for the instance's file
    #[arg(long, value_name = "NAME")]
    instance_column: Option<String>,

    /// Like --delimiter, for the instance's file
    #[arg(long, value_name = "DELIMITER", hide_possible_values = true)]
    instance_delimiter: Option<Delimiter>,

    /// Like --header, for the instance's file
    #[arg(long, value_name = "HEADER", hide_possible_values = true)]
    instance_header: Option<bool>,

    /// Like --comment, for the instance's file
    #[arg(long, value_name = "COMMENT", hide_possible_values = true)]
    instance_comment: Option<bool>,

    /// Like --quotes, for the instance's file
    #[arg(long, value_name = "QUOTES", hide_possible_values = true)]
    instance_quotes: Option<bool>,

    /// Like --format, for the instance's file
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    instance_format: Option<Format>,

    /// Like --encoding, for the instance's file
    #[arg(long, value_name = "ENCODING", hide_possible_values = true)]
    instance_encoding: Option<Compression>,
}

/// Where an instance comes from.
enum Origin {
    Store(Key),
    File(InputFile),
}

impl Query {
    pub fn run(&self) -> Result<(), Failure> {
        let mut request = self.output.apply(self.problem.request(Shape::Batch)?)?;
        let mut instance_request = Request::new(request.problem, Shape::Instance);
        if request.problem.per_query().is_none() {
            instance_request.parameter = request.parameter.take();
        }
        let queries = InputFile::new(&self.file, &self.table, request);
        let origin = self.origin(instance_request)?;
        if matches!(&origin, Origin::File(file) if file.is_standard_input())
            && queries.is_standard_input()
        {
            return Err("the instance and the queries cannot both be standard input".into());
        }

        start_threads(&self.threads);
        let build = || origin.build(queries.request.parameter, &self.store);
        let Some(name) = &self.append else {
            let (solver, bytes) = do_both(&queries, build, || queries.read());
            let solver = solver?;
            return self.output.reply(&queries, bytes?, Some(&*solver));
        };
        append(&queries, name, build)
    }

    fn origin(&self, request: Request) -> Result<Origin, Failure> {
        let flags = &self.instance_file;
        let problem = request.problem;
        if let Some(id) = Id::parse(&self.instance.to_string_lossy().to_ascii_lowercase()) {
            if *flags != InstanceArgs::default() || request.parameter.is_some() {
                let reason = "an id names a stored instance, which takes no flags of its own";
                return Err(format!("{reason}; leave out --target and --instance-*").into());
            }
            return Ok(Origin::Store(Key { problem, id }));
        }
        let file = FileArgs {
            file: Some(self.instance.clone()),
            format: flags.instance_format,
            encoding: flags.instance_encoding,
        };
        let table = TableArgs {
            column: flags.instance_column.clone(),
            delimiter: flags.instance_delimiter,
            header: flags.instance_header,
            comment: flags.instance_comment,
            quotes: flags.instance_quotes,
        };
        let mut input = InputFile::new(&file, &table, request);
        input.flag_prefix = "instance-";
        Ok(Origin::File(input))
    }
}

impl Origin {
    /// `batch_parameter` is the one that the batch brings, which a file then need not have.
    fn build(
        &self,
        batch_parameter: Option<i64>,
        store_flag: &StoreFlag,
    ) -> Result<Box<dyn Solver>, Failure> {
        let instance = match self {
            Self::Store(key) => download(*key, store_flag)?,
            Self::File(input) => read_instance(input, batch_parameter)?,
        };
        Ok(ops::build(instance, &mut Usage::default()))
    }
}

/// Prints the table of `queries`, with the answers as a last column called `name`.
fn append(
    queries: &InputFile,
    name: &str,
    build: impl FnOnce() -> Result<Box<dyn Solver>, Failure> + Send,
) -> Result<(), Failure> {
    // The table borrows its text, which must therefore outlive the closure that reads it.
    let decoded = OnceLock::new();
    let read = || {
        let body = queries.read()?;
        let decoded = decoded.get_or_init(|| Decoded::new(body));
        QueryTable::read(&queries.request, decoded, name).map_err(|error| queries.refusal(error))
    };
    let (solver, table) = do_both(queries, build, read);
    let solver = solver?;
    let mut table = table?;
    let answers = table.answer(&*solver);
    let answers = answers.map_err(|error| queries.refusal(error))?;
    widen_pipe();
    table.appender.write(&answers, print)?;
    queries.tell_of(&table.input.skipped);
    Ok(())
}

/// Builds the instance and reads the queries: at the same time, unless the queries are so long that
/// holding both texts would matter.
fn do_both<A: Send, B: Send>(
    queries: &InputFile,
    build: impl FnOnce() -> A + Send,
    read: impl FnOnce() -> B + Send,
) -> (A, B) {
    const LONG_BYTES: usize = 64 << 20;
    if queries.length().is_some_and(|length| length > LONG_BYTES) {
        (build(), read())
    } else {
        rayon::join(build, read)
    }
}

fn download(key: Key, store_flag: &StoreFlag) -> Result<Instance, Failure> {
    let bytes = read_store(store_flag, async |store| {
        let Some(mut download) = store.get(key).await? else {
            let Key { problem, id } = key;
            let place = &store_flag.location;
            return Err(format!("there is no {} instance {id} in {place}", problem.name).into());
        };
        if download.size > record::MAX_BYTES {
            return Err(key.corrupt().into());
        }
        let mut bytes = Vec::with_capacity(download.size);
        while let Some(chunk) = download.chunks.try_next().await? {
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    })?;
    Ok(record::read(key.problem, key.id, &bytes).ok_or_else(|| key.corrupt())?)
}

fn read_instance(input: &InputFile, batch_parameter: Option<i64>) -> Result<Instance, Failure> {
    let body = input.read()?.into();
    let usage = &mut Usage::default();
    let outcome = ops::read_instance(&input.request, body, batch_parameter, usage);
    let (instance, skipped) = outcome.map_err(|error| input.refusal(error))?;
    input.tell_of(&skipped);
    Ok(instance)
}
