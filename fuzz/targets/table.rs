//! Tables: other columns may hold anything, no row is lost in silence, and appending loses no byte.
#![no_main]

use solverd::internals::{
    Decoded, Delimiter, Error, Format, Input, PROBLEMS, Shape, Source, TableOptions, read_to_append,
};
use solverd_fuzz::{is_blank, read, source};

const DELIMITERS: [(Delimiter, u8); 5] = [
    (Delimiter::Comma, b','),
    (Delimiter::Semicolon, b';'),
    (Delimiter::Tab, b'\t'),
    (Delimiter::Pipe, b'|'),
    (Delimiter::Space, b' '),
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, bytes)) = data.split_first() else {
        return;
    };
    let choice = usize::from(choice);
    let switch = |choice: usize| [None, Some(true), Some(false)][choice % 3];
    let options = TableOptions {
        delimiter: DELIMITERS.get(choice % 8).map(|(delimiter, _)| *delimiter),
        header: switch(choice / 8),
        comment: switch(choice / 24),
        quotes: switch(choice / 72),
    };
    for column in ["hz", "1", "2"] {
        let source = picked(bytes, column, options);
        if let Some(input) = read_batch(source) {
            check_every_line_is_accounted_for(bytes, &input);
            check_appending_only_adds(source, &input);
        }
    }
    check_a_written_table_is_read_back(choice, bytes);
});

fn picked<'a>(bytes: &'a [u8], column: &'a str, options: TableOptions) -> Source<'a> {
    Source {
        column: Some(column),
        table: options,
        ..source(bytes, Format::Text)
    }
}

fn read_batch(source: Source) -> Option<Input> {
    read(source, Shape::Batch, PROBLEMS[0]).ok()
}

/// The table with `answer` beside every value, under the heading `n`.
fn append(source: Source, answer: i64) -> Result<Vec<u8>, Error> {
    let decoded = Decoded::new(source.bytes.into());
    let (input, appender) = read_to_append(&decoded, &source, PROBLEMS[0], "n")?;
    let mut output = Vec::new();
    appender.write(&vec![answer; input.queries.len()], |piece| {
        output.extend(piece);
        Ok::<(), Error>(())
    })?;
    Ok(output)
}

/// Every byte is still there and in order, and each value has one answer.
fn check_appending_only_adds(source: Source, input: &Input) {
    if str::from_utf8(source.bytes).is_err() {
        return;
    }
    let output = match append(source, 7) {
        Ok(output) => output,
        Err(error) => return assert!(error.cause.ends_with("already"), "{error}"),
    };
    let mut rest = output.iter();
    assert!(source.bytes.iter().all(|byte| rest.any(|own| own == byte)));
    let sevens = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'7').count();
    assert_eq!(sevens(&output), sevens(source.bytes) + input.queries.len());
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
    let lines = (text.split("\r\r\n"))
        .flat_map(|part| part.split("\r\n"))
        .flat_map(|part| part.split(['\r', '\n']));
    let says_nothing = |c: char| c.is_ascii_whitespace() || is_blank(c) || ",;|".contains(c);
    let unlisted = (lines.zip(1..))
        .filter(|(line, number)| !line.chars().all(says_nothing) && !skipped.contains(number));
    assert_eq!(unlisted.count(), input.queries.len());
}

/// Writes a row for each of the `remarks`, which the byte 0xff divides, as a spreadsheet would.
fn check_a_written_table_is_read_back(choice: usize, remarks: &[u8]) {
    let (named, delimiter) = DELIMITERS[choice % 4];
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
    let told = TableOptions {
        delimiter: Some(named),
        header: Some(true),
        comment: Some(false),
        quotes: Some(true),
    };
    let input = read_batch(picked(&table, "2", told)).expect("a described table is refused");
    assert_eq!(input.queries, values);
    assert_eq!(input.skipped.lines(), [1]);
    let untold = |column| {
        read(
            picked(&table, column, TableOptions::default()),
            Shape::Batch,
            PROBLEMS[0],
        )
    };
    match untold("hz") {
        Ok(input) => assert_eq!(input.queries, values),
        // The rule for a cell whose every line would be a row, which takes a delimiter in it.
        Err(error) => assert!(
            error.field == Some("quotes") && remarks.contains(&delimiter),
            "{error}"
        ),
    }
    // By place, the remarks may make another delimiter as likely. That must not give other values.
    if let Ok(input) = untold("2") {
        assert_eq!(input.queries, values);
    }
}
