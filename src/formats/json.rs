//! JSON bodies. They hold only integers and arrays of integers, so nothing here recurses.

use std::borrow::Cow;
use std::fmt::{self, Display};

use memchr::{memchr, memchr_iter, memchr2, memrchr};
use serde::de::IgnoredAny;

use super::blanks;
use super::input::Input;
use super::number::{self, Flaw};
use super::refusal::{quote, too_many};
use super::scan::{self, Spacing};
use super::source::{Shape, Source, TableOptions};
use crate::error::Error;
use crate::outline::Outline;
use crate::solvers::{MAX_COUNT, ParameterValue, Problem};

pub fn read(text: &[u8], source: &Source, shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let outline = Outline {
        object: source.wants_report && blanks::trim_lines_start(text).starts_with(b"{"),
        ..Outline::default()
    };
    match parse(text, shape, problem) {
        Ok(input) => Ok(Input { outline, ..input }),
        Err(mut error) => {
            error.help.outline = outline.object.then_some(outline);
            Err(error)
        }
    }
}

fn parse(text: &[u8], shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let mut parser = Parser {
        text,
        problem,
        rest: blanks::trim_lines_start(text),
    };
    let fields = fields(shape, problem);
    let input = match parser.peek() {
        Some(b'{') => parser.object(&fields)?,
        Some(b'[') if shape != Shape::Solve => {
            Input::from_list(parser.array(shape.list_name(problem))?, shape)
        }
        first => {
            let names = names(&fields);
            let error = parser.expected(format_args!("a JSON object with the fields {names}"));
            return Err(match first {
                Some(b'[' | b'"') => error,
                _ => error.remedy(
                    "Content-Type: text/plain (curl: --data-binary, not --json)",
                    Some(("format", "text")),
                    "if it is text",
                ),
            });
        }
    };
    parser.rest = blanks::trim_lines_start(parser.rest);
    if !parser.rest.is_empty() {
        let error = parser.expected("the end of the input");
        return Err(error.advise_on_file("jq -s gathers several values into one array"));
    }
    Ok(input)
}

/// The part of an [`Input`] that a field fills.
#[derive(Clone, Copy, PartialEq)]
enum FieldKind {
    /// The parameter, as one number.
    Parameter,
    /// The parameter, as one number or as one for each query.
    ParameterPerQuery,
    List,
    Queries,
    /// None: `parse` writes it, and its reply can be posted.
    Report,
}

type NamedField = (&'static str, FieldKind);

/// The fields that a body may have.
fn fields(shape: Shape, problem: &Problem) -> Vec<NamedField> {
    let mut fields = Vec::new();
    if let Some(field) = problem.per_query().filter(|_| shape != Shape::Instance) {
        fields.push((field.name, FieldKind::ParameterPerQuery));
    } else if let Some(parameter) = problem.parameter.filter(|_| shape != Shape::Batch) {
        fields.push((parameter.field.name, FieldKind::Parameter));
    }
    if shape != Shape::Batch {
        fields.push((problem.list.name, FieldKind::List));
    }
    if shape != Shape::Instance {
        fields.push(("queries", FieldKind::Queries));
    }
    fields
}

fn names(fields: &[NamedField]) -> String {
    Vec::from_iter(fields.iter().map(|&(name, _)| name)).join(", ")
}

struct Parser<'a> {
    /// The whole body, in which a refusal finds its line.
    text: &'a [u8],
    problem: &'a Problem,
    /// What has not been read yet.
    rest: &'a [u8],
}

