//! The accounts of `--memory`, and the rules by which they admit a body or a job.
//!
//! A job takes all its memory at once, so jobs cannot deadlock. A body takes its memory as it
//! arrives, but only while all the rest of it would fit too, so the one that went on last can finish.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use super::lanes::Lane;
use super::{Demand, Limits, resident};
use crate::budget::{Budget, Reservation};
use crate::instances::{Cache, Structure};
use crate::ops::estimate;
use crate::solvers::Solver;
use crate::sync::lock;

/// How often a waiter tries again unprompted. No signal comes when a cached structure falls idle.
const RETRY_PERIOD: Duration = Duration::from_millis(50);

/// The kinds of bytes that come in. Each large kind may hold half as much as the share for input,
/// so that its slow clients or slow store leave room for the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Inflow {
    /// Bodies that are to be answered.
    Queries,
    /// Bodies that are to be stored.
    Instances,
    /// Records that are passed on to a client.
    Exports,
    /// Records that are to be built. The bodies that fill the share may be waiting for one, so
    /// they may go beyond it, at the cost of the cache.
    Records,
    /// The same, if they are small.
    SmallRecords,
    /// Anything else that is small. It has a share of its own.
    Small,
}

impl Inflow {
    /// The kind for the same thing if it is small.
    pub fn small(self) -> Self {
        match self {
            Self::Records => Self::SmallRecords,
            _ => Self::Small,
        }
    }
}

pub struct Memory {
    pub limits: Limits,
    /// One for each [`Inflow`], in order.
    input: [Arc<Budget>; 6],
    /// Small requests' jobs and replies.
    small: Arc<Budget>,
    // The rest of these make up working memory. Three are for jobs, and two for what jobs leave.
    builds: Arc<Budget>,
    batches: Arc<Budget>,
    decoders: Arc<Budget>,
    replies: Arc<Budget>,
    structures: Arc<Budget>,
    /// The part of `structures` that waits for the store.
    unsaved: Arc<Budget>,
    cache: Arc<Cache>,
    /// The large builds that are waiting, in order of arrival.
    queue: Mutex<BTreeMap<u64, Demand>>,
    // Each is held while its memory is handed out, since that takes a look at several accounts.
    granting_input: Mutex<()>,
    granting_work: Mutex<()>,
}

/// The memory of one job.
pub struct Grant {
    small: Reservation,
    _work: [Reservation; 3],
}

/// A demand that is waiting. A large build keeps its place in the queue until this is dropped.
pub struct Ticket<'a> {
    memory: &'a Memory,
    demand: Demand,
    place: Option<u64>,
}

impl Memory {
    pub fn new(limits: Limits, cache: Arc<Cache>) -> Self {
        let input_freed = Arc::new(Notify::new());
        let input = || Budget::signalling(input_freed.clone());
        let work_freed = Arc::new(Notify::new());
        let work = || Budget::signalling(work_freed.clone());
        Self {
            limits,
            input: [
                input(),
                input(),
                input(),
                Arc::default(),
                Arc::default(),
                Arc::default(),
            ],
            small: Arc::default(),
            builds: work(),
            batches: work(),
            decoders: work(),
            replies: work(),
            structures: work(),
            unsaved: work(),
            cache,
            queue: Mutex::default(),
            granting_input: Mutex::default(),
            granting_work: Mutex::default(),
        }
    }

    /// The memory that is spoken for.
    pub fn reserved(&self) -> usize {
        used(&self.input) + self.small.used() + self.work_used()
    }

    /// Whether the jobs under way could take the process past `--memory`, unless the allocator first
    /// gives back its free pages. A busy one may otherwise keep them for as long as the load lasts.
    pub fn needs_purge(&self) -> bool {
        resident::bytes() + self.jobs_used() > self.limits.total
    }

    /// Raises `held` to `bytes` if that is allowed now. It may later have to be raised to `peak`.
    pub fn try_reserve_input(
        &self,
        held: &mut Reservation,
        inflow: Inflow,
        bytes: usize,
        peak: usize,
    ) -> bool {
        let budget = &self.input[inflow as usize];
        let own = budget.part_of(held);
        if bytes <= own {
            return true;
        }
        let peak = peak.max(bytes);
        let _granting = lock(&self.granting_input);
        let same_kind = budget.used() - own;
        // The largest bodies count as less, or any other of their kind would keep them out.
        let half = self.limits.input / 2;
        let fits_half = fits(same_kind, peak.min(half / 4 * 3), half);
        let is_allowed = match inflow {
            Inflow::Small | Inflow::SmallRecords => fits(same_kind, peak, self.limits.small),
            Inflow::Records => fits_half,
            Inflow::Queries | Inflow::Instances | Inflow::Exports => {
                let others = used(&self.input[..Inflow::Records as usize]) - own;
                fits_half && fits(others, peak, self.limits.input)
            }
        };
        if !is_allowed {
            return false;
        }
        budget.raise(held, bytes);
        let overflow = self.input_overflow();
        if overflow > 0 {
            self.cache.evict(self.shortfall(overflow), false);
        }
        true
    }

    /// Ends when it is worth trying `inflow` again. Call this before the try, to miss nothing.
    pub fn input_changed(&self, inflow: Inflow) -> impl Future<Output = ()> {
        changed(&self.input[inflow as usize])
    }

    /// The same for a job.
    pub fn changed_for(&self, demand: Demand) -> impl Future<Output = ()> {
        changed(if demand.small > 0 {
            &self.small
        } else {
            &self.builds
        })
    }

