//! What a request does: [`Answer`], [`Explain`], [`Parse`] or [`Create`].
//!
//! Each takes a whole body and gives its result, on the calling thread and the current rayon pool.
//! Nothing here waits. The commands call these directly, and the server's engine wraps them.

mod answer;
mod append;
mod create;
pub mod estimate;
mod explain;
mod input;
mod parse;
mod plain;
mod request;
mod usage;

use crate::error::Error;
use crate::formats::write::{Piece, Writer};
use crate::formats::{Buffer, Format, Skipped};
use crate::solvers::Solver;
pub use answer::{Accepted, Answer};
pub use append::QueryTable;
pub use create::{Create, Description, build, read_instance};
pub use estimate::{Estimate, Sizes};
pub use explain::Explain;
pub use parse::Parse;
pub use plain::solve_plain;
pub use request::{AnswerKind, Label, Request, Sender};
pub use usage::Usage;

/// One thing that can be done with a body.
pub trait Operation {
    /// What it gives.
    type Output;

    /// The most memory that it takes, for any body that is within these sizes.
    fn estimate(&self, request: &Request, sizes: &Sizes) -> Estimate;

    /// Does it. `stored` is the instance that a [`Shape::Batch`](crate::formats::Shape) asks about.
    fn run(
        self,
        request: &Request,
        body: Body,
        stored: Option<&dyn Solver>,
        usage: &mut Usage,
    ) -> Result<Self::Output, Error>;
}

/// A body as it was sent.
pub struct Body {
    pub bytes: Buffer,
    /// The length that it expands to, which is its own unless it is compressed.
    pub expanded_length: usize,
}

impl Body {
    /// Its length as it was sent or once it is expanded, whichever is greater.
    pub fn longest_length(&self) -> usize {
        self.bytes.len().max(self.expanded_length)
    }
}

impl From<Buffer> for Body {
    fn from(bytes: Buffer) -> Self {
        Self {
            expanded_length: bytes.len(),
            bytes,
        }
    }
}

/// The bytes of a reply.
pub struct Output {
    pub format: Format,
    pub pieces: Vec<Piece>,
    /// The lines of the request's text that gave no value.
    pub skipped: Skipped,
    /// The refusal, if the pieces are only the report that goes with one.
    pub refusal: Option<Error>,
}

impl Output {
    /// All that `writer` has written.
    pub fn written(writer: Writer, skipped: Skipped) -> Self {
        Self {
            format: writer.format(),
            pieces: writer.finish(),
            skipped,
            refusal: None,
        }
    }
}
