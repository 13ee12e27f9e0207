//! From the bytes of a body to text: byte order marks, UTF-16, and files that are not text at all.

use std::borrow::Cow;

use super::Error;
use super::error::refuse;

const UTF8_MARK: &[u8] = "\u{feff}".as_bytes();

/// The text without its byte order mark, in UTF-8 or whatever superset of ASCII it came in.
pub fn decode(body: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    let text = match utf16(body) {
        Some(_) if !body.len().is_multiple_of(2) => {
            refuse!("the body starts as UTF-16 but has an odd number of bytes; save it as UTF-8")
        }
        Some(characters) => {
            let mut text = String::with_capacity(decoded_size(body));
            text.extend(characters);
            Cow::Owned(text.into_bytes())
        }
        None => Cow::Borrowed(body.strip_prefix(UTF8_MARK).unwrap_or(body)),
    };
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
    if utf16(body).is_some() {
        body.len() / 2 * 3
    } else {
        0
    }
}

/// The first character that is not white space, or its first byte.
pub fn first_character(body: &[u8]) -> Option<char> {
    match utf16(body) {
        Some(mut characters) => characters.find(|character| !character.is_ascii_whitespace()),
        None => body
            .strip_prefix(UTF8_MARK)
            .unwrap_or(body)
            .trim_ascii_start()
            .first()
            .map(|&b| b.into()),
    }
}

/// The characters of a body that starts with a UTF-16 byte order mark.
fn utf16(body: &[u8]) -> Option<impl Iterator<Item = char>> {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match body {
        [0xff, 0xfe, rest @ ..] => (u16::from_le_bytes, rest),
        [0xfe, 0xff, rest @ ..] => (u16::from_be_bytes, rest),
        _ => return None,
    };
    let units = rest.as_chunks().0.iter().map(move |&pair| unit(pair));
    Some(
        char::decode_utf16(units).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)),
    )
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
