//! What a URL says: the problem, the id and the parameters.

use axum::RequestPartsExt;
use axum::extract::{FromRequestParts, OptionalFromRequestParts, RawPathParams};
use axum::http::request::Parts;

use super::error::Error;
use crate::formats::{self, Shape, quote};
use crate::instances::Id;
use crate::solvers::{PROBLEMS, Problem};

/// The problem that the path names.
pub struct ProblemPath(pub &'static Problem);

/// The id that the path names, if it is well formed.
pub struct IdPath(Option<Id>);

impl IdPath {
    pub fn get(self) -> Result<Id, Error> {
        let detail = "there is no such instance: an id is the 32 lower-case hex digits that \
            creating it returned";
        self.0.ok_or_else(|| Error::not_found(detail))
    }
}

impl<S: Sync> FromRequestParts<S> for ProblemPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let find = |name: &str| {
            let problem = PROBLEMS.into_iter().find(|problem| problem.name == name);
            problem.map(Self).ok_or_else(|| {
                let name = quote(name.as_bytes());
                let known = PROBLEMS.map(|problem| problem.name).join(", ");
                Error::not_found(format!(
                    "there is no problem {name}; the problems are {known}"
                ))
            })
        };
        let found = read_segment(parts, "problem", find).await?;
        found.ok_or_else(Error::internal)?
    }
}

impl<S: Sync> FromRequestParts<S> for IdPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let id = read_segment(parts, "id", Id::parse).await?;
        Ok(Self(id.flatten()))
    }
}

/// For a handler that also serves a route with no id.
impl<S: Sync> OptionalFromRequestParts<S> for IdPath {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Option<Self>, Error> {
        read_segment(parts, "id", |text| Self(Id::parse(text))).await
    }
}

/// Reads the path's segment `name`, if its route has one.
async fn read_segment<T>(
    parts: &mut Parts,
    name: &str,
    read: impl Fn(&str) -> T,
) -> Result<Option<T>, Error> {
    let path = parts.extract::<RawPathParams>().await;
    let path = path.map_err(|_| Error::not_found("the path is not UTF-8, so it names nothing"))?;
    let segment = path.iter().find(|(key, _)| *key == name);
    Ok(segment.map(|(_, text)| read(text)))
}

/// The one parameter that may be repeated: the queries of a batch by GET.
pub const QUERIES: &str = "q";

/// A URL's parameters, each known to its route.
pub struct Query {
    pairs: Vec<(&'static str, String)>,
}

impl Query {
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

    /// For a route that reads values of `shape`. It knows the problem's parameter, `integers`, and
    /// the names in `more`.
    pub fn for_input(
        parts: &Parts,
        problem: &Problem,
        shape: Shape,
        more: &[&'static str],
    ) -> Result<Self, Error> {
        let parameter = shape.parameter(problem).map(|field| field.name);
        Self::parse(parts, &[parameter.as_slice(), &["integers"], more].concat())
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
        let value = self.text(name).map(|text| self.integer(name, text));
        value
            .transpose()
            .map_err(|error| error.in_field(name, None))
    }

    /// A count from 1 to `max`.
    pub fn count(&self, name: &'static str, max: usize) -> Result<Option<usize>, Error> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        match self.integer(name, text).map(usize::try_from) {
            Ok(Ok(count)) if (1..=max).contains(&count) => Ok(Some(count)),
            _ => Err(wrong_value(
                name,
                text,
                &format!("a whole number from 1 to {max}"),
            )),
        }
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
        let items: Vec<&str> = self
            .texts(QUERIES)
            .flat_map(|list| list.split(','))
            .collect();
        let read = |(index, item): (usize, &&str)| {
            let value = match item.as_bytes() {
                [b'0', _, _] if index > 0 => Err(wrong_value(
                    QUERIES,
                    item,
                    "written with no thousands separators",
                )),
                _ => self.integer(QUERIES, item),
            };
            value.map_err(|error| error.in_field("queries", Some(index)))
        };
        match items[..] {
            [] => Err(Error::malformed("q is missing; give the queries as ?q=4,5")),
            [""] => Ok(Vec::new()),
            _ => items.iter().enumerate().map(read).collect(),
        }
    }

    fn integer(&self, name: &'static str, text: &str) -> Result<i64, Error> {
        // An unescaped plus sign arrives as a space: `?pops=+4`, `?pops=1e+3`.
        formats::integer(name, &text.replace(' ', "+"))
    }
}

pub fn wrong_value(name: &str, text: &str, expected: &str) -> Error {
    let text = quote(text.as_bytes());
    Error::malformed(format!("{name} is {text}, but it must be {expected}"))
}
