//! Who may use memory and threads, and when. The engine's one caller of `spawn_blocking`.

mod allocator;
mod lanes;
mod memory;
#[cfg(test)]
mod tests;

pub use allocator::Allocator;
pub use lanes::{Lane, Lanes, Permit};
pub use memory::{Claim, Memory, Share};
/// Housekeeping takes no place in a lane.
pub use tokio::task::spawn_blocking as run_chore;
