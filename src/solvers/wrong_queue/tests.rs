use fastrand::Rng;

use super::insertions::{Element, Insertions};
use super::{PROBLEM, WrongQueue};
use crate::cpu::Isa;
use crate::solvers::testing::{SIZES, SPANS, check, instance, near, spread};
use crate::solvers::{BLOCK, Error, MAX_VALUE, ParameterValue, Solver};

fn distinct(rng: &mut Rng, count: usize, max: i64) -> Vec<i64> {
    let mut indices = spread(rng, count, 1..=max);
    indices.sort_unstable();
    indices.dedup();
    // Leaves room for indices that never move.
    indices.split_off(usize::from(indices.len() > 1 && rng.bool()))
}

/// The statement, literally: the first `length` numbers of the queue after 0, 1, ... `pops` pops.
fn simulate(deleted: &[i64], length: usize, pops: usize) -> Vec<Vec<i64>> {
    let mut queues = vec![Vec::from_iter(1..=(length + pops * deleted.len()) as i64)];
    for pop in 0..pops {
        let survivors = queues[pop]
            .iter()
            .zip(1..)
            .filter(|(_, index)| deleted.binary_search(index).is_err());
        queues.push(survivors.map(|(&number, _)| number).collect());
    }
    queues
}

#[test]
fn answers_and_explanations_match_the_statement() {
    let mut rng = Rng::with_seed(7);
    for (size, sparseness) in SIZES
        .into_iter()
        .flat_map(|size| [(size, 0), (size, 1), (size, 4)])
    {
        let most_pops = 4 + 300 / size;
        let length = size * (sparseness + 2) + 5;
        let deleted = match sparseness {
            0 => (0..size as i64).map(|at| 2 * at + rng.i64(2..=3)).collect(),
            _ => distinct(&mut rng, size, (size * sparseness) as i64),
        };
        let queues = simulate(&deleted, length, most_pops);
        let indices: Vec<i64> = (1..=length as i64).collect();
        let pops: Vec<i64> = indices
            .iter()
            .map(|_| rng.i64(0..=most_pops as i64))
            .collect();
        let number = |pops: i64, index: i64| queues[pops as usize][index as usize - 1];
        let expected: Vec<i64> = pops
            .iter()
            .zip(&indices)
            .map(|(&pops, &index)| number(pops, index))
            .collect();

        let instance = instance(&PROBLEM, most_pops as i64, &deleted);
        check(
            instance.clone(),
            &indices,
            None,
            &queues[most_pops][..length],
        );
        let solver = check(
            instance,
            &indices,
            Some(&ParameterValue::Each(pops.clone())),
            &expected,
        );
        for at in (0..200).map(|_| rng.usize(..length)) {
            let steps: Vec<[i64; 2]> = solver.steps(indices[at], pops[at]).collect();
            assert!(steps.iter().map(|[pops, _]| *pops).eq((0..=pops[at]).rev()));
            assert!(
                steps
                    .iter()
                    .all(|&[pops, index]| number(pops, index) == expected[at])
            );
        }
    }
}

/// Undoes pops without a queue: as many at once as pass no further deleted index.
fn undo(deleted: &[i64], index: i64, pops: i64) -> i128 {
    let mut index = i128::from(index);
    let mut pops = i128::from(pops);
    for (passed, &next) in deleted.iter().enumerate() {
        let passed = passed as i128;
        let gap = i128::from(next) - passed - index;
        if gap > 0 {
            let undone = if passed == 0 {
                pops
            } else {
                pops.min((gap + passed - 1) / passed)
            };
            index += undone * passed;
            pops -= undone;
        }
    }
    index + pops * deleted.len() as i128
}

#[test]
fn large_values_and_pops_are_exact_or_an_error() {
    let mut rng = Rng::with_seed(8);
    for (size, span) in SIZES
        .into_iter()
        .filter(|&size| size < 9000)
        .flat_map(|size| SPANS.map(|span| (size, span)))
    {
        let deleted = distinct(&mut rng, size, span + 1);
        let queue = WrongQueue::new(deleted.clone()).unwrap();
        let mut indices = Vec::new();
        let mut pops = Vec::new();
        let mut expected = Vec::new();
        for index in near(&mut rng, &deleted, 60, 1..=span + 1) {
            let count = MAX_VALUE >> rng.u32(..62);
            match i64::try_from(undo(&deleted, index, count)) {
                Ok(answer) => {
                    indices.push(index);
                    pops.push(count);
                    expected.push(answer);
                }
                Err(_) => assert!(matches!(
                    queue.answer(index, count),
                    Err(Error::Overflow(_))
                )),
            }
        }
        check(
            instance(&PROBLEM, 0, &deleted),
            &indices,
            Some(&ParameterValue::Each(pops)),
            &expected,
        );
    }
}

