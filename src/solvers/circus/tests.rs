use fastrand::Rng;

use super::{Circus, Needs, PROBLEM};
use crate::solvers::testing::{check, instance, near, sizes_and_spans, spread};
use crate::solvers::{MAX_VALUE, Solver};

/// The statement, literally: whether she can finish from `start` at `depth`, trying every swing.
/// The temporary rope stays up. Holding a rope deeper never hurts, so only the deepest hold counts.
fn can_finish(target: i64, ropes: &[i64], start: i64, depth: i64) -> bool {
    let all = [ropes, &[start]].concat();
    let mut deepest = vec![0; all.len()];
    let mut holds = vec![(start, depth)];
    while let Some((at, depth)) = holds.pop() {
        if at + depth >= target {
            return true;
        }
        for (&rope, deepest) in all.iter().zip(&mut deepest) {
            if (*deepest + 1..=depth).contains(&(rope - at).abs()) {
                *deepest = (rope - at).abs();
                holds.push((rope, *deepest));
            }
        }
    }
    false
}

/// The recurrence, by a quadratic Dijkstra, for instances too large to simulate.
fn by_recurrence(target: i64, ropes: &[i64], starts: &[i64]) -> Vec<i64> {
    let mut open: Vec<(i64, i64)> = ropes.iter().map(|&rope| (target - rope, rope)).collect();
    let mut settled = vec![(0, target)];
    while let Some(least) = (0..open.len()).min_by_key(|&at| open[at]) {
        let (need, rope) = open.swap_remove(least);
        settled.push((need, rope));
        for (depth, other) in open
            .iter_mut()
            .filter(|(_, other)| (other - rope).abs() >= need)
        {
            *depth = (*other - rope).abs().min(*depth);
        }
    }
    let usable = |start: i64| {
        settled
            .iter()
            .map(move |&(need, rope)| Some((rope - start).abs()).filter(|&d| d >= need))
    };
    starts
        .iter()
        .map(|&start| usable(start).flatten().min().unwrap())
        .collect()
}

/// Checks the answers, and replays each route by the statement's rules. Returns the most turns in
/// any route.
fn check_routes(target: i64, ropes: &[i64], starts: &[i64]) -> usize {
    let answers = by_recurrence(target, ropes, starts);
    let solver = check(instance(&PROBLEM, target, ropes), starts, None, &answers);
    let turns = starts.iter().zip(answers).map(|(&start, answer)| {
        if ropes.len() <= 65 {
            assert!(can_finish(target, ropes, start, answer));
            assert!(!can_finish(target, ropes, start, answer - 1));
        }
        let route: Vec<[i64; 2]> = solver.steps(start, target).take(ropes.len() + 2).collect();
        assert_eq!(route[0], [start, answer]);
        for &[[at, depth], [rope, held]] in route.array_windows() {
            assert!(at + depth < target);
            assert!(solver.instance().values().binary_search(&rope).is_ok());
            assert_eq!(held, (rope - at).abs());
            assert!(held <= depth);
        }
        assert!(route.last().is_some_and(|[at, depth]| at + depth >= target));
        let places: Vec<i64> = route.iter().map(|[at, _]| *at).chain([target]).collect();
        places
            .array_windows()
            .filter(|[before, at, after]| (before < at) != (at < after))
            .count()
    });
    turns.max().unwrap()
}

#[test]
fn random_ropes_match_the_statement() {
    let mut rng = Rng::with_seed(5);
    for (size, span) in sizes_and_spans().filter(|&(size, _)| size < 2000) {
        let ropes = spread(&mut rng, size, 0..=span);
        check_routes(span + 1, &ropes, &near(&mut rng, &ropes, 40, 0..=span));
    }
}

#[test]
fn every_position_among_every_few_ropes_matches_the_statement() {
    // So short a line is full of ties, and of ropes that open just where others close.
    let target = 12;
    let positions: Vec<i64> = (0..target).collect();
    for chosen in 1..1 << target {
        let ropes: Vec<i64> = (0..target).filter(|rope| chosen >> rope & 1 == 1).collect();
        check_routes(target, &ropes, &positions);
    }
}

