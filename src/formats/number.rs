//! The one reader of numbers, for JSON, text and URLs. It is exact: nothing passes through a float.

use super::blanks;
use super::refusal::quote;
use crate::error::{Code, Error};

const MINUS_SIGN: &[u8] = "\u{2212}".as_bytes();

/// Why some text is not an integer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// No number at all.
    Word,
    /// Empty, or some program's word for no value.
    Missing,
    /// Not whole.
    Fraction,
    /// It has a separator among its digits, which may mark thousands or decimals.
    Grouped,
    /// It has an exponent, and its last digits may have been dropped.
    Rounded,
    /// Whole, but beyond 64 bits.
    Huge,
}

impl Flaw {
    /// The refusal of `text`, which has this flaw.
    pub fn refusal(self, text: &[u8]) -> Error {
        const RECIPE: &str = "See docs/recipes.md#convert-times-and-decimals";
        let shown = match text {
            [] => "an empty entry".to_owned(),
            _ => quote(text),
        };
        let error = |fault: &str| Error::malformed(format!("{shown} {fault}"));
        match self {
            _ if is_date(text) => error("is a date or a time")
                .advise("turn it into an integer")
                .note(RECIPE),
            Self::Word => error("is not a number")
                .advise("write integers in plain digits, such as 440 or -12"),
            Self::Missing => error("is a missing value").advise("leave it out or fill it in"),
            Self::Fraction => error("is a fraction")
                .advise("scale the values to whole units, such as cents or millihertz")
                .note(RECIPE),
            Self::Grouped => error("has grouped digits or is a fraction")
                .advise("write whole units, with no separator inside a number")
                .note(RECIPE),
            Self::Rounded => error("may be a rounded display that has lost its last digits")
                .advise("write all its digits, with no point or exponent")
                .advise_on_file("save the numbers in full (printf: %d, R: options(scipen = 99))"),
            Self::Huge => Error::new(Code::Invalid, format!("{shown} is out of range"))
                .advise("values lie within ±10^18, and Autotune's within ±4·10^18"),
        }
    }
}

/// Reads a number as a person or a spreadsheet writes it, refusing what could mean two things.
#[inline]
pub fn written(text: &[u8]) -> Result<i64, Flaw> {
    match plain(text) {
        Some(value) => Ok(value),
        None => written_decimal(text),
    }
}

/// The usual case, at a fraction of the cost: up to 18 digits, which cannot overflow.
#[inline]
fn plain(text: &[u8]) -> Option<i64> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let size = digits.iter().try_fold(0, |size, digit| {
        digit
            .is_ascii_digit()
            .then(|| 10 * size + i64::from(digit - b'0'))
    })?;
    let is_negative = digits.len() < text.len();
    Some(if is_negative { -size } else { size })
}

fn written_decimal(text: &[u8]) -> Result<i64, Flaw> {
    let decimal = Decimal::split(text).ok_or_else(|| diagnose(text))?;
    if decimal.could_be_thousands() {
        return Err(Flaw::Grouped);
    }
    let value = decimal.value()?;
    let lacks_units = decimal.exponent > decimal.decimals() as i128;
    if lacks_units && (decimal.is_display() || decimal.is_inexact_float(value)) {
        Err(Flaw::Rounded)
    } else {
        Ok(value)
    }
}

/// Reads a JSON number, in which a point never marks thousands.
pub fn json(text: &[u8]) -> Result<i64, Flaw> {
    let decimal = Decimal::split(text).ok_or_else(|| diagnose(text))?;
    let is_json = text.is_ascii()
        && matches!(text, [b'-' | b'0'..=b'9', ..])
        && matches!(decimal.whole, [b'0'] | [b'1'..=b'9', ..])
        && decimal.fraction != Some(&[]);
    if !is_json {
        return Err(Flaw::Word);
    }
    let value = decimal.value()?;
    if decimal.is_inexact_float(value) {
        Err(Flaw::Rounded)
    } else {
        Ok(value)
    }
}

/// Reads the URL parameter or flag `name`.
pub fn integer(name: &str, text: &str) -> Result<i64, Error> {
    let value = written(blanks::trim(text.trim().as_bytes()));
    value.map_err(|flaw| flaw.refusal(text.as_bytes()).at(name))
}

