//! Tables: other columns may hold anything, and no row is lost in silence.
#![no_main]

use solverd::internals::{Format, Input, PROBLEMS, Shape, Source};
use solverd_fuzz::{is_blank, read, source};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for column in ["hz", "1", "2"] {
        if let Some(input) = read_column(data, column) {
            check_every_line_is_accounted_for(data, &input);
        }
    }
    if let Some((&choice, remarks)) = data.split_first() {
        check_a_written_table_is_read_back(choice.into(), remarks);
    }
});

fn read_column(bytes: &[u8], column: &str) -> Option<Input> {
    let source = Source {
        column: Some(column),
        ..source(bytes, Format::Text)
    };
    read(source, Shape::Batch, PROBLEMS[0]).ok()
}

/// With no quotes, each line that says anything gives a value, is a comment, or is listed.
fn check_every_line_is_accounted_for(bytes: &[u8], input: &Input) {
    let skipped = input.skipped.lines();
    let Ok(text) = str::from_utf8(bytes) else {
        return;
    };
    if text.contains(['"', '#']) || skipped.len() == 10 {
        return;
    }
    let text = text.replace("\r\n", "\n");
    let says_nothing = |c: char| c.is_ascii_whitespace() || is_blank(c) || ",;|".contains(c);
    let unlisted = (text.split(['\r', '\n']).zip(1..))
        .filter(|(line, number)| !line.chars().all(says_nothing) && !skipped.contains(number));
    assert_eq!(unlisted.count(), input.queries.len());
}

/// Writes a row for each of the `remarks`, which the byte 0xff divides, as a spreadsheet would.
fn check_a_written_table_is_read_back(choice: usize, remarks: &[u8]) {
    let delimiter = b",;\t|"[choice % 4];
    let ending = ["\n", "\r\n", "\r"][choice / 4 % 3].as_bytes();
    let mut table = [b"remark", &[delimiter][..], b"hz", ending].concat();
    let mut values = Vec::new();
    for (value, remark) in (440..).zip(remarks.split(|&byte| byte == 0xff)) {
        if remark
            .iter()
            .any(|byte| [delimiter, b'"', b'\r', b'\n'].contains(byte))
        {
            let pieces: Vec<&[u8]> = remark.split(|&byte| byte == b'"').collect();
            table.extend([b"\"", &pieces.join(&b"\"\""[..])[..], b"\""].concat());
        } else {
            table.extend(remark);
        }
        table.extend([&[delimiter], value.to_string().as_bytes(), ending].concat());
        values.push(value);
    }
    let input = read_column(&table, "hz").expect("a well-formed table is refused");
    assert_eq!(input.queries, values);
    assert_eq!(input.skipped.lines(), [1]);
    // By place, the remarks may make another delimiter likelier. That must not give other values.
    if let Some(input) = read_column(&table, "2") {
        assert_eq!(input.queries, values);
    }
}
