//! Measuring a compressed body, so that its job can be given memory like any other.
//!
//! No size that the stream states is taken on trust. The body is expanded and counted, and nothing
//! is kept. That takes only the decoder's memory, of which the window is nearly all.

use bytesize::ByteSize;

use super::admission::{Demand, Patience, SMALL_BYTES, no_structure};
use super::receive::Received;
use super::{Engine, Footprint};
use crate::error::Error;
use crate::formats::{Census, Compression, MAX_WINDOW, Measured};
use crate::report::{Stage, timed};

/// The limits on the length and on the window that are tried in turn. A decoder takes the lesser
/// of the two, so a body gets much memory only once it has shown that it needs it.
const ATTEMPTS: [(usize, usize); 5] = [
    (SMALL_BYTES, MAX_WINDOW),
    (usize::MAX, USUAL_WINDOW),
    (HIGH_WINDOW, MAX_WINDOW),
    (usize::MAX, HIGH_WINDOW),
    (usize::MAX, MAX_WINDOW),
];

/// These hold zstd's window at its default level, and at all that need no `--ultra`.
const USUAL_WINDOW: usize = 2 << 20;
const HIGH_WINDOW: usize = 16 << 20;

impl Engine {
    /// Gives `received` the census of what it expands to, which must fit `room`. The count
    /// starts from `empty`.
    pub(super) async fn measure(
        &self,
        mut received: Received,
        compression: Compression,
        empty: Census,
        room: usize,
        footprint: Footprint,
        patience: &Patience,
    ) -> Result<Received, Error> {
        let sent = received.body.bytes.len();
        let limit = self.max_body.min(room);
        // The first attempt keeps a small body among the small requests.
        let first = usize::from(sent > SMALL_BYTES);
        for &(max_length, max_window) in &ATTEMPTS[first..] {
            let max_length = max_length.min(limit);
            let bytes = compression.measuring_bytes(max_length, max_window);
            let length = sent.max(max_length);
            let demand = Demand::to_measure(bytes.min(room), length, &self.memory.limits);
            let (permit, _) = self.admit(demand, no_structure, patience).await?;
            let job = move || {
                let measured =
                    compression.measure(&received.body.bytes, empty, max_length, max_window);
                (measured, received)
            };
            let measured;
            ((measured, received), _) = timed(Stage::Read, self.lanes.run(permit, job)).await?;
            match measured? {
                Measured::Whole(census) => {
                    received.body.expanded_length = census.length;
                    received.census = census;
                    return Ok(received);
                }
                Measured::TooLong if max_length == limit => {
                    return Err(self.too_long(room, footprint));
                }
                Measured::WindowTooLarge if max_window == MAX_WINDOW => break,
                Measured::TooLong | Measured::WindowTooLarge => {}
            }
        }
        Err(Compression::window_refusal())
    }

    fn too_long(&self, room: usize, footprint: Footprint) -> Error {
        if room < self.max_body {
            return footprint.refusal();
        }
        let limit = ByteSize(self.max_body as u64);
        Error::too_large(format!("the body expands to more than --max-body, {limit}"))
    }
}
