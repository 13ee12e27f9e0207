//! A URL's parameters.

use axum::http::request::Parts;
use clap::ValueEnum;

use crate::error::Error;
use crate::formats::{self, TableOptions, quote};
use crate::solvers::Problem;

/// The one parameter that may be repeated: the queries of a batch by GET.
pub const QUERIES: &str = "q";

/// A URL's parameters, each known to its route.
pub struct UrlParameters {
    pairs: Vec<(&'static str, String)>,
}

impl UrlParameters {
    pub fn parse(parts: &Parts, known: &[&'static str]) -> Result<Self, Error> {
        let mut query = Self { pairs: Vec::new() };
        let text = parts.uri.query().unwrap_or_default();
        for (name, value) in form_urlencoded::parse(text.as_bytes()) {
            let Some(&name) = known.iter().find(|known| **known == name) else {
                let name = quote(name.as_bytes());
                let known = match known {
                    [] => "this route takes none".into(),
                    _ => format!("the known ones are {}", known.join(", ")),
                };
                return Err(Error::malformed(format!(
                    "unknown URL parameter {name}; {known}"
                )));
            };
            if name != QUERIES && query.text(name).is_some() {
                return Err(Error::malformed(format!(
                    "the URL gives {name} twice; give it once"
                )));
            }
            query.pairs.push((name, value.into_owned()));
        }
        Ok(query)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts(name).next()
    }

    fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.pairs.iter().filter(move |(key, _)| *key == name);
        named.map(|(_, value)| value.as_str())
    }

    /// The problem's parameter, if the URL gives it.
    pub fn parameter(&self, problem: &Problem) -> Result<Option<i64>, Error> {
        let Some(name) = problem.parameter.map(|parameter| parameter.field.name) else {
            return Ok(None);
        };
        let value = self.text(name).map(|text| integer(name, text));
        value
            .transpose()
            .map_err(|error| error.in_field(name, None))
    }

    /// A count from 1 to `max`.
    pub fn count(&self, name: &'static str, max: usize) -> Result<Option<usize>, Error> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        match integer(name, text).map(usize::try_from) {
            Ok(Ok(count)) if (1..=max).contains(&count) => Ok(Some(count)),
            _ => Err(wrong_value(
                name,
                text,
                &format!("a whole number from 1 to {max}"),
            )),
        }
    }

    /// One of the values that the flag of the same name takes.
    pub fn choice<T: ValueEnum>(&self, name: &'static str) -> Result<Option<T>, Error> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        T::from_str(text, false).map(Some).map_err(|_| {
            let values = T::value_variants().iter().filter_map(T::to_possible_value);
            let names = Vec::from_iter(values.map(|value| value.get_name().to_owned()));
            wrong_value(name, text, &names.join(" or ")).in_field(name, None)
        })
    }

    /// How the table in the body is written.
    pub fn table(&self) -> Result<TableOptions, Error> {
        Ok(TableOptions {
            delimiter: self.choice("delimiter")?,
            header: self.boolean("header")?,
            comment: self.boolean("comment")?,
            quotes: self.boolean("quotes")?,
        })
    }

    pub fn boolean(&self, name: &'static str) -> Result<Option<bool>, Error> {
        let parse = |text: &str| {
            // Python writes `True`.
            let value = text.to_ascii_lowercase().parse();
            value.map_err(|_| wrong_value(name, text, "true or false").in_field(name, None))
        };
        self.text(name).map(parse).transpose()
    }

    /// Whether a JSON reply quotes its integers.
    pub fn quoted(&self) -> Result<bool, Error> {
        match self.text("integers") {
            None | Some("number") => Ok(false),
            Some("string") => Ok(true),
            Some(other) => Err(wrong_value("integers", other, "number or string")),
        }
    }

    /// The batch of `?q=4,5` or `?q=4&q=5`. A lone `?q=` is an empty one.
    pub fn queries(&self) -> Result<Vec<i64>, Error> {
        let refusal =
            |text: &str| wrong_value(QUERIES, text, "written with no thousands separators");
        let items: Vec<&str> = self
            .texts(QUERIES)
            .flat_map(|list| list.split(','))
            .collect();
        let read = |(index, item): (usize, &&str)| {
            let value = match item.as_bytes() {
                [b'0', _, _] if index > 0 => Err(refusal(item)),
                _ => integer(QUERIES, item),
            };
            value.map_err(|error| error.in_field("queries", Some(index)))
        };
        let queries = match items[..] {
            [] => return Err(Error::malformed("q is missing; give the queries as ?q=4,5")),
            [""] => Vec::new(),
            _ => items
                .iter()
                .enumerate()
                .map(read)
                .collect::<Result<_, _>>()?,
        };
        let is_grouped = |list: &&str| formats::has_grouped_digits(list.as_bytes(), false);
        match self.texts(QUERIES).find(is_grouped) {
            Some(list) => Err(refusal(list).in_field("queries", None)),
            None => Ok(queries),
        }
    }
}

fn integer(name: &'static str, text: &str) -> Result<i64, Error> {
    // An unescaped plus sign arrives as a space: `?pops=+4`, `?pops=1e+3`.
    formats::integer(name, &text.replace(' ', "+"))
}

pub fn wrong_value(name: &str, text: &str, expected: &str) -> Error {
    let text = quote(text.as_bytes());
    Error::malformed(format!("{name} is {text}, but it must be {expected}"))
}
