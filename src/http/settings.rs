//! What a server is told when it starts.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use crate::engine;
use crate::instances::{Access, Location};

pub struct Settings {
    pub listen: SocketAddr,
    pub store: Location,
    pub access: Access,
    /// How long an instance is kept after it was last posted, unless that is for ever.
    pub expire_after: Option<Duration>,
    pub engine: engine::Settings,
    /// The tokens that may do everything.
    pub write_tokens: TokenSource,
    /// The tokens that may not create or delete.
    pub read_tokens: TokenSource,
    /// The browser origins that may call the API, written as browsers write them.
    pub cors_origins: Vec<String>,
    /// How long a cache may use a tagged reply without asking again.
    pub max_age: Option<Duration>,
    pub stall_timeout: Duration,
    pub idle_timeout: Duration,
}

/// Where the tokens of one kind come from.
pub struct TokenSource {
    pub token: Option<String>,
    /// A file with a token on each line.
    pub file: Option<PathBuf>,
}