impl<'a> Parser<'a> {
    /// Reads the object that comes next.
    fn object(&mut self, fields: &[NamedField]) -> Result<Input, Error> {
        let mut input = Input::default();
        let mut seen = Vec::new();
        self.eat(b'{');
        let mut more = !self.eat(b'}');
        while more {
            let (name, slot) = self.key(fields)?;
            if seen.contains(&slot) {
                let error = Error::malformed(format!("the field {name} is given twice"));
                return Err(error.in_field(name, None));
            }
            seen.push(slot);
            match slot {
                FieldKind::List => input.list = self.list(name)?,
                FieldKind::Queries => input.queries = self.list(name)?,
                FieldKind::Report => self.skip_value()?,
                FieldKind::ParameterPerQuery if self.peek() == Some(b'[') => {
                    input.parameter = Some(ParameterValue::Each(self.array(name)?));
                }
                FieldKind::Parameter | FieldKind::ParameterPerQuery => {
                    input.parameter = Some(ParameterValue::Once(self.single(name)?));
                }
            }
            more = self.continues(b'}')?;
        }
        // A parameter may be given beside the body, but the lists may not.
        for &(name, slot) in fields {
            if matches!(slot, FieldKind::List | FieldKind::Queries) && !seen.contains(&slot) {
                let error = Error::malformed(format!("the field {name} is missing"));
                return Err(error
                    .advise("it is an array of integers")
                    .in_field(name, None));
            }
        }
        Ok(input)
    }

    /// Reads a field's name and its colon.
    fn key(&mut self, fields: &[NamedField]) -> Result<NamedField, Error> {
        let Some(key) = self.string() else {
            return Err(self.expected("a field name in double quotes"));
        };
        let mut known = fields.iter().chain(&[("report", FieldKind::Report)]);
        let Some(&field) = known.find(|(name, _)| name.as_bytes() == &*key) else {
            return Err(self.unknown_field(&key, fields));
        };
        if !self.eat(b':') {
            return Err(self.expected("a colon"));
        }
        Ok(field)
    }

    fn unknown_field(&self, key: &[u8], fields: &[NamedField]) -> Error {
        let error = Error::malformed(format!("unknown field {}", quote(key)))
            .advise(format!("the fields here are {}", names(fields)));
        let answer = self.problem.answers_with_shifts.then_some("answer");
        let mut options = (TableOptions::NAMES.into_iter())
            .chain(["integers", "nth", "as"])
            .chain(answer);
        match options.find(|option| option.as_bytes() == key) {
            Some(option) => {
                let request = format!("?{option}= in the URL");
                error.remedy(request, Some((option, "")), "instead")
            }
            None => error,
        }
    }

    fn skip_value(&mut self) -> Result<(), Error> {
        let mut values = serde_json::Deserializer::from_slice(self.rest).into_iter::<IgnoredAny>();
        let Some(Ok(_)) = values.next() else {
            return Err(self.expected("a JSON value"));
        };
        self.rest = &self.rest[values.byte_offset()..];
        Ok(())
    }

    /// An array, or one integer that stands for an array of one, as R and PowerShell write it.
    fn list(&mut self, name: &'static str) -> Result<Vec<i64>, Error> {
        match self.peek() {
            Some(b'[') => self.array(name),
            Some(b'"' | b'-' | b'0'..=b'9') => Ok(vec![self.integer(name, None)?]),
            _ => {
                let error = self.expected(format_args!("{name} to be an array of integers"));
                Err(error.in_field(name, None))
            }
        }
    }

    /// One integer, which R puts in an array.
    fn single(&mut self, name: &'static str) -> Result<i64, Error> {
        let is_boxed = self.eat(b'[');
        let value = self.integer(name, None)?;
        if is_boxed && !self.eat(b']') {
            let error = self.expected(format_args!("{name} to be just one integer"));
            return Err(error.in_field(name, None));
        }
        Ok(value)
    }

