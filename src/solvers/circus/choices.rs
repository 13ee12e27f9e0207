//! The step function from a position to the two ropes that are worth swinging to.
//!
//! As the position rises, ropes on the left *open*, once they are far enough behind to be usable,
//! and ropes on the right *close*. The answer is the smaller of two distances, so it makes a row
//! of tents: up from a left rope, then down towards a right one. A new tent starts only where a
//! rope opens as the nearer of the two, or closes as the nearer. That is at most 2N positions.
//!
//! Starting a tent too many does no harm, so the line is cut into pieces that threads can share.

use std::ops::Range;

use crate::parallel::{self, PIECE};
use crate::solvers::search::Search;
use crate::solvers::sorted::Sorted;

#[derive(Debug)]
pub struct Choices {
    /// The positions at which a new tent starts.
    pub changes: Search,
    /// Each tent's left and right rope. With none on the left, the right stands twice.
    pub pairs: Vec<[u32; 2]>,
}

/// Every rope, with the depth that it needs.
#[derive(Clone, Copy)]
struct Ropes<'a> {
    positions: &'a [i64],
    depths: &'a [i64],
}

/// Consecutive tents, each with the position at which the next starts.
struct Tents {
    ends: Vec<i64>,
    /// The left rope and then the right rope of each.
    ropes: Vec<u32>,
}

impl Choices {
    /// `positions` ends with the target, and `depths` is what each rope needs. `label` turns a rope's
    /// number into what a pair is to hold. O(N).
    pub fn find(positions: &[i64], depths: Vec<i64>, label: impl Fn(u32) -> u32 + Sync) -> Self {
        let count = positions.len();
        let ropes = Ropes {
            positions,
            depths: &depths,
        };
        let (closings, openings) = parallel::join(count, || ropes.closings(), || ropes.openings());

        let pieces = (0..closings.len()).step_by(PIECE);
        let pieces = parallel::map(count, pieces, |first| {
            let piece = first..closings.len().min(first + PIECE);
            let mut tents = Tents::find(ropes, &openings, &closings, piece);
            for rope in &mut tents.ropes {
                *rope = label(*rope);
            }
            tents
        });
        drop((closings, openings, depths));

        let changes = || {
            let mut ends = Vec::from_iter(pieces.iter().map(|tents| &tents.ends[..])).concat();
            // The last tent has no end.
            ends.pop();
            Search::new(Sorted::new(ends))
        };
        let pairs =
            || Vec::from_iter(pieces.iter().map(|tents| tents.ropes.as_chunks().0)).concat();
        let (changes, pairs) = parallel::join(count, changes, pairs);
        Self { changes, pairs }
    }
}

impl Ropes<'_> {
    fn position(self, rope: u32) -> i64 {
        self.positions[rope as usize]
    }

    /// The first position on its right from which `rope` is usable.
    fn opens_at(self, rope: u32) -> i64 {
        self.position(rope) + self.depths[rope as usize]
    }

    /// The first position on its left from which `rope` is no longer usable.
    fn closes_at(self, rope: u32) -> i64 {
        self.position(rope) - self.depths[rope as usize] + 1
    }

    /// The ropes that stay usable for longer than every rope to their left, in order. The last is
    /// the target, which closes beyond the end of the line.
    fn closings(self) -> Vec<u32> {
        let mut closings = vec![0; self.positions.len()];
        let mut count = 0;
        let mut latest = 0;
        for rope in 0..self.positions.len() as u32 {
            let at = self.closes_at(rope);
            closings[count] = rope;
            count += usize::from(at > latest);
            latest = latest.max(at);
        }
        closings.truncate(count);
        closings
    }

    /// The ropes that are usable sooner than every rope to their right, from last to first. They
    /// start with the target, which opens at the end of the line.
    fn openings(self) -> Vec<u32> {
        let mut openings = vec![0; self.positions.len()];
        let mut count = 0;
        let mut soonest = i64::MAX;
        for rope in (0..self.positions.len() as u32).rev() {
            let at = self.opens_at(rope);
            openings[count] = rope;
            count += usize::from(at < soonest);
            soonest = soonest.min(at);
        }
        openings.truncate(count);
        openings
    }
}

impl Tents {
    /// The tents from where the closing before `piece` lies to where the last in it does.
    fn find(ropes: Ropes, openings: &[u32], closings: &[u32], piece: Range<usize>) -> Self {
        // The place of the next opening, after the closing at this place.
        let opening_after = |closing: usize| {
            let at = ropes.closes_at(closings[closing]);
            openings[1..].partition_point(|&rope| ropes.opens_at(rope) >= at)
        };
        let mut next_opening = match piece.start {
            0 => openings.len() - 1,
            start => opening_after(start - 1),
        };
        let mut next_closing = piece.start;
        let last = closings[piece.end - 1];
        let events = next_opening - opening_after(piece.end - 1) + piece.len() - 1;

        let mut ends = vec![0; events + 1];
        let mut sides = vec![0; 2 * (events + 1)];
        let mut tents = 0;
        // Until the first opening there is no rope on the left, so every closing starts a tent.
        if next_opening == openings.len() - 1 {
            let first_opening = ropes.opens_at(openings[next_opening]);
            while tents < events && ropes.closes_at(closings[next_closing]) <= first_opening {
                ends[tents] = ropes.closes_at(closings[next_closing]);
                sides[2 * tents..][..2].fill(closings[next_closing]);
                next_closing += 1;
                tents += 1;
            }
        }
        sides[2 * tents] = *openings
            .get(next_opening + 1)
            .unwrap_or(&closings[next_closing]);

        // A tent's right rope, and the left rope of the tent after it.
        let handovers = &mut sides[1..].as_chunks_mut::<2>().0[..events];
        let changes = &mut ends[..events];
        let remaining = events - tents;
        // The order of the events is close to random, so nothing branches on it.
        for _ in 0..remaining {
            let right = closings[next_closing];
            let opening = ropes.opens_at(openings[next_opening]);
            let closing = ropes.closes_at(right);
            let is_opening = opening < closing;
            next_opening -= usize::from(is_opening);
            next_closing += usize::from(!is_opening);

            // `left` and `right` are the nearest usable ropes on the two sides, just after an opening
            // or just before a closing.
            let left = openings[next_opening + 1];
            let at = opening.min(closing - 1);
            let left_is_nearer = 2 * at < ropes.position(left) + ropes.position(right);
            // These are written over again, unless a new tent starts.
            changes[tents] = at + i64::from(!is_opening);
            handovers[tents] = [right, left];
            tents += usize::from(left_is_nearer == is_opening);
        }
        ends[tents] = ropes.closes_at(last);
        sides[2 * tents + 1] = last;
        ends.truncate(tents + 1);
        sides.truncate(2 * (tents + 1));
        Self { ends, ropes: sides }
    }
}
