//! The step function from a position to the two ropes that are worth swinging to.
//!
//! As the position rises, ropes on the left *open*, once they are far enough behind to be usable,
//! and ropes on the right *close*. The answer is the smaller of two distances, so it makes a row
//! of tents: up from a left rope, then down towards a right one. A new tent starts only where a
//! rope opens as the nearer of the two, or closes as the nearer. That is at most 2N positions.

use std::hint::select_unpredictable;

/// The number of no rope.
const NONE: u32 = u32::MAX;

/// A position so far to the left that no rope there is ever the nearer.
const FAR_LEFT: i64 = -(1 << 62);

pub struct Choices {
    /// The positions at which a new tent starts.
    pub changes: Vec<i64>,
    /// Each tent's left and right rope, by number. With none on the left, the right stands twice.
    pub pairs: Vec<[u32; 2]>,
}

impl Choices {
    /// `ropes` ends with the target, and `depth` is what each needs. O(N).
    pub fn find(ropes: &[i64], depth: Vec<i64>) -> Self {
        // A rope matters on a side only if it is usable from further in than every nearer one.
        // The target is the last of both lists, and neither opens nor closes within the line.
        let closes = |rope: usize| ropes[rope] - depth[rope] + 1;
        let rights = Records::of(0..ropes.len(), closes, 0);
        let opens = |rope: usize| ropes[rope] + depth[rope];
        let lefts = Records::of((0..ropes.len()).rev(), |rope| -opens(rope), i64::MIN);
        drop(depth);

        let events = lefts.ropes.len() + rights.ropes.len() - 2;
        let mut changes = vec![0; events];
        let mut pairs = vec![[0; 2]; events + 1];
        let mut tents = 0;
        // The places in `lefts` and `rights` of the next ropes to open and to close.
        let mut next_left = lefts.ropes.len() - 1;
        let mut next_right = 0;
        // The nearest usable rope on the left, its position, and what it was as this tent began.
        let mut left = NONE;
        let mut left_at = FAR_LEFT;
        let mut tent_left = NONE;
        // The order of the events is close to random, so nothing branches on it.
        for _ in 0..events {
            let opening = -lefts.scores[next_left];
            let closing = rights.scores[next_right];
            let is_opening = opening < closing;
            let opener = lefts.ropes[next_left];
            left = select_unpredictable(is_opening, opener, left);
            left_at = select_unpredictable(is_opening, ropes[opener as usize], left_at);
            let right = rights.ropes[next_right];

            // From here, `left` and `right` are the nearest usable ropes on their sides.
            let at = opening.min(closing - 1);
            let left_is_nearer = at - left_at < ropes[right as usize] - at;
            let starts_tent = left_is_nearer == is_opening;
            // These are written over again, unless a new tent starts.
            changes[tents] = opening.min(closing);
            pairs[tents] = [tent_left, right];
            tents += usize::from(starts_tent);
            tent_left = select_unpredictable(starts_tent, left, tent_left);

            next_left -= usize::from(is_opening);
            next_right += usize::from(!is_opening);
        }
        pairs[tents] = [tent_left, rights.ropes[next_right]];
        changes.truncate(tents);
        pairs.truncate(tents + 1);
        for [left, right] in pairs.iter_mut().take_while(|[left, _]| *left == NONE) {
            *left = *right;
        }
        Self { changes, pairs }
    }
}

/// The ropes whose score is above every earlier score, and those scores.
struct Records {
    ropes: Vec<u32>,
    scores: Vec<i64>,
}

impl Records {
    /// Leaves out the scores that are not above `floor`.
    fn of(
        order: impl ExactSizeIterator<Item = usize>,
        score: impl Fn(usize) -> i64,
        mut floor: i64,
    ) -> Self {
        let mut ropes = vec![0; order.len()];
        let mut scores = vec![0; order.len()];
        let mut count = 0;
        for rope in order {
            let score = score(rope);
            ropes[count] = rope as u32;
            scores[count] = score;
            count += usize::from(score > floor);
            floor = floor.max(score);
        }
        ropes.truncate(count);
        scores.truncate(count);
        Self { ropes, scores }
    }
}
