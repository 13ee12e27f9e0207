//! The rules by which a table's delimiter, header and comments are found, and their options.

use clap::ValueEnum;

use super::*;

/// A table, with its column and options as `2 header=true`.
pub fn table<'a>(body: &'a (impl AsRef<[u8]> + ?Sized), options: &'a str) -> Source<'a> {
    let mut words = options.split(' ');
    let mut source = Source {
        column: words.next(),
        format: Format::guess_for_table(body.as_ref()),
        ..guessed(body)
    };
    for (name, value) in words.filter_map(|word| word.split_once('=')) {
        match name {
            "delimiter" => source.table.delimiter = Delimiter::from_str(value, false).ok(),
            "header" => source.table.header = value.parse().ok(),
            "quotes" => source.table.quotes = value.parse().ok(),
            _ => source.table.comment = value.parse().ok(),
        }
    }
    source
}

pub fn outcome(source: Source) -> Result<Input, Error> {
    read(&source, Batch, PROBLEMS[AUTOTUNE])
}

pub fn appended(source: Source, name: &str) -> Result<Vec<u8>, Error> {
    let decoded = Decoded::new(source.bytes.into());
    let (input, appender) = read_to_append(&decoded, &source, PROBLEMS[AUTOTUNE], name)?;
    let answers = Vec::from_iter(input.queries.iter().map(|query| -query));
    let mut output = Vec::new();
    appender.write(&answers, |piece| {
        output.extend(piece);
        Ok::<(), Error>(())
    })?;
    Ok(output)
}

