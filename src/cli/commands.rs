//! `solverd solve` and `solverd create`, which call [`ops`](crate::ops) on files.

use std::error::Error;
use std::io::{self, ErrorKind, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;

use clap::Args;
use rayon::ThreadPoolBuilder;
use tokio::runtime::Builder;

use super::config::{Config, from_one};
use super::input::InputArgs;
use super::{tell, variables};
use crate::formats::{Format, Shape, Skipped};
use crate::instances::{Access, Id, Key, Store, record};
use crate::metrics::Metrics;
use crate::ops::{self, Accepted, Answer, AnswerKind, Explain, Operation, Request, Usage};
use crate::parallel::SERIAL_VALUES;
use crate::solvers::Instance;

type Outcome = Result<(), Box<dyn Error>>;

#[derive(Args, Clone)]
pub struct Solve {
    #[command(flatten)]
    input: InputArgs,

    /// What Autotune gives [default: shift]
    #[arg(long, value_name = "KIND")]
    answer: Option<AnswerKind>,

    /// Give the reason for each answer, as JSON
    #[arg(long)]
    explain: bool,

    /// Explain only this query, counted from 1
    #[arg(long, value_name = "N", value_parser = from_one)]
    nth: Option<NonZeroUsize>,

    /// The format of the answers [default: that of the input]
    #[arg(long, value_name = "FORMAT")]
    accept: Option<Format>,
}

#[derive(Args, Clone)]
pub struct Create {
    #[command(flatten)]
    input: InputArgs,

    /// Read this column of a table, by its header or by its place from 1
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
}

pub fn solve(arguments: &Solve, config: &Config) -> Outcome {
    let mut request = arguments.input.request(Shape::Solve, None)?;
    if arguments.answer.is_some() && !request.problem.answers_with_shifts {
        return Err(format!("{} takes no --answer", request.problem.name).into());
    }
    request.answer = arguments.answer.unwrap_or_default();
    let nth = arguments.nth.map(NonZeroUsize::get);
    let output = if arguments.explain || nth.is_some() {
        run(
            Explain {
                nth,
                as_lines: false,
            },
            &request,
            &arguments.input,
            config,
        )?
    } else {
        let accepted = Accepted(arguments.accept.into_iter().collect());
        run(Answer { accepted }, &request, &arguments.input, config)?
    };
    tell_of(&output.skipped);
    widen_pipe();
    output
        .pieces
        .iter()
        .try_for_each(|piece| print(piece.as_ref()))
}

pub fn create(arguments: &Create, config: &Config) -> Outcome {
    for variable in variables::unknown() {
        tell(format!("ignoring the unknown variable {variable:?}"));
    }
    let column = arguments.column.clone();
    let request = arguments.input.request(Shape::Instance, column)?;
    let (instance, skipped) = run(ops::Create, &request, &arguments.input, config)?;
    tell_of(&skipped);

    let key = Key {
        problem: request.problem,
        id: Id::of(&instance),
    };
    let runtime = Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(save(key, instance, config))?;
    print(format!("{}\n", key.id).as_bytes())
}

/// Runs an operation on the command's input. Only the limits on counts and values apply to it.
fn run<O: Operation>(
    operation: O,
    request: &Request,
    input: &InputArgs,
    config: &Config,
) -> Result<O::Output, Box<dyn Error>> {
    // A command ends so soon that giving memory back to the system would only cost time.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    let bytes = input.read()?;
    if bytes.len() > SERIAL_VALUES || request.label.compression.is_some() {
        // This fails only if a program that embeds the command has a pool already.
        let pool = ThreadPoolBuilder::new().num_threads(config.threads());
        pool.use_current_thread().build_global().ok();
    }
    Ok(operation.run(request, bytes.into(), None, &mut Usage::default())?)
}

async fn save(key: Key, instance: Instance, config: &Config) -> Outcome {
    let metrics = Arc::new(Metrics::new());
    match Store::open(&config.store, Access::ReadWrite, metrics).await? {
        Some(store) => drop(store.put(key, record::payload(instance)).await?),
        None => tell("nothing was stored, since --store is none"),
    }
    Ok(())
}

fn tell_of(skipped: &Skipped) {
    if let Some(notice) = skipped.notice() {
        tell(notice);
    }
}

/// A pipe holds 64 KiB unless it is asked for more, and each refill costs two context switches.
fn widen_pipe() {
    #[cfg(target_os = "linux")]
    nix::fcntl::fcntl(io::stdout(), nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 20)).ok();
}

/// A closed pipe is no error: its reader, such as `head`, has all that it wants.
fn print(bytes: &[u8]) -> Outcome {
    let mut stdout = io::stdout();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("cannot write to standard output: {error}").into())
        }
        _ => Ok(()),
    }
}