    pub fn enqueue(&self, demand: Demand) -> Ticket<'_> {
        let place = (demand.lane == Lane::Builds).then(|| {
            let mut queue = lock(&self.queue);
            let place = queue.last_key_value().map_or(0, |(last, _)| last + 1);
            queue.insert(place, demand);
            place
        });
        Ticket {
            memory: self,
            demand,
            place,
        }
    }

    /// Whether the shares have room for a demand, and no earlier build is to go first. One that
    /// waits for a client or for the store lets the others pass.
    pub fn is_turn_of(&self, ticket: &Ticket) -> bool {
        let is_first = |place| {
            let queue = lock(&self.queue);
            let mut earlier = queue.range(..place);
            earlier.all(|(_, &demand)| self.waits_for_outside(demand))
        };
        self.shares_allow(ticket.demand) && ticket.place.is_none_or(is_first)
    }

    /// Takes all of a job's memory if that is allowed now, evicting if need be.
    pub fn try_grant(&self, demand: Demand) -> Option<Grant> {
        if demand.small > 0 {
            let allowed = |others| fits(others, demand.small, self.limits.small);
            return Some(Grant {
                small: self.small.take_if(demand.small, allowed)?,
                _work: Default::default(),
            });
        }
        let _granting = lock(&self.granting_work);
        let has_room = self.shares_allow(demand) && self.make_room(demand);
        has_room.then(|| Grant {
            small: Reservation::default(),
            _work: [
                self.builds.take(demand.build),
                self.batches.take(demand.batch),
                self.decoders.take(demand.decoder),
            ],
        })
    }

    /// Gives back a job's memory, but for the `bytes` that its reply holds.
    pub fn exchange_for_reply(&self, mut grant: Grant, bytes: usize) -> Reservation {
        if grant.small.bytes() > 0 {
            return grant.small.split(bytes);
        }
        self.exchange(grant, &self.replies, bytes)
    }

    /// Gives back a job's memory, but for what the structure that it built holds.
    pub fn exchange_for_structure(&self, grant: Grant, solver: Box<dyn Solver>) -> Arc<Structure> {
        let memory = self.exchange(grant, &self.structures, estimate::structure(&*solver));
        Arc::new(Structure { solver, memory })
    }

    /// Counts a structure of `bytes` as waiting for the store, until the result is dropped.
    pub fn note_unsaved(&self, bytes: usize) -> Reservation {
        self.unsaved.take(bytes)
    }

    fn exchange(&self, grant: Grant, budget: &Arc<Budget>, bytes: usize) -> Reservation {
        let _granting = lock(&self.granting_work);
        drop(grant);
        budget.take(bytes)
    }

    fn shares_allow(&self, demand: Demand) -> bool {
        let batches = self.batches.used() + self.replies.used();
        // A small build ends so soon that it may pass the share of builds.
        let builds = if demand.lane == Lane::Builds {
            self.builds.used()
        } else {
            0
        };
        demand.small > 0
            || !self.waits_for_outside(demand)
                && fits(builds, demand.build, self.limits.builds)
                && fits(batches, demand.batch, self.limits.batches)
                && fits(self.decoders.used(), demand.decoder, self.limits.batches)
    }

    /// Whether a demand must wait for clients to read or for the store to write. If not, it fits
    /// once the jobs under way have ended.
    fn waits_for_outside(&self, demand: Demand) -> bool {
        let replies = self.replies.used();
        let unsaved = self.unsaved.used();
        replies + unsaved + demand.work() > self.limits.work
            || !fits(replies, demand.batch, self.limits.batches)
            || demand.saves && unsaved > self.limits.unsaved
    }

    /// Evicts until working memory has room for a demand.
    fn make_room(&self, demand: Demand) -> bool {
        let shortfall = self.shortfall(demand.work());
        if shortfall > self.cache.bytes() {
            return false;
        }
        // Builds under way will soon free their memory, or leave structures that nobody is using.
        let can_wait = shortfall <= self.builds.used() + self.unsaved.used();
        let wanted = self.shortfall(demand.work() + self.input_overflow());
        self.cache.evict(wanted, can_wait) >= shortfall
    }

    /// How much must be freed before working memory has room for `bytes`.
    fn shortfall(&self, bytes: usize) -> usize {
        (self.work_used() + bytes).saturating_sub(self.limits.work)
    }

    /// How far records have taken the share for input beyond its size.
    fn input_overflow(&self) -> usize {
        used(&self.input[..Inflow::Small as usize]).saturating_sub(self.limits.input)
    }

    fn work_used(&self) -> usize {
        self.jobs_used() + self.replies.used() + self.structures.used()
    }

    fn jobs_used(&self) -> usize {
        self.builds.used() + self.batches.used() + self.decoders.used()
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        if let Some(place) = self.place {
            lock(&self.memory.queue).remove(&place);
            self.memory.builds.freed.notify_waiters();
        }
    }
}

/// Whether `bytes` may join the `others` in a share. A request that is alone may pass the limit.
fn fits(others: usize, bytes: usize, limit: usize) -> bool {
    bytes == 0 || others == 0 || others + bytes <= limit
}

fn used(budgets: &[Arc<Budget>]) -> usize {
    budgets.iter().map(|budget| budget.used()).sum()
}

fn changed(budget: &Budget) -> impl Future<Output = ()> {
    let freed = budget.freed.notified();
    async { timeout(RETRY_PERIOD, freed).await.unwrap_or_default() }
}