/// Each is a table that holds 440 and 494, its options, and the lines that are skipped.
#[rustfmt::skip]
const READ: &[(&str, &str, &[usize])] = &[
    // Titles and comments have no say in the delimiter.
    ("track name=a color=255,0,0\nc\t440\t9\t1\nc\t494\t9\t2\n", "2", &[1]),
    ("track about=\"a, b, c\"\nc\t440\t9\t255,0,0\nc\t494\t9\t0,128,0\n", "2", &[1]),
    ("at c:1,000-2,000\ntrack\nc\t440\t2\t5,6,\nc\t494\t2\t7,8,\n", "2", &[1, 2]),
    ("Left, loud\na;440;1,5\nb;494;2,5\n", "2", &[1]),
    ("Take\t1\tof\t2\nSide;1\nname,hz\na,440\nb,494\n", "hz", &[1, 2, 3]),
    ("# a;1\n# b;2\n# c;3\na,440\nb,494\n", "2", &[]),
    ("rate,44100\nwho;hz\nLee, A;440\nWu, B;494\n", "2", &[1, 2]),
    ("rate,44100\nwho;t;hz\nLee, A;0;440\nWu, B;1;494\n", "3", &[1, 2]),
    ("Left,loud\nname;hz;t\na;440;1,5\nb;494;2,5\n", "2", &[1, 2]),
    ("a;440,00\nb;494,00\n", "2", &[]),
    ("a,440,x;1\nb,494,y;2\n", "2 delimiter=comma", &[]),
    ("a,1,x;440\nb,2,y;494\n", "2 delimiter=semicolon", &[]),
    ("\u{feff}\"sep=|\"\r\na,1|440\r\nb,2|494\r\n", "2", &[1]),
    ("SEP=,\nx,2024\na,440\nb,494\n", "2 header=true", &[1, 2]),
    ("t;hz;note\n0,5;440,00;a, b\n1,5;494,00;c\n", "2", &[1]),
    ("tags,hz\n1|2,440\n3|4|5,494\n", "2", &[1]),
    ("Report,\nLeft,\n440,a\n494,b\n", "1", &[1, 2]),
    // Blanks.
    ("  t   hz\n 0.1  440\n10.2  494 \n", "hz", &[1]),
    ("# made by a, b\n# hz t\n4.400000000000000000e+02 1.0e-01\n4.94e+02 2\n", "hz", &[2]),
    ("\"note\" \"hz\"\n\"1\" \"a, b\" 440\n\"2\" \"c\" 494\n", "hz", &[1]),
    ("0.5 440\n# a gap\n1.5 494\n", "2", &[]),
    ("a,b 440\nc \t494\n", "2 delimiter=space", &[]),
    // Widths.
    ("name,hz\na,440,\nb,494,\n", "hz", &[1]),
    ("name,hz,\na,440,\nb,494,\n", "2", &[1]),
    ("\"a\"\t\"hz\"\n\"x\"\t440\t\n\"y\"\t494\t\n", "hz", &[1]),
    ("Take 2\nhz, a\n440, x,\n494, y,\n", "1", &[1, 2]),
    // Comments.
    ("Take two\n## left\n440\n494\n", "1", &[1]),
    ("name,hz\n#1,440\n# b,494\n", "hz", &[1]),
    ("# a,440\nb,494\n", "2", &[]),
    ("# a,1\n#b,2\nc,440\n#d,3\ne,494\n", "2 comment=true", &[]),
    ("#name,hz\na,440\n# b,3\nc,494\n", "hz comment=true", &[1]),
    ("hz\n440\n# a \"note\n494\n", "hz comment=true", &[1]),
    ("# a,440\n#,494\n", "2 comment=false", &[]),
    ("# rate,44100\nt,hz\n0,440\n1,494\n", "2", &[1, 2]),
    ("##v 3\nc\t.\t440\n###\n##region c 1 9\n#note\nc\t.\t494\n###\n", "3", &[]),
    // Headers.
    (",0\na,440\nb,494\n", "2 header=true", &[1]),
    ("# a note\n0\n440\n494\n", "1 header=true", &[2]),
    (",440\nb,494\n", "2 header=false", &[]),
    ("[s];[Hz]\r\n0;440\r\n1;494\r\n", "[hz]", &[1]),
    ("[1],[-]\n0,440\n1,494\n", "[-]", &[1]),
    ("{0A-1B},440\n{0A-1C},494\n", "2", &[]),
    ("[Hz]\n440\n494\n", "1", &[1]),
    ("\u{feff}\"a\",\"hz\"\n1,440\n\u{feff}\"a\",\"hz\"\r\n2,494\n\"a\",\"hz\"\n", "2", &[1, 3, 5]),
    ("hz\n440\nhz\n494\n", "hz", &[1, 3]),
    // Counts and totals.
    ("hz\n440\n494\n(2 rows)\n", "hz", &[1, 4]),
    ("a|hz\nx|440\n(1 row)\na|hz\ny|494\n(1 row)\n", "2", &[1, 3, 4, 6]),
    ("a,hz\nx,440\ny,494\n\n(2 row(s) affected)\n", "hz", &[1, 4, 5]),
    ("a,hz\nx,440\nTotal,494\n", "hz", &[1]),
    ("a,hz\nx,440\nTotal recall,494\n", "hz", &[1]),
    // Quotes and backslashes.
    ("hz, a, b\n440, \"x, y\" , 1\n494,  \"z\n1\", 2\n", "1", &[1]),
    ("hz\ta\n440\t\"x\n494\ty\n", "hz quotes=false", &[1]),
    ("a,hz,b\nC:\\x\\,440,1\n\"C:\\y\\\",494,2\n", "2", &[1]),
    ("C:\\x\\,440,1\nC:\\y\\,494,2\n", "2 quotes=true", &[]),
    ("440,\"{\\\"a\\\":1,\\\"b\\\":2}\"\n494,\"{\\\"a\\\":1,\\\"b\\\":3}\"\n", "1", &[]),
    // The names of rows, as R writes them.
    ("hz v\n1 440 7\n2 494 8\n", "hz", &[1]),
    ("hz;v\na;440;7\nb;494;\n", "hz", &[1]),
    ("hz\n1\t440\n2\t494\n", "hz", &[1]),
    ("\"hz\"\n\"1\" 440\n\"2\" 494\n", "hz", &[1]),
    ("\"hz\"|\"v\"\n\"1\"|440|7\n\"2\"|494|8\n", "2", &[1]),
    ("hz\tv\n3\t440\t7\n12\t494\t8\n", "hz", &[1]),
    ("hz\n1 440\n2 494\n", "hz delimiter=space", &[1]),
    ("\"hz\";\"v\"\n\"1\";440;\n\"2\";494;\n", "hz", &[1]),
    ("\"id\";\"hz\"\n\"1\";\"440\";\n\"2\";\"494\";\n", "hz", &[1]),
    // Annotations, line ends, and titles above a header that is given.
    ("#group,false\n#default,\n,hz\n,440\n\n#group,false\n#default,\n,hz\n,494\n", "hz", &[3, 5, 8]),
    ("hz\r\r\n440\r\r\n494\r\r\n", "1", &[1]),
    ("hz\n440\n# a note\n494\n", "hz", &[1]),
    ("Sales,,\nname,2026,2025\na,440,1\nb,494,2\n", "2 header=true", &[1, 2]),
    ("Sales\nIn euros\n\nname;2026\na;440\nb;494\n", "2 header=true", &[1, 2, 4]),
    ("Sales report\nname 2025 2026\na 440 1\nb 494 2\n", "2 header=true", &[1, 2]),
    ("0,1\n440,5\n494,6\n", "1 header=true", &[1]),
    // Numbers that are kept as text.
    ("=\"a\",=\"hz\"\n=\"x\",=\"440\"\ny,\"=\"\"494\"\"\"\n", "hz", &[1]),
    ("a,hz\nx,'440\ny,\"\t494\"\n", "hz", &[1]),
];

