//! A request's body: received within the limits, then expanded and read inside a job.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;

use axum::body::Body;
use bytesize::ByteSize;
use http_body::Body as _;

use super::App;
use super::error::{Code, Error};
use super::negotiate::Label;
use crate::formats::{self, Compression, Format, Input, Shape, Source};
use crate::resources::{Refusal, Reservation, Room};
use crate::solvers::Problem;

/// A whole body, with the memory that it takes.
pub struct Received {
    bytes: Vec<u8>,
    memory: Reservation,
    label: Label,
    max_body: usize,
}

impl Received {
    pub async fn from(app: &App, label: Label, mut body: Body) -> Result<Self, Error> {
        let max_body = app.config.max_body;
        let mut received = Self {
            bytes: Vec::new(),
            memory: Reservation::default(),
            label,
            max_body,
        };
        if let Some(declared) = body.size_hint().exact() {
            received
                .make_room(app, usize::try_from(declared).unwrap_or(usize::MAX))
                .await?;
        }
        while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
            let data = frame.map_err(unreadable)?.into_data().unwrap_or_default();
            received.make_room(app, received.len() + data.len()).await?;
            received.bytes.extend_from_slice(&data);
        }
        Ok(received)
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    async fn make_room(&mut self, app: &App, length: usize) -> Result<(), Error> {
        if length > self.max_body {
            let limit = ByteSize(self.max_body as u64);
            let detail = format!(
                "the body is larger than --max-body, {limit}; send less, or raise --max-body"
            );
            return Err(Error::new(Code::TooLarge, detail));
        }
        if length > self.bytes.capacity() {
            let doubled = (2 * self.bytes.capacity())
                .min(self.max_body)
                .min(app.resources.largest_body());
            app.resources
                .reserve_body(&mut self.memory, length.max(doubled))
                .await?;
            self.bytes.reserve_exact(length.max(doubled) - self.len());
        }
        Ok(())
    }

    /// The body's integers, and the format that they came in.
    pub fn read(
        &self,
        room: &mut Room,
        shape: Shape,
        problem: &Problem,
    ) -> Result<(Input, Format), Error> {
        let expanded = self
            .label
            .compression
            .map(|with| self.expand(room, with))
            .transpose()?;
        let bytes = expanded.as_ref().unwrap_or(&self.bytes);
        let format = self.label.format.unwrap_or_else(|| Format::guess(bytes));
        let source = Source {
            bytes,
            format,
            column: None,
            client: self.label.client,
            form_typed: self.label.form_typed,
        };
        room.reserve(
            expanded.as_ref().map_or(0, Vec::capacity) + formats::footprint(&source, shape),
        )?;
        Ok((formats::read(&source, shape, problem)?, format))
    }

    fn expand(&self, room: &mut Room, compression: Compression) -> Result<Vec<u8>, Error> {
        let (limit, mut refusal) = (self.max_body.min(room.input_limit()), Refusal::Overloaded);
        let mut reserve = |bytes| room.reserve(bytes).map_err(|error| refusal = error).is_ok();
        let outcome = formats::expand(&self.bytes, compression, limit, &mut reserve);
        match outcome.as_ref().map_err(|error| error.kind) {
            Err(formats::ErrorKind::NoRoom) => return Err(refusal.into()),
            Err(formats::ErrorKind::TooLarge) => room.leave_small_lane()?,
            _ => {}
        }
        Ok(outcome?)
    }
}

fn unreadable(error: axum::Error) -> Error {
    match error.into_inner().downcast::<io::Error>() {
        Ok(stall) if stall.kind() == io::ErrorKind::TimedOut => {
            Error::new(Code::Timeout, stall.to_string())
        }
        _ => Error::malformed("the body ended early, or its chunks are not well formed"),
    }
}
