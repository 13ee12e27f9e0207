//! A sorted list that a search can read where it lies.

use std::ops::Deref;
use std::sync::Arc;

/// A search reads this many values at once, starting anywhere up to the end of the list.
const PADDING: usize = 8;

/// Values that rise or stay level, followed by padding. Its clones share them.
#[derive(Debug, Clone)]
pub struct Sorted(Arc<Vec<i64>>);

impl Sorted {
    /// Takes values that are in order, and below `i64::MAX`. It keeps no spare capacity.
    pub fn new(values: Vec<i64>) -> Self {
        Self::below(values, i64::MAX)
    }

    /// The same for values that are below `ceiling`, which becomes the padding.
    pub fn below(mut values: Vec<i64>, ceiling: i64) -> Self {
        debug_assert!(values.is_sorted());
        values.reserve_exact(PADDING);
        values.extend([ceiling; PADDING]);
        values.shrink_to_fit();
        Self(Arc::new(values))
    }

    /// The values and then the padding, which is above them all.
    #[inline(always)]
    pub fn padded(&self) -> &[i64] {
        &self.0
    }
}

impl Deref for Sorted {
    type Target = [i64];

    #[inline(always)]
    fn deref(&self) -> &[i64] {
        &self.0[..self.0.len() - PADDING]
    }
}
