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

/// The windows that are tried in turn: zstd's usual one, that of its high levels, and its largest.
const WINDOWS: [usize; 3] = [2 << 20, 16 << 20, MAX_WINDOW];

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
        // Each attempt has a limit on the length and on the window. The first is so short that a
        // small body stays among the small requests.
        let sent = received.body.bytes.len();
        let limit = self.max_body.min(room);
        let small = (sent <= SMALL_BYTES).then_some((limit.min(SMALL_BYTES), MAX_WINDOW));
        let attempts = small
            .into_iter()
            .chain(WINDOWS.map(|window| (limit, window)));

        for (max_length, max_window) in attempts {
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
                    received.body.expanded_length = Some(census.length);
                    received.census = census;
                    return Ok(received);
                }
                Measured::TooLong if max_length == limit => {
                    return Err(self.too_long(room, footprint));
                }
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
