//! Start-up, the accept loop, reloading and the orderly stop.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use futures_util::{Stream, StreamExt, TryFutureExt};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::app::App;
use super::connection::{Connection, Slots};
use super::observe::Peer;
use super::routes::router;
use super::tokens::Tokens;
use super::{Settings, conditional, listener};
use crate::engine::{self, Engine};
use crate::instances::{Access, Store};
use crate::metrics::Metrics;
use crate::process;

/// How long requests in flight may take after the signal to stop.
const STOP_TIMEOUT: Duration = Duration::from_secs(25);

/// Connections' buffers lie outside the budget, so their number is tied to it.
const MEMORY_PER_CONNECTION: usize = 512 * 1024;

/// The file descriptors for the listener, the runtime, the log and the store's own chores.
const RESERVED_DESCRIPTORS: usize = 32;

/// Each connection has its socket, and its request may have a file or a socket of the store.
const DESCRIPTORS_PER_CONNECTION: usize = 2;

pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    slots: Slots,
}

impl Server {
    pub async fn start(settings: Settings, metrics: Arc<Metrics>) -> Result<Self, Box<dyn Error>> {
        let tokens = Tokens::load(&settings)?;
        let engine::Settings {
            memory, threads, ..
        } = settings.engine;
        metrics.memory_limit.set(memory as i64);

        let descriptors = process::raise_descriptor_limit();
        metrics.max_descriptors.set(descriptors as i64);
        let connections = max_connections(memory, descriptors)?;

        let opening = Store::open(&settings.store, settings.access, metrics.clone());
        let opening = opening.map_err(io::Error::other);
        let engine = Engine::start(settings.engine, opening, metrics.clone()).await?;

        let listener = listen(&settings, &tokens)?;
        tracing::info!(
            version = env!("CARGO_PKG_VERSION"),
            memory = %ByteSize(memory as u64),
            threads,
            connections,
            store = settings.store.to_string(),
            "listening on http://{}",
            listener.local_addr()?
        );
        tokio::spawn(engine.clone().purge_when_idle());
        tokio::spawn(engine.instances.clone().keep_house(settings.expire_after));

        let slots = Slots::new(connections, metrics.open_connections.clone());
        let cache_control = conditional::cache_control(settings.max_age, !tokens.is_empty());
        let app = Arc::new(App {
            settings,
            tokens,
            cache_control,
            engine,
            metrics,
            stopping: CancellationToken::new(),
        });
        Ok(Self {
            app,
            listener,
            slots,
        })
    }

    /// Serves until `stop`, and reads the token files again for each of `reloads`.
    pub async fn serve(
        mut self,
        reloads: impl Stream<Item = ()> + Send + 'static,
        stop: impl Future<Output = ()>,
    ) {
        let app = self.app.clone();
        tokio::spawn(reloads.for_each(move |()| reload_tokens(app.clone())));
        tokio::select! {
            () = self.accept_forever() => {}
            () = stop => {}
        }
        self.app.stopping.cancel();
        drop(self.listener);
        tracing::info!("stopping");
        let finished = timeout(STOP_TIMEOUT, self.slots.all_closed()).await;
        if finished.is_err() {
            tracing::warn!("stopped with requests still in flight");
        }
    }

    async fn accept_forever(&mut self) {
        let router = router(self.app.clone());
        loop {
            match self.listener.accept().await {
                Ok((stream, address)) => {
                    let connection = Connection {
                        app: self.app.clone(),
                        router: router.clone(),
                        peer: Peer(address),
                        slot: self.slots.acquire().await,
                    };
                    tokio::spawn(connection.serve(stream));
                }
                // Most likely the host is out of descriptors or memory, which closing a connection frees.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    self.slots.make_room().await;
                }
            }
        }
    }
}

fn max_connections(memory: usize, descriptors: usize) -> Result<usize, String> {
    let by_memory = (memory / MEMORY_PER_CONNECTION).clamp(64, 8192);
    match descriptors.saturating_sub(RESERVED_DESCRIPTORS) / DESCRIPTORS_PER_CONNECTION {
        0 => Err(format!(
            "the limit on open files is {descriptors}, which leaves none for connections; \
             raise it with ulimit -n or systemd's LimitNOFILE"
        )),
        by_descriptors => Ok(by_memory.min(by_descriptors)),
    }
}

async fn reload_tokens(app: Arc<App>) {
    let reload = move || app.tokens.reload(&app.settings);
    spawn_blocking(reload).await.ok();
}

fn listen(settings: &Settings, tokens: &Tokens) -> Result<TcpListener, String> {
    let address = settings.listen;
    let listener = listener::bind(address).map_err(|error| {
        format!("cannot listen on {address}: {error}; choose another address with --listen")
    })?;
    if tokens.is_empty() && !address.ip().is_loopback() {
        let risk = if settings.access == Access::ReadOnly {
            "read every instance"
        } else {
            "create and delete"
        };
        tracing::warn!(
            "listening beyond loopback with no --token: anyone who can connect may {risk}"
        );
    }
    Ok(listener)
}
