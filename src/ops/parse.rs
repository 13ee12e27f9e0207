//! Saying what a body was read as.

use super::usage::timed;
use super::{Body, Estimate, Operation, Output, Request, Sizes, Usage, estimate, input};
use crate::error::Error;
use crate::formats::write::Writer;
use crate::formats::{Format, Shape, Skipped};
use crate::solvers::{ParameterValue, Solver};

/// Gives the JSON body that means the same. It builds nothing.
pub struct Parse;

impl Operation for Parse {
    type Output = Output;

    fn estimate(&self, _: &Request, sizes: &Sizes) -> Estimate {
        let writing = sizes.lists + estimate::writing(sizes.numbers, Format::Json);
        Estimate::of_batch(writing.max(sizes.reading))
    }

    fn run(
        self,
        request: &Request,
        body: Body,
        _: Option<&dyn Solver>,
        usage: &mut Usage,
    ) -> Result<Output, Error> {
        let Request { problem, shape, .. } = *request;
        let input = match input::read(request, body, usage) {
            Ok((input, _)) => input,
            Err(error) => return with_report(error),
        };

        let report = request.wants_report.then(|| input.report());
        let mut writer = Writer::new(Format::Json, request.quoted);
        timed(&mut usage.answer, || {
            if let Some((parameter, given)) = problem.parameter.zip(input.parameter) {
                match given {
                    ParameterValue::Once(value) => writer.integer(parameter.field.name, value),
                    ParameterValue::Each(values) => writer.list(parameter.field.name, values),
                }
            }
            if shape != Shape::Batch {
                writer.list(problem.list.name, input.list);
            }
            if shape != Shape::Instance {
                writer.list(problem.query.name, input.queries);
            }
        });
        if let Some(report) = report {
            writer.raw("report", report);
        }
        Ok(Output::written(writer, input.skipped))
    }
}

/// A report may be long, so a refusal that has one is held and sent as any reply is.
fn with_report(mut error: Error) -> Result<Output, Error> {
    let Some(outline) = error.help.outline.take() else {
        return Err(error);
    };
    Ok(Output {
        format: Format::Json,
        pieces: vec![serde_json::to_string(&outline).unwrap_or_default().into()],
        skipped: Skipped::default(),
        refusal: Some(error),
    })
}
