//! Lists the empty lines among the values of a text that has been read.

use super::cells::Content;
use crate::formats::line::{self, Position, lines};
use crate::formats::skipped::{Skipped, Tally};

/// Lists those between the values, which begin at or below `start`. Unless `is_exact`, it stops
/// counting once no more would be listed.
pub fn list_between(text: &[u8], start: Position, is_exact: bool, skipped: &mut Skipped) {
    skipped.empty_between = find(text, start, is_exact).empty_between;
}

/// Lists those at the ends too, where in a single column they may be missing values.
pub fn list_all(text: &[u8], start: Position, skipped: &mut Skipped) {
    let found = find(text, start, true);
    skipped.empty_start = found.empty_start;
    skipped.empty_between = found.empty_between;
    skipped.empty_end = found.empty_end;
}

fn find(text: &[u8], start: Position, is_exact: bool) -> Skipped {
    let mut found = Skipped::default();
    let mut has_value = false;
    // The empty lines since the last value, and the first line that has not been looked at.
    let mut pending = Tally::default();
    let mut next = start.line;
    let mut end = start;
    for line in lines(text, start) {
        end = line.end();
        let content = line.content();
        if content == Content::Nothing {
            continue;
        }
        pending.add_all(next..line.start.line);
        next = line.start.line + 1;
        if content == Content::Cells {
            let kind = if has_value {
                &mut found.empty_between
            } else {
                &mut found.empty_start
            };
            kind.append(&mut pending);
            has_value = true;
        }
        if !is_exact && found.empty_between.is_full() {
            return found;
        }
    }
    line::skip_breaks(text, &mut end);
    pending.add_all(next..end.line);
    found.empty_end = pending;
    found
}
