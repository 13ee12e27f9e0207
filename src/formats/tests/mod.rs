//! Bodies and what must come of them.

mod reports;
mod table_rules;
mod tables;
mod written_tables;

use super::*;
use crate::error::Code;
use crate::ops::estimate;
use crate::solvers::{MAX_COUNT, PROBLEMS, ParameterValue};
use Shape::{Batch, Instance, Solve};

const CIRCUS: usize = 0;
const QUEUE: usize = 1;
const AUTOTUNE: usize = 2;

enum Expect<'a> {
    /// The list, the parameter and the queries.
    Reads(&'a [i64], Option<ParameterValue>, &'a [i64]),
    /// Each of these holds the parts of the detail, divided by `…`.
    Malformed(&'a str),
    Invalid(&'a str),
    TooLarge(&'a str),
}
use Expect::*;

fn guessed(body: &(impl AsRef<[u8]> + ?Sized)) -> Source<'_> {
    Source {
        bytes: body.as_ref(),
        format: Format::guess(body.as_ref()),
        column: None,
        table: Default::default(),
        may_be_joined: false,
        wants_report: false,
    }
}

fn once(parameter: i64) -> Option<ParameterValue> {
    Some(ParameterValue::Once(parameter))
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// Also checks, for every body, that the estimate covers the result and that a refusal is short and printable.
#[track_caller]
fn check(source: Source, shape: Shape, problem: usize, expect: &Expect) {
    let body = quote(source.bytes);
    match (read(&source, shape, PROBLEMS[problem]), expect) {
        (Ok(input), Reads(list, parameter, queries)) => {
            assert_eq!(
                (&input.list[..], &input.parameter, &input.queries[..]),
                (*list, parameter, *queries),
                "{body}"
            );
            let each = if let Some(ParameterValue::Each(each)) = &input.parameter {
                each.capacity()
            } else {
                0
            };
            let held = 8 * (input.list.capacity() + each + input.queries.capacity());
            assert!(
                held <= estimate::reading(&source, shape),
                "{body} holds {held} bytes"
            );
        }
        (Err(error), Malformed(parts) | Invalid(parts) | TooLarge(parts)) => {
            let detail = error.to_string();
            let code = match expect {
                Invalid(_) => Code::Invalid,
                TooLarge(_) => Code::TooLarge,
                _ => Code::Malformed,
            };
            assert_eq!(error.code, code, "{body}: {detail}");
            assert!(
                parts.split('…').all(|part| detail.contains(part)),
                "{body}: {detail}"
            );
            assert!(
                detail.len() < 600 && !detail.contains(char::is_control),
                "{body}: {detail}"
            );
        }
        (outcome, _) => panic!(
            "{body} as {shape:?} gave {:?}",
            outcome.map(|input| input.list.len() + input.queries.len())
        ),
    }
}

#[test]
fn lists_read_like_the_clean_file() {
    let texts = [
        "4\n-5\n600\n",
        "4\r\n-5\r\n600",
        "4\r-5\r600\r",
        "\u{feff}4\n-5\n\u{feff}600\n",
        "\u{3000}4\n\u{200e}-5\u{2003}\n600\n",
        "\u{202a}4\u{202c}\n\u{2066}-5\u{2069}\n\u{2060}600\u{ad}\u{fe0f}\x1a",
        "4\r\n-5\r\n600\r\n\x1a\x1a",
        "\u{200b}[4, -5, 600]\r\n\x1a",
        "Second take\n\"\"\nN/A\nhz\n4\n-5\n600\n",
        "4 -5  600 \n",
        "\t4\t-5 \t600\t\t\n",
        "4,-5,600,,\n,,\n",
        "4; -5 ;\t600;",
        "\n\n  4,\n,,\n\u{a0}-5\u{202f};\n\n \u{a0} 600\t\n\n",
        "# 3 values\n4\n# 7\n#\n\"# 8, 9\"\n-5 # 10\n600\n",
        "Samples 2026\n\n\"pitch, in cents\",,\n4\n-5\n600\n",
        "Samples 2026\n4 -5 600\n",
        "Samples for 2026,,\n4,-5,600\n",
        "# a b c\n4 -5 600\n",
        "None of these is missing\n#hashtag\n=== 2026 ===\n周波数1\n4\n-5\n600\n",
        "+4\n\u{2212}5\n00600\n",
        "\"4\",\" -5 \", \"600\"\n",
        "4.0\n-5.000000000000000000e+00\n6e2\n",
        "004,-005,600\n",
        "[4, -5, 600]",
        "\u{feff} [\n\t4.000,\r\n \"-5\" , 0.6E+3 ]\n",
        "[\"\\u0034\",-5,\"+600\"]",
    ];
    let encoded = [
        b"Fr\xe9quence \n\x8e\xfc\x90\x941\n4\xa0\n-5\n600\n".to_vec(),
        utf16(
            "\u{feff}Höhe 🎵\r\n4\r\n\u{2212}5\r\n600\r\n",
            u16::to_le_bytes,
        ),
        utf16("\u{feff}4\t-5\t600", u16::to_be_bytes),
        utf16("\u{feff}\r\n[4, -5, 600]", u16::to_le_bytes),
    ];
    for body in texts.map(Vec::from).iter().chain(&encoded) {
        check(
            guessed(body),
            Batch,
            AUTOTUNE,
            &Reads(&[], None, &[4, -5, 600]),
        );
        check(
            guessed(body),
            Instance,
            AUTOTUNE,
            &Reads(&[4, -5, 600], None, &[]),
        );
    }
}

#[test]
fn groups_of_digits_are_values_unless_something_gives_them_away() {
    let values: [(_, &[i64]); 13] = [
        ("0, 3, 6", &[0, 3, 6]),
        ("1,500", &[1, 500]),
        ("440,494", &[440, 494]),
        (" 440,494, ", &[440, 494]),
        ("440, 494, 1760", &[440, 494, 1760]),
        ("1,2, 300,4000", &[1, 2, 300, 4000]),
        ("  5  10 100", &[5, 10, 100]),
        ("007 008", &[7, 8]),
        ("007,120,045", &[7, 120, 45]),
        ("09 10 11 100", &[9, 10, 11, 100]),
        ("1000 007", &[1000, 7]),
        ("1;000", &[1, 0]),
        ("4\u{a0}5 \u{a0}600", &[4, 5, 600]),
    ];
    for (row, values) in values {
        let text = format!("{row}\n");
        check(guessed(&text), Batch, AUTOTUNE, &Reads(&[], None, values));
        check(
            guessed(&text),
            Instance,
            AUTOTUNE,
            &Reads(values, None, &[]),
        );
    }

    let refuse = |row: String| {
        for text in [
            format!("{row}\n"),
            format!("Title\n{row}"),
            format!("{row} # hz\r\n"),
        ] {
            for shape in [Instance, Batch] {
                let error = read(&guessed(&text), shape, PROBLEMS[AUTOTUNE]).expect_err(&text);
                assert!(
                    error.to_string().contains("grouped digits"),
                    "{text:?}: {error}"
                );
            }
        }
    };
    for mark in [",", " ", ".", "'", "_", "\u{a0}", "\u{2009}", "\u{202f}"] {
        for sign in ["", "-", "+", "\u{2212}"] {
            for gap in [",", ", ", " , ", " ", "  ", "\t", ";", "; "] {
                let mut numbers = vec!["1_000", "12_050", "440_000_500", "1_05_500", "2_000.00"];
                // With no zero, only a mark that is unlike the gaps gives the groups away.
                if mark != gap && (mark, gap) != (" ", "  ") {
                    numbers.extend(["1_760", "440_494", "12_34_567"]);
                }
                for number in numbers {
                    let number = format!("{sign}{}", number.replace('_', mark));
                    refuse(format!("{number}{gap}7"));
                    refuse(format!("4400{gap}{number}"));
                    refuse(format!("500{gap}{number}{gap}{number}"));
                }
            }
        }
    }
}

#[test]
fn a_column_with_grouped_digits_never_passes_for_a_contest_input() {
    let grouped = Malformed("line 1…grouped");
    check(guessed("2 000\n300\n400\n"), Instance, AUTOTUNE, &grouped);
    check(guessed("2 000\n300\n400\n"), Solve, AUTOTUNE, &grouped);
    check(
        guessed("2\u{a0}500\n300\n400\n"),
        Instance,
        CIRCUS,
        &grouped,
    );
    check(guessed(b"2\xa0500\n300\n400\n"), Instance, CIRCUS, &grouped);
}

#[test]
fn any_space_separates_the_numbers_of_a_contest_input() {
    for space in [
        "\u{a0}",
        "\u{a0}\u{a0}",
        "\u{a0} ",
        "\u{2009}",
        "\u{202f}",
        "\u{3000}",
    ] {
        let text = "2 800\n0 300\n2\n4 500\n".replace(' ', space);
        let whole = Reads(&[0, 300], once(800), &[4, 500]);
        check(guessed(&text), Solve, CIRCUS, &whole);
        let text = "3 8\n0 3 6\n1\n4\n".replace(' ', space);
        let instance = Reads(&[0, 3, 6], once(8), &[]);
        check(guessed(&text), Instance, CIRCUS, &instance);
    }
    let latin1 = guessed(b"1\xa08\n0\n1\n4\n");
    check(latin1, Solve, CIRCUS, &Reads(&[0], once(8), &[4]));
    let miscounted = guessed("1 1\n5\n1\u{a0}500\n");
    check(miscounted, Solve, AUTOTUNE, &Malformed("queries found: 2"));
}

#[test]
fn ambiguous_lists_name_the_line_and_the_cause() {
    let rows = [
        (",pitch\n0,4\n1,5\n", "a table…`1`, `pitch`…?column="),
        (
            ",0\n0,4\n1,5\n",
            "a table…no header and 2 columns…inside numbers",
        ),
        (",pitch\n0,4\n", "a table…`pitch`"),
        ("\tpitch\n0\t4\n", "a table…`pitch`"),
        ("\"\",\"x\"\n\"1\",4\n", "a table…`x`"),
        ("time pitch\n\n0 4\n", "a table…`time`, `pitch`…?column="),
        ("\"a, b\";c\n0;4\n", "a table…`a, b`, `c`"),
        ("time,pitch,note\n0,4,\n", "a table…`note`"),
        ("name,hz\nann,4\nbob,5\n", "a table…`name`, `hz`"),
        ("time;hz\n0,5;4\n1,5;1e30\n", "a table…`time`, `hz`"),
        ("Samples, raw\n4,5,x,7\n", "line 2…`x` is not a number"),
        ("4,\n5,\nx,\n", "line 3…`x` is not a number"),
        ("0 4\n1 5\n", "a table…no header and 2 columns"),
        ("1,500\n200\n", "line 1…`1,500`…table"),
        ("200\r\n1,500\r\n", "line 2…`1,500`…table"),
        ("4\r4.5\r", "line 2…fraction…scale…whole units"),
        ("hz\n1,500\n", "line 2…grouped"),
        ("hz\r\n430,75\r\n", "line 2…fraction"),
        (".5\n4\n", "line 1…fraction"),
        ("4\n1.000\n", "line 2…grouped"),
        ("\"1,500\"\n4\n", "line 1…grouped"),
        ("1\u{a0}500\n", "line 1…grouped"),
        ("1,000,000\n", "line 1…grouped"),
        ("-12 050.00\n", "line 1…grouped"),
        ("1,00,000\n", "line 1…grouped"),
        ("4,0;5,0\n", "line 1…mixes separators"),
        ("1 500\t2 500\n", "line 1…mixes separators"),
        ("4\nfive\n6\n", "line 2…`five` is not a number"),
        ("4\n5\nTotal 9\n", "line 3…`Total`"),
        ("4\n#5\n", "line 2…not a number"),
        ("4\n\x1b[31m5\n", "line 2…\\u{1b}"),
        ("2026 samples\n4\n", "line 1…`samples`"),
        ("\u{2013}4\n5\n", "line 1…not a number"),
        ("=\" 4\n5\n", "line 1"),
        ("(4)\n5\n", "line 1…not a number"),
        ("€4\n5\n", "line 1…not a number"),
        ("'4'\n5\n", "line 1…not a number"),
        ("\u{ff14}\n5\n", "line 1…not a number"),
        ("x\x01\x02\n5\n", "line 1…not a number"),
        ("1,,2\n", "line 1…missing"),
        ("1\t\t2\n", "line 1…missing"),
        (",4\n5\n", "line 1…missing"),
        (", 4.5\n5\n", "line 1…missing"),
        (";2;checked\n7\n", "line 1…missing"),
        ("4\u{2060}5\n", "line 1…not a number"),
        ("\" ,0\r1", "line 1…not a number"),
        ("NaN 4\n5\n", "line 1…missing"),
        ("4\n1.23457e+06\n", "line 2…rounded"),
        ("1.23E+11\n", "line 1…rounded"),
        ("samples.txt", "`samples.txt`…no number…not its name"),
        ("\nA4 440\nA5 880\n", "a table…no header and 2 columns"),
        (" \n,,\n# 4\n", "no number"),
        ("", "empty"),
    ];
    for shape in [Instance, Batch] {
        for (text, parts) in rows {
            check(guessed(text), shape, CIRCUS, &Malformed(parts));
        }
        for marker in [
            "NaN", "NA", "N/A", "null", "None", "inf", "\"\"", "#N/A", "#REF!", "#DIV/0!", "####",
            "missing", "nothing", "NaT", "<nil>", "(null)", "\\N", "#N/B", "#Н/Д",
        ] {
            check(
                guessed(&format!("{marker}\n4\n")),
                shape,
                CIRCUS,
                &Malformed("line 1…missing"),
            );
            check(
                guessed(&format!("pitch\n{marker},\n4\n")),
                shape,
                CIRCUS,
                &Malformed("line 2…missing"),
            );
            check(
                guessed(&format!("4\n5\n{marker}")),
                shape,
                CIRCUS,
                &Malformed("line 3…missing"),
            );
        }
    }
    check(
        guessed(b"\x964\n5\n"),
        Batch,
        CIRCUS,
        &Malformed("line 1…not a number"),
    );
    check(
        guessed("2\n4 5\n"),
        Batch,
        CIRCUS,
        &Malformed("line 2…one column or one row"),
    );
}

#[test]
fn contest_inputs() {
    let circus = || Reads(&[0, 3, 6], once(8), &[4, 5]);
    let rows = [
        ("3 8\n0\n3\n6\n2\n4\n5\n", Solve, CIRCUS, circus()),
        ("3 8 0 3 6 2 4 5", Solve, CIRCUS, circus()),
        (
            "Case A\r\n3\t\t8,\r\n# ropes\r\n0 3\t6.0\x0c2\r\n\r\n+4 5",
            Solve,
            CIRCUS,
            circus(),
        ),
        (
            "3 8\n0\n3\n6\n2\n4\n5\n",
            Instance,
            CIRCUS,
            Reads(&[0, 3, 6], once(8), &[]),
        ),
        (
            "3 8\n0\n3\n6\n",
            Instance,
            CIRCUS,
            Reads(&[0, 3, 6], once(8), &[]),
        ),
        ("1 8\n0\n0\n", Solve, CIRCUS, Reads(&[0], once(8), &[])),
        (
            "2\n2 5\n3 7\n1\n2\n3\n",
            Solve,
            QUEUE,
            Reads(&[2, 5], once(7), &[1, 2, 3]),
        ),
        ("1\n2\n1 7\n3\n", Instance, QUEUE, Reads(&[2], once(7), &[])),
        (
            "2 3\n2\n6\n3\n4\n5\n",
            Solve,
            AUTOTUNE,
            Reads(&[2, 6], None, &[3, 4, 5]),
        ),
        (
            "3 8\n0\n3\n",
            Solve,
            CIRCUS,
            Malformed("line 1: …promises 3 ropes…found: 2"),
        ),
        (
            "3 8\n0\n3\n6\n",
            Solve,
            CIRCUS,
            Malformed("promises 3 ropes…ends…the number of queries"),
        ),
        (
            "1 8\n0\n2\n4\n",
            Solve,
            CIRCUS,
            Malformed("line 3: …2 queries…found: 1"),
        ),
        (
            "1 8\n0\n1\n4\n5\n",
            Instance,
            CIRCUS,
            Malformed("line 3: …1 query…found: 2…Uneven"),
        ),
        (
            "1 999999999\n0\n500000000\n1\n4\n",
            Solve,
            CIRCUS,
            Malformed("line 3: …500000000"),
        ),
        (
            "2\n2 5\n",
            Instance,
            QUEUE,
            Malformed("promises 2 indices…ends"),
        ),
        (
            "2 3\n2\n6\n",
            Instance,
            AUTOTUNE,
            Malformed("3 queries…found: 0"),
        ),
        (
            "2 2\n5 6\n7 8\n",
            Instance,
            AUTOTUNE,
            Malformed("a table…if it is a contest input"),
        ),
        (
            "2 2\n5\n6\n7\n8\n",
            Instance,
            AUTOTUNE,
            Reads(&[5, 6], None, &[]),
        ),
        (
            "2 3 5 7 11\n13 17\n",
            Instance,
            AUTOTUNE,
            Malformed("wrapped"),
        ),
        (
            "2 3 5\n7 11 13\n17\n",
            Instance,
            AUTOTUNE,
            Malformed("wrapped"),
        ),
        (
            "2 3\n5 7\n11 13\n17\n",
            Instance,
            AUTOTUNE,
            Malformed("wrapped"),
        ),
        ("3 8 0 3\n6\n", Instance, CIRCUS, Malformed("wrapped")),
        (
            "2 3 5 7 11\n13 17\n",
            Solve,
            AUTOTUNE,
            Reads(&[5, 7], None, &[11, 13, 17]),
        ),
        (
            "2 1\n5 7\n11\n",
            Instance,
            AUTOTUNE,
            Reads(&[5, 7], None, &[]),
        ),
        (
            "2 3 5 7\n11\n13\n17\n",
            Instance,
            AUTOTUNE,
            Reads(&[5, 7], None, &[]),
        ),
        ("3\n", Solve, CIRCUS, Malformed("line 1…ends")),
        ("-1 8\n0\n", Solve, CIRCUS, Malformed("line 1…negative")),
        (
            "1,8\n0\n0\n",
            Solve,
            CIRCUS,
            Malformed("line 1…white space"),
        ),
        (
            "1 1\n2\n",
            Solve,
            AUTOTUNE,
            Malformed("1 frequency and 1 query;"),
        ),
        ("3 803\n", Solve, CIRCUS, Malformed("promises 3…found: 0")),
        (
            "1000000000000 8\n0\n",
            Solve,
            CIRCUS,
            TooLarge("line 1: …promises 1000000000000…10000000"),
        ),
        (
            "1 1000000000000\n0\n",
            Instance,
            AUTOTUNE,
            TooLarge("1000000000000 queries"),
        ),
        (
            "1 8\n1e999999999\n0\n",
            Solve,
            CIRCUS,
            Invalid("line 2…±10^18"),
        ),
    ];
    for (text, shape, problem, expect) in rows {
        check(guessed(text), shape, problem, &expect);
    }
}

#[test]
fn lines_that_curl_may_have_joined() {
    let joined = || Malformed("--data-binary…JSON");
    let rows = [
        ("123", Instance, joined()),
        ("1 2 3", Instance, joined()),
        ("45", Batch, joined()),
        ("-45,", Batch, joined()),
        ("4-5", Batch, joined()),
        ("pitch45", Batch, joined()),
        ("123456789012345678901234567890", Batch, joined()),
        ("3 8036245", Solve, joined()),
        ("3 803624512345678901234567890", Solve, joined()),
        ("45\n", Instance, Reads(&[45], None, &[])),
        ("[45]", Instance, Reads(&[45], None, &[])),
        ("-4", Batch, joined()),
        ("0,4401,4942,523", Batch, joined()),
        ("0 4401 4942 523", Batch, joined()),
        ("45 67\r", Batch, Reads(&[], None, &[45, 67])),
        ("1 8 0 1 4", Solve, Reads(&[0], once(8), &[4])),
    ];
    for (text, shape, expect) in rows {
        check(
            Source {
                may_be_joined: true,
                ..guessed(text)
            },
            shape,
            CIRCUS,
            &expect,
        );
    }
    check(guessed("45"), Instance, CIRCUS, &Reads(&[45], None, &[]));
}

#[test]
fn json_bodies() {
    let each = || Some(ParameterValue::Each(vec![7, 9]));
    let deep = "[".repeat(1_000_000);
    let long_key = format!("{{\"{}\": 1}}", "k".repeat(1_000_000));
    let long_number = format!("[1, {}]", "9".repeat(1_000_000));
    let rows = [
        (
            r#"{"ropes": [0, 3], "target": "8"}"#,
            Instance,
            CIRCUS,
            Reads(&[0, 3], once(8), &[]),
        ),
        (
            r#"{"r\u006fpes":[]}"#,
            Instance,
            CIRCUS,
            Reads(&[], None, &[]),
        ),
        (
            r#"{"queries": [9007199254740993]}"#,
            Batch,
            CIRCUS,
            Reads(&[], None, &[9007199254740993]),
        ),
        (
            r#"{"queries": [1], "pops": 7}"#,
            Batch,
            QUEUE,
            Reads(&[], once(7), &[1]),
        ),
        (
            r#"{"queries": [1, 2], "pops": [7, 9]}"#,
            Batch,
            QUEUE,
            Reads(&[], each(), &[1, 2]),
        ),
        (
            r#"{"indices": [2], "pops": [7, 9], "queries": [1]}"#,
            Solve,
            QUEUE,
            Reads(&[2], each(), &[1]),
        ),
        (
            r#"{"indices": [2], "pops": [7]}"#,
            Instance,
            QUEUE,
            Reads(&[2], once(7), &[]),
        ),
        (
            r#"{"target": [8], "ropes": 0, "queries": "4"}"#,
            Solve,
            CIRCUS,
            Reads(&[0], once(8), &[4]),
        ),
        (
            r#"{"pops": [7], "queries": [1, 2]}"#,
            Batch,
            QUEUE,
            Reads(&[], Some(ParameterValue::Each(vec![7])), &[1, 2]),
        ),
        (
            r#"{"target": [8, 9]}"#,
            Instance,
            CIRCUS,
            Malformed("target to be just one integer"),
        ),
        (
            r#"{"target": []}"#,
            Instance,
            CIRCUS,
            Malformed("target to be an integer"),
        ),
        (
            r#"{"target": [[8]]}"#,
            Instance,
            CIRCUS,
            Malformed("target to be an integer"),
        ),
        (
            r#"{"queries": null}"#,
            Batch,
            CIRCUS,
            Malformed("queries to be an array"),
        ),
        (
            r#"{"target": 8, "queries": [1]}"#,
            Batch,
            CIRCUS,
            Malformed("unknown field `target`…are queries"),
        ),
        (
            r#"{"rope": [1]}"#,
            Instance,
            CIRCUS,
            Malformed("unknown field `rope`…target, ropes"),
        ),
        (
            r#"{"ropes": [1], "ropes": [2]}"#,
            Instance,
            CIRCUS,
            Malformed("ropes…twice"),
        ),
        (
            r#"{"frequencies": [1]}"#,
            Solve,
            AUTOTUNE,
            Malformed("queries is missing"),
        ),
        (r#"{"queries": 4}"#, Batch, CIRCUS, Reads(&[], None, &[4])),
        (
            r#"{"queries": [4],}"#,
            Batch,
            CIRCUS,
            Malformed("column 17…field name"),
        ),
        (
            "{queries: [4]}",
            Batch,
            CIRCUS,
            Malformed("double quotes…shell"),
        ),
        (
            "{}",
            Instance,
            AUTOTUNE,
            Malformed("frequencies is missing"),
        ),
        ("[4]", Solve, AUTOTUNE, Malformed("expected a JSON object")),
        (
            "[4]",
            Solve,
            CIRCUS,
            Malformed("object…target, ropes, queries"),
        ),
        ("[4, 4.5]", Batch, CIRCUS, Malformed("queries[1]…fraction")),
        ("[null]", Instance, CIRCUS, Malformed("ropes[0]…missing")),
        (
            r#"["1.000"]"#,
            Batch,
            CIRCUS,
            Malformed("queries[0]…grouped"),
        ),
        (
            r#"["]", 4]"#,
            Batch,
            CIRCUS,
            Malformed("queries[0]…not a number"),
        ),
        ("[007]", Batch, CIRCUS, Malformed("queries[0]…JSON number")),
        ("[true]", Batch, CIRCUS, Malformed("queries[0]…JSON number")),
        (
            "[4,\n 5 6]",
            Batch,
            CIRCUS,
            Malformed("line 2, column 4…comma"),
        ),
        ("[4,]", Batch, CIRCUS, Malformed("queries[1]")),
        ("[4, 5", Batch, CIRCUS, Malformed("found the end")),
        (
            "[4]\n[5]\n",
            Batch,
            CIRCUS,
            Malformed("line 2…the end of the input"),
        ),
        (
            &deep,
            Batch,
            CIRCUS,
            Malformed("column 2…queries[0] to be an integer"),
        ),
        (&long_key, Batch, CIRCUS, Malformed("unknown field")),
        (&long_number, Batch, CIRCUS, Invalid("queries[1]…±10^18")),
        (
            r#"{"target": 1e999999999}"#,
            Instance,
            CIRCUS,
            Invalid("target…±10^18"),
        ),
    ];
    for (text, shape, problem, expect) in rows {
        check(guessed(text), shape, problem, &expect);
    }
}

#[test]
fn binary_bodies() {
    // The first starts like gzip.
    let values = [0x8b1f, -1, i64::MAX];
    let bytes = values.map(i64::to_le_bytes).concat();
    let rows = [
        (&bytes[..], Instance, Reads(&values, None, &[])),
        (&bytes, Batch, Reads(&[], None, &values)),
        (b"", Batch, Reads(&[], None, &[])),
        (b"", Instance, Malformed("empty")),
        (&bytes[8..9], Batch, Malformed("1 byte,")),
        (&bytes[8..20], Batch, Malformed("12 bytes…multiple of 8")),
        (
            b"\x93NUMPY\x01\0v\0{'desc",
            Batch,
            Malformed(".npy…tobytes"),
        ),
    ];
    for (bytes, shape, expect) in rows {
        check(
            Source {
                format: Format::Binary,
                ..guessed(bytes)
            },
            shape,
            AUTOTUNE,
            &expect,
        );
    }
}

#[test]
fn other_files_say_what_to_send() {
    let rows: [(&[u8], _); 9] = [
        (b"\x1f\x8b\x08\n4\n", "Content-Encoding: gzip"),
        (b"\x28\xb5\x2f\xfd\x04\n4\n", "Content-Encoding: zstd"),
        (b"\x93NUMPY\x01\0\n4\n", ".npy"),
        (b"PK\x03\x04\n4\n", "CSV"),
        (b"{\\rtf1 4}", "plain text"),
        (
            b"--x\r\nContent-Disposition: form-data\r\n\r\n4\n",
            "--data-binary",
        ),
        (b"A\0\0\0\0\0\0\0\n4\n", "application/vnd.solverd.i64le"),
        (&utf16("4\n5\n", u16::to_be_bytes), "byte order mark"),
        (b"\xff\xfe4\0\n", "odd number of bytes"),
    ];
    for (bytes, parts) in rows {
        check(
            Source {
                may_be_joined: true,
                ..guessed(bytes)
            },
            Instance,
            AUTOTUNE,
            &Malformed(parts),
        );
    }
}

#[test]
fn lists_end_at_ten_million() {
    let zeros = vec![0; MAX_COUNT];
    for (count, expect) in [
        (MAX_COUNT, Reads(&[], None, &zeros)),
        (MAX_COUNT + 1, TooLarge("10000000")),
    ] {
        // A first value of `0.0` keeps the scanner out.
        for first in ["0", "0.0"] {
            check(
                guessed(&format!("[{first}{}]", ",0".repeat(count - 1))),
                Batch,
                CIRCUS,
                &expect,
            );
            check(
                guessed(&format!("{first}{}", "\n0".repeat(count - 1))),
                Batch,
                CIRCUS,
                &expect,
            );
        }
        check(
            Source {
                format: Format::Binary,
                ..guessed(&vec![0; 8 * count])
            },
            Batch,
            CIRCUS,
            &expect,
        );
    }
}
