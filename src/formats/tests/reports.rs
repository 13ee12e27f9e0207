//! What is said beside the values: skipped lines, the place of a fault, and remedies.

use super::*;
use crate::formats::title::MAX_TITLES;

fn skipped(text: &str, shape: Shape) -> Skipped {
    read(&guessed(text), shape, PROBLEMS[CIRCUS])
        .unwrap()
        .skipped
}

fn refusal(source: Source, shape: Shape) -> Error {
    read(&source, shape, PROBLEMS[CIRCUS]).unwrap_err()
}

#[test]
fn titles_and_empty_lines_between_values_are_listed() {
    let rows: [(&str, &[usize]); 12] = [
        ("4\n5\n", &[]),
        ("\n\n4\r\n 5\r\n\r\n\r\n", &[]),
        ("\n4\n\n5\n\n", &[3]),
        ("4\r\n\r\n5\r\r6\n\r7", &[2, 4, 6]),
        ("4\n \t\n,,\n\u{a0}\n5\n", &[2, 3, 4]),
        ("hz\n440\n\n494\n", &[1, 3]),
        ("Report\nTake 2\n\n494\n", &[1, 2]),
        ("Take 2\n\n\"\"\nN/A\nhz\n\n4\n", &[1, 4, 5]),
        ("# a\n4\n\n# b\n\n5\n\n# c\n", &[3, 5]),
        ("hz\n4 5 6\n", &[1]),
        (&"4\n\n".repeat(20), &[2, 4, 6, 8, 10, 12, 14, 16, 18, 20]),
        (&("a\n".repeat(20) + "4"), &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
    ];
    for (text, lines) in rows {
        assert_eq!(skipped(text, Batch).lines(), lines, "{text:?}");
    }
    assert_eq!(skipped("1 8\n0\n \n1\n4\n", Solve).lines(), [3]);
}

#[test]
fn one_empty_line_is_found_wherever_the_scanner_cuts_a_text() {
    for ending in ["\n", "\r\n", "\r"] {
        let line = format!("7{ending}");
        let piece = 64 * 1024 / line.len();
        for above in (1..70).chain(piece - 3..piece + 3) {
            let text = line.repeat(above) + ending + &line.repeat(40);
            assert_eq!(skipped(&text, Batch).lines(), [above + 1]);
        }
        let clean = line.repeat(3 * piece);
        let scanned = scan::Scanned::new(
            crate::cpu::Isa::best(),
            clean.as_bytes(),
            scan::Spacing::Column,
        )
        .unwrap();
        assert!(!scanned.may_have_empty_lines);
    }
}

#[test]
fn a_command_is_silent_only_about_a_lone_header() {
    let notice = |text| skipped(text, Batch).notice();
    assert_eq!(notice("4\n"), None);
    assert_eq!(notice("hz\n4\n"), None);
    assert_eq!(
        notice("a\nb\n4\n").unwrap(),
        "skipped titles and headers: lines 1, 2"
    );
    assert_eq!(
        notice("4\n\n5\n").unwrap(),
        "skipped empty lines between values: line 2"
    );
}

#[test]
fn titles_have_a_limit() {
    let text = "a\n".repeat(MAX_TITLES) + "4\n";
    check(guessed(&text), Batch, CIRCUS, &Reads(&[], None, &[4]));
    let longer = format!("a\n{text}");
    check(
        guessed(&longer),
        Batch,
        CIRCUS,
        &Malformed("line 1001…at most 1000 titles"),
    );
}

#[test]
fn a_refusal_gives_the_field_the_index_and_the_line() {
    let rows = [
        ("hz\n4\n\n4.5\n", Batch, (Some("queries"), Some(1), Some(4))),
        ("4\n1e30\n", Instance, (None, None, Some(2))),
        ("1 8\n0\n2\n4\n", Solve, (None, None, Some(3))),
        ("[4,\n null]", Instance, (Some("ropes"), Some(1), Some(2))),
        (
            r#"{"target": 0.5}"#,
            Instance,
            (Some("target"), None, Some(1)),
        ),
        ("[4,\n5 6]", Batch, (None, None, Some(2))),
        ("{}", Batch, (Some("queries"), None, None)),
    ];
    for (text, shape, place) in rows {
        let error = refusal(guessed(text), shape);
        assert_eq!((error.field, error.index, error.line), place, "{text:?}");
    }
}

#[test]
fn other_mistakes_are_named() {
    let rows = [
        ("target=8&ropes=0&ropes=3", "form fields…JSON"),
        ("ropes%5B%5D=0\n", "form fields"),
        ("'{target:8,ropes:[0,3,6]}'", "shell"),
        (r#"{\"ropes\":[0]}"#, "shell"),
        (" hz  \n-----\n 440\n(1 row)\n", "line 2…CSV"),
        ("\r\n hz\r\n --\r\n440\r\n", "line 3…CSV"),
        ("| hz |\n|----|\n| 440 |\n", "line 2…CSV"),
        ("┌─────┐\n│ 440 │\n└─────┘\n", "line 1…CSV"),
        ("4\n---\n5\n", "line 2…not a number"),
        ("1.70001e+12\n", "may be…all its digits…in full"),
    ];
    for (text, parts) in rows {
        check(guessed(text), Instance, CIRCUS, &Malformed(parts));
    }
}

#[test]
fn each_front_names_only_its_own_settings() {
    let bodies: [&[u8]; 12] = [
        b"",
        b"a,b\n1,2\n",
        b"\x1f\x8b\x08\n",
        b"\x93NUMPY\x01\0\n",
        b"--x\r\nContent-Disposition: form-data\r\n",
        b"4\0\0\0\n",
        b"samples.txt\n",
        b"ropes=0&ropes=3\n",
        b"'{ropes:[0]}'\n",
        b"4 8036",
        b"45",
        b"4\n5\nx\n",
    ];
    for bytes in bodies {
        for shape in [Instance, Batch, Solve] {
            let source = Source {
                may_be_joined: true,
                ..guessed(bytes)
            };
            let Err(error) = read(&source, shape, PROBLEMS[CIRCUS]) else {
                continue;
            };
            let lacks = |text: &str, words: &[&str]| !words.iter().any(|word| text.contains(word));
            let (of_requests, of_commands) = (
                ["curl", "Content-", "?column"],
                ["--column", "--format", "--encoding"],
            );
            let parts = format!(
                "{} {:?} {:?}",
                error.cause, error.help.advice, error.help.file_advice
            );
            assert!(
                lacks(&parts, &of_requests) && lacks(&parts, &of_commands),
                "{parts}"
            );
            assert!(lacks(&error.to_string(), &of_commands), "{error}");
            let command = error.for_command(|name| format!("--{name}"));
            assert!(lacks(&command, &of_requests), "{command}");
        }
    }
    let mislabelled = Source {
        format: Format::Json,
        ..guessed("440")
    };
    check(
        mislabelled,
        Batch,
        CIRCUS,
        &Malformed("text/plain…--data-binary"),
    );
    let command = refusal(mislabelled, Batch).for_command(|name| format!("--{name}"));
    assert!(command.ends_with("Use --format text if it is text"));
}
