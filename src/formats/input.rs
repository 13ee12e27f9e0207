//! What a body holds.

use super::skipped::Skipped;
use super::source::Shape;
use crate::outline::Outline;
use crate::solvers::ParameterValue;

/// The parts that a body's shape lacks are empty.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// The instance's values, in the order given.
    pub list: Vec<i64>,
    /// The parameter, if the body gives it.
    pub parameter: Option<ParameterValue>,
    /// The batch.
    pub queries: Vec<i64>,
    /// The lines of a text that gave no value.
    pub skipped: Skipped,
    /// A table's is filled in only for a report.
    pub outline: Outline,
}

impl Input {
    pub(super) fn from_list(values: Vec<i64>, shape: Shape) -> Self {
        let mut input = Self::default();
        match shape {
            Shape::Batch => input.queries = values,
            Shape::Instance | Shape::Solve => input.list = values,
        }
        input
    }

    /// The member `report` of a reply to `parse`, as JSON.
    pub fn report(&self) -> String {
        #[derive(serde::Serialize)]
        struct Member<'a> {
            #[serde(flatten)]
            outline: &'a Outline,
            skipped: &'a Skipped,
        }
        let member = Member {
            outline: &self.outline,
            skipped: &self.skipped,
        };
        serde_json::to_string(&member).unwrap_or_default()
    }
}
