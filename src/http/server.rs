//! Start-up, the accept loop and the orderly stop.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{App, connection, listener, router};
use crate::cli::config::Config;
use crate::instances::{Access, Cache, Instances, Store};
use crate::metrics::Metrics;
use crate::resources::Resources;

/// How long requests in flight may take after the signal to stop.
const GRACE: Duration = Duration::from_secs(25);

/// Connections' buffers lie outside the budget, so their number is tied to it.
const MEMORY_PER_CONNECTION: usize = 512 * 1024;

pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    max_connections: u32,
}

impl Server {
    pub async fn start(config: Config) -> Result<Self, Box<dyn Error>> {
        let (memory, threads, metrics) =
            (config.memory()?, config.threads(), Arc::new(Metrics::new()));
        metrics.memory_limit.set(memory as i64);
        let store = Store::open(&config.store, Access::ReadWrite, metrics.clone()).await?;
        let cache = Arc::new(Cache::new(metrics.clone()));
        let resources = Resources::new(memory, threads, cache.clone())?;
        let instances = Instances::new(cache, store, resources.clone(), metrics.clone());

        let listener = listener::bind(config.listen).map_err(|error| {
            format!(
                "cannot listen on {}: {error}; choose another address with --listen",
                config.listen
            )
        })?;
        if config.token.is_none() && !config.listen.ip().is_loopback() {
            tracing::warn!(
                "listening beyond loopback with no --token: anyone who can connect may create and delete"
            );
        }
        tracing::info!(memory = %ByteSize(memory as u64), threads, "listening on http://{}", listener.local_addr()?);

        tokio::spawn(instances.clone().keep_house(config.expire_after));
        let app = Arc::new(App {
            config,
            resources,
            instances,
            metrics,
            stopping: CancellationToken::new(),
        });
        Ok(Self {
            app,
            listener,
            max_connections: (memory / MEMORY_PER_CONNECTION).clamp(64, 8192) as u32,
        })
    }

    pub async fn serve_until(self, stop: impl Future<Output = ()>) {
        let Self {
            app,
            listener,
            max_connections,
        } = self;
        let (router, places) = (
            router(app.clone()),
            Arc::new(Semaphore::new(max_connections as usize)),
        );
        let accepting = async {
            loop {
                let place = places.clone().acquire_owned().await;
                match listener.accept().await {
                    Ok((stream, _)) => {
                        let serving = connection::serve(app.clone(), router.clone(), stream);
                        tokio::spawn(async move {
                            serving.await;
                            drop(place);
                        });
                    }
                    // Most likely out of file descriptors, which come back as connections close.
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                    }
                }
            }
        };
        tokio::select! {
            () = accepting => {}
            () = stop => {}
        }

        app.stopping.cancel();
        drop(listener);
        tracing::info!("stopping");
        if timeout(GRACE, places.acquire_many(max_connections))
            .await
            .is_err()
        {
            tracing::warn!("stopped with requests still in flight");
        }
    }
}