#[test]
fn the_largest_answer_fits_and_the_next_names_its_query() {
    let queue = WrongQueue::new((1..=10).collect()).unwrap();
    let pops = i64::MAX / 10;
    assert_eq!(queue.answer(7, pops), Ok(i64::MAX));
    let error = queue
        .answer_all([vec![7; 40_000], vec![8]].concat(), pops)
        .unwrap_err();
    assert_eq!(
        error,
        Error::Overflow("queries[40000] is 8, and its answer is above 2^63 - 1".into())
    );
}

#[test]
fn a_batch_that_is_sorted_first_gives_the_same_answers_and_errors() {
    let mut rng = Rng::with_seed(11);
    let deleted = Vec::from_iter((1..=200_000).map(|step| step * 5_000_000 + rng.i64(0..1000)));
    let queue = WrongQueue::new(deleted.clone()).unwrap();
    // A batch with pops for each query is never sorted, and 30,000 stay on one thread whatever the machine.
    for count in [30_000, 300_001] {
        let mut indices = near(&mut rng, &deleted, count, 1..=1_000_000_000_000);
        let mut compare = |pops: i64, spoiler: i64| {
            indices[count - 7] = spoiler;
            let sorted = queue.answer_all(indices.clone(), pops);
            assert!(sorted == queue.answer_each(indices.clone(), vec![pops; count]));
            sorted.is_ok()
        };
        assert!(compare(1000, 1) && compare(1000, MAX_VALUE));
        assert!(!compare(1000, i64::MIN) && !compare(MAX_VALUE, 1));
    }
}

#[test]
fn runs_end_wherever_the_steps_change_their_stride() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..2000 {
        let count = rng.usize(1..12);
        let queue = WrongQueue::new(distinct(&mut rng, count, 80)).unwrap();
        let (index, pops) = (rng.i64(1..90), rng.i64(0..60));
        let steps = Vec::from_iter(queue.steps(index, pops));
        let stride = |at: usize| steps[at][1] - steps[at - 1][1];
        let is_end = |&at: &usize| at == 0 || at == steps.len() - 1 || stride(at) != stride(at + 1);
        let ends = Vec::from_iter((0..steps.len()).filter(is_end).map(|at| steps[at]));
        assert_eq!(Vec::from_iter(queue.runs(index, pops)), ends);
    }
}

#[test]
fn explain_is_lazy_and_refuses_what_answer_refuses() {
    let queue = WrongQueue::new((1..=10).collect()).unwrap();
    let pops = i64::MAX / 10;
    let second = queue.explain(7, pops).unwrap().nth(1).unwrap();
    assert_eq!((second.pops, second.index), (pops - 1, 17));
    for (index, pops) in [(0, 1), (1, -1), (8, pops)] {
        let refusal = queue.answer(index, pops).unwrap_err();
        assert_eq!(queue.explain(index, pops).err(), Some(refusal));
    }
}

/// Each way down the tree: to the end or not, past many insertions or few, and alone or as one.
#[test]
fn elements_move_as_in_a_real_list() {
    let mut rng = Rng::with_seed(12);
    for size in [1, 127, 128, 129, 500, 1024, 1025, 9000] {
        let offsets: Vec<u32> = (0..size).map(|length| rng.u32(..=length)).collect();
        let list_at = |length: u32| {
            let mut list = Vec::new();
            for (time, &offset) in offsets[..length as usize].iter().enumerate() {
                list.insert(offset as usize, time);
            }
            list
        };
        let trees = Isa::both().map(|isa| (isa, Insertions::new(isa, offsets.clone())));
        for _ in 0..12 {
            let then = rng.u32(1..=size);
            let earlier_list = list_at(then);
            let lowest = rng.u32(..then);
            let highest = lowest + (rng.u32(..then - lowest) >> rng.u32(..10));
            for later in [
                then,
                size.min(then + 3),
                size.min(then + rng.u32(15..=17)),
                rng.u32(then..=size),
                size,
            ] {
                let later_list = list_at(later);
                let elements: [Element; BLOCK] = std::array::from_fn(|_| Element {
                    offset: rng.u32(lowest..=highest),
                    then,
                    later,
                });
                for (isa, tree) in &trees {
                    let moved = tree.later_offsets(*isa, &elements);
                    assert_eq!(
                        moved.map(|offset| later_list[offset as usize]),
                        elements.map(|element| earlier_list[element.offset as usize]),
                        "{isa:?}, from {then} to {later} of {size}"
                    );
                }
            }
        }
    }
}
