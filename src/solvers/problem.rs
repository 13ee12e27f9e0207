//! What a problem accepts, as data, so that formats, storage and routes are written once.

use std::hash::{Hash, Hasher};

use super::{Instance, Rejection, Solver, Step};
use crate::cpu::{Isa, dispatch};

/// The largest input, in every field but Autotune's.
pub const MAX_VALUE: i64 = 1_000_000_000_000_000_000;

/// The most values in an instance.
pub const MAX_COUNT: usize = 10_000_000;

/// The names and rules of one problem.
#[derive(Debug)]
pub struct Problem {
    /// As in URLs and ids.
    pub name: &'static str,
    /// As in a heading.
    pub title: &'static str,
    /// One sentence that says what an answer is.
    pub summary: &'static str,
    /// The values of an instance.
    pub list: Field,
    /// Whether a value listed twice counts once. If not, it is an error.
    pub merges_repeats: bool,
    pub parameter: Option<Parameter>,
    /// The values of a batch.
    pub query: Field,
    /// Whether an answer is what must be added to its query to reach a value of the list.
    pub answers_with_shifts: bool,
    /// The parts of a contest input, in order.
    pub contest: &'static [Part],
    /// The names of the two numbers in a step of an explanation.
    pub step: [&'static str; 2],
    /// Words for the way from one step that a person is shown to the next, if the problem leaves
    /// out the steps within [runs](Solver::runs).
    pub describe_run: Option<fn(Step, Step) -> String>,
    /// The sentence that ends an explanation for a person. It is given the parameter, the answer,
    /// and the steps that are shown, of which there is at least one.
    pub reason: fn(i64, i64, &[Step]) -> String,
    /// The most steps that an explanation can have.
    pub max_steps: usize,
    pub example: Example,
    /// Makes the structure that answers queries.
    pub build: fn(Isa, Instance) -> Box<dyn Solver>,
    /// The most memory in use while building, for each value, the list itself included.
    pub peak_bytes_per_value: usize,
}

/// A problem is known by its name.
impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Problem {}

impl Hash for Problem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// A named integer, or a list of them, from `min` to `max`.
#[derive(Debug, Clone, Copy)]
pub struct Field {
    /// As in a JSON body.
    pub name: &'static str,
    /// One of them in a sentence: "a rope".
    pub noun: &'static str,
    pub min: i64,
    pub max: i64,
}

impl Field {
    /// Checks a lone value.
    pub fn check(&self, value: i64) -> Result<(), Rejection> {
        match self.broken_rule(value, None) {
            Some(rule) => Err(Rejection::invalid(self.name, None, &rule)),
            None => Ok(()),
        }
    }

    /// Checks the part of a list that starts at index `first`. A `ceiling` is a name and a value.
    pub fn check_all(
        &self,
        first: usize,
        values: &[i64],
        ceiling: Option<(&str, i64)>,
    ) -> Result<(), Rejection> {
        let max = ceiling.map_or(self.max, |(_, ceiling)| ceiling - 1);
        // A value outside the range makes one of the differences negative, even if the other wraps.
        // With no branch in it, this loop compiles to vector code.
        let signs = dispatch!(Isa::best(), |_cpu| {
            values.iter().fold(0, |signs, value| {
                signs | value.wrapping_sub(self.min) | max.wrapping_sub(*value)
            })
        });
        if signs >= 0 {
            return Ok(());
        }
        for (index, &value) in (first..).zip(values) {
            if let Some(rule) = self.broken_rule(value, ceiling) {
                return Err(Rejection::invalid(self.name, Some(index), &rule));
            }
        }
        Ok(())
    }

    /// The end of a sentence that says what is wrong with `value`, if anything is.
    fn broken_rule(&self, value: i64, ceiling: Option<(&str, i64)>) -> Option<String> {
        let rule = match ceiling {
            Some((name, ceiling)) if value >= ceiling => format!("below the {name}, {ceiling}"),
            _ if value > self.max => format!("at most {}", spell_limit(self.max)),
            _ if value < self.min => format!("at least {}", spell_limit(self.min)),
            _ => return None,
        };
        Some(format!("is {value}, but {} must be {rule}", self.noun))
    }
}

/// Writes a limit as the manual does: `1`, `-10^18` or `4·10^18`.
fn spell_limit(limit: i64) -> String {
    match limit / MAX_VALUE {
        0 => limit.to_string(),
        1 => "10^18".to_owned(),
        -1 => "-10^18".to_owned(),
        factor => format!("{factor}·10^18"),
    }
}

/// The one number that an instance has beside its list.
#[derive(Debug, Clone, Copy)]
pub struct Parameter {
    pub field: Field,
    pub role: Role,
}

/// How a parameter bears on the other values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The list's values and the queries must be below it.
    Ceiling,
    /// The structure does not depend on it, so a batch may bring its own.
    PerQuery,
}

/// A part of a contest input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    ListCount,
    Parameter,
    List,
    QueryCount,
    Queries,
}

/// A small instance and batch, for the catalogue of problems.
#[derive(Debug)]
pub struct Example {
    pub parameter: Option<i64>,
    pub list: &'static [i64],
    pub queries: &'static [i64],
}

impl Problem {
    /// The parameter, if a batch may override it.
    pub fn per_query(&self) -> Option<Field> {
        self.parameter_as(Role::PerQuery)
    }

    /// The name and value of the bound that `parameter` puts on the list and the queries, if any.
    pub fn ceiling(&self, parameter: Option<i64>) -> Option<(&'static str, i64)> {
        Some((self.parameter_as(Role::Ceiling)?.name, parameter?))
    }

    fn parameter_as(&self, role: Role) -> Option<Field> {
        self.parameter
            .filter(|parameter| parameter.role == role)
            .map(|parameter| parameter.field)
    }
}

/// A parameter as a request gives it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ParameterValue {
    /// One for the whole batch.
    Once(i64),
    /// One for each query.
    Each(Vec<i64>),
}
