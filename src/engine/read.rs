//! From a whole body to its integers.

use super::admission::{Lane, Share};
use super::receive::Body;
use super::task::Task;
use super::{Error, Request, estimate};
use crate::budget::Reservation;
use crate::formats::{self, Format, Input};
use crate::report::{Stage, timed};

/// What a body held, with the memory that it takes.
pub struct Parsed {
    pub input: Input,
    /// The format that it came in.
    pub format: Format,
    pub memory: Reservation,
}

impl Task {
    /// Lowers the plan to what this plain body can hold.
    pub fn note_body(&mut self, body: &Body, request: &Request) {
        let source = request.source(&body.bytes);
        let numbers = match source.format {
            Format::Binary => body.bytes.len() / size_of::<i64>(),
            Format::Json | Format::Text => body.numbers,
        };
        let expanded = request.label.compression.map_or(0, |_| body.bytes.len());
        let reading = estimate::reading(&source, self.plan.shape, numbers);
        self.plan.note_numbers(numbers, expanded + reading);
    }

    /// Expands and reads a body, in memory of `share`. The body's own memory is then given back.
    pub async fn read(
        &mut self,
        body: Body,
        request: &Request,
        share: Share,
    ) -> Result<Parsed, Error> {
        let mut body = self.expand(body, request, share).await?;
        let shape = self.plan.shape;

        // An expanded body is in this share already, and what is read from it comes on top.
        let mut memory = match request.label.compression {
            Some(_) => std::mem::take(&mut body.memory),
            None => Reservation::default(),
        };
        let source = request.source(&body.bytes);
        let bytes = memory.bytes() + estimate::reading(&source, shape, body.numbers);
        self.reserve(&mut memory, share, bytes, self.plan.peak())
            .await?;

        let request = request.clone();
        let job = move || {
            let body = body;
            let source = request.source(&body.bytes);
            let format = source.format;
            let input = formats::read(&source, shape, request.problem)?;
            drop(body);
            memory.shrink_to(estimate::input(&input));
            Ok(Parsed {
                input,
                format,
                memory,
            })
        };
        let parsed = if self.lane == Lane::Tiny {
            // Reading so little takes less time than handing it to another thread.
            timed(Stage::Read, async { job() }).await?
        } else {
            self.run(Stage::Read, job).await?
        };
        self.plan.note_input(&parsed.input);
        self.claim.shrink_to(self.plan.peak());
        Ok(parsed)
    }
}
