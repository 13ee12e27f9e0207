//! One column of a table.

use super::*;

fn picked<'a>(body: &'a (impl AsRef<[u8]> + ?Sized), column: &'a str) -> Source<'a> {
    Source {
        column: Some(column),
        format: Format::guess_for_table(body.as_ref()),
        ..guessed(body)
    }
}

fn outcome(source: Source) -> Result<Input, Error> {
    read(&source, Batch, PROBLEMS[AUTOTUNE])
}

#[test]
fn a_column_is_picked_by_name_or_by_place() {
    // Each has the column's place, and the lines that are skipped.
    let rows: [(&str, &str, &[usize]); 24] = [
        ("id|hz|note\n1|440|a,b\n2|494|\n", "2", &[1]),
        ("tags,hz\na|b,440\nc|d|e,494\n", "2", &[1]),
        (
            "time,hz,remark\n0.00,440,ok\n0.01,494,\"flat, a little\"\n",
            "2",
            &[1],
        ),
        ("time;Hz\r\n0,00;440\r\n0,01;494,00", "2", &[1]),
        ("time\tHZ\tremark\r0\t440\t1,2\r1\t494.0\t3,4\r", "2", &[1]),
        (
            "\u{feff}\"hz\",\"a;b\"\n\"440\",\"1;2\"\n\" 494 \",\"3;4\"\n",
            "1",
            &[1],
        ),
        ("hz,tags\n440,a;b\n494,c;d\n", "1", &[1]),
        ("time, \"hz\"\n0, \"440\"\n1, \u{202a}494\n\x1a", "2", &[1]),
        (",hz\n0,440\n1,494\n", "2", &[1]),
        ("#\thz\n# 1\t440\n#2\t494\n", "2", &[1]),
        ("name,hz\nann,440\nbob,494\n", "2", &[1]),
        (
            "note,hz\n\"a\n\n\"\"b\"\"\",440\n\n5\" nail,494\n",
            "2",
            &[1, 5],
        ),
        ("\"two\nlines\",hz\n0,440\n1,494\n", "2", &[1]),
        ("Take 2, left\n\ntime;hz\n0,5;440\n1,5;494\n", "2", &[1, 3]),
        (
            "Take 2,,\n,,\ntime,hz,\n\n0,440,\n,,\n\n1,494\n,,\n",
            "2",
            &[1, 3, 6, 7],
        ),
        ("Hz,,\ntime,hz,note\n0,440,\n1,494,\n", "2", &[1, 2]),
        ("Take two, left\nhz\n440\n494\n", "1", &[1, 2]),
        ("sep=;\ntime;hz\n0;440\n1;494\n", "2", &[1, 2]),
        ("# exported\ntime,hz\n0,440\n1,494\n", "2", &[2]),
        ("hz\n440\n494\n\n \n", "1", &[1]),
        ("\nhz\r\n440\r\n494", "1", &[2]),
        ("Second take\n\"\"\nhz\n440\n494\n", "1", &[1, 3]),
        ("hz,x\n440,NaN\n494,1e999\n", "1", &[1]),
        ("hz,x\n440,\x01\0\n494,\n", "1", &[1]),
    ];
    for (text, place, skipped) in rows {
        for column in ["hz", "Hz", place] {
            let source = picked(text, column);
            check(source, Batch, AUTOTUNE, &Reads(&[], None, &[440, 494]));
            check(source, Instance, AUTOTUNE, &Reads(&[440, 494], None, &[]));
            assert_eq!(
                outcome(source).unwrap().skipped.lines(),
                skipped,
                "{text:?} {column}"
            );
        }
    }
}

#[test]
fn other_headers_and_none() {
    let rows: [(&[u8], &str); 11] = [
        (b"0,440\n1,494\n", "2"),
        (b"440\n494", "1"),
        (b"0,5;440\n1,5;494\n", "2"),
        (b"Take two\nann,440\nbob,494\n", "2"),
        (b"rate,44100\ntime,hz\n0,440\n1,494\n", "hz"),
        (b"# hz,time\n440,0\n494,1\n", "hz"),
        (b"f,F\n0,440\n1,494\n", "F"),
        (b"pitch, in hz\n440\n494\n", "pitch, in hz"),
        (b"t;Fr\xe9quence\n0;440\n1;494\n", "FRÉQUENCE"),
        ("t,Qualità\n0,440\n1,494\n".as_bytes(), "qualità"),
        (
            &utf16("\u{feff}t\tHöhe\r\n0\t440\r\n1\t494\r\n", u16::to_le_bytes),
            "höhe",
        ),
    ];
    for (body, column) in rows {
        check(
            picked(body, column),
            Batch,
            AUTOTUNE,
            &Reads(&[], None, &[440, 494]),
        );
    }
}