/// Whether this is how some program writes "no value".
pub fn is_missing(text: &[u8]) -> bool {
    const WORDS: &str = "nan nat na n/a n.a. na_integer_ na_real_ null \\n ᴺᵁᴸᴸ none nil nothing \
        missing undef undefined inf infinity ∞ ? #nv";
    let (_, text) = split_sign(text);
    let word = match text {
        [b'<', word @ .., b'>'] | [b'(', word @ .., b')'] | [b'[', word @ .., b']'] => word,
        _ => text,
    };
    let is_word = |known: &str| word.eq_ignore_ascii_case(known.as_bytes());
    text.is_empty() || WORDS.split_ascii_whitespace().any(is_word) || is_spreadsheet_error(text)
}

/// Whether the text starts as a date or a time of day does: `2026-01-05T10:00Z`, `5/1/26`, `10:00`.
pub fn is_date(text: &[u8]) -> bool {
    let (first, [mark, rest @ ..]) = split_digits(text) else {
        return false;
    };
    let (second, rest) = split_digits(rest);
    let (third, _) = split_digits(rest.strip_prefix(&[*mark]).unwrap_or_default());
    matches!(
        (mark, first.len(), second.len(), third.len()),
        (b'-' | b'/' | b'.', 4, 1..=2, 1..=2)
            | (b'-' | b'/' | b'.', 1..=2, 1..=2, 2 | 4)
            | (b':', 1..=2, 2, _)
            | (b'T', 8, 2.., _)
    )
}

fn is_spreadsheet_error(text: &[u8]) -> bool {
    match text {
        // `#REF!`, `#NAME?` and LibreOffice's `Err:502`.
        [b'#', .., b'!' | b'?'] | [b'E', b'r', b'r', b':', _, _, _] => true,
        // `#N/A`, in Latin letters or Cyrillic.
        [b'#', _, b'/', _] | [b'#', 0xd0, _, b'/', 0xd0, _] => true,
        // The display of a number that is too wide for its column.
        _ => text.iter().all(|&byte| byte == b'#'),
    }
}

/// Names the flaw of text that is not a decimal.
fn diagnose(text: &[u8]) -> Flaw {
    if is_missing(text) {
        Flaw::Missing
    } else if has_marks_among_digits(text) {
        Flaw::Grouped
    } else {
        Flaw::Word
    }
}

/// `1,500` or `1'500`, or digits around a space in any encoding.
fn has_marks_among_digits(text: &[u8]) -> bool {
    let (_, unsigned) = split_sign(text);
    let is_digit_or_mark =
        |c: char| c.is_ascii_digit() || c.is_whitespace() || ",.'’_\u{fffd}".contains(c);
    matches!(unsigned, [b'0'..=b'9', .., b'0'..=b'9'])
        && unsigned.len() < 64
        && String::from_utf8_lossy(unsigned)
            .chars()
            .all(is_digit_or_mark)
}

/// A number taken apart: `-12.50e3`.
struct Decimal<'a> {
    negative: bool,
    /// The digits before the point.
    whole: &'a [u8],
    /// The digits after the point, if there is a point.
    fraction: Option<&'a [u8]>,
    /// As written, from the `e` on.
    suffix: &'a [u8],
    /// The power of ten, which is 0 if none is written. It stops growing far beyond any use.
    exponent: i128,
}

impl<'a> Decimal<'a> {
    fn split(text: &'a [u8]) -> Option<Self> {
        let (negative, rest) = split_sign(text);
        let (whole, rest) = split_digits(rest);
        let (fraction, suffix) = match rest.strip_prefix(b".").map(split_digits) {
            Some((fraction, suffix)) => (Some(fraction), suffix),
            None => (None, rest),
        };
        let exponent = match suffix {
            [] => 0,
            [b'e' | b'E', rest @ ..] => {
                let (negative, rest) = split_sign(rest);
                let (digits @ [_, ..], []) = split_digits(rest) else {
                    return None;
                };
                let size = i128::from(append_digits(0, digits).unwrap_or(u64::MAX));
                if negative { -size } else { size }
            }
            _ => return None,
        };
        let decimal = Self {
            negative,
            whole,
            fraction,
            suffix,
            exponent,
        };
        (whole.len() + decimal.decimals() > 0).then_some(decimal)
    }

    fn decimals(&self) -> usize {
        self.fraction.map_or(0, <[u8]>::len)
    }

