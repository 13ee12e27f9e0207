//! Measures what each step really allocates, against the engine's estimates.
//!
//! The allocator counts for the whole process, so this file holds a single test.

use fastrand::Rng;
use peak_alloc::PeakAlloc;
use solverd::internals::write::Writer;
use solverd::internals::{
    Accepted, Answer, Body, Buffer, Census, Compression, Create, Explain, Format, Instance, Isa,
    Label, Operation, PROBLEMS, Parse, Part, Problem, Request, Shape, Sizes, Source, Usage,
    estimate, read,
};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const COUNT: usize = 200_000;

/// What a step may allocate whatever its size: lists of pieces, and the thread pool's queues.
const FIXED_BYTES: usize = 64 * 1024;

/// Runs a step that starts with `held` bytes, and checks that it stays within `estimate`.
#[track_caller]
fn within<T>(what: &str, held: usize, estimate: usize, step: impl FnOnce() -> T) -> T {
    let others = ALLOCATOR.current_usage() - held;
    ALLOCATOR.reset_peak_usage();
    let outcome = step();
    let peak = ALLOCATOR.peak_usage() - others;
    assert!(peak > held, "{what} allocated nothing");
    assert!(
        peak <= estimate + FIXED_BYTES,
        "{what} took {peak} bytes, not {estimate}"
    );
    outcome
}

/// Lists of distinct values below `top`: even, clustered, evenly spaced and dense.
fn lists(rng: &mut Rng, top: i64) -> [Vec<i64>; 4] {
    let step = top / (COUNT as i64 + 1);
    let places = || 0..COUNT as i64;
    let mut lists: [Vec<i64>; 4] = [
        places()
            .map(|place| place * step + rng.i64(1..step))
            .collect(),
        places()
            .map(|place| place % 50 * (top / 50) + place + 1)
            .collect(),
        places().map(|place| place * step + 1).collect(),
        places().map(|place| 2 * place + rng.i64(1..=2)).collect(),
    ];
    lists.iter_mut().for_each(|list| rng.shuffle(list));
    lists
}