#[test]
fn every_row_gives_a_value_or_is_refused_with_its_line() {
    let rows: [(&str, &[&str], usize, &str); 22] = [
        ("hz\n440\n\n494\n", &["hz", "1"], 3, "missing"),
        ("hz\r\n\r\n494\r\n", &["hz", "1"], 2, "missing"),
        ("hz\r440\r \r494\r", &["hz", "1"], 3, "missing"),
        ("\n494\n", &["1"], 1, "missing"),
        ("hz\n440\n\"\"\n", &["hz", "1"], 3, "missing"),
        ("hz\nmissing\n440\n", &["hz", "1"], 2, "missing"),
        ("hz\nabout 440\n494\n", &["hz"], 2, "not a number"),
        ("440Hz\n494\n", &["1"], 1, "not a number"),
        ("t,hz\n0,\n1,494\n", &["hz", "2"], 2, "missing"),
        ("t,hz\nann,\nbob,494\n", &["hz", "2"], 2, "missing"),
        ("t,hz\nann,oops\nbob,494\n", &["hz", "2"], 2, "not a number"),
        ("ann,\nbob,494\n", &["2"], 1, "missing"),
        ("0,oops\n1,494\n", &["2"], 1, "not a number"),
        ("t,hz\n\"a\r\nb\",440\n1\n", &["hz", "2"], 4, "missing"),
        ("t,hz\n0,4.5\n", &["hz", "2"], 2, "fraction"),
        ("0,5;440\n1,5;494\n", &["1"], 1, "fraction"),
        ("t;hz\n0;1,000\n", &["hz", "2"], 2, "grouped"),
        ("hz,note\n440,a\n1,500,b\n", &["hz", "1"], 3, "3 cells"),
        ("1,500\n200\n", &["1"], 1, "grouped"),
        ("hz,note\n440,\"a\n494,b\n", &["hz", "1"], 2, "quote"),
        (
            "hz,note\n440,\"a\n494,\"b\n523,c\n",
            &["hz", "1"],
            2,
            "quote",
        ),
        ("hz\n440\n#note\n494\n", &["hz", "1"], 3, "not a number"),
    ];
    for (text, columns, line, words) in rows {
        for column in columns {
            let source = picked(text, column);
            check(source, Batch, AUTOTUNE, &Malformed(words));
            assert_eq!(
                outcome(source).unwrap_err().line,
                Some(line),
                "{text:?} {column}"
            );
        }
    }
    let error = outcome(picked("Take 2\nt,hz\n0,440\n1,\n", "hz")).unwrap_err();
    assert_eq!((error.field, error.index), (Some("queries"), Some(1)));
}

#[test]
fn a_table_offers_its_columns() {
    let table = "Take 2\ntime,,hz,hz\n0.5,a,440,1\n";
    let names = ["time", "2", "hz", "hz"];
    let rows: [(Source, &str, &[&str]); 7] = [
        (guessed(table), "is a table", &names),
        (picked(table, "pitch"), "no column `pitch`", &names),
        (picked(table, "5"), "no column 5", &names),
        (picked(table, "hz"), "several columns `hz`", &names),
        (guessed("0.5;440\n1.5;494\n"), "no header", &["1", "2"]),
        (picked("440\n494\n", "hz"), "no header", &["1"]),
        (picked("id:hz\n1:440\n", "hz"), "only commas", &["id:hz"]),
    ];
    for (source, words, columns) in rows {
        check(source, Batch, AUTOTUNE, &Malformed(words));
        assert_eq!(
            outcome(source).unwrap_err().help.columns,
            columns,
            "{words}"
        );
    }
}

#[test]
fn a_refusal_stays_small_whatever_the_header() {
    let wanted = "\\".repeat(500);
    for name in ["a", "\\", "\x01", "\u{202e}", "🎵"] {
        for length in [1, 8, 100] {
            let text =
                [name.repeat(length), "1".into()].map(|cell| vec![cell; 500].join(",") + "\n");
            let error = outcome(picked(&text.concat(), &wanted)).unwrap_err();
            assert!(!error.help.columns.is_empty());
            let json = serde_json::json!([error.to_string(), error.help.columns]).to_string();
            assert!(json.len() < 800, "{json}");
        }
    }
}

