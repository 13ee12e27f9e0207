//! The budgets of `--memory`, and the rules by which they admit a body or a job.
//!
//! # The design
//!
//! Whatever can be large owns a [`Reservation`] in one budget for as long as it lives: a body, a
//! job, a structure, a piece of a reply. [`Shares`] divides `--memory` between the budgets.
//!
//! ```text
//! small requests, 1/16    small bodies    small jobs, with their replies
//! input, 4/16             queries    creates    records from the store
//! working memory, 11/16   builds    batches, with their replies    structures, some unsaved
//! ```
//!
//! The cache has no size of its own. Its structures fill whatever working memory is free, and are
//! evicted when a job needs the room.
//!
//! Three rules keep requests from waiting for each other in a circle.
//!
//! 1. A request takes input first and working memory second, and never the other way round. A
//!    rebuild is the exception, since a request that holds its body may need one. So records never
//!    wait for bodies: they pass the share for input if they must, and the cache makes room.
//! 2. A job takes all of its memory at once, and holds none while it waits.
//! 3. A body takes its memory as it arrives, but only while all the rest of it would fit too. So
//!    the one that went on last can always finish.
//!
//! A request that is alone in a budget may pass that budget's limit, as far as the whole share goes.
//!
//! # Why there are so many budgets
//!
//! One would bound the memory. The others keep a slow client or a slow store from filling it, and
//! so from stopping requests that need neither. Each limit is here because a drill in `checks/drills`
//! fails without it, and a new one should come with such a drill.
//!
//! | apart | so that | drill |
//! | --- | --- | --- |
//! | small bodies | stalled uploads do not stop small requests | `silent-uploads` |
//! | small jobs | unread replies do not stop them either | `reply-memory` |
//! | creates, from queries | bodies that wait for the store leave room for solves | `slow-store` |
//! | records | stalled downloads leave room for bodies | `slow-store` |
//! | batches | unread replies leave room for builds and the cache | `reply-memory` |
//! | unsaved structures | stalled writes leave room for jobs | `slow-store` |
//!
//! Builds and structures have no limits of their own. They are counted apart because a job that is
//! short of room can wait for a build to end, but must evict a structure.
//!
//! What the budgets do not count is bounded elsewhere: threads in `lanes.rs`, the allocator's free
//! pages in `mod.rs`, and connections in `http/server.rs`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use super::requirements::{Lane, Requirements};
use super::shares::Shares;
use crate::budget::{Budget, Reservation};
use crate::instances::{Cache, Structure};
use crate::ops::estimate;
use crate::solvers::Solver;
use crate::sync::lock;

/// How often a waiter tries again unprompted. No signal comes when a cached structure falls idle.
const RETRY_PERIOD: Duration = Duration::from_millis(50);

/// What is coming in. Each kind but the small one may hold half of the share for input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InputKind {
    /// A body that is to be answered, or a chunk of a record that is passed on to a client.
    Query,
    /// A body that is to be stored.
    Create,
    /// Either of those, if it is small.
    Small,
    /// A record that is to be built.
    Record,
}

pub struct Memory {
    pub shares: Shares,
    small_bodies: Arc<Budget>,
    small_jobs: Arc<Budget>,
    // These three make up the share for input.
    queries: Arc<Budget>,
    creates: Arc<Budget>,
    records: Arc<Budget>,
    // These three make up working memory.
    builds: Arc<Budget>,
    batches: Arc<Budget>,
    structures: Arc<Budget>,
    /// The part of `structures` that waits for the store.
    unsaved: Arc<Budget>,
    cache: Arc<Cache>,
    /// The large builds that are waiting, in order of arrival.
    queue: Mutex<BTreeMap<u64, Requirements>>,
    // Each is held while its memory is handed out, since that takes a look at several budgets.
    granting_input: Mutex<()>,
    granting_work: Mutex<()>,
}

/// The memory of one job.
pub struct Grant {
    _build: Reservation,
    batch: Reservation,
}

impl Grant {
    /// Gives back the job's memory, but for the `bytes` that its reply holds.
    pub fn keep_for_reply(mut self, bytes: usize) -> Reservation {
        self.batch.split(bytes)
    }
}

/// A job that is waiting. A large build keeps its number in the queue until this is dropped.
pub struct Ticket<'a> {
    memory: &'a Memory,
    job: Requirements,
    number: Option<u64>,
}

impl Memory {
    pub fn new(shares: Shares, cache: Arc<Cache>) -> Self {
        let body_freed = Arc::new(Notify::new());
        let work_freed = Arc::new(Notify::new());
        Self {
            shares,
            small_bodies: Arc::default(),
            small_jobs: Arc::default(),
            queries: Budget::signalling(body_freed.clone()),
            creates: Budget::signalling(body_freed),
            records: Arc::default(),
            builds: Budget::signalling(work_freed.clone()),
            batches: Budget::signalling(work_freed.clone()),
            structures: Budget::signalling(work_freed.clone()),
            unsaved: Budget::signalling(work_freed),
            cache,
            queue: Mutex::default(),
            granting_input: Mutex::default(),
            granting_work: Mutex::default(),
        }
    }

    /// The memory that is spoken for.
    pub fn reserved(&self) -> usize {
        let small = self.small_bodies.used() + self.small_jobs.used();
        small + self.bodies_used() + self.records.used() + self.work_used()
    }

    /// The working memory of the jobs under way, and of unsent replies.
    pub fn jobs_used(&self) -> usize {
        self.builds.used() + self.batches.used()
    }

