//! JSON bodies. They are flat, an object of integers and arrays of integers, so nothing here recurses.

use std::borrow::Cow;
use std::fmt::Display;

use memchr::{memchr, memchr_iter, memchr2, memrchr};

use super::error::refuse;
use super::number::{self, Flaw};
use super::scan::{self, Layout};
use super::{Error, Input, Shape, quote};
use crate::solvers::{MAX_COUNT, ParameterValue, Problem};

pub fn read(text: &[u8], shape: Shape, problem: &Problem) -> Result<Input, Error> {
    let mut reader = Reader { text, rest: text };
    let input = if shape != Shape::Solve && reader.peek() == Some(b'[') {
        Input::from_list(reader.array(shape.list_name(problem))?, shape)
    } else {
        reader.object(
            &fields(shape, problem),
            shape != Shape::Instance && problem.per_query().is_some(),
        )?
    };
    match reader.peek() {
        None => Ok(input),
        Some(_) => {
            Err(reader
                .expected("the end of the body (jq -s gathers several values into one array)"))
        }
    }
}

/// The part of an [`Input`] that a field fills.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Parameter,
    List,
    Queries,
}

/// The fields that a body may have.
fn fields(shape: Shape, problem: &Problem) -> Vec<(&'static str, Slot)> {
    let (parameter, list) = match shape {
        Shape::Batch => (problem.per_query(), None),
        _ => (
            problem.parameter.map(|parameter| parameter.field),
            Some(problem.list),
        ),
    };
    let parameter = parameter.map(|field| (field.name, Slot::Parameter));
    let list = list.map(|field| (field.name, Slot::List));
    let queries = (shape != Shape::Instance).then_some(("queries", Slot::Queries));
    [parameter, list, queries].into_iter().flatten().collect()
}

struct Reader<'a> {
    text: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    fn object(
        &mut self,
        fields: &[(&str, Slot)],
        parameter_per_query: bool,
    ) -> Result<Input, Error> {
        let known = || {
            fields
                .iter()
                .map(|(name, _)| *name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        if !self.eat(b'{') {
            let error = self.expected(format_args!("a JSON object with the fields {}", known()));
            return Err(
                error.advise("Send text as text/plain: with curl, --data-binary and not --json")
            );
        }
        let (mut input, mut seen) = (Input::default(), Vec::new());
        let mut more = !self.eat(b'}');
        while more {
            let key = self
                .string()
                .ok_or_else(|| self.expected("a field name in double quotes"))?;
            let Some(&(name, slot)) = fields.iter().find(|(name, _)| name.as_bytes() == &*key)
            else {
                refuse!(
                    "unknown field {}; the fields here are {}",
                    quote(&key),
                    known()
                );
            };
            if seen.contains(&slot) {
                refuse!("the field {name} is given twice");
            }
            seen.push(slot);
            if !self.eat(b':') {
                return Err(self.expected("a colon"));
            }
            match slot {
                Slot::List => input.list = self.array(name)?,
                Slot::Queries => input.queries = self.array(name)?,
                Slot::Parameter if parameter_per_query && self.peek() == Some(b'[') => {
                    input.parameter = Some(ParameterValue::Each(self.array(name)?));
                }
                Slot::Parameter => {
                    input.parameter = Some(ParameterValue::Once(self.integer(name)?))
                }
            }
            more = self.continues(b'}')?;
        }
        // The URL may give the parameter.
        match fields
            .iter()
            .find(|(_, slot)| *slot != Slot::Parameter && !seen.contains(slot))
        {
            Some((name, _)) => refuse!("the field {name} is missing; it is an array of integers"),
            None => Ok(input),
        }
    }

    fn array(&mut self, name: &str) -> Result<Vec<i64>, Error> {
        if !self.eat(b'[') {
            return Err(self.expected(format_args!("{name} to be an array of integers")));
        }
        // No integer holds a bracket, so an array that can be read ends at the first one.
        let inside = &self.rest[..memchr(b']', self.rest).unwrap_or(self.rest.len())];
        if let Some(values) = scan::read(inside, Layout::Commas) {
            self.rest = &self.rest[inside.len()..];
            self.continues(b']')?;
            return if values.len() > MAX_COUNT {
                Err(Error::too_many(name))
            } else {
                Ok(values)
            };
        }
        let mut values = Vec::with_capacity(scan::count_numbers(inside).min(MAX_COUNT));
        let mut more = !self.eat(b']');
        while more {
            let value = self.integer(format_args!("{name}[{}]", values.len()))?;
            if values.len() == MAX_COUNT {
                return Err(Error::too_many(name));
            }
            values.push(value);
            more = self.continues(b']')?;
        }
        Ok(values)
    }

    /// A number, or a string that holds one.
    fn integer(&mut self, place: impl Display) -> Result<i64, Error> {
        if let Some(text) = self.string() {
            return number::written(&text).map_err(|flaw| flaw.at(place, &text));
        }
        let length = self
            .rest
            .iter()
            .take_while(|byte| !b",:[]{}\" \t\r\n".contains(byte))
            .count();
        if length == 0 {
            return Err(self.expected(format_args!("{place} to be an integer")));
        }
        let text = &self.rest[..length];
        let value = number::json(text).map_err(|flaw| match flaw {
            Flaw::Word => self.expected(format_args!(
                "{place} to be a JSON number, such as 440 or -12"
            )),
            _ => flaw.at(place, text),
        })?;
        self.rest = &self.rest[length..];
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
            (
                Cow::Owned(strings.next()?.ok()?.into_bytes()),
                strings.byte_offset(),
            )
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

    fn expected(&self, what: impl Display) -> Error {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let line = 1 + memchr_iter(b'\n', before).count();
        let column =
            memrchr(b'\n', before).map_or(before.len() + 1, |newline| before.len() - newline);
        let found = if self.rest.is_empty() {
            "the end of the body".into()
        } else {
            quote(self.rest)
        };
        Error::malformed(format!(
            "JSON line {line}, column {column}: expected {what}, but found {found}"
        ))
    }
}
