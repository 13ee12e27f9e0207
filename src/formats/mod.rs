//! Bytes to integers and back. Synchronous, and free of HTTP.

pub mod scan;
pub mod write;