#[test]
fn the_one_reading_that_makes_sense_is_taken() {
    for &(text, options, skipped) in READ {
        let found = outcome(table(text, options)).map(|input| (input.queries, input.skipped));
        let (values, lines) = found.unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(values, [440, 494], "{text:?}");
        assert_eq!(lines.lines(), skipped, "{text:?}");
    }
}

/// Each is a table, its options, the line of its refusal, and words of the cause.
#[rustfmt::skip]
const REFUSED: &[(&str, &str, usize, &str)] = &[
    ("name,hz,note\nA,1,500,\nB,900,\n", "hz", 2, "4 cells"),
    ("hz,note\n900,x\n1,500,\n", "hz", 3, "3 cells"),
    ("name,hz\nA,440,\nB,1,500,\n", "hz", 3, "4 cells"),
    ("t hz\n1 440\n494\n", "t", 3, "1 cell,"),
    ("a,hz\nx,440\ny,494\n\nGRAND TOTAL:,934\n", "hz", 5, "totals"),
    ("hz;a;b\n440;x;y\n494;x;z\n934;Both;Summe\n", "1", 4, "totals"),
    ("a,hz\nAll,934\nx,440\ny,494\n", "hz", 2, "totals"),
    ("a,hz\nx,1\ny,2\nSubtotal,3\nz,9\n", "hz", 4, "totals"),
    ("a,hz\nx,1\nx Total,1\ny,4\ny Total,4\nGrand Total,5\n", "hz", 3, "totals"),
    ("a,hz\nx,1\nx sum,1\ny,4\ny sum,4\nGrand Total,5\n", "hz", 6, "totals"),
    ("r,hz\nNorth,440\nNorth,494\nNorth Total,934\n", "hz", 4, "totals"),
    ("start end label\n10 20 take one\n30 40 take two\n", "start delimiter=space", 2, "4 cells"),
    ("start;end\n10;20;a\n30;40;b\n", "start", 2, "3 cells"),
    ("start;end\nx;20;5\nx;40;6\n", "start", 2, "3 cells"),
    ("Frequenz\n430,75\n450,25\n", "1 header=true", 2, "no separators"),
    ("Frequenz (Hz, gemessen)\n430,75\n450,25\n", "1", 2, "fraction"),
    ("hz\tt\n440\tline\\\n12\n494\tx\n", "hz", 3, "backslash"),
    ("hz,j\n440,\"{\\\"a\\\":1,\\\"b\\\":2}\"\n", "hz", 2, "backslash"),
    ("hz\n1,500\n2,300\n", "1", 2, "grouped"),
    ("hz\n1 500\n2 300\n", "1", 2, "grouped"),
    ("hz\n1 500\n2 300\n", "hz", 2, "grouped"),
    ("Preis\n4,75 €\n5,25 €\n", "1", 2, "not a number"),
    ("hz,v\n1,500,7\n2,300,8\n", "hz", 2, "3 cells"),
    ("hz,v\n1,500,7\n2,300,8\n", "1", 2, "3 cells"),
    ("hz,v\n440,a\n494,b,,,,\n", "hz", 3, "6 cells"),
    ("hz\nabout 440\n~ 450\n494\n", "1", 2, "not a number"),
    ("id,hz\na,440\n#b,\nc,494\n", "hz", 3, "missing"),
    ("id,hz\na,440\n#2,oops\n", "hz", 3, "not a number"),
    ("#1,x,440\nb,494\nc,523\n", "2", 1, "3 cells"),
    ("a\\|b|5|440\nc\\|d|6|494\n", "3", 1, "backslash"),
    ("hz|n|t\n440|5|a\\|b\n", "hz", 2, "4 cells"),
    ("a,hz\n\"x\\\"y\",440\n\"x\\\",y\",494\n", "hz", 3, "backslash"),
    ("a|hz\nx|440\n(2 rows)\n", "hz", 3, "does not match"),
    ("hz\n440\n\n(2 rows)\n", "hz", 4, "does not match"),
    ("a,hz\nx,440\nhz,a\n494,y\n", "hz", 3, "not a number"),
    ("a,hz\nx,=\"\"\n", "hz", 2, "missing"),
    ("a,hz\nx,440\n", "2 header=false", 1, "not a number"),
    ("a,hz\nx,440\n# a note\n", "hz comment=false", 3, "missing"),
    ("ts,a\n2026-01-05T10:00:00Z,x\n", "ts", 2, "recipes.md#convert-times-and-decimals"),
    ("ts\n2026-01-05 10:00:00\n", "1", 2, "recipes.md#convert-times-and-decimals"),
];

