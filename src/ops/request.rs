//! What is said beside a body, in a URL and headers or in flags.

use crate::error::{Code, Error};
use crate::formats::{self, BINARY_ADVICE, Compression, Format, Shape, Source, TableOptions};
use crate::solvers::{Nearest, ParameterValue, Problem, Rejection, Solver};

/// Everything about a request but its body's bytes.
#[derive(Clone)]
pub struct Request {
    pub problem: &'static Problem,
    /// What the body is to hold.
    pub shape: Shape,
    pub label: Label,
    /// The problem's parameter, if it is given beside the body.
    pub parameter: Option<i64>,
    /// The name or place of the column to read, if the body is a table.
    pub column: Option<String>,
    pub table: TableOptions,
    /// Whether a JSON reply quotes its integers.
    pub quoted: bool,
    pub answer: AnswerKind,
    /// Whether `parse` is to say how the body was read.
    pub wants_report: bool,
}

/// What a problem that answers with shifts is to give.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum AnswerKind {
    /// What must be added to the query to reach the nearest value
    #[default]
    Shift,
    /// That value itself
    Nearest,
}

impl AnswerKind {
    /// Calls `ask` with a solver that gives the answers of `solver` in this form.
    pub(super) fn with<T>(self, solver: &dyn Solver, ask: impl FnOnce(&dyn Solver) -> T) -> T {
        match self {
            Self::Shift => ask(solver),
            Self::Nearest => ask(&Nearest(solver)),
        }
    }
}

/// What the sender says that a body is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Label {
    /// With none, the body's first character decides between JSON and text.
    pub format: Option<Format>,
    pub compression: Option<Compression>,
    pub sender: Sender,
}

/// Where a body comes from, which says whether it may have lost its line breaks on the way.
#[derive(Debug, Clone, Copy, Default)]
pub enum Sender {
    /// A file, which is read as it is.
    #[default]
    File,
    /// Any HTTP client. A shell may have put spaces between the lines, which makes a table one row.
    Client,
    /// curl, or a client that labels its body as `curl -d` does. That turns the lines `4` and `5`
    /// into `45`.
    Curl,
}

impl Request {
    /// A request that says nothing about its body, and takes every default.
    pub fn new(problem: &'static Problem, shape: Shape) -> Self {
        Self {
            problem,
            shape,
            label: Label::default(),
            parameter: None,
            column: None,
            table: TableOptions::default(),
            quoted: false,
            answer: AnswerKind::default(),
            wants_report: false,
        }
    }

    /// The plain `bytes` of this request's body, for a reader.
    pub(super) fn source<'a>(&'a self, bytes: &'a [u8]) -> Source<'a> {
        let format = match self.label.format {
            Some(format) => format,
            None if self.column.is_some() => Format::guess_for_table(bytes),
            None => Format::guess(bytes),
        };
        let may_be_joined = match self.label.sender {
            Sender::File => false,
            Sender::Client => self.column.is_some(),
            Sender::Curl => true,
        };
        Source {
            bytes,
            format,
            column: self.column.as_deref(),
            table: self.table,
            may_be_joined,
            wants_report: self.wants_report,
        }
    }

    /// Adds the line to the refusal of a value, if the plain `bytes` of the body are text.
    pub fn locate(&self, error: Error, bytes: &[u8]) -> Error {
        let source = self.source(bytes);
        match formats::line_of(&error, &source, self.shape, self.problem) {
            Some(line) => error.on_line(line),
            None => error,
        }
    }

    /// A solver's refusal. A wrong value in a binary body is often one that was written wrongly.
    pub(super) fn refusal(&self, rejection: Rejection) -> Error {
        let error = Error::from(rejection);
        let is_about_value = error.code == Code::Invalid && error.index.is_some();
        if is_about_value && self.label.format == Some(Format::Binary) {
            return error.advise_on_file(BINARY_ADVICE);
        }
        error
    }

    /// The parameter from the body or from beside it. Given in both places, it must agree.
    pub(super) fn merge_parameter(
        &self,
        body: Option<ParameterValue>,
    ) -> Result<Option<ParameterValue>, Error> {
        let (Some(parameter), Some(value)) = (self.problem.parameter, self.parameter) else {
            return Ok(body);
        };
        let in_body = match &body {
            None => return Ok(Some(ParameterValue::Once(value))),
            Some(ParameterValue::Once(other)) => std::slice::from_ref(other),
            Some(ParameterValue::Each(others)) => others,
        };
        let Some(other) = in_body.iter().find(|&&other| other != value) else {
            return Ok(body);
        };
        let name = parameter.field.name;
        let error = Error::malformed(format!(
            "{name} is given as {value}, but the input has {other}"
        ));
        Err(error
            .advise("give it once, or make them agree")
            .in_field(name, None))
    }

    /// The parameter for a new instance, from what [`merge_parameter`](Self::merge_parameter) gave.
    pub(super) fn instance_parameter(
        &self,
        given: Option<&ParameterValue>,
    ) -> Result<Option<i64>, Error> {
        let Some(parameter) = self.problem.parameter else {
            return Ok(None);
        };
        let name = parameter.field.name;
        match given {
            Some(ParameterValue::Once(value)) => Ok(Some(*value)),
            // With one for each query, the instance's own value is unused, so take the minimum.
            Some(ParameterValue::Each(_)) => Ok(Some(parameter.field.min)),
            None => {
                let error = Error::malformed(format!("{name} is missing"));
                Err(error.settled_by(name, "8", "or a field of a JSON object"))
            }
        }
    }
}
