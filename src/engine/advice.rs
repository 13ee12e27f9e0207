//! The refusal of a request that could never fit, which names a `--memory` that is enough.

use super::admission::Shares;
use crate::error::Error;

/// The memory that is enough for one request, as far as is known yet.
#[derive(Debug, Clone, Copy)]
pub struct MemoryAdvice {
    /// For its body, as it is sent.
    pub body: usize,
    /// For its job.
    pub job: usize,
    /// For rebuilding its stored instance.
    pub rebuild: usize,
}

impl MemoryAdvice {
    pub fn refusal(self) -> Error {
        let enough = Shares::enough_mebibytes(self.body, self.job + self.rebuild);
        Error::too_large(format!(
            "this request needs more memory than the server has for one; raise --memory to \
             {enough}MiB, which is enough for it, or use a smaller instance or batch"
        ))
    }
}
