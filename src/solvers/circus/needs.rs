//! The least depth that each fixed rope needs.
//!
//! A rope needs the distance to its nearest usable rope, and a rope is usable from as far away as
//! it needs. A linear sweep settles every route that keeps one direction, so three sweeps settle
//! every route that turns at most twice, which is nearly all of them. Dijkstra's algorithm then
//! starts from the few ropes that the last sweep improved, and keeps the worst case O(N log N).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::select_unpredictable;

/// For each rope, its least depth and the next rope on a route that needs no more.
///
/// `next` changes only when `depth` strictly falls, so following it never goes round in a circle.
pub struct Needs {
    pub depth: Vec<i64>,
    pub next: Vec<u32>,
}

/// The direction of a swing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Swing {
    Left,
    Right,
}

impl Swing {
    fn between(from: u32, to: u32) -> Self {
        if from < to { Self::Right } else { Self::Left }
    }
}

/// Further than any rope, with room to add a position.
const FAR: i64 = 1 << 62;

impl Needs {
    /// `ropes` is sorted and distinct, and ends with the target.
    pub fn find(ropes: &[i64]) -> Self {
        let target = ropes.len() - 1;
        let mut needs = Self {
            depth: vec![FAR; ropes.len()],
            // Zeros would do, but a new page that is read before it is written costs two faults.
            next: vec![target as u32; ropes.len()],
        };
        needs.depth[target] = 0;
        let improved = needs.sweep_thrice(ropes);
        if !improved.is_empty() {
            needs.settle(ropes, improved);
        }
        needs
    }

    /// Sweeps for swings to the right, to the left, and if need be to the right again.
    /// Returns the ropes that the last sweep improved.
    fn sweep_thrice(&mut self, ropes: &[i64]) -> Vec<u32> {
        let target = ropes.len() - 1;
        let passed = &mut Passed::new(ropes.len());
        self.sweep(ropes, passed, Swing::Right, (0..target + 1).rev());
        if !self.any_would_swing_left(ropes) {
            return Vec::new();
        }
        let improved = self.sweep(ropes, passed, Swing::Left, 0..target);
        // A rope that swings left just once offers nothing new: the rope to which it swings has a
        // way to the right that is no longer, and so has every rope beyond that.
        let swings_left = |rope: u32| self.next[rope as usize] < rope;
        if !improved
            .iter()
            .any(|&rope| swings_left(self.next[rope as usize]))
        {
            return Vec::new();
        }
        self.sweep(ropes, passed, Swing::Right, (0..target + 1).rev())
    }

    /// Whether a swing to the left would improve any rope, after the first sweep. That sweep has
    /// made this quick to tell: a rope is usable from the right exactly from its own next rope on.
    fn any_would_swing_left(&self, ropes: &[i64]) -> bool {
        let target = ropes.len() - 1;
        let mut steps = self.next[..target].array_windows().zip(ropes);
        steps.any(|(&[first, end], usable)| {
            let mut nearest_to = first as usize..end as usize;
            nearest_to.any(|rope| ropes[rope] - usable < self.depth[rope])
        })
    }

    /// Tries every swing in one direction, visiting the ropes against it. Returns the ropes that
    /// improved.
    #[inline(always)]
    fn sweep(
        &mut self,
        ropes: &[i64],
        passed: &mut Passed,
        swing: Swing,
        order: impl Iterator<Item = usize>,
    ) -> Vec<u32> {
        let depth = &mut self.depth[..ropes.len()];
        let next = &mut self.next[..ropes.len()];
        // Positions are mirrored if need be, so that they rise along the sweep.
        let sign = if swing == Swing::Left { 1 } else { -1 };
        passed.clear();
        let mut improved = vec![0; ropes.len()];
        let mut improvements = 0;
        for rope in order {
            let at = sign * ropes[rope];
            if let Some(usable) = passed.nearest_usable(at) {
                let distance = at - sign * ropes[usable as usize];
                // Which ropes improve is close to random, so nothing branches on it.
                let improves = distance < depth[rope];
                depth[rope] = depth[rope].min(distance);
                next[rope] = select_unpredictable(improves, usable, next[rope]);
                improved[improvements] = rope as u32;
                improvements += usize::from(improves);
            }
            passed.push(rope as u32, at + depth[rope]);
        }
        improved.truncate(improvements);
        improved
    }