    /// Raises `held` to `bytes` if that is allowed now. It may later have to be raised to `peak`.
    pub fn try_reserve_input(
        &self,
        held: &mut Reservation,
        kind: InputKind,
        bytes: usize,
        peak: usize,
    ) -> bool {
        let budget = self.budget_for(kind);
        let own = budget.part_of(held);
        if bytes <= own {
            return true;
        }
        let peak = peak.max(bytes);
        let _granting = lock(&self.granting_input);
        let same_kind = budget.used() - own;
        // The largest bodies count as less, or any other of their kind would keep them out.
        let half = self.shares.input / 2;
        let fits_half = fits(same_kind, peak.min(half / 4 * 3), half);
        let is_allowed = match kind {
            InputKind::Small => fits(same_kind, peak, self.shares.small),
            InputKind::Record => fits_half,
            InputKind::Query | InputKind::Create => {
                fits_half && fits(self.bodies_used() - own, peak, self.shares.input)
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

    /// Ends when it is worth trying `kind` again. Call this before the try, to miss nothing.
    pub fn input_changed(&self, kind: InputKind) -> impl Future<Output = ()> {
        changed(self.budget_for(kind))
    }

    /// The same for a job.
    pub fn changed_for(&self, job: Requirements) -> impl Future<Output = ()> {
        changed(if job.small > 0 {
            &self.small_jobs
        } else {
            &self.builds
        })
    }

    pub fn enqueue(&self, job: Requirements) -> Ticket<'_> {
        let number = (job.lane == Lane::Builds).then(|| {
            let mut queue = lock(&self.queue);
            let number = queue.last_key_value().map_or(0, |(last, _)| last + 1);
            queue.insert(number, job);
            number
        });
        Ticket {
            memory: self,
            job,
            number,
        }
    }

    /// Whether the shares have room for a job, and no earlier build is to go first. One that may be
    /// waiting for a client or for the store lets the others pass.
    pub fn is_turn_of(&self, ticket: &Ticket) -> bool {
        let is_first = |number| {
            let queue = lock(&self.queue);
            let mut earlier = queue.range(..number);
            earlier.all(|(_, &job)| self.waits_for_outside(job))
        };
        let is_allowed = ticket.job.small > 0 || !self.waits_for_outside(ticket.job);
        is_allowed && ticket.number.is_none_or(is_first)
    }

    /// Takes all of a job's memory if that is allowed now, evicting if need be.
    pub fn try_grant(&self, job: Requirements) -> Option<Grant> {
        if job.small > 0 {
            let allowed = |others| fits(others, job.small, self.shares.small);
            return Some(Grant {
                _build: Reservation::default(),
                batch: self.small_jobs.take_if(job.small, allowed)?,
            });
        }
        let _granting = lock(&self.granting_work);
        let has_room = !self.waits_for_outside(job) && self.make_room(job.work());
        has_room.then(|| Grant {
            _build: self.builds.take(job.build),
            batch: self.batches.take(job.batch),
        })
    }

    /// Gives back a job's memory, but for what the structure that it built holds.
    pub fn exchange_for_structure(&self, grant: Grant, solver: Box<dyn Solver>) -> Arc<Structure> {
        let _granting = lock(&self.granting_work);
        drop(grant);
        let memory = self.structures.take(estimate::structure(&*solver));
        Arc::new(Structure { solver, memory })
    }

    /// Counts a structure of `bytes` as waiting for the store, until the result is dropped.
    pub fn note_unsaved(&self, bytes: usize) -> Reservation {
        self.unsaved.take(bytes)
    }

    fn budget_for(&self, kind: InputKind) -> &Arc<Budget> {
        match kind {
            InputKind::Query => &self.queries,
            InputKind::Create => &self.creates,
            InputKind::Small => &self.small_bodies,
            InputKind::Record => &self.records,
        }
    }

    /// Whether a job must wait for replies to be sent or for the store to write. If not, it fits
    /// once the builds under way have ended.
    fn waits_for_outside(&self, job: Requirements) -> bool {
        let batches = self.batches.used();
        let unsaved = self.unsaved.used();
        batches + unsaved + job.work() > self.shares.work
            || !fits(batches, job.batch, self.shares.batches)
            || job.is_stored && unsaved > self.shares.unsaved
    }

    /// Evicts until working memory has room for `bytes`.
    fn make_room(&self, bytes: usize) -> bool {
        let shortfall = self.shortfall(bytes);
        if shortfall > self.cache.bytes() {
            return false;
        }
        // Builds under way will soon free their memory, or leave structures that nobody is using.
        let can_wait = shortfall <= self.builds.used() + self.unsaved.used();
        let wanted = self.shortfall(bytes + self.input_overflow());
        self.cache.evict(wanted, can_wait) >= shortfall
    }

    /// How much must be freed before working memory has room for `bytes`.
    fn shortfall(&self, bytes: usize) -> usize {
        (self.work_used() + bytes).saturating_sub(self.shares.work)
    }

    /// How far records have taken the share for input beyond its size.
    fn input_overflow(&self) -> usize {
        (self.bodies_used() + self.records.used()).saturating_sub(self.shares.input)
    }

    fn bodies_used(&self) -> usize {
        self.queries.used() + self.creates.used()
    }

    fn work_used(&self) -> usize {
        self.jobs_used() + self.structures.used()
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        if let Some(number) = self.number {
            lock(&self.memory.queue).remove(&number);
            self.memory.builds.freed.notify_waiters();
        }
    }
}

/// Whether `bytes` may join the `others` in a share. A request that is alone may pass the limit.
fn fits(others: usize, bytes: usize, limit: usize) -> bool {
    bytes == 0 || others == 0 || others + bytes <= limit
}

fn changed(budget: &Budget) -> impl Future<Output = ()> {
    let freed = budget.freed.notified();
    async { timeout(RETRY_PERIOD, freed).await.unwrap_or_default() }
}