#[test]
fn a_column_of_grouped_digits_needs_no_header_to_be_refused() {
    for text in ["1,000\n2,000\n", "-1,500\n12,050\n", "1 000\n2 500\n"] {
        check(
            picked(text, "1"),
            Batch,
            AUTOTUNE,
            &Malformed("grouped…?delimiter="),
        );
    }
    for text in ["1,440\n2,494\n", "1,007\n2,1760\n"] {
        check(
            picked(text, "1"),
            Batch,
            AUTOTUNE,
            &Reads(&[], None, &[1, 2]),
        );
    }
}

#[test]
fn a_column_is_refused_where_it_cannot_apply() {
    let binary = Source {
        format: Format::Binary,
        ..picked("12345678", "1")
    };
    let joined = Source {
        may_be_joined: true,
        ..picked("0,4401,494", "2")
    };
    let rows = [
        (picked("[4]", "1"), Batch, "JSON"),
        (binary, Batch, "binary"),
        (picked("1 1\n2\n3\n", "1"), Solve, "cannot be one column"),
        (picked("0,4\n1,5\n", "0"), Batch, "counted from 1"),
        (picked("a,\n1,5\n", ""), Batch, "counted from 1"),
        (picked("t,hz\n", "hz"), Instance, "no row"),
        (joined, Batch, "--data-binary"),
    ];
    for (source, shape, words) in rows {
        check(source, shape, AUTOTUNE, &Malformed(words));
    }
}

#[test]
fn a_row_has_a_limit_and_is_never_cut_in_silence() {
    let table = |filler: &str, count| format!("hz,x\n440,a{}\n494,b\n", filler.repeat(count));
    for filler in ["a", " ", "\n"] {
        let both = Reads(&[], None, &[440, 494]);
        check(
            picked(&table(filler, 1_000_000), "hz"),
            Batch,
            AUTOTUNE,
            &both,
        );
        check(
            picked(&table(filler, 1_100_000), "hz"),
            Batch,
            AUTOTUNE,
            &TooLarge("1 MiB"),
        );
    }
}

#[test]
fn a_large_table_reads_the_same_whatever_stands_where_it_is_cut() {
    const ROWS: usize = 4096;
    let values = Vec::from_iter(10_000..10_000 + ROWS as i64);
    let remark = "x".repeat(300);
    for ending in ["\n", "\r\n"] {
        let rows = Vec::from_iter(
            values
                .iter()
                .map(|value| format!("{value},{remark}{ending}")),
        );
        let with = |at: usize, row: &str| {
            let text = format!(
                "hz,x{ending}{}{row}{}",
                rows[..at].concat(),
                rows[at + 1..].concat()
            );
            outcome(picked(&text, "hz"))
        };
        for at in [0, 1, ROWS - 2]
            .into_iter()
            .chain(ROWS / 8 - 1..ROWS / 8 + 3)
        {
            let value = values[at];
            let plain = with(at, &rows[at]).unwrap();
            assert!(plain.queries == values && plain.skipped.lines() == [1]);
            let two_lines = with(at, &format!("{value},\"{remark}{ending}x,y\"{ending}")).unwrap();
            assert!(two_lines.queries == values);
            let gap = with(at, &format!("{}{ending}", rows[at])).unwrap();
            assert!(gap.queries == values && gap.skipped.lines() == [1, at + 3]);
            let old_mac = with(at, &format!("{value},{remark}\r")).unwrap();
            assert!(old_mac.queries == values);
            let short = with(at, &format!("{value}{ending}")).unwrap();
            assert!(short.queries == values);
            for faulty in [
                format!("{value},7,{remark}{ending}"),
                format!("{value},{}{ending}", "x".repeat(2 << 20)),
                format!(",{remark}{ending}"),
                format!("{value},\"{remark}{ending}"),
            ] {
                assert_eq!(with(at, &faulty).unwrap_err().line, Some(at + 2));
            }
        }
    }
}

#[test]
fn nulls_do_not_make_a_table_pass_for_a_list_or_a_contest_input() {
    let tables = [
        "id\thz\n440\t\n\t494\n500\t\n",
        "id\thz\n3\t8\n4\t\n5\t\n6\t\n",
        "id,hz\r\n1,\r\n2,\r\n",
        "Take 2\nid;hz\n1;\n",
        "id|hz\n1|\n2|494\n",
    ];
    for text in tables {
        for shape in [Instance, Batch] {
            let error = read(&guessed(text), shape, PROBLEMS[CIRCUS]).unwrap_err();
            assert_eq!(error.help.columns, ["id", "hz"], "{text:?}: {}", error);
        }
    }
    for text in ["Take 2, left\n440\n494,\n", "hz,,\n440,,\n494,,\n"] {
        check(guessed(text), Batch, CIRCUS, &Reads(&[], None, &[440, 494]));
    }
}
