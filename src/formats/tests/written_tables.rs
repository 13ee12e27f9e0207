//! Tables as programs write them, made from a seed, so that their values are known.

use fastrand::Rng;

use super::table_rules::{appended, outcome, table};

/// Cells that no table is the less tidy for.
const WORDS: &[&str] = &[
    "ann",
    "Bob",
    "Zoë",
    "north",
    "x_1",
    "ok",
    "jobs_total",
    "A4",
];

/// Other text is made of these.
#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    "a", "Lee", "hz", "7", "440", "2025", "0,5", "1.5", "NA", "Total", " ", " ", ",", ", ", ";",
    "|", "\t", "\"", "\n", "#", "# ", "\\", "'", "é", "(2 rows)", "-", "2026-01-05",
];

#[rustfmt::skip]
const TITLES: &[&str] = &[
    "Report", "Sales report", "Take 2", "Left, loud", "Exported on Jan 5, 2026", "2026 results",
    "The pitch of each note in hz", "Site: A; run: 7", "North | South", "hz, by take", "Frequencies (Hz)",
];

const COMMENTS: &[&str] = &[
    "# a, b, c, d; 1; 2; 3; e, f, g, h",
    "##v=\"3",
    "# made by hand",
];

#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Value,
    Word,
    Index,
    Decimal,
    Date,
    AnyText,
}

/// How one program writes a table.
struct Style {
    delimiter: char,
    ending: &'static str,
    quotes_all_text: bool,
    has_decimal_commas: bool,
    /// What follows the digits of a value.
    zeros: &'static str,
}

impl Style {
    fn new(rng: &mut Rng) -> Self {
        let has_decimal_commas = rng.usize(..4) == 0;
        let zeros = if has_decimal_commas { ",00" } else { ".0" };
        Self {
            delimiter: pick(rng, &[',', ',', ';', '\t', '|', ' ']),
            ending: pick(rng, &["\n", "\n", "\r\n", "\r", "\r\r\n"]),
            quotes_all_text: rng.usize(..4) == 0,
            has_decimal_commas,
            zeros: pick(rng, &["", "", "", zeros]),
        }
    }

    fn number(&self, digits: String) -> String {
        if digits.contains(self.delimiter) {
            format!("\"{digits}\"")
        } else {
            digits
        }
    }

    fn text(&self, text: &str) -> String {
        let is_unclear = self.delimiter == ' ' && (text.is_empty() || text.contains(['\t', '#']));
        if self.quotes_all_text || is_unclear || text.contains([self.delimiter, '"', '\n']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text.to_owned()
        }
    }