fn lines(values: &[i64]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

fn check_reading(problem: &Problem, list: &[i64]) {
    let contest = problem.contest.iter().map(|part| match part {
        Part::ListCount | Part::QueryCount => format!("{}\n", list.len()),
        Part::Parameter => "1\n".to_owned(),
        Part::List | Part::Queries => lines(list),
    });
    let titled = format!("\u{feff}Title\n{}", lines(list));
    let utf16 = titled.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let table = list.iter().map(|value| format!("x,{value}\n"));
    let bodies: [(Vec<u8>, _, _, _); 7] = [
        (
            bytemuck::cast_slice(list).to_vec(),
            Format::Binary,
            Shape::Batch,
            None,
        ),
        (lines(list).into(), Format::Text, Shape::Instance, None),
        (titled.into(), Format::Text, Shape::Batch, None),
        (utf16, Format::Text, Shape::Batch, None),
        (
            table.collect::<String>().into(),
            Format::Text,
            Shape::Batch,
            Some("2"),
        ),
        (
            contest.collect::<String>().into(),
            Format::Text,
            Shape::Solve,
            None,
        ),
        (format!("{list:?}").into(), Format::Json, Shape::Batch, None),
    ];
    for (bytes, format, shape, column) in &bodies {
        let source = Source {
            bytes,
            format: *format,
            column: *column,
            table: Default::default(),
            may_be_joined: false,
            wants_report: false,
        };
        let bound = estimate::reading(&source, *shape);
        let what = format!("reading {format:?} as {shape:?}");
        let before = ALLOCATOR.current_usage();
        let input = within(&what, 0, bound, || read(&source, *shape, problem).unwrap());
        let kept = ALLOCATOR.current_usage() - before;
        assert!(
            kept <= estimate::input(&input) + FIXED_BYTES,
            "{what} kept {kept} bytes"
        );
    }
}

fn check_solving(problem: &'static Problem, list: &[i64], top: i64) {
    let what = |step: &str| format!("{step} {} below {top}", problem.name);
    let parameter = problem.parameter.map(|_| top);
    let parameter = parameter.map(|top| problem.per_query().map_or(top, |_| 1000));
    let before = ALLOCATOR.current_usage();
    let values = list.to_vec();
    let held = size_of_val(list);
    let solver = within(
        &what("building"),
        held,
        estimate::building(problem, COUNT),
        || {
            let instance = Instance::new(problem, parameter, values).unwrap();
            (problem.build)(Isa::best(), instance)
        },
    );
    let kept = ALLOCATOR.current_usage() - before;
    assert!(
        kept <= estimate::structure(solver.as_ref()) + FIXED_BYTES,
        "{} {kept}",
        what("keeping")
    );

    for format in [Format::Text, Format::Json] {
        let queries = list.to_vec();
        let bound = held + estimate::answering(COUNT, format);
        within(&what("answering"), held, bound, || {
            let answers = solver.answer_batch(Isa::best(), queries, None).unwrap();
            let mut writer = Writer::new(format, true);
            writer.list("answers", answers);
        });
    }
}

/// Checks a whole operation, with the expansion of its body, against the closer of its estimates.
fn check_operation(operation: impl Operation, request: &Request, plain: &[u8]) {
    let mut census = Census::new(false);
    census.add(plain);
    let mut body = Body::from(Buffer::from(plain));
    if request.label.compression.is_some() {
        body.bytes = zstd::encode_all(plain, 1).unwrap().as_slice().into();
        body.expanded_length = plain.len();
    }
    let rough = Sizes::at_most(request, &census);
    let real = within("recounting", 0, rough.reading, || {
        rough.recount(request, &body).unwrap()
    });
    let total = |sizes| operation.estimate(request, &sizes).total();
    let bound = total(rough).min(total(real));
    let what = format!("{} as {:?}", request.problem.name, request.shape);
    within(&what, 0, bound, || {
        let outcome = operation.run(request, body, None, &mut Usage::default());
        outcome.map(drop).unwrap();
    });
}

/// Solves with every balance between values and queries, since the estimate knows only their sum.
fn check_operations(problem: &'static Problem, list: &[i64], top: i64) {
    let parameter = problem.per_query().map_or(top, |_| 1000);
    for (values, compression) in [
        (1, None),
        (COUNT / 2, Some(Compression::Zstd)),
        (COUNT - 1, None),
    ] {
        let (values, queries) = list.split_at(values);
        let contest = problem.contest.iter().map(|part| match part {
            Part::ListCount => format!("{}\n", values.len()),
            Part::QueryCount => format!("{}\n", queries.len()),
            Part::Parameter => format!("{parameter}\n"),
            Part::List => lines(values),
            Part::Queries => lines(queries),
        });
        let contest = contest.collect::<String>().into_bytes();
        let mut request = Request {
            label: Label {
                compression,
                ..Label::default()
            },
            quoted: true,
            ..Request::new(problem, Shape::Solve)
        };
        let accepted = Accepted(vec![Format::Json]);
        check_operation(Answer { accepted }, &request, &contest);
        for as_lines in [false, true] {
            let nth = Some(1);
            check_operation(Explain { nth, as_lines }, &request, &contest);
        }
        check_operation(Parse, &request, &contest);
        request.shape = Shape::Instance;
        request.parameter = Some(parameter);
        check_operation(Create, &request, lines(list).as_bytes());
    }
}

/// A batch of explanations as text, each with more runs than are shown, and long numbers.
fn check_explaining_runs() {
    let indices = Vec::from_iter((0..1100).map(|run: i64| 1 + run * 900_000_000_000_000));
    let pops = 8_000_000_000_000_000_i64;
    let body = serde_json::json!({"indices": indices, "pops": pops, "queries": vec![1; 100]});
    let request = Request::new(PROBLEMS[1], Shape::Solve);
    let explain = Explain {
        nth: None,
        as_lines: true,
    };
    check_operation(explain, &request, body.to_string().as_bytes());
}

#[test]
fn no_step_allocates_more_than_its_estimate() {
    let mut rng = Rng::with_seed(1);
    // The pool's threads are started before anything is measured.
    rayon::broadcast(|_| ());
    check_explaining_runs();
    for problem in PROBLEMS {
        for top in [1_000_000_000, 1_000_000_000_000_000_000] {
            let lists = lists(&mut rng, top);
            check_reading(problem, &lists[0]);
            check_operations(problem, &lists[0], top);
            for list in &lists {
                check_solving(problem, list, top);
            }
        }
    }
}
