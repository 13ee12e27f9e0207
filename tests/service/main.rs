//! Tests of the real binary, over TCP.
//!
//! `cargo test --test service` needs only the Rust toolchain. Adding `-- --ignored` runs the tests that
//! need `minio` on the `PATH`.

mod support;
mod tables;

mod answers;
mod cache;
mod command_limits;
mod commands;
mod conditional;
mod connections;
mod errors;
mod explanations;
mod exports;
mod folder;
mod formats;
mod guards;
mod host;
mod inputs;
mod instances;
mod limits;
mod logs;
mod operation;
mod producers;
mod reports;
mod requests;
mod s3;
mod s3_dialects;
mod slow_store;
mod specification;
mod store;
mod terminal;
mod tokens;
