//! From the bytes of a body to text: byte order marks and UTF-16.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::Buffer;

/// The text without its byte order mark, and whether any of it was lost, as a lone surrogate is.
/// UTF-16 becomes UTF-8. Any other body is left as it is, since the digits are the same in every
/// encoding that extends ASCII.
pub fn decode(body: &[u8]) -> (Cow<'_, [u8]>, bool) {
    let (encoding, mark_length) = Encoding::for_bom(body).unwrap_or((UTF_8, 0));
    let rest = &body[mark_length..];
    if encoding == UTF_8 {
        return (Cow::Borrowed(rest), false);
    }
    let (text, is_lossy) = encoding.decode_without_bom_handling(rest);
    (Cow::Owned(text.into_owned().into_bytes()), is_lossy)
}

/// Enough of the text to tell what kind it is, with next to nothing allocated.
pub fn decode_start(body: &[u8]) -> Cow<'_, [u8]> {
    const UTF16_BYTES: usize = 4096;
    if is_utf16(body) {
        return decode(&body[..body.len().min(UTF16_BYTES)]).0;
    }
    decode(body).0
}

pub fn is_utf16(body: &[u8]) -> bool {
    Encoding::for_bom(body).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// A body that is kept with its text, to be written again in the same encoding.
pub struct Decoded {
    pub body: Buffer,
    /// The text, unless it is part of the body.
    converted: Option<Vec<u8>>,
    /// Whether the text lacks something that the body has.
    pub is_lossy: bool,
}

impl Decoded {
    pub fn new(body: Buffer) -> Self {
        let (text, is_lossy) = decode(&body);
        let converted = match text {
            Cow::Owned(text) => Some(text),
            Cow::Borrowed(_) => None,
        };
        Self {
            body,
            converted,
            is_lossy,
        }
    }

    /// What [`decode`] gives.
    pub fn text(&self) -> &[u8] {
        match &self.converted {
            Some(text) => text,
            None => &self.body[self.mark().len()..],
        }
    }

    /// The byte order mark that the body starts with, if any.
    pub fn mark(&self) -> &[u8] {
        let length = Encoding::for_bom(&self.body).map_or(0, |(_, length)| length);
        &self.body[..length]
    }

    /// A piece of text in the encoding of the body.
    pub fn encode<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let to_bytes = match self.mark() {
            [0xff, 0xfe] => u16::to_le_bytes,
            [0xfe, 0xff] => u16::to_be_bytes,
            _ => return Cow::Borrowed(text),
        };
        let text = String::from_utf8_lossy(text);
        text.encode_utf16().flat_map(to_bytes).collect()
    }
}
