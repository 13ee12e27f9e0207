//! Replies. A large one holds its memory until the last byte has gone to the client.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http_body::{Frame, SizeHint};
use serde_json::Value;

use super::negotiate::{BINARY, JSON};
use crate::formats::Format;
use crate::formats::write::{self, Style};
use crate::resources::{Reservation, Room};

/// A reply's bytes, in the pieces in which they were written.
pub struct Reply {
    format: Format,
    pieces: VecDeque<Bytes>,
}

impl Reply {
    pub fn new(
        format: Format,
        bytes: impl AsRef<[u8]> + Send + 'static,
        memory: Reservation,
    ) -> Self {
        Self {
            format,
            pieces: [Bytes::from_owner(Held {
                bytes,
                _memory: memory,
            })]
            .into(),
        }
    }

    pub fn json(value: &Value) -> Self {
        Self::new(Format::Json, format!("{value}\n"), Reservation::default())
    }

    /// The most memory that [`list`](Self::list) takes, beside the values.
    pub fn list_bytes(count: usize, format: Format) -> usize {
        if format == Format::Binary {
            0
        } else {
            count * write::BYTES_PER_VALUE
        }
    }

    /// A list of integers. In JSON, `opening` is the object up to the list's bracket.
    pub fn list(
        room: &mut Room,
        values: Vec<i64>,
        format: Format,
        quoted: bool,
        opening: Bytes,
    ) -> Self {
        let (opening, style, closing) = match format {
            Format::Binary => {
                let memory = room.keep(8 * values.capacity());
                return Self::new(format, Words(values), memory);
            }
            Format::Text => (Bytes::new(), Style::Lines, ""),
            Format::Json => (
                opening,
                if quoted { Style::Quoted } else { Style::Commas },
                "]}\n",
            ),
        };
        let pieces = [opening]
            .into_iter()
            .chain(write::decimal(&values, style))
            .chain([closing.into()]);
        let mut pieces: VecDeque<Bytes> = pieces.filter(|piece| !piece.is_empty()).collect();
        let memory = room.keep(Self::list_bytes(values.len(), format));
        if let Some(bytes) = pieces.pop_back() {
            pieces.push_back(Bytes::from_owner(Held {
                bytes,
                _memory: memory,
            }));
        }
        Self { format, pieces }
    }
}

/// An integer for a JSON reply.
pub fn integer(value: i64, quoted: bool) -> Value {
    if quoted {
        value.to_string().into()
    } else {
        value.into()
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let content_type = match self.format {
            Format::Json => JSON,
            Format::Text => "text/plain; charset=utf-8",
            Format::Binary => BINARY,
        };
        (
            [(CONTENT_TYPE, HeaderValue::from_static(content_type))],
            Body::new(self),
        )
            .into_response()
    }
}

impl http_body::Body for Reply {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.pieces.pop_front().map(|piece| Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.pieces.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.pieces.iter().map(|piece| piece.len() as u64).sum())
    }
}

/// The last piece of a reply, which hyper drops once it is written.
struct Held<B> {
    bytes: B,
    _memory: Reservation,
}

impl<B: AsRef<[u8]>> AsRef<[u8]> for Held<B> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

struct Words(Vec<i64>);

impl AsRef<[u8]> for Words {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
