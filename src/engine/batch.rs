//! The steps that answering and explaining share: getting the queries, and a structure to ask.

use super::admission::Share;
use super::read::Parsed;
use super::task::Task;
use super::{Error, Request, Upload, estimate};
use crate::budget::Reservation;
use crate::formats::{Format, Skipped};
use crate::instances::{Id, Key};
use crate::report::{self, Stage};
use crate::solvers::{Instance, ParameterValue};

/// Queries that have been read, and that the task has a structure for.
pub struct Batch {
    pub queries: Vec<i64>,
    /// The batch's own parameter, which overrides the instance's.
    pub parameter: Option<ParameterValue>,
    /// The format that it came in.
    pub format: Format,
    pub skipped: Skipped,
    pub memory: Reservation,
    /// The share that its reply is to use.
    pub share: Share,
}

impl Task {
    /// Notes what is to come, and finds the stored instance `id`, so that one that is missing is
    /// refused before its queries are uploaded.
    pub async fn prepare(
        &mut self,
        id: Option<Id>,
        request: &Request,
        declared: Option<usize>,
    ) -> Result<(), Error> {
        self.expect(declared, request.label);
        let problem = request.problem;
        match id {
            Some(id) => self.use_stored(Key { problem, id }).await,
            None => Ok(()),
        }
    }

    /// Reads a batch for the stored instance, or else a batch that comes with its instance.
    pub async fn batch(&mut self, request: &Request, upload: Upload) -> Result<Batch, Error> {
        self.structure = None;
        let body = self.receive(upload, request).await?;
        let share = self.small_or(Share::Batches);

        let parsed = if self.stored.is_some() {
            let mut parsed = self.read(body, request, share).await?;
            parsed.input.parameter = request.merge_parameter(parsed.input.parameter)?;
            parsed
        } else {
            let share = self.small_or(Share::Structures);
            self.claim_peak().await?;
            self.begin_build().await?;
            let parsed = self.read(body, request, share).await?;
            self.build_own(parsed, request, share).await?
        };

        let input = parsed.input;
        report::record(|report| report.queries = Some(input.queries.len()));
        Ok(Batch {
            queries: input.queries,
            parameter: request.problem.per_query().and(input.parameter),
            format: parsed.format,
            skipped: input.skipped,
            memory: parsed.memory,
            share,
        })
    }

    /// Takes the list out of what was read, and builds the task's own structure from it.
    async fn build_own(
        &mut self,
        mut parsed: Parsed,
        request: &Request,
        share: Share,
    ) -> Result<Parsed, Error> {
        let problem = request.problem;
        let bytes = estimate::solving(problem, &parsed.input);
        self.reserve(&mut parsed.memory, share, bytes, self.plan.peak())
            .await?;
        parsed.input.parameter = request.merge_parameter(parsed.input.parameter)?;
        let parameter = request.instance_parameter(parsed.input.parameter.as_ref())?;

        let engine = self.engine.clone();
        let job = move || {
            let list = std::mem::take(&mut parsed.input.list);
            let instance = Instance::new(problem, parameter, list)?;
            let structure = engine.build(instance, &mut parsed.memory);
            parsed.memory.shrink_to(estimate::input(&parsed.input));
            Ok((structure, parsed))
        };
        let (structure, parsed) = self.run(Stage::Build, job).await?;
        self.structure = Some(structure);
        Ok(parsed)
    }

    pub fn count_answered(&self, queries: usize) {
        let label = [("problem", self.plan.problem.name)];
        let answered = &self.engine.metrics.queries;
        answered.get_or_create(&label).inc_by(queries as u64);
    }
}
