//! The service: routes, negotiation, errors, guards and the accept loop.

mod answers;
mod app;
mod call;
mod catalogue;
mod conditional;
mod connection;
mod error;
mod guard;
mod headers;
mod listener;
mod negotiate;
mod observe;
mod pages;
mod reply;
mod routes;
mod server;
mod settings;
mod stored;
mod tokens;
mod url;

pub use server::Server;
pub use settings::{Settings, TokenSource};