#[test]
fn a_row_that_may_be_misread_is_refused() {
    for &(text, options, line, words) in REFUSED {
        let source = table(text, options);
        check(source, Batch, AUTOTUNE, &Malformed(words));
        assert_eq!(outcome(source).unwrap_err().line, Some(line), "{text:?}");
    }
}

#[test]
fn of_two_readings_neither_is_taken_and_the_option_is_named() {
    for (text, column, option) in [
        ("a,1,x;2\nb,3,y;4\n", "2", "delimiter"),
        ("a|1|x;2\nb|3|y;4\n", "2", "delimiter"),
        ("tags,hz\n1;2;3,440\n4;5;6,494\n", "2", "delimiter"),
        ("1 500\n2 300\n", "1", "delimiter"),
        ("0,5 440\n1,5 494\n", "1", "delimiter"),
        (",0\n0,440\n1,494\n", "2", "header"),
        ("\t0\t1\na\t440\t5\n", "3", "header"),
        (",2025,2026\na,440,5\nb,494,6\n", "2", "header"),
        ("name,id,2026\na,1,440\nb,2,494\n", "3", "header"),
        ("time,0\n1,440\n2,494\n", "2", "header"),
        ("2024,2025,2026\n440,450,460\n", "1", "header"),
        ("Sales, net\nname,2026,2025\na,440,5\n", "3", "header"),
        ("Sales,,\n2024,2025,2026\n440,450,460\n", "1", "header"),
        ("a\thz\n\"\t440\nb\t494\n\"\t523\n", "hz", "quotes"),
        ("a\tb\thz\tc\n\"\t\"\t440\t5\n", "hz", "quotes"),
        ("hz\ta\n440\t\"x\n494\ty\n", "hz", "quotes"),
        ("0,120,0,7|7\n", "2", "delimiter"),
        ("May 5, 2026\na,440\nb,494\n", "2", "header"),
        ("# May 5, 2026\na,440\nb,494\n", "2", "comment"),
        ("a 440\nb 494\n| 523\n", "2", "delimiter"),
        ("a\t\t5\nb\t\t6\n", "2", "delimiter"),
        ("hz,name\n440,a\n# 494,b\n", "hz", "comment"),
        (",hz\n,440\n\n#default,0\n,hz\n,494\n", "hz", "comment"),
        ("t\ta\tb\n1\tx\t\"The\n2\ty\n3\tz\tboat\"\n", "t", "quotes"),
    ] {
        let error = outcome(table(text, column)).expect_err(text);
        assert_eq!(error.field, Some(option), "{text:?}: {error}");
        let detail = error.to_string();
        let (_, remedy) = detail.rsplit_once(". ").unwrap();
        assert!(remedy.starts_with(&format!("Use ?{option}=")), "{error}");
    }
}

