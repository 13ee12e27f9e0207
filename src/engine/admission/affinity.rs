//! Gives each thread of a lane a core of its own.
//!
//! Linux often wakes a thread on the core of the thread that woke it, and moves it to an idle core
//! only some milliseconds later. A contest-size job is over by then, and has run on one core.
//!
//! Only the threads that help with a job stay pinned. The one that leads it may go anywhere, since
//! a leader that is held on a busy core can double the job's time.

use std::sync::Arc;

/// The cores that the process may use, if a lane has a thread for each. With fewer threads, as under
/// a container's quota, pinning would pick cores blindly. Then this is empty, and does nothing.
#[derive(Clone)]
pub struct Cores(Arc<[usize]>);

impl Cores {
    pub fn for_threads(threads: usize) -> Self {
        let cores = system::allowed().filter(|cores| cores.len() == threads);
        Self(cores.unwrap_or_default().into())
    }

    /// Keeps the calling thread, which has this `number` in its pool, on its own core.
    pub fn pin(&self, number: usize) {
        if let Some(&core) = self.0.get(number) {
            system::allow(&[core]);
        }
    }

    /// Runs `job` on the calling thread of the pool, which is free to move until the job ends.
    pub fn unpinned<T>(&self, job: impl FnOnce() -> T) -> T {
        if !self.0.is_empty() {
            system::allow(&self.0);
        }
        let result = job();
        if let Some(number) = rayon::current_thread_index() {
            self.pin(number);
        }
        result
    }
}

#[cfg(target_os = "linux")]
mod system {
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
    use nix::unistd::Pid;

    const THIS_THREAD: Pid = Pid::from_raw(0);

    /// The cores that the calling thread may use.
    pub fn allowed() -> Option<Vec<usize>> {
        let set = sched_getaffinity(THIS_THREAD).ok()?;
        let cores = (0..CpuSet::count()).filter(|&core| set.is_set(core) == Ok(true));
        Some(cores.collect())
    }

    /// A failure, as when a container has lost one of the cores, leaves the thread as it was.
    pub fn allow(cores: &[usize]) {
        let mut set = CpuSet::new();
        for &core in cores {
            set.set(core).ok();
        }
        sched_setaffinity(THIS_THREAD, &set).ok();
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn allowed() -> Option<Vec<usize>> {
        None
    }

    pub fn allow(_: &[usize]) {}
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::collections::HashSet;

    use rayon::ThreadPoolBuilder;

    use super::*;

    fn allowed() -> Vec<usize> {
        system::allowed().unwrap()
    }

    #[test]
    fn helpers_keep_to_a_core_each_and_a_leader_does_not() {
        let all = allowed().len();
        for (threads, cores_each) in [(all, 1), (all + 1, all)] {
            let cores = Cores::for_threads(threads);
            let homes = cores.clone();
            let pool = ThreadPoolBuilder::new().num_threads(threads);
            let pool = pool.start_handler(move |number| homes.pin(number));
            let pool = pool.build().unwrap();
            assert_eq!(pool.install(|| cores.unpinned(allowed)).len(), all);

            let each = pool.broadcast(|_| allowed());
            assert!(each.iter().all(|cores| cores.len() == cores_each));
            assert_eq!(HashSet::<usize>::from_iter(each.concat()).len(), all);
        }
    }
}
