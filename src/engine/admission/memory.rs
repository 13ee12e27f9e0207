//! The shares of `--memory`, and the rule by which each admits a request.
//!
//! A request takes its memory step by step, and holds the earlier steps while it waits for the
//! next. That cannot deadlock within a share, because a step is granted only if the request's peak
//! would fit beside what the others hold: the request that was granted last can always finish.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::budget::{Budget, Reservation};
use crate::engine::estimate::Limits;
use crate::instances::Cache;
use crate::sync::lock;

/// How often a waiter tries again unprompted. No signal comes when a cached structure falls idle.
const RETRY_PERIOD: Duration = Duration::from_millis(50);

/// Claims are counted in these, because one semaphore call takes fewer than 2^32 permits.
const CLAIM_UNIT: usize = 64 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Share {
    /// The bodies of small requests.
    SmallInput,
    /// Their values and replies.
    SmallWork,
    /// Larger bodies.
    Input,
    /// Structures, while they are built and in the cache. This and the next make up working memory.
    Structures,
    /// Queries, and replies that have not been read yet.
    Batches,
}

pub struct Memory {
    pub limits: Limits,
    /// One for each [`Share`], in order.
    budgets: [Arc<Budget>; 5],
    cache: Arc<Cache>,
    /// Held while working memory is handed out, since that takes a look at two budgets and the cache.
    granting: Mutex<()>,
    /// The peaks of the builds that have been let in.
    claims: Arc<Semaphore>,
}

/// A build's place among those whose peaks fit together. It reserves and evicts nothing.
pub struct Claim(Option<OwnedSemaphorePermit>);

impl Claim {
    pub const NONE: Self = Self(None);

    /// Lets others in, once the peak is known to be only `bytes`.
    pub fn shrink_to(&mut self, bytes: usize) {
        if let Some(permit) = &mut self.0 {
            let spare = permit
                .num_permits()
                .saturating_sub(bytes.div_ceil(CLAIM_UNIT));
            drop(permit.split(spare));
        }
    }
}

impl Memory {
    pub fn new(limits: Limits, cache: Arc<Cache>) -> Self {
        let working_freed = Arc::new(Notify::new());
        Self {
            budgets: [
                Arc::default(),
                Arc::default(),
                Arc::default(),
                Budget::signalling(working_freed.clone()),
                Budget::signalling(working_freed),
            ],
            cache,
            granting: Mutex::default(),
            claims: Arc::new(Semaphore::new(claim_units(limits.builds) as usize)),
            limits,
        }
    }

    /// The memory that is spoken for.
    pub fn reserved(&self) -> usize {
        self.budgets.iter().map(|budget| budget.used()).sum()
    }

    /// Waits, in order of arrival, until a build of `peak` bytes fits beside those under way.
    pub async fn claim(&self, peak: usize) -> Claim {
        let units = claim_units(peak.min(self.limits.builds));
        Claim(self.claims.clone().acquire_many_owned(units).await.ok())
    }

    /// Raises `held` to `bytes` of `share` if that is allowed now, evicting if need be. `peak` is
    /// the most that it may have to be raised to later.
    pub fn try_reserve(
        &self,
        held: &mut Reservation,
        share: Share,
        bytes: usize,
        peak: usize,
    ) -> bool {
        let budget = self.budget(share);
        if bytes <= budget.part_of(held) {
            return true;
        }
        let peak = peak.max(bytes);
        let allowed = |others| self.fits_share(share, others, peak);
        if !matches!(share, Share::Structures | Share::Batches) {
            return budget.try_reserve(held, bytes, allowed);
        }
        let _granting = lock(&self.granting);
        self.share_allows(held, share, peak)
            && self.make_room(held, bytes)
            && budget.try_reserve(held, bytes, allowed)
    }

    /// Whether `held` could rise to `peak` within `share` now, leaving the cache aside.
    pub fn share_allows(&self, held: &Reservation, share: Share, peak: usize) -> bool {
        self.fits_share(share, self.others(share, held), peak)
    }

    fn fits_share(&self, share: Share, others: usize, peak: usize) -> bool {
        let limit = match share {
            Share::SmallInput | Share::SmallWork => self.limits.small,
            Share::Input => self.limits.input,
            Share::Batches => self.limits.batches,
            // Builds have taken turns for their claims already.
            Share::Structures => usize::MAX,
        };
        // A request that is alone may go past its share. Its caller has checked that it can fit.
        others == 0 || others + peak <= limit
    }

    /// What is in use in `share` apart from `held`.
    fn others(&self, share: Share, held: &Reservation) -> usize {
        let budget = self.budget(share);
        budget.used() - budget.part_of(held)
    }

    /// Ends when it is worth trying `share` again. Call this before the try, to miss nothing.
    pub fn changed(&self, share: Share) -> impl Future<Output = ()> {
        let freed = self.budget(share).freed.notified();
        async { timeout(RETRY_PERIOD, freed).await.unwrap_or_default() }
    }

    /// Evicts until working memory has room for `bytes` in place of `held`.
    fn make_room(&self, held: &Reservation, bytes: usize) -> bool {
        let structures = self.others(Share::Structures, held);
        let wanted = structures + self.others(Share::Batches, held) + bytes;
        let shortfall = wanted.saturating_sub(self.limits.work);
        let cached = self.cache.bytes();
        if shortfall == 0 || shortfall > cached {
            return shortfall == 0;
        }
        // Builds under way will soon free their memory, or leave structures that nobody is using.
        let can_wait = shortfall <= structures.saturating_sub(cached);
        self.cache.evict(shortfall, can_wait) >= shortfall
    }

    /// A running total of what large requests and the cache have freed.
    pub fn returned(&self) -> usize {
        let large = [Share::Input, Share::Structures, Share::Batches];
        let totals = large.map(|share| self.budget(share).returned());
        totals.into_iter().fold(0, usize::wrapping_add)
    }

    fn budget(&self, share: Share) -> &Arc<Budget> {
        &self.budgets[share as usize]
    }
}

fn claim_units(bytes: usize) -> u32 {
    bytes.div_ceil(CLAIM_UNIT).min(1 << 28) as u32
}
