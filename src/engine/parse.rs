//! Saying what a body was read as.

use std::sync::Arc;

use super::admission::Share;
use super::estimate::{self, Output, Plan};
use super::task::Task;
use super::{Engine, Error, Reply, Request, Upload};
use crate::formats::write::Writer;
use crate::formats::{Format, Shape};
use crate::report::Stage;
use crate::solvers::ParameterValue;

impl Engine {
    /// Replies with the JSON body that means the same. It builds and stores nothing.
    pub async fn parse(
        self: &Arc<Self>,
        shape: Shape,
        request: &Request,
        upload: Upload,
    ) -> Result<Reply, Error> {
        let problem = request.problem;
        let mut task = Task::new(self, Plan::new(problem, shape, Output::Echo));
        task.expect(upload.length, request.label);
        let body = task.receive(upload, request).await?;
        let share = task.small_or(Share::Batches);
        let mut parsed = task.read(body, request, share).await?;

        let bytes = estimate::echoing(estimate::input(&parsed.input));
        task.reserve(&mut parsed.memory, share, bytes, bytes)
            .await?;
        let input = parsed.input;
        let given = request.merge_parameter(input.parameter)?;
        let mut writer = Writer::new(Format::Json, request.quoted);
        let job = move || {
            if let Some((parameter, given)) = problem.parameter.zip(given) {
                match given {
                    ParameterValue::Once(value) => writer.integer(parameter.field.name, value),
                    ParameterValue::Each(values) => writer.list(parameter.field.name, &values),
                }
            }
            if shape != Shape::Batch {
                writer.list(problem.list.name, &input.list);
            }
            if shape != Shape::Instance {
                writer.list(problem.query.name, &input.queries);
            }
            Ok(Reply::written(writer, parsed.memory, input.skipped))
        };
        task.run(Stage::Answer, job).await
    }
}