    /// Reads the array that comes next.
    fn array(&mut self, name: &'static str) -> Result<Vec<i64>, Error> {
        self.eat(b'[');
        // No integer holds a bracket, so an array that can be read ends at the first one.
        let inside = &self.rest[..memchr(b']', self.rest).unwrap_or(self.rest.len())];
        if let Some(values) = scan::read(inside, Spacing::Commas) {
            self.rest = &self.rest[inside.len()..];
            self.continues(b']')?;
            if values.len() > MAX_COUNT {
                return Err(too_many(name));
            }
            return Ok(values);
        }
        let mut values = Vec::with_capacity(scan::count_numbers(inside).min(MAX_COUNT));
        let mut more = !self.eat(b']');
        while more {
            let value = self.integer(name, Some(values.len()))?;
            if values.len() == MAX_COUNT {
                return Err(too_many(name));
            }
            values.push(value);
            more = self.continues(b']')?;
        }
        Ok(values)
    }

    /// The value of the field `name`, or the one at `index` in it.
    fn integer(&mut self, name: &'static str, index: Option<usize>) -> Result<i64, Error> {
        let path = fmt::from_fn(|formatter| match index {
            Some(index) => write!(formatter, "{name}[{index}]"),
            None => write!(formatter, "{name}"),
        });
        self.number(path).map_err(|mut error| {
            error.line = Some(self.line());
            error.in_field(name, index)
        })
    }

    /// A number, or a string that holds one.
    fn number(&mut self, path: impl Display) -> Result<i64, Error> {
        if let Some(text) = self.string() {
            return number::written(&text).map_err(|flaw| flaw.refusal(&text).at(path));
        }
        let ends_number = |byte: &u8| b",:[]{}\" \t\r\n".contains(byte);
        let end = self.rest.iter().position(ends_number);
        let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if text.is_empty() {
            return Err(self.expected(format_args!("{path} to be an integer")));
        }
        let value = number::json(text).map_err(|flaw| match flaw {
            Flaw::Word if !number::is_date(text) => self.expected(format_args!(
                "{path} to be a JSON number, such as 440 or -12"
            )),
            _ => flaw.refusal(text).at(path),
        })?;
        self.rest = rest;
        Ok(value)
    }

    /// The contents of the string that comes next, if one does.
    fn string(&mut self) -> Option<Cow<'a, [u8]>> {
        /// No name and no sensible integer is longer, even with every character escaped.
        const LONGEST_ESCAPED: usize = 256;
        self.peek().filter(|&byte| byte == b'"')?;
        let end = 1 + memchr2(b'"', b'\\', &self.rest[1..])?;
        let (contents, length) = if self.rest[end] == b'"' {
            (Cow::Borrowed(&self.rest[1..end]), end + 1)
        } else {
            let head = &self.rest[..self.rest.len().min(LONGEST_ESCAPED)];
            let mut strings = serde_json::Deserializer::from_slice(head).into_iter::<String>();
            let string = strings.next()?.ok()?;
            (Cow::Owned(string.into_bytes()), strings.byte_offset())
        };
        self.rest = &self.rest[length..];
        Some(contents)
    }

    /// Takes a comma, or the bracket that closes an array or object.
    fn continues(&mut self, close: u8) -> Result<bool, Error> {
        let more = self.eat(b',');
        if more || self.eat(close) {
            Ok(more)
        } else {
            Err(self.expected(format_args!("a comma or {}", char::from(close))))
        }
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Skips white space.
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\t' | b'\r' | b'\n', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    /// What has been read so far.
    fn before(&self) -> &'a [u8] {
        &self.text[..self.text.len() - self.rest.len()]
    }

    fn line(&self) -> usize {
        1 + memchr_iter(b'\n', self.before()).count()
    }

    fn expected(&self, what: impl Display) -> Error {
        let line = self.line();
        let line_start = memrchr(b'\n', self.before()).map_or(0, |newline| newline + 1);
        let column = 1 + self.before().len() - line_start;
        let found = if self.rest.is_empty() {
            "the end of the input".into()
        } else {
            quote(self.rest)
        };
        let mut error = Error::malformed(format!("expected {what}, but found {found}"));
        error.line = Some(line);
        error.at(format_args!("JSON line {line}, column {column}"))
    }
}
