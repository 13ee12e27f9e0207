//! How much memory the process really has, the allocator's free pages included.

/// The resident memory, or 0 on a system that does not tell it as Linux does.
pub fn bytes() -> usize {
    kibibytes().map_or(0, |count| count * 1024)
}

fn kibibytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmRSS:")?;
    rest.split_whitespace().next()?.parse().ok()
}
