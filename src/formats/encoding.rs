//! From the bytes of a body to text: byte order marks, UTF-16, and files that are not text at all.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use super::Error;
use super::error::refuse;

/// The text without its byte order mark, in UTF-8 or whatever superset of ASCII it came in.
pub fn decode(body: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    if is_utf16(body) && !body.len().is_multiple_of(2) {
        refuse!("the body starts as UTF-16 but has an odd number of bytes; save it as UTF-8");
    }
    let text = transcode(body);
    refuse_other_files(&text)?;
    if memchr::memchr(0, &text[..text.len().min(1024)]).is_some() {
        refuse!(
            "the body holds zero bytes, so it is not text; send binary integers with Content-Type: \
             application/vnd.solverd.i64le, and text as UTF-8 (UTF-16 needs a byte order mark)"
        );
    }
    Ok(text)
}

/// The bytes that [`decode`] allocates, at most.
pub fn decoded_size(body: &[u8]) -> usize {
    if is_utf16(body) {
        body.len() / 2 * 3 + 4
    } else {
        0
    }
}

/// The first byte of the text that is not white space.
pub fn first_character(body: &[u8]) -> Option<char> {
    let head = if is_utf16(body) {
        &body[..body.len().min(4096)]
    } else {
        body
    };
    transcode(head)
        .trim_ascii_start()
        .first()
        .map(|&byte| byte.into())
}

fn transcode(body: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, mark_length) = Encoding::for_bom(body).unwrap_or((UTF_8, 0));
    let rest = &body[mark_length..];
    if encoding == UTF_8 {
        return Cow::Borrowed(rest);
    }
    let (text, _) = encoding.decode_without_bom_handling(rest);
    Cow::Owned(text.into_owned().into_bytes())
}

fn is_utf16(body: &[u8]) -> bool {
    Encoding::for_bom(body).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// Recognises the files that people send by mistake, and says what to send instead.
pub fn refuse_other_files(body: &[u8]) -> Result<(), Error> {
    let head = &body[..body.len().min(256)];
    let (kind, remedy) = match head {
        [0x1f, 0x8b, ..] => ("gzip", "send it with Content-Encoding: gzip"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("zstd", "send it with Content-Encoding: zstd"),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => (
            "a .npy file",
            "send array.astype('<i8').tobytes() with Content-Type: application/vnd.solverd.i64le",
        ),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => (
            "a workbook or a zip archive",
            "save the one column as CSV and send that",
        ),
        _ if head.starts_with(b"{\\rtf") || head.starts_with(b"%PDF-") => {
            ("a formatted document", "save it as plain text")
        }
        [b'-', b'-', ..]
            if memchr::memmem::find(&head.to_ascii_lowercase(), b"form-data").is_some() =>
        {
            (
                "a multipart form",
                "send the file itself as the body, as curl --data-binary @file does",
            )
        }
        _ => return Ok(()),
    };
    refuse!("the body is {kind}; {remedy}")
}
