//! What a URL says: the problem, the id and the parameters.

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;

use super::error::Error;
use crate::formats::{self, quote};
use crate::instances::Id;
use crate::solvers::{Field, PROBLEMS, ParameterValue, Problem};

/// The problem that a route names, and the instance if it names one.
#[derive(Clone, Copy)]
pub struct Target {
    pub problem: &'static Problem,
    /// `Some(None)` for an id that is not well formed.
    id: Option<Option<Id>>,
}

impl Target {
    pub fn names_instance(&self) -> bool {
        self.id.is_some()
    }

    /// The parameter that a request here may give: any with a new instance, and otherwise only a batch's own.
    pub fn parameter(&self) -> Option<Field> {
        if self.names_instance() {
            self.problem.per_query()
        } else {
            self.problem.parameter.map(|parameter| parameter.field)
        }
    }

    pub fn id(&self) -> Result<Id, Error> {
        let detail = "there is no such instance: an id is the 32 lower-case hex digits that creating it returned";
        self.id.flatten().ok_or_else(|| Error::not_found(detail))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Target {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Error> {
        let path = RawPathParams::from_request_parts(parts, state).await;
        let path =
            path.map_err(|_| Error::not_found("the path is not UTF-8, so it names nothing"))?;
        let mut segments = path.iter().map(|(_, segment)| segment);
        let name = segments.next().unwrap_or_default();
        let problem = PROBLEMS
            .into_iter()
            .find(|problem| problem.name == name)
            .ok_or_else(|| {
                let known = PROBLEMS.map(|problem| problem.name).join(", ");
                Error::not_found(format!(
                    "there is no problem {}; the problems are {known}",
                    quote(name.as_bytes())
                ))
            })?;
        Ok(Self {
            problem,
            id: segments.next().map(Id::parse),
        })
    }
}

/// A URL's parameters, each known to its route and given once.
pub struct Query(Vec<(&'static str, String)>);

impl Query {
    pub fn parse(
        parts: &Parts,
        known: impl IntoIterator<Item = &'static str> + Clone,
    ) -> Result<Self, Error> {
        let mut query = Self(Vec::new());
        for (name, value) in
            form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes())
        {
            let Some(name) = known.clone().into_iter().find(|known| *known == name) else {
                let (name, known) = (quote(name.as_bytes()), Vec::from_iter(known).join(", "));
                let known = if known.is_empty() {
                    "this route takes none".into()
                } else {
                    format!("the known ones are {known}")
                };
                return Err(Error::malformed(format!(
                    "unknown URL parameter {name}; {known}"
                )));
            };
            if query.text(name).is_some() {
                return Err(Error::malformed(format!(
                    "the URL gives {name} twice; give it once"
                )));
            }
            query.0.push((name, value.into_owned()));
        }
        Ok(query)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>, Error> {
        // An unescaped plus sign arrives as a space: `?pops=+4`, `?pops=1e+3`.
        Ok(self
            .text(name)
            .map(|text| formats::integer(name, &text.replace(' ', "+"), formats::Client::Http))
            .transpose()?)
    }

    /// A count from 1 to `max`.
    pub fn count(&self, name: &str, max: usize) -> Result<Option<usize>, Error> {
        let Some(text) = self.text(name) else {
            return Ok(None);
        };
        let count = self
            .integer(name)
            .ok()
            .flatten()
            .and_then(|count| usize::try_from(count).ok());
        count
            .filter(|count| (1..=max).contains(count))
            .map(Some)
            .ok_or_else(|| {
                Error::malformed(format!(
                    "{name} is {}, but it must be a whole number from 1 to {max}",
                    quote(text.as_bytes())
                ))
            })
    }

    /// Whether a JSON reply quotes its integers.
    pub fn quoted(&self) -> Result<bool, Error> {
        match self.text("integers") {
            None | Some("number") => Ok(false),
            Some("string") => Ok(true),
            Some(other) => Err(Error::malformed(format!(
                "integers is {}, but it must be number or string",
                quote(other.as_bytes())
            ))),
        }
    }

    /// The problem's parameter as the URL gives it.
    pub fn parameter(&self, field: Option<Field>) -> Result<UrlParameter, Error> {
        let value = field
            .map(|field| self.integer(field.name))
            .transpose()?
            .flatten();
        Ok(UrlParameter { field, value })
    }
}

#[derive(Clone, Copy)]
pub struct UrlParameter {
    field: Option<Field>,
    value: Option<i64>,
}

impl UrlParameter {
    /// The parameter from the body or the URL. Given in both, it must agree.
    pub fn merge(self, body: Option<ParameterValue>) -> Result<Option<ParameterValue>, Error> {
        let (Some(Field { name, .. }), Some(value)) = (self.field, self.value) else {
            return Ok(body);
        };
        let other = match &body {
            None => return Ok(Some(ParameterValue::Once(value))),
            Some(ParameterValue::Once(other)) => Some(other).filter(|&&other| other != value),
            Some(ParameterValue::Each(others)) => others.iter().find(|&&other| other != value),
        };
        match other {
            Some(other) => Err(Error::malformed(format!(
                "{name} is {value} in the URL but {other} in the body; give it once, or make them agree"
            ))),
            None => Ok(body),
        }
    }

    /// The parameter of an instance, from what [`merge`](Self::merge) returned. One for each query stands in for it.
    pub fn of_instance(self, given: Option<&ParameterValue>) -> Result<Option<i64>, Error> {
        match (self.field, given) {
            (None, _) => Ok(None),
            (Some(_), Some(ParameterValue::Once(value))) => Ok(Some(*value)),
            (Some(field), Some(ParameterValue::Each(_))) => Ok(Some(field.min)),
            (Some(Field { name, .. }), None) => Err(Error::malformed(format!(
                "{name} is missing; give it in the URL, as ?{name}=8, or as a field of a JSON object"
            ))),
        }
    }
}
