//! `solverd solve` and `solverd create`: the engine's second front, on files in place of sockets.

use std::error::Error;
use std::io::{self, ErrorKind, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;

use clap::Args;
use futures_util::TryStreamExt;
use tokio::runtime::Builder;

use super::config::{Config, from_one};
use super::input::InputArgs;
use super::{tell, variables};
use crate::engine::{Accepted, Engine, Settings};
use crate::formats::{Format, Shape, Skipped};
use crate::instances::{Access, Store};
use crate::metrics::Metrics;

type Outcome = Result<(), Box<dyn Error>>;

#[derive(Args, Clone)]
pub struct Solve {
    #[command(flatten)]
    input: InputArgs,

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
    let request = arguments.input.request(Shape::Solve, None)?;
    let engine = engine(config, None, Arc::new(Metrics::new()))?;
    let upload = arguments.input.upload()?;
    // With no I/O driver, this runtime cannot open a socket.
    let runtime = Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(async {
        let nth = arguments.nth.map(NonZeroUsize::get);
        let mut reply = if arguments.explain || nth.is_some() {
            engine.explain(None, &request, upload, nth).await?
        } else {
            let accepted = Accepted(arguments.accept.into_iter().collect());
            engine.answer(None, &request, upload, &accepted).await?
        };
        tell_of(&reply.skipped);
        widen_pipe();
        while let Some(piece) = reply.pieces.try_next().await? {
            print(&piece)?;
        }
        Ok(())
    })
}

pub fn create(arguments: &Create, config: &Config) -> Outcome {
    for variable in variables::unknown() {
        tell(format!("ignoring the unknown variable {variable:?}"));
    }
    let request = arguments
        .input
        .request(Shape::Instance, arguments.column.clone())?;
    let upload = arguments.input.upload()?;
    let runtime = Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let metrics = Arc::new(Metrics::new());
        let store = Store::open(&config.store, Access::ReadWrite, metrics.clone()).await?;
        let engine = engine(config, store, metrics)?;
        let created = engine.create(&request, upload).await?;
        tell_of(&created.skipped);
        if !engine.instances.has_store() {
            tell("nothing was stored, since --store is none");
        }
        print(format!("{}\n", created.description.id).as_bytes())
    })
}

/// A command has one request and nobody to be fair to, so only the limits on counts apply to it.
fn engine(
    config: &Config,
    store: Option<Store>,
    metrics: Arc<Metrics>,
) -> Result<Arc<Engine>, Box<dyn Error>> {
    let settings = Settings {
        memory: usize::MAX / 2,
        max_body: usize::MAX,
        threads: config.threads(),
    };
    let engine = Engine::new(settings, store, metrics)?;
    // It ends so soon that giving memory back to the system would only cost time.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, -1);
    Ok(engine)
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
