//! Who may use memory and threads, and when.

pub mod allocator;
mod demand;
mod lanes;
mod limits;
mod memory;
mod patience;
mod resident;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::Engine;
use crate::budget::Reservation;
use crate::error::Error;
use crate::instances::Structure;
pub use demand::{Demand, SMALL_BYTES};
pub use lanes::{Lanes, Permit, run_light};
pub use limits::Limits;
pub use memory::{Grant, Inflow, Memory};
pub use patience::Patience;

/// The stored structure that a job uses, if it uses one.
type Found = Option<Arc<Structure>>;

impl Engine {
    /// Waits until a job has its memory and a place in its lane, and takes both at once.
    ///
    /// `find` gives the job's structure. That is held only for each try, so it can be evicted
    /// between them. Otherwise two requests could each pin what the other must evict.
    pub(super) async fn admit<F: Future<Output = Result<Found, Error>>>(
        &self,
        demand: Demand,
        find: impl Fn() -> F,
        patience: &Patience,
    ) -> Result<(Permit, Found), Error> {
        let gauge = &self.metrics.requests_waiting;
        let ticket = self.memory.enqueue(demand);
        loop {
            let changed = self.memory.changed_for(demand);
            // While the share is full, fetching the structure would only evict somebody else's.
            if self.memory.is_turn_of(&ticket) {
                let structure = find().await?;
                let place = patience.wait(gauge, self.lanes.place(demand.lane)).await?;
                if let Some(grant) = self.memory.try_grant(demand) {
                    let purges = demand.lane.is_large() && self.memory.needs_purge();
                    return Ok((
                        Permit {
                            place,
                            grant,
                            purges,
                        },
                        structure,
                    ));
                }
            }
            patience.wait(gauge, changed).await?;
        }
    }

    /// Waits until `held` is `bytes` of memory for something that is coming in, and that will be
    /// `declared` bytes long.
    pub(super) async fn reserve_input(
        &self,
        held: &mut Reservation,
        inflow: Inflow,
        bytes: usize,
        declared: Option<usize>,
        patience: &Patience,
    ) -> Result<(), Error> {
        let peak = match declared {
            Some(length) => length,
            None if bytes <= SMALL_BYTES => SMALL_BYTES,
            None => self.memory.limits.undeclared_body(),
        };
        let inflow = if peak <= SMALL_BYTES {
            inflow.small()
        } else {
            inflow
        };
        loop {
            let changed = self.memory.input_changed(inflow);
            if self.memory.try_reserve_input(held, inflow, bytes, peak) {
                return Ok(());
            }
            // Two uploads that have both outgrown their guess could wait for each other.
            if bytes > peak {
                return Err(Error::overloaded());
            }
            patience
                .wait(&self.metrics.requests_waiting, changed)
                .await?;
        }
    }
}

/// What [`Engine::admit`] takes as `find` for a job that uses no stored structure.
pub async fn no_structure() -> Result<Found, Error> {
    Ok(None)
}
