//! What each problem implements, and the checked, parallel batch that is written once over it.

use super::buckets::Buckets;
use super::{Error, Instance, ParameterValue, Rejection, counted};
use crate::cpu::{Cpu, Isa, VALUES_PER_LINE, dispatch};
use crate::parallel::{self, PIECE};

/// How many queries move through a structure together, so that their cache misses overlap.
pub const BLOCK: usize = 128;

/// The most memory that answering takes, beside the batch itself.
pub const BATCH_BYTES_PER_QUERY: usize = size_of::<i64>();

/// Sorting a batch pays only if each thread's share has a query for every so many bytes of the
/// structure, since only then do neighbouring queries read the same cache lines.
const SORT_BYTES_PER_QUERY: usize = 512;

/// The two numbers that [`Problem::step`](super::Problem::step) names.
pub type Step = [i64; 2];

/// The steps of an explanation.
pub type Steps<'a> = Box<dyn Iterator<Item = Step> + 'a>;

/// A built structure.
pub trait Solver: Send + Sync {
    /// What it was built from.
    fn instance(&self) -> &Instance;

    /// The heap memory that it holds, the instance's included.
    fn bytes(&self) -> usize;

    /// Replaces up to [`BLOCK`] valid queries by their answers, each with the parameter beside it.
    /// Fails with the position of an answer that does not fit, leaving that query in place.
    fn answer_block(&self, isa: Isa, queries: &mut [i64], parameters: &[i64]) -> Result<(), usize>;

    /// Why a query has its answer, in time proportional to the steps taken from the iterator.
    /// The query must have been answered without error.
    fn steps(&self, query: i64, parameter: i64) -> Steps<'_>;

    /// The [`steps`](Self::steps) that a person is shown: the first, and the last of each run of
    /// steps that are alike. By default, no two are alike.
    fn runs(&self, query: i64, parameter: i64) -> Steps<'_> {
        self.steps(query, parameter)
    }

    /// A dense batch is roughly sorted first if [`bytes`](Self::bytes) is above this. The fewer
    /// cache lines a query reads, the larger the structure must be for that to pay.
    fn sorts_above_bytes(&self) -> usize {
        4 << 20
    }

    /// Whether a batch of `count` queries is dense enough to be sorted first.
    fn sorts_batch_of(&self, count: usize) -> bool {
        self.bytes() > self.sorts_above_bytes() && count * SORT_BYTES_PER_QUERY > self.bytes()
    }

    /// The parameter that holds for query number `index`, or 0 if the problem has none.
    fn parameter_for(&self, index: usize, given: Option<&ParameterValue>) -> i64 {
        match given {
            Some(ParameterValue::Once(value)) => *value,
            Some(ParameterValue::Each(values)) => values[index],
            None => self.instance().parameter().unwrap_or(0),
        }
    }

    /// Checks a batch and turns it into its answers. `given` overrides a per-query parameter.
    fn answer_batch(
        &self,
        isa: Isa,
        mut queries: Vec<i64>,
        given: Option<&ParameterValue>,
    ) -> Result<Vec<i64>, Rejection> {
        self.check_given(queries.len(), given)?;
        let count = queries.len();
        let share = count.div_ceil(parallel::threads(count));
        let sorts = self.sorts_batch_of(share) && !matches!(given, Some(ParameterValue::Each(_)));
        if sorts && !queries.is_sorted() {
            let mut shares = parallel::map(count, queries.chunks(share), Buckets::sort);
            let pieces = shares
                .iter_mut()
                .flat_map(|(_, sorted)| sorted.chunks_mut(PIECE));
            let answer = |piece| self.answer_part(isa, 0, piece, given);
            if parallel::map(count, pieces, answer)
                .iter()
                .all(Result::is_ok)
            {
                let shares = queries.chunks_mut(share).zip(shares);
                parallel::map(count, shares, |(queries, (buckets, answers))| {
                    buckets.restore(queries, &answers);
                });
                return Ok(queries);
            }
            // The batch is answered again in order, to name the first query that fails.
        }
        let pieces = queries.chunks_mut(PIECE).enumerate();
        let outcomes = parallel::map(count, pieces, |(number, piece)| {
            self.answer_part(isa, number * PIECE, piece, given)
        });
        outcomes.into_iter().collect::<Result<(), _>>()?;
        Ok(queries)
    }

    /// Checks and answers, on this thread, the part of a batch that starts at index `first`.
    /// After an error, some of `queries` may already have been replaced.
    fn answer_part(
        &self,
        isa: Isa,
        first: usize,
        queries: &mut [i64],
        given: Option<&ParameterValue>,
    ) -> Result<(), Rejection> {
        if queries.is_empty() {
            return Ok(());
        }
        let problem = self.instance().problem();
        let field = problem.query;
        let ceiling = problem.ceiling(self.instance().parameter());
        let shared = [self.parameter_for(first, given); BLOCK];
        for start in (0..queries.len()).step_by(BLOCK) {
            let index = first + start;
            let rest = &mut queries[start..];
            let (block, later) = rest.split_at_mut(rest.len().min(BLOCK));
            let parameters = match given {
                Some(ParameterValue::Each(values)) => &values[index..],
                _ => &shared[..],
            };
            // Checking a block at a time reads each query from memory only once. The next block is
            // fetched while this one is answered.
            let next = later.iter().take(BLOCK).step_by(VALUES_PER_LINE);
            dispatch!(isa, |cpu| next.for_each(|query| cpu.prefetch(query)));
            field.check_all(index, block, ceiling)?;
            if let Err(at) = self.answer_block(isa, block, parameters) {
                // An invalid query is reported ahead of an overflow.
                field.check_all(index + block.len(), later, ceiling)?;
                return Err(Rejection::overflow(field.name, index + at, block[at]));
            }
        }
        Ok(())
    }

    /// Checks and answers a lone query.
    fn answer_one(&self, query: i64, given: Option<&ParameterValue>) -> Result<i64, Error> {
        Ok(self.answer_batch(Isa::best(), vec![query], given)?[0])
    }

    /// Checks a batch's own parameter against the number of queries and the problem's rules.
    fn check_given(&self, queries: usize, given: Option<&ParameterValue>) -> Result<(), Rejection> {
        match self.instance().problem().per_query().zip(given) {
            None => Ok(()),
            Some((field, ParameterValue::Once(value))) => field.check(*value),
            Some((field, ParameterValue::Each(values))) if values.len() == queries => {
                field.check_all(0, values, None)
            }
            Some((field, ParameterValue::Each(values))) => {
                let fault = format!(
                    "has {}, but it must have one for each query, and the batch has {queries}",
                    counted(values.len(), "values")
                );
                Err(Rejection::invalid_list(field.name, &fault))
            }
        }
    }
}
