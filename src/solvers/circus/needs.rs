//! The least depth that each fixed rope needs.
//!
//! A rope needs the distance to its nearest usable rope, and a rope is usable from as far away as
//! it needs. A linear sweep settles every route that keeps one direction, so three sweeps settle
//! every route that turns at most twice, which is nearly all of them. Dijkstra's algorithm then
//! starts from the few ropes that the last sweep improved, and keeps the worst case O(N log N).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// For each rope, its least depth and the next rope on a route that needs no more.
///
/// `next` changes only when `depth` strictly falls, so following it never goes round in a circle.
pub struct Needs {
    pub depth: Vec<i64>,
    pub next: Vec<u32>,
}

/// The direction of a swing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Swing {
    Left,
    Right,
}

/// That `rope` can swing to `to`, which is `distance` away.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    distance: i64,
    rope: u32,
    to: u32,
}

struct Finder<'a> {
    ropes: &'a [i64],
    needs: Needs,
    /// For each [`Swing`] and rope, the distance to the nearest rope known to be usable that way.
    nearest: [Vec<i64>; 2],
}

/// Further than any rope, with room to add a position.
const FAR: i64 = 1 << 62;

impl Needs {
    /// `ropes` is sorted and distinct, and ends with the target.
    pub fn find(ropes: &[i64]) -> Self {
        let count = ropes.len();
        let mut needs = Self {
            depth: vec![FAR; count],
            next: vec![0; count],
        };
        needs.depth[count - 1] = 0;
        let mut finder = Finder {
            ropes,
            needs,
            nearest: [vec![0; count], vec![0; count]],
        };
        finder.sweep(Swing::Right, (0..count).rev());
        if !finder.sweep(Swing::Left, 0..count).is_empty() {
            let improved = finder.sweep(Swing::Right, (0..count).rev());
            finder.settle(improved);
        }
        finder.needs
    }
}

impl Finder<'_> {
    /// Tries every swing in one direction, visiting the ropes against it. Returns those that improved.
    #[inline(always)]
    fn sweep(&mut self, swing: Swing, order: impl Iterator<Item = usize>) -> Vec<u32> {
        let (depth, next, nearest) = (
            &mut self.needs.depth,
            &mut self.needs.next,
            &mut self.nearest[swing as usize],
        );
        // Positions are mirrored if need be, so that they rise along the sweep.
        let sign = if swing == Swing::Left { 1 } else { -1 };
        // Passed ropes that are not usable yet, each with the position from which it will be. Both
        // rise from `first` on: a rope is dropped when a nearer one will be usable no later.
        let (mut waiting, mut first) = (Vec::<(i64, u32)>::with_capacity(self.ropes.len()), 0);
        let (mut usable, mut usable_at) = (0, -FAR - FAR / 2);
        let mut improved = Vec::with_capacity(self.ropes.len());
        for rope in order {
            let at = sign * self.ropes[rope];
            while let Some(&(_, nearer)) = waiting.get(first).filter(|(from, _)| *from <= at) {
                (usable, usable_at) = (nearer, sign * self.ropes[nearer as usize]);
                first += 1;
            }
            nearest[rope] = at - usable_at;
            if nearest[rope] < depth[rope] {
                (depth[rope], next[rope]) = (nearest[rope], usable);
                improved.push(rope as u32);
            }
            let from = at + depth[rope];
            while waiting.len() > first && waiting[waiting.len() - 1].0 >= from {
                waiting.pop();
            }
            waiting.push((from, rope as u32));
        }
        improved
    }

    /// Passes on what `improved` ropes now offer. An offer moves outwards a rope at a time, until
    /// it meets a rope that has a better one from the same side. Offers are taken in order of
    /// distance, so each rope accepts at most one from each side.
    fn settle(&mut self, improved: Vec<u32>) {
        let mut offers = BinaryHeap::with_capacity(if improved.is_empty() {
            0
        } else {
            2 * self.ropes.len()
        });
        offers.extend(
            improved
                .into_iter()
                .flat_map(|rope| self.first_offers(rope)),
        );
        while let Some(Reverse(Offer { distance, rope, to })) = offers.pop() {
            let (swing, outwards) = if rope < to {
                (Swing::Right, -1)
            } else {
                (Swing::Left, 1)
            };
            let rope = rope as usize;
            if distance >= self.nearest[swing as usize][rope] {
                continue;
            }
            self.nearest[swing as usize][rope] = distance;
            offers.extend(self.offer(rope.wrapping_add_signed(outwards), to));
            if distance < self.needs.depth[rope] {
                (self.needs.depth[rope], self.needs.next[rope]) = (distance, to);
                offers.extend(self.first_offers(rope as u32));
            }
        }
    }

    /// The offers of `to` to the nearest rope on each side that is far enough away to use it.
    fn first_offers(&self, to: u32) -> impl Iterator<Item = Reverse<Offer>> {
        let (at, depth) = (self.ropes[to as usize], self.needs.depth[to as usize]);
        let left = self
            .ropes
            .partition_point(|&rope| rope <= at - depth)
            .wrapping_sub(1);
        let right = self.ropes.partition_point(|&rope| rope < at + depth);
        [left, right]
            .into_iter()
            .filter_map(move |rope| self.offer(rope, to))
    }

    fn offer(&self, rope: usize, to: u32) -> Option<Reverse<Offer>> {
        let distance = (self.ropes.get(rope)? - self.ropes[to as usize]).abs();
        Some(Reverse(Offer {
            distance,
            rope: rope as u32,
            to,
        }))
    }
}