#[test]
fn a_label_that_every_row_has_is_no_total() {
    let source = table("at,cpu\n10,all\n20,all\n30,all\n", "at");
    check(source, Batch, AUTOTUNE, &Reads(&[], None, &[10, 20, 30]));
}

#[test]
fn a_header_alone_is_an_empty_batch() {
    for text in [
        "a,hz\n",
        "a;hz",
        "[s],hz\n",
        "a hz\n",
        "Take two\na\thz\n\n",
        "a|hz\n(0 rows)\n",
    ] {
        for column in ["hz", "2"] {
            let source = table(text, column);
            check(source, Batch, AUTOTUNE, &Reads(&[], None, &[]));
            check(source, Instance, AUTOTUNE, &Malformed("no row"));
        }
    }
}

#[test]
fn comments_do_not_count_as_titles() {
    let directives = "##contig=<ID=a,length=5>\n".repeat(5000);
    let text = directives + "#CHROM\tPOS\tALT\na\t440\tC,G\na\t494\tT,A\n";
    for column in ["pos", "2"] {
        let both = Reads(&[], None, &[440, 494]);
        check(table(&text, column), Batch, AUTOTUNE, &both);
    }
    let columns = outcome(guessed(&text)).unwrap_err().help.columns;
    assert_eq!(columns, ["#CHROM", "POS", "ALT"]);
    for comment in ["##\n", "#gain,3\n"] {
        let text = comment.repeat(5000) + "a,b,hz\nx,y,440\nx,y,494\n";
        let both = Reads(&[], None, &[440, 494]);
        check(table(&text, "hz"), Batch, AUTOTUNE, &both);
        check(table(&text, "3"), Batch, AUTOTUNE, &both);
    }
}

#[test]
fn an_option_needs_a_column() {
    let mut source = table("0\n440\n", "1 header=true");
    source.column = None;
    assert_eq!(outcome(source).unwrap_err().help.columns, ["0"]);
}

#[test]
fn appending_changes_no_other_byte() {
    #[rustfmt::skip]
    let rows = [
        ("hz\n4", "hz", "n", "hz,n\n4,-4"),
        ("a;hz\n", "hz", "n;\"", "a;hz;\"n;\"\"\"\n"),
        ("a|4\r# b\r\rc|5\r", "2", "n", "a|4|-4\r# b\r\rc|5|-5\r"),
        ("hz,a,b\n4\n,,\n5,x,y\n", "hz", "n", "hz,a,b,n\n4,,,-4\n,,,\n5,x,y,-5\n"),
        ("hz,a\n4,x,\n5,y,\n", "hz", "n", "hz,a,,n\n4,x,,-4\n5,y,,-5\n"),
        ("T,\n\"hz\"\n\"1\",4\n", "hz", "n", "T,,\n\"hz\",n\n\"1\",4,-4\n"),
        ("hz\r\r\n4,00\r\r\n", "hz", "n", "hz;n\r\r\n4,00;-4\r\r\n"),
        ("hz\n4\nhz\n5\n(2 rows)\n", "hz", "n", "hz,n\n4,-4\nhz,n\n5,-5\n(2 rows)\n"),
        ("# hz t\n4  0.5\n", "1", "a b", "# hz t \"a b\"\n4  0.5 -4\n"),
        ("\u{feff}sep=;\r\nhz\r\n4\r\n", "hz", "é", "\u{feff}sep=;\r\nhz;é\r\n4;-4\r\n"),
    ];
    for (text, column, name, expected) in rows {
        let output = appended(table(text, column), name).unwrap();
        assert_eq!(str::from_utf8(&output).unwrap(), expected);
    }
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let text = utf16("\u{feff}🎵\thz\né\t4\n", bytes);
        let expected = utf16("\u{feff}🎵\thz\tn\né\t4\t-4\n", bytes);
        assert_eq!(appended(table(&text, "hz"), "n").unwrap(), expected);
    }
    let open = appended(table("hz,a\n4,\"x\n", "hz"), "n").unwrap_err();
    assert_eq!(open.line, Some(2));
}

