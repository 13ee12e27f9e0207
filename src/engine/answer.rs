//! Answering a batch.

use std::sync::Arc;

use super::estimate::{self, Output, Plan};
use super::task::Task;
use super::{Accepted, Engine, Error, Reply, Request, Upload};
use crate::cpu::Isa;
use crate::formats::Shape;
use crate::formats::write::Writer;
use crate::instances::Id;
use crate::report::Stage;

impl Engine {
    /// Answers queries on the stored instance `id`, or else on the instance that comes with them.
    pub async fn answer(
        self: &Arc<Self>,
        id: Option<Id>,
        request: &Request,
        upload: Upload,
        accepted: &Accepted,
    ) -> Result<Reply, Error> {
        let shape = id.map_or(Shape::Solve, |_| Shape::Batch);
        let plan = Plan::new(request.problem, shape, Output::Answers);
        let mut task = Task::new(self, plan);
        task.prepare(id, request, upload.length).await?;
        if let Some(count) = task.pipelined_count(request, upload.length, accepted) {
            let reply = task.answer_pipelined(request, upload, count).await?;
            task.count_answered(count);
            return Ok(reply);
        }
        let mut batch = task.batch(request, upload).await?;

        let count = batch.queries.len();
        let format = accepted.or(batch.format);
        let bytes = batch.memory.bytes() + estimate::answering(count, format);
        task.reserve(&mut batch.memory, batch.share, bytes, bytes)
            .await?;

        let structure = task.take_structure().await?;
        let mut writer = Writer::new(format, request.quoted);
        let label = request.label;
        let job = move || {
            let solver = &structure.solver;
            let answers = solver.answer_batch(Isa::best(), batch.queries, batch.parameter.as_ref());
            let answers = answers.map_err(|rejection| label.refusal(rejection))?;
            writer.list("answers", &answers);
            drop(answers);
            Ok(Reply::written(writer, batch.memory, batch.skipped))
        };
        let reply = task.run(Stage::Answer, job).await?;
        task.count_answered(count);
        Ok(reply)
    }
}
