//! What must hold for every problem: its memory, its limits, and what a rejection says.

use fastrand::Rng;

use super::testing::instance;
use super::{
    Error, Instance, MAX_VALUE, PROBLEMS, ParameterValue, Problem, Rejection, wrong_queue,
};
use crate::cpu::Isa;

/// The most bytes for each value that the manual says a cached instance takes.
fn documented_bytes(problem: &Problem) -> usize {
    match problem.name {
        "circus" | "wrong-queue" => 48,
        "autotune" => 24,
        name => panic!("give {name} a limit, here and in docs/memory.md"),
    }
}

#[track_caller]
fn rejection<T>(outcome: Result<T, Rejection>) -> Rejection {
    outcome.err().expect("the input was accepted")
}

#[test]
fn structures_keep_to_their_memory() {
    let mut rng = Rng::with_seed(3);
    let count = 50_000;
    let gap = MAX_VALUE / (count + 1);
    let ladder: Vec<i64> = (1..=count).map(|step| step * gap).collect();
    let random: Vec<i64> = (0..count).map(|_| rng.i64(1..MAX_VALUE)).collect();
    for problem in PROBLEMS {
        let limit = documented_bytes(problem);
        assert!(problem.peak_bytes_per_value <= 3 * limit);
        for values in [&ladder, &random] {
            let solver = (problem.build)(Isa::best(), instance(problem, MAX_VALUE, values));
            let bytes = solver.bytes();
            assert!(bytes <= limit * values.len(), "{}: {bytes}", problem.name);
        }
    }
}

#[test]
fn a_value_out_of_range_is_named_by_field_and_index() {
    for problem in PROBLEMS {
        let parameter = problem.parameter.map(|_| MAX_VALUE);
        let field = problem.list;
        for bad in [i64::MIN, field.min - 1, field.max + 1, i64::MAX] {
            let refused = rejection(Instance::new(problem, parameter, vec![2, 1, bad, 3]));
            assert_eq!((refused.field, refused.index), (Some(field.name), Some(2)));
        }

        let solver = (problem.build)(Isa::best(), instance(problem, MAX_VALUE, &[1]));
        let field = problem.query;
        for bad in [i64::MIN, field.min - 1, field.max + 1, i64::MAX] {
            for index in [0, 127, 128, 39_999] {
                let mut queries = vec![1; 40_000];
                queries[index] = bad;
                let refused = rejection(solver.answer_batch(Isa::best(), queries, None));
                assert!(matches!(refused.error, Error::Invalid(_)));
                assert_eq!(refused.field, Some(field.name));
                assert_eq!(refused.index, Some(index));
            }
        }
    }
}

#[test]
fn other_rejections_name_what_they_can() {
    let problem = &wrong_queue::PROBLEM;
    let place = |refused: Rejection| (refused.field.unwrap(), refused.index);
    let create = |pops, indices| place(rejection(Instance::new(problem, Some(pops), indices)));
    assert_eq!(create(-1, vec![1]), ("pops", None));
    assert_eq!(create(0, vec![]), ("indices", None));
    assert_eq!(create(0, vec![2, 1, 2]), ("indices", None));

    let indices: Vec<i64> = (2..20).collect();
    let solver = (problem.build)(Isa::best(), instance(problem, MAX_VALUE, &indices));
    let ask = |queries, given| place(rejection(solver.answer_batch(Isa::best(), queries, given)));
    let pops = ParameterValue::Each(vec![0, -1]);
    assert_eq!(ask(vec![1], Some(&pops)), ("pops", None));
    assert_eq!(ask(vec![1, 1], Some(&pops)), ("pops", Some(1)));

    // The answer to 2 overflows, but an invalid query is reported first, even from a later block.
    let mut queries = vec![1; 1000];
    queries[200] = 2;
    assert_eq!(ask(queries.clone(), None), ("queries", Some(200)));
    queries[900] = 0;
    assert_eq!(ask(queries, None), ("queries", Some(900)));
}