    /// Linear in the text, however large the exponent is.
    fn value(&self) -> Result<i64, Flaw> {
        // The value is the digits of `whole` and `fraction` together, times ten to the `scale`.
        let fraction = trim_zeros(self.fraction.unwrap_or_default());
        let whole = if fraction.is_empty() {
            trim_zeros(self.whole)
        } else {
            self.whole
        };
        let scale =
            self.exponent + (self.whole.len() - whole.len()) as i128 - fraction.len() as i128;
        if whole.is_empty() && fraction.is_empty() {
            return Ok(0);
        }
        if scale < 0 {
            return Err(Flaw::Fraction);
        }
        let fit = || {
            let digits = append_digits(append_digits(0, whole)?, fraction)?;
            let size = digits.checked_mul(10u64.checked_pow(scale.try_into().ok()?)?)?;
            if self.negative {
                0i64.checked_sub_unsigned(size)
            } else {
                size.try_into().ok()
            }
        };
        fit().ok_or(Flaw::Huge)
    }

    /// `1.000` is one in London and a thousand in Berlin.
    fn could_be_thousands(&self) -> bool {
        self.decimals() == 3 && self.suffix.is_empty() && is_leading_group(self.whole)
    }

    /// Whether it is written as a float, which cannot hold each integer as large as its `value`.
    /// One as short as `1.5e18` is taken to be typed.
    fn is_inexact_float(&self, value: i64) -> bool {
        const TYPED_DIGITS: usize = 5;
        let is_float = self.fraction.is_some() || !self.suffix.is_empty();
        is_float
            && value.unsigned_abs() > 1 << 53
            && self.whole.len() + self.decimals() > TYPED_DIGITS
    }

    /// Whether it is in the spelling of a program that rounds for display.
    fn is_display(&self) -> bool {
        let decimals = self.decimals();
        match self.suffix {
            // A spreadsheet's `1.23E+11`.
            [b'E', b'+', ..] => decimals > 0,
            // Java writes `1.234561E7`, with every digit that the number has.
            [b'E', b'1'..=b'9', ..] => false,
            // So does Julia, with `e7`, except that its short display has six digits.
            [b'e', b'1'..=b'9', ..] => decimals == 5,
            // printf's `1.23457e+06`.
            _ => decimals >= 5,
        }
    }
}

/// Whether cells could be the groups of one number: `1,000,000`, `1 050.00` or India's `1,00,000`.
pub fn are_groups<'a>(mut cells: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut last_size = 0;
    let is_later = |cell| {
        last_size = split_digits(cell).0.len();
        last_size == 2 || last_size == 3
    };
    cells.next().is_some_and(is_leading_group) && cells.all(is_later) && last_size == 3
}

/// Whether the text is nothing but digits, and perhaps a sign.
pub fn is_digits(text: &[u8]) -> bool {
    matches!(split_digits(split_sign(text).1), ([_, ..], []))
}

/// Whether a number written in groups of three could start with this text, sign and all.
pub fn is_leading_group(text: &[u8]) -> bool {
    let (_, digits) = split_sign(text);
    matches!(digits, [b'1'..=b'9', ..])
        && digits.len() <= 3
        && digits.iter().all(u8::is_ascii_digit)
}

/// Whether the text is negative, and what follows its sign.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => text
            .strip_prefix(MINUS_SIGN)
            .map_or((false, text), |rest| (true, rest)),
    }
}

/// The digits that start the text, and the rest.
pub fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn trim_zeros(digits: &[u8]) -> &[u8] {
    let last = digits.iter().rposition(|&digit| digit != b'0');
    &digits[..last.map_or(0, |last| last + 1)]
}

fn append_digits(value: u64, digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(value, |value, digit| {
        value.checked_mul(10)?.checked_add(u64::from(digit - b'0'))
    })
}

#[cfg(test)]
mod tests {
    use super::Flaw::*;
    use super::*;