    /// Passes on what the `improved` ropes now offer. An offer moves outwards a rope at a time,
    /// until it meets a rope that has had a better one from the same side. Offers are taken in
    /// order of distance, so each rope passes on at most one from each side.
    fn settle(&mut self, ropes: &[i64], improved: Vec<u32>) {
        // A rope makes two offers now and two more if it improves again, so the heap never grows.
        let mut offers = BinaryHeap::with_capacity(4 * ropes.len());
        for rope in improved {
            offers.extend(self.first_offers(ropes, rope));
        }
        // For each rope and each `Swing`, whether it has passed on an offer.
        let mut passed_on = vec![[false; 2]; ropes.len()];
        while let Some(Reverse(Offer { distance, rope, to })) = offers.pop() {
            let swing = Swing::between(rope, to);
            let at = rope as usize;
            let improves = distance < self.depth[at];
            let swings_nearer = !improves && Swing::between(rope, self.next[at]) == swing;
            if swings_nearer || passed_on[at][swing as usize] {
                continue;
            }
            passed_on[at][swing as usize] = true;
            let outwards = match swing {
                Swing::Left => at + 1,
                Swing::Right => at.wrapping_sub(1),
            };
            offers.extend(Offer::new(ropes, outwards, to));
            if improves {
                self.depth[at] = distance;
                self.next[at] = to;
                offers.extend(self.first_offers(ropes, rope));
            }
        }
    }

    /// The offers of `to` to the nearest rope on each side that is far enough away to use it.
    fn first_offers(&self, ropes: &[i64], to: u32) -> impl Iterator<Item = Reverse<Offer>> {
        let at = ropes[to as usize];
        let depth = self.depth[to as usize];
        let far_left = ropes.partition_point(|&rope| rope <= at - depth);
        let far_right = ropes.partition_point(|&rope| rope < at + depth);
        [far_left.wrapping_sub(1), far_right]
            .into_iter()
            .filter_map(move |rope| Offer::new(ropes, rope, to))
    }
}

/// The ropes that a sweep has passed, but for those that can never be the nearest usable one: a
/// rope is dropped when a nearer one will be usable no later.
struct Passed {
    /// The position from which each is usable. These rise, from a first entry that is no rope.
    from: Vec<i64>,
    ropes: Vec<u32>,
    /// The last entry that is usable from where the sweep stands.
    usable: usize,
    /// The last entry.
    last: usize,
    /// A copy of its `from`, which spares `push` a wait for memory.
    last_from: i64,
}

impl Passed {
    /// How many entries are compared at once. A loop over so few would mispredict its end at most
    /// ropes, and a longer run is rare.
    const AT_ONCE: usize = 4;

    #[inline(always)]
    fn new(capacity: usize) -> Self {
        let mut from = vec![0; capacity + 1];
        from[0] = i64::MIN;
        Self {
            from,
            ropes: vec![0; capacity + 1],
            usable: 0,
            last: 0,
            last_from: i64::MIN,
        }
    }

    /// Gets ready for another sweep.
    fn clear(&mut self) {
        self.usable = 0;
        self.last = 0;
        self.last_from = i64::MIN;
    }

    /// The nearest rope that is usable from `at`, which rises from call to call.
    #[inline(always)]
    fn nearest_usable(&mut self, at: i64) -> Option<u32> {
        if self.usable + Self::AT_ONCE < self.last {
            let ahead = &self.from[self.usable + 1..][..Self::AT_ONCE];
            self.usable += ahead.iter().filter(|&&from| from <= at).count();
        }
        while self.usable < self.last && self.from[self.usable + 1] <= at {
            self.usable += 1;
        }
        (self.usable > 0).then(|| self.ropes[self.usable])
    }

    /// Adds a rope that is usable from further on than the sweep has come.
    #[inline(always)]
    fn push(&mut self, rope: u32, from: i64) {
        // Dropping one rope is common, so the first step does not branch.
        self.last -= usize::from(self.last_from >= from);
        self.last_from = from;
        while self.from[self.last] >= from {
            self.last -= 1;
        }
        self.last += 1;
        self.from[self.last] = from;
        self.ropes[self.last] = rope;
    }
}

/// That `rope` can swing to `to`, which is `distance` away.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    distance: i64,
    rope: u32,
    to: u32,
}

impl Offer {
    /// An entry for a heap that yields the shortest swing first, if there is such a `rope`.
    fn new(ropes: &[i64], rope: usize, to: u32) -> Option<Reverse<Self>> {
        let distance = (ropes.get(rope)? - ropes[to as usize]).abs();
        Some(Reverse(Self {
            distance,
            rope: rope as u32,
            to,
        }))
    }
}
