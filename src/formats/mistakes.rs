//! Recognises what people send by mistake. It runs only after a refusal, to choose a better
//! message, so nothing here decides what is accepted.

use memchr::{memchr, memmem};

use super::text::lines::lines;
use super::{Error, Source, encoding, number, quote};

/// How much of a body is looked at.
const START_BYTES: usize = 1024;

/// How a record in a store starts.
pub const RECORD_START: &[u8] = b"SOLVERD1";

/// The refusal of a body that is a file of another kind.
pub fn other_file(body: &[u8]) -> Option<Error> {
    let start = &body[..body.len().min(START_BYTES)];
    let kind = match start {
        [0x1f, 0x8b, ..] => "gzip. Use Content-Encoding: gzip, or --encoding gzip",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd. Use Content-Encoding: zstd, or --encoding zstd",
        _ if start.starts_with(b"\x93NUMPY") => {
            "a .npy file. Use array.astype('<i8').tobytes(), with Content-Type: \
             application/vnd.solverd.i64le or --format binary"
        }
        _ if start.starts_with(RECORD_START) => {
            "a store's own record, not a list of values; copy it to the same path in the other \
             store, or export the instance's values"
        }
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            "a workbook or a zip archive; save it as CSV"
        }
        _ if start.starts_with(b"PAR1\x15") || start.starts_with(b"SQLite format 3\0") => {
            "a Parquet or SQLite file; export it as CSV"
        }
        _ if start.starts_with(b"{\\rtf") || start.starts_with(b"%PDF-") => {
            "a formatted document; save it as plain text"
        }
        _ if is_multipart(start) => {
            "a multipart form. Use the file that it holds (curl: --data-binary @file, not -F)"
        }
        _ => return None,
    };
    Some(Error::malformed(format!("the input is {kind}")))
}

/// The refusal of a JSON or text body that is some known other thing. `text` is the body decoded.
pub fn recognise(source: &Source, text: &[u8]) -> Option<Error> {
    let start = &text[..text.len().min(START_BYTES)];
    if let Some(error) = other_file(start) {
        return Some(error);
    }
    let detail = if encoding::is_utf16(source.bytes) && !source.bytes.len().is_multiple_of(2) {
        "the input starts as UTF-16 but has an odd number of bytes; save it as UTF-8".to_owned()
    } else if memchr(0, start).is_some() {
        "the input holds NUL bytes, so it is not text; unpack an archive, and save text as UTF-8 \
         (UTF-16 needs a byte order mark). Use Content-Type: application/vnd.solverd.i64le or \
         --format binary for binary integers"
            .to_owned()
    } else if is_form(start) {
        format!(
            "{} holds form fields; give JSON, or one integer a line",
            quote(start)
        )
    } else if has_shell_quotes(start) {
        format!(
            "{} lacks the double quotes of JSON, or has others around it. Use a file if a shell \
             has changed the quotes (curl: --json @file)",
            quote(start)
        )
    } else {
        return drawn_table(start);
    };
    Some(Error::malformed(detail))
}

fn is_multipart(start: &[u8]) -> bool {
    start.starts_with(b"--") && memmem::find(&start.to_ascii_lowercase(), b"form-data").is_some()
}

/// `target=8&ropes=0&ropes=3`, or `ropes%5B%5D=0`.
fn is_form(start: &[u8]) -> bool {
    let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_%[].".contains(byte);
    let Some(equals) = memchr(b'=', start) else {
        return false;
    };
    start[0].is_ascii_alphabetic()
        && start[..equals].iter().all(is_name_byte)
        && !start.trim_ascii_end().iter().any(u8::is_ascii_whitespace)
}

/// cmd.exe keeps single quotes and drops double ones. PowerShell drops them or keeps their escapes.
fn has_shell_quotes(start: &[u8]) -> bool {
    match start.trim_ascii_start() {
        [b'\'', b'{' | b'[', ..] => true,
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [b'a'..=b'z' | b'\\', ..]),
        _ => false,
    }
}

/// A table as psql, PowerShell or Markdown draws it, with a rule above the first number.
fn drawn_table(start: &[u8]) -> Option<Error> {
    let is_rule = |text: &str| {
        let is_stroke = |c: char| "-+|: ".contains(c) || ('\u{2500}'..='\u{257f}').contains(&c);
        text.chars().all(is_stroke) && (text.contains("--") || text.contains('─'))
    };
    let rule = lines(start)
        .take_while(|line| !line.cells().any(|cell| number::is_number(cell.text)))
        .find(|line| str::from_utf8(line.text).is_ok_and(is_rule))?;
    Some(Error::at_line(
        rule.number,
        "this is the rule of a table that was drawn for reading; export the table as CSV \
         (psql: --csv, PowerShell: Export-Csv)",
    ))
}
