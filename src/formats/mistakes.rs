//! Recognises what people send by mistake. It runs only after a refusal, to choose a better
//! message, so nothing here decides what is accepted.

use memchr::{memchr, memmem};

use super::line::{Position, lines};
use super::refusal::quote;
use super::source::Source;
use super::{cell, encoding};
use crate::error::Error;

/// How much of a body is looked at.
const START_BYTES: usize = 1024;

/// How a record in a store starts.
pub const RECORD_START: &[u8] = b"SOLVERD1";

/// The refusal of a body that is a file of another kind.
pub fn other_file(body: &[u8]) -> Option<Error> {
    let start = &body[..body.len().min(START_BYTES)];
    let is = |kind: &str| Error::malformed(format!("the input is {kind}"));
    let compressed = |name| {
        let header = format!("Content-Encoding: {name}");
        is(name).remedy(header, Some(("encoding", name)), "")
    };
    Some(match start {
        [0x1f, 0x8b, ..] => compressed("gzip"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => compressed("zstd"),
        _ if start.starts_with(b"\x93NUMPY") => {
            let error = is("a .npy file").advise_on_file("save array.astype('<i8').tobytes()");
            as_binary(error, "for those bytes")
        }
        _ if start.starts_with(RECORD_START) => is("a store's own record, not a list of values")
            .advise_on_file(
                "copy it to the same path in the other store, or export the instance's values",
            ),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            is("a workbook or a zip archive").advise_on_file("save it as CSV")
        }
        _ if start.starts_with(b"PAR1\x15") || start.starts_with(b"SQLite format 3\0") => {
            is("a Parquet or SQLite file").advise_on_file("export it as CSV")
        }
        _ if start.starts_with(b"{\\rtf") || start.starts_with(b"%PDF-") => {
            is("a formatted document").advise_on_file("save it as plain text")
        }
        _ if is_multipart(start) => {
            let request = "the file that it holds (curl: --data-binary @file, not -F)";
            is("a multipart form").remedy(request, None, "")
        }
        _ => return None,
    })
}

fn as_binary(error: Error, purpose: &'static str) -> Error {
    let header = "Content-Type: application/vnd.solverd.i64le";
    error.remedy(header, Some(("format", "binary")), purpose)
}

/// The refusal of a JSON or text body that is some known other thing. `text` is the body decoded.
pub fn recognise(source: &Source, text: &[u8]) -> Option<Error> {
    let start = &text[..text.len().min(START_BYTES)];
    let quoted = |fault: &str| Error::malformed(format!("{} {fault}", quote(start)));
    if let Some(error) = other_file(start) {
        Some(error)
    } else if encoding::is_utf16(source.bytes) && !source.bytes.len().is_multiple_of(2) {
        let error = Error::malformed("the input starts as UTF-16 but has an odd number of bytes");
        Some(error.advise_on_file("save it as UTF-8"))
    } else if is_binary(source, start) {
        let error = Error::malformed("the input holds NUL bytes, so it is not text")
            .advise_on_file(
                "unpack an archive, and save text as UTF-8 (UTF-16 needs a byte order mark)",
            );
        Some(as_binary(error, "for binary integers"))
    } else if is_form(start) {
        Some(quoted("holds form fields").advise("give JSON, or one integer a line"))
    } else if has_shell_quotes(start) {
        let request = "a file if a shell has changed the quotes (curl: --json @file)";
        let error = quoted("lacks the double quotes of JSON, or has others around it");
        Some(error.remedy(request, None, ""))
    } else {
        drawn_table(start)
    }
}

/// The other cells of a table may hold anything, so there only the first line counts.
fn is_binary(source: &Source, start: &[u8]) -> bool {
    let first = lines(start, Position::START).next();
    let first = first.filter(|_| source.column.is_some());
    memchr(0, first.map_or(start, |line| line.text)).is_some()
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
    let has_number = |line: &[u8]| {
        line.split(|byte| b" \t,;".contains(byte))
            .any(cell::is_number)
    };
    let rule = lines(start, Position::START)
        .take_while(|line| !has_number(line.text))
        .find(|line| str::from_utf8(line.text).is_ok_and(is_rule))?;
    let error = Error::malformed("this is the rule of a table that was drawn for reading")
        .advise_on_file("export the table as CSV (psql: --csv, PowerShell: Export-Csv)");
    Some(error.on_line(rule.start.line))
}