#[test]
fn of_two_first_ropes_that_will_do_the_route_takes_the_right_one() {
    let circus = Circus::new(10, vec![2, 4, 6, 8]).unwrap();
    let route: Vec<i64> = circus.explain(6).unwrap().map(|step| step.rope).collect();
    assert_eq!(route, [6, 8]);
    assert!(circus.explain(10).is_err());
}

/// Ropes laid backwards from the target, leg by leg, each leg against the last and with slightly
/// longer swings. Most legs would open a short cut, so they are redrawn until the route takes them.
fn spiral(rng: &mut Rng) -> (i64, Vec<i64>) {
    let target = 1 << 22;
    let mut swing = rng.i64(1 << 12..1 << 16);
    let mut direction = -1;
    let mut ropes = Vec::from_iter((1..rng.i64(10..30)).map(|step| target - step * swing));
    for _ in 0..400 {
        let end = ropes[ropes.len() - 1];
        let longer = swing + rng.i64(1..=swing / 16);
        let leg = (1..=rng.i64(1..=16)).map(|step| end - direction * step * longer);
        let extended = Vec::from_iter(ropes.iter().copied().chain(leg));
        let Ok(circus) = Circus::new(target, extended.clone()) else {
            continue;
        };
        if circus
            .steps(extended[extended.len() - 1], target)
            .any(|[rope, _]| rope == end)
        {
            ropes = extended;
            swing = longer;
            direction = -direction;
        }
    }
    (target, ropes)
}

#[test]
fn spirals_match_the_statement() {
    let mut rng = Rng::with_seed(6);
    let mut by_turns = [0; 5];
    for round in 0..300 {
        let (target, ropes) = spiral(&mut rng);
        let scale = [1, (1 << 31) / target, MAX_VALUE / target][round % 3];
        let ropes: Vec<i64> = ropes.iter().map(|rope| rope * scale).collect();
        let mut starts = near(&mut rng, &ropes, 20, 0..=target * scale - 1);
        starts.extend(&ropes);
        by_turns[check_routes(target * scale, &ropes, &starts).min(4)] += 1;
    }
    assert!(
        by_turns[3..].iter().all(|&count| count >= 10),
        "too few spirals: {by_turns:?}"
    );
}

#[test]
fn a_long_ladder_is_climbed_rope_by_rope() {
    let ropes: Vec<i64> = (0..100_000).map(|step| step * 10).collect();
    let solver = check(
        instance(&PROBLEM, 1_000_000, &ropes),
        &ropes,
        None,
        &vec![10; ropes.len()],
    );
    assert!(
        solver
            .steps(0, 1_000_000)
            .eq(ropes.iter().map(|&rope| [rope, 10]))
    );
}

#[test]
fn a_line_of_many_pieces_gives_the_nearest_usable_rope() {
    let mut rng = Rng::with_seed(17);
    for target in [150_000, 1 << 30, 1 << 50] {
        let ropes = Vec::from_iter((0..40_000).map(|_| rng.i64(0..target)));
        let circus = Circus::new(target, ropes).unwrap();
        let ropes = [circus.instance().values(), &[target]].concat();
        let depth = Needs::find(&ropes).depth;

        // A tent can start only where a rope opens or closes.
        let edges = ropes
            .iter()
            .zip(&depth)
            .flat_map(|(at, depth)| [at - depth, at + depth]);
        let starts = edges.flat_map(|edge| [edge - 1, edge, edge + 1]);
        let starts = Vec::from_iter(starts.filter(|start| (0..target).contains(start)));
        let answers = circus.answer_all(starts.clone()).unwrap();
        for (start, answer) in starts.into_iter().zip(answers) {
            let distance = |rope: usize| (ropes[rope] - start).abs();
            let is_usable = |&rope: &usize| distance(rope) >= depth[rope];
            let middle = ropes.partition_point(|&rope| rope < start);
            let right = (middle..ropes.len()).find(is_usable);
            let left = (0..middle)
                .rev()
                .take_while(|&rope| distance(rope) <= answer)
                .find(is_usable);
            assert_eq!(
                left.into_iter().chain(right).map(distance).min(),
                Some(answer)
            );
        }
    }
}