#[test]
fn appending_refuses_what_it_cannot_keep_or_name() {
    let surrogate = [
        utf16("\u{feff}hz,a\n4,", u16::to_le_bytes),
        vec![0, 0xd8, b'\n', 0],
    ]
    .concat();
    let rows: [(&[u8], &str, &str); 4] = [
        (&surrogate, "n", "not valid UTF-16"),
        (b"hz,a\n4,\xe9\n", "é", "not UTF-8"),
        (b"hz,a\n4,x\n", "A", "already"),
        (b"hz,a\n4,\0\n", "a", "already"),
    ];
    for (bytes, name, words) in rows {
        let error = appended(table(bytes, "hz"), name).unwrap_err();
        assert!(error.cause.contains(words), "{error}");
    }
}

#[test]
fn short_rows_are_filled_up_a_small_piece_at_a_time() {
    let text = format!("hz{}\n{}", ",a".repeat(999), "4\n".repeat(5000));
    let (mut longest, mut output) = (0, Vec::new());
    let emit = |piece: &[u8]| {
        longest = longest.max(piece.len());
        output.extend(piece);
        Ok::<(), ()>(())
    };
    let decoded = Decoded::new(text.as_bytes().into());
    let source = table(&text, "hz");
    let (_, appender) = read_to_append(&decoded, &source, PROBLEMS[AUTOTUNE], "n").unwrap();
    appender.write(&Vec::from_iter(0..5000), emit).unwrap();
    assert!(longest < 1 << 20 && output.len() > 4 << 20);
    let answers = super::read(&table(&output, "n"), Batch, PROBLEMS[AUTOTUNE]).unwrap();
    assert!(answers.queries.into_iter().eq(0..5000));
}

#[test]
fn any_number_of_titles_past_the_limit_is_named_as_the_cause() {
    for count in [1001, 2000, 50_000] {
        for (title, column) in [
            ("Title\n", "hz"),
            ("Title\n", "2"),
            ("Take 2\n", "hz"),
            ("a, b\n", "2"),
        ] {
            let text = title.repeat(count) + "t,hz\n0,440\n";
            check(
                table(&text, column),
                Batch,
                AUTOTUNE,
                &Malformed("at most 1000 titles"),
            );
        }
    }
}

#[test]
fn a_nul_in_another_column_does_not_hide_the_cause() {
    let error = outcome(table("a,hz\n\0,x\n", "hz")).unwrap_err();
    assert_eq!(error.line, Some(2), "{error}");
    let error = outcome(table("a\0,\0h\0z\0\n\0", "hz")).unwrap_err();
    assert!(error.cause.contains("NUL bytes"), "{error}");
}

#[test]
fn a_lone_row_that_starts_as_a_comment_is_not_taken_for_a_header() {
    let body = "remark|hz\n#\t;;2;2|440\n";
    assert!(outcome(table(body, "2")).is_err());
    assert_eq!(outcome(table(body, "hz")).unwrap().queries, [440]);
}