    fn cell(&self, rng: &mut Rng, filling: Filling, row: usize, value: i64) -> String {
        let mark = if self.has_decimal_commas { ',' } else { '.' };
        match filling {
            Filling::Value => self.number(format!("{value}{}", self.zeros)),
            Filling::Word => self.text(pick(rng, WORDS)),
            Filling::Index => row.to_string(),
            Filling::Decimal => self.number(format!("{}{mark}{}", rng.u8(..), rng.u8(..))),
            Filling::Date => format!("2026-01-{:02}", rng.u8(1..29)),
            Filling::AnyText => self.text(&String::from_iter(
                (0..rng.usize(..6)).map(|_| pick(rng, SCRAPS)),
            )),
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

struct Written {
    text: String,
    values: Vec<i64>,
    /// The place of the column `hz`, from 1.
    place: usize,
    has_header: bool,
    /// Whether it has no titles and no free text, and a header if anything else is in doubt.
    is_tidy: bool,
    /// Whether each line of some row that spans several would be a row by itself.
    hides_rows: bool,
}

fn write(rng: &mut Rng) -> Written {
    use Filling::*;
    let style = Style::new(rng);
    let delimiter = style.delimiter.to_string();
    let width = rng.usize(1..6);
    let index = rng.usize(..width);
    let mut fillings =
        Vec::from_iter((0..width).map(|_| pick(rng, &[Word, Index, Decimal, Date, AnyText])));
    fillings[index] = Value;
    let has_header = rng.usize(..4) > 0;

    let mut lines = Vec::new();
    let has_comment = rng.usize(..6) == 0;
    if has_comment {
        lines.push(pick(rng, COMMENTS).to_owned());
    }
    let titles = pick(rng, &[0, 0, 0, 1, 1, 2]);
    let is_padded = rng.bool() && style.delimiter != ' ';
    for _ in 0..titles {
        let title = pick(rng, TITLES);
        // With no header below it, such a title is byte for byte a row of another table.
        if !has_header && style.delimiter == ' ' && could_be_row(title, ' ', width, index) {
            continue;
        }
        let padding = delimiter.repeat(width - 1);
        lines.push(if is_padded {
            style.text(title) + &padding
        } else {
            title.to_owned()
        });
        if rng.usize(..4) == 0 {
            lines.push(if is_padded { padding } else { String::new() });
        }
    }
    if has_header {
        let name = |at| {
            if at == index {
                "hz"
            } else {
                ["id", "name", "when", "note", "x"][at]
            }
        };
        lines.push(Vec::from_iter((0..width).map(|at| style.text(name(at)))).join(&delimiter));
    }

    // A few tables are long enough to be cut into chunks.
    let count = if rng.usize(..1000) == 0 {
        10_000
    } else {
        rng.usize(1..8)
    };
    let shift = pick(rng, &[2, 30, 50, 54]);
    let values = Vec::from_iter((0..count).map(|_| rng.i64(-(1 << 60)..) >> shift));
    let mut hides_rows = false;
    for (row, &value) in values.iter().enumerate() {
        let cells = fillings
            .iter()
            .map(|&filling| style.cell(rng, filling, row, value));
        let line = Vec::from_iter(cells).join(&delimiter);
        hides_rows |= line.contains('\n')
            && line
                .lines()
                .all(|part| could_be_row(part, style.delimiter, width, index));
        lines.push(line);
    }
    let is_plain = !fillings.contains(&AnyText) && titles == 0 && (has_header || !has_comment);
    let may_be_grouped = style.delimiter == ' ' || style.has_decimal_commas;
    Written {
        text: lines.join(style.ending) + style.ending,
        values,
        place: index + 1,
        has_header,
        is_tidy: is_plain && (has_header || !may_be_grouped),
        hides_rows,
    }
}

fn could_be_row(line: &str, delimiter: char, width: usize, index: usize) -> bool {
    let cells = match delimiter {
        ' ' => Vec::from_iter(line.split_whitespace()),
        _ => Vec::from_iter(line.split(delimiter)),
    };
    let is_empty = cells
        .iter()
        .all(|cell| cell.trim_matches([' ', '\t', '"']).is_empty());
    is_empty || cells.len() == width && cells[index].contains(|c: char| c.is_ascii_digit())
}

/// Reads the column `hz` of a table, and says what is wrong with the outcome.
fn fault(written: &Written, column: &str, may_be_refused: bool) -> Option<String> {
    let source = table(&written.text, column);
    let input = match outcome(source) {
        Ok(input) => input,
        Err(_) if may_be_refused => return None,
        // That is the rule for such a table, and the option must settle it.
        Err(error) if written.hides_rows && error.field == Some("quotes") && column == "hz" => {
            return fault(written, "hz quotes=true", false);
        }
        Err(error) => return Some(format!("refused: {error}")),
    };
    if input.queries != written.values {
        return Some(format!("misread as {:?}", input.queries));
    }
    if column != "hz" {
        return None;
    }
    // The answers are minus the values, and must be a column of the new table.
    let output = appended(source, "n").unwrap();
    let answers = outcome(table(&output, "n quotes=true"));
    let negated = Vec::from_iter(written.values.iter().map(|value| -value));
    let answers = answers.map(|input| input.queries);
    (answers.as_ref() != Ok(&negated)).then(|| format!("appended as {answers:?}"))
}

/// The variable `TABLES` sets how many are tried.
#[test]
fn none_is_misread_and_none_is_refused_by_name_or_if_it_is_tidy() {
    let count = std::env::var("TABLES").map_or(4000, |count| count.parse().unwrap());
    let mut faults = Vec::new();
    for seed in 0..count {
        let written = write(&mut Rng::with_seed(seed));
        let place = written.place.to_string();
        let by_name = written.has_header.then_some(("hz", false));
        for (column, may_be_refused) in by_name.into_iter().chain([(&*place, !written.is_tidy)]) {
            if let Some(fault) = fault(&written, column, may_be_refused) {
                let start = &written.text[..written.text.floor_char_boundary(200)];
                faults.push(format!(
                    "{seed}: column {column} of {start:?} is {fault:.200}"
                ));
            }
        }
    }
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults.join("\n")
    );
}
