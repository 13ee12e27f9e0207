//! What every request shares.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderValue;
use tokio_util::sync::CancellationToken;

use super::settings::Settings;
use super::tokens::Tokens;
use crate::engine::Engine;
use crate::metrics::Metrics;

pub struct App {
    pub settings: Settings,
    pub tokens: Tokens,
    /// For the replies that have an entity tag.
    pub cache_control: HeaderValue,
    pub engine: Arc<Engine>,
    pub metrics: Arc<Metrics>,
    pub stopping: CancellationToken,
}

/// How a handler or a layer asks for the [`App`].
pub type AppState = State<Arc<App>>;
