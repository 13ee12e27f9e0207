//! Answers with the value that a shift leads to, in place of the shift.

use super::{BLOCK, Instance, Solver, Steps};
use crate::cpu::Isa;

/// Adds each query to its answer. The problem must be one that
/// [answers with shifts](super::Problem::answers_with_shifts).
pub struct Nearest<'a>(pub &'a dyn Solver);

impl Solver for Nearest<'_> {
    fn instance(&self) -> &Instance {
        self.0.instance()
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }

    fn sorts_above_bytes(&self) -> usize {
        self.0.sorts_above_bytes()
    }

    fn answer_block(&self, isa: Isa, queries: &mut [i64], parameters: &[i64]) -> Result<(), usize> {
        let shifts = &mut [0; BLOCK][..queries.len()];
        shifts.copy_from_slice(queries);
        self.0.answer_block(isa, shifts, parameters)?;
        for (query, shift) in queries.iter_mut().zip(shifts) {
            *query += *shift;
        }
        Ok(())
    }

    fn steps(&self, query: i64, parameter: i64) -> Steps<'_> {
        self.0.steps(query, parameter)
    }
}