    #[test]
    fn reads_text_and_json() {
        let long = |tail: &str| format!("1{}{tail}", "0".repeat(1_000_000));
        let rows = [
            ("-0", Ok(0), Ok(0)),
            (
                "9007199254740993",
                Ok(9007199254740993),
                Ok(9007199254740993),
            ),
            ("9.007199254740993e15", Ok(9007199254740993), Err(Rounded)),
            ("9007199254740992.0", Ok(1 << 53), Ok(1 << 53)),
            ("-9007199254740994.0", Ok(-9007199254740994), Err(Rounded)),
            ("1.76760720075e+18", Err(Rounded), Err(Rounded)),
            ("1.76760720075E18", Err(Rounded), Err(Rounded)),
            ("176760720075e7", Err(Rounded), Err(Rounded)),
            ("1e17", Ok(10_i64.pow(17)), Ok(10_i64.pow(17))),
            ("1.5e18", Ok(15 * 10_i64.pow(17)), Ok(15 * 10_i64.pow(17))),
            ("-9223372036854775808", Ok(i64::MIN), Ok(i64::MIN)),
            ("4.000000000000000000e+00", Ok(4), Ok(4)),
            ("1.5e9", Ok(1_500_000_000), Ok(1_500_000_000)),
            ("1E+11", Ok(100_000_000_000), Ok(100_000_000_000)),
            ("1.234567E+06", Ok(1_234_567), Ok(1_234_567)),
            ("1200e-2", Ok(12), Ok(12)),
            ("0.05e2", Ok(5), Ok(5)),
            ("0.000", Ok(0), Ok(0)),
            ("1234.000", Ok(1234), Ok(1234)),
            ("0e99999999999999999999999", Ok(0), Ok(0)),
            (&long("e-1000000"), Ok(1), Ok(1)),
            ("+4", Ok(4), Err(Word)),
            ("007", Ok(7), Err(Word)),
            ("4.", Ok(4), Err(Word)),
            ("\u{2212}4", Ok(-4), Err(Word)),
            ("40e\u{2212}1", Ok(4), Err(Word)),
            ("440.000", Err(Grouped), Ok(440)),
            ("1.23457e+06", Err(Rounded), Ok(1_234_570)),
            ("1.23457e6", Err(Rounded), Ok(1_234_570)),
            ("1.23457E06", Err(Rounded), Ok(1_234_570)),
            ("1.23457E7", Ok(12_345_700), Ok(12_345_700)),
            ("1.234561e7", Ok(12_345_610), Ok(12_345_610)),
            ("1.5E+9", Err(Rounded), Ok(1_500_000_000)),
            ("1.500", Err(Grouped), Err(Fraction)),
            (".5", Err(Fraction), Err(Word)),
        ];
        for (text, as_text, as_json) in rows {
            let bytes = text.as_bytes();
            assert_eq!(
                (written(bytes), json(bytes)),
                (as_text, as_json),
                "{}",
                quote(bytes)
            );
        }
        let flawed: [(Flaw, &[&str]); 5] = [
            (
                Huge,
                &[
                    "9223372036854775808",
                    "-9223372036854775809",
                    "1e19",
                    "1e999999999",
                    &long(""),
                ],
            ),
            (
                Fraction,
                &[
                    "4.5",
                    "1e-999999999999999999999",
                    "4.0000000000000000001",
                    &long(".5"),
                ],
            ),
            (
                Grouped,
                &[
                    "1,500",
                    "1.000.000",
                    "1'000",
                    "1_000",
                    "1\u{a0}500",
                    "-1\u{202f}500",
                ],
            ),
            (
                Missing,
                &[
                    "", "NaN", "-inf", "N/A", "null", "None", "#N/A", "#REF!", "#NAME?", "####",
                ],
            ),
            (
                Word,
                &[
                    "four",
                    "0x10",
                    "4Hz",
                    "1e",
                    "e5",
                    ".",
                    "--4",
                    "4-5",
                    "2026-01-05",
                    "\u{ff14}",
                ],
            ),
        ];
        for (flaw, texts) in flawed {
            for text in texts.iter().map(|text| text.as_bytes()) {
                assert_eq!(
                    (written(text), json(text)),
                    (Err(flaw), Err(flaw)),
                    "{}",
                    quote(text)
                );
            }
        }
    }

    #[test]
    fn reads_url_parameters() {
        let read = |text| integer("pops", text);
        assert_eq!(read(" 1e9"), Ok(1_000_000_000));
        assert_eq!(read("").unwrap_err().code, Code::Malformed);
        let huge = read("1e30").unwrap_err();
        assert_eq!(huge.code, Code::Invalid);
        assert!(huge.to_string().contains("pops"));
    }
}
