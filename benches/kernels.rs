//! The search, the sort and the wavelet tree on one thread, against their peers. Run with
//! `cargo bench`.

use std::iter;
use std::time::Instant;

use fastrand::Rng;
use solverd::internals::{BLOCK, Element, Insertions, Instance, Isa, PROBLEMS, Search, Sorted};
use sucds::bit_vectors::Rank9Sel;
use vers_vecs::WaveletMatrix;

/// The server's allocator, for every contender.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const QUERIES: usize = 1_000_000;
const RUNS: usize = 7;

/// Something that fills in answers, and the answers that it must give.
type Contender<'a> = (&'a dyn Fn(&mut [u32]), &'a [u32]);

fn median(mut times: [f64; RUNS]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}

/// What `work` returns, and its nanoseconds for each of `count` items.
fn timed<T>(count: usize, work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    let result = work();
    (result, began.elapsed().as_secs_f64() * 1e9 / count as f64)
}

/// Each contender's median nanoseconds a query. They take turns.
fn medians<const N: usize>(contenders: [Contender; N]) -> [f64; N] {
    let mut times = [[0.0; RUNS]; N];
    for run in 0..RUNS {
        for ((contender, expected), times) in contenders.iter().zip(&mut times) {
            let mut answers = vec![u32::MAX; expected.len()];
            ((), times[run]) = timed(expected.len(), || contender(&mut answers));
            assert!(answers == *expected, "the answers differ");
        }
    }
    times.map(median)
}

fn one_by_one<Q>(queries: &[Q], answer: impl Fn(&Q) -> usize) -> impl Fn(&mut [u32]) {
    move |answers| {
        for (slot, query) in answers.iter_mut().zip(queries) {
            *slot = answer(query) as u32;
        }
    }
}

fn in_blocks<Q>(queries: &[Q], answer: impl Fn(&[Q]) -> [u32; BLOCK]) -> impl Fn(&mut [u32]) {
    move |answers| {
        for (slots, block) in answers.chunks_mut(BLOCK).zip(queries.chunks(BLOCK)) {
            slots.copy_from_slice(&answer(block)[..block.len()]);
        }
    }
}

/// How values below 10^9 are spread.
#[derive(Clone, Copy)]
enum Shape {
    Uniform,
    /// In 50 tight groups.
    Clustered,
}

impl Shape {
    fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Clustered => "clustered",
        }
    }

    /// An endless supply of values for a list of `size`, and for queries to it.
    fn values(self, rng: &mut Rng, size: usize) -> impl Iterator<Item = i64> {
        let centres: Vec<i64> = (0..50).map(|_| rng.i64(0..999_000_000)).collect();
        iter::repeat_with(move || match self {
            Self::Uniform => rng.i64(0..1_000_000_000),
            Self::Clustered => centres[rng.usize(..50)] + rng.i64(0..size as i64 / 10),
        })
    }
}

fn search(rng: &mut Rng, size: usize, shape: Shape) {
    let mut values = shape.values(rng, size);
    let mut keys: Vec<i64> = values.by_ref().take(size).collect();
    let queries: Vec<i64> = values.take(QUERIES).collect();
    keys.sort_unstable();
    let rank = |query: &i64| keys.partition_point(|key| key <= query) as u32;
    let expected: Vec<u32> = queries.iter().map(rank).collect();

    // The peer gets 32-bit keys too.
    let narrow: Vec<u32> = keys.iter().map(|&key| key as u32).collect();
    let peer = one_by_one(&queries, |&query| {
        narrow.partition_point(|&key| key <= query as u32)
    });
    let search = Search::new(Sorted::new(keys.clone()));
    let best = in_blocks(&queries, |block| search.ranks(Isa::best(), block));
    let portable = in_blocks(&queries, |block| search.ranks(Isa::Portable, block));
    let [peer, best, portable] = medians([
        (&peer, &expected),
        (&best, &expected),
        (&portable, &expected),
    ]);
    println!(
        "| {size} {} | {peer:.1} ns | {best:.1} ns | {:.1}x | {portable:.1} ns | {:.1}x |",
        shape.name(),
        peer / best,
        peer / portable
    );
}

/// Making an instance, which also checks the values, against sorting and dropping repeats.
fn sort(rng: &mut Rng, size: usize, shape: Shape) {
    let values: Vec<i64> = shape.values(rng, size).take(size).collect();
    let autotune = PROBLEMS.iter().find(|problem| problem.name == "autotune");
    let autotune = autotune.unwrap();
    let mut peer = [0.0; RUNS];
    let mut ours = [0.0; RUNS];
    for run in 0..RUNS {
        let mut expected = values.clone();
        ((), peer[run]) = timed(size, || {
            expected.sort_unstable();
            expected.dedup();
        });
        let copy = values.clone();
        let (instance, time) = timed(size, || Instance::new(autotune, None, copy).unwrap());
        ours[run] = time;
        assert!(instance.values() == expected, "the lists differ");
    }
    let [peer, ours] = [peer, ours].map(median);
    println!(
        "| {size} {} | {peer:.1} ns | {ours:.1} ns | {:.1}x |",
        shape.name(),
        peer / ours
    );
}

fn quantile_and_rank(rng: &mut Rng, size: u32) {
    let offsets: Vec<u32> = (0..size).map(|length| rng.u32(..=length)).collect();
    // The peers index each insertion's rank in the final list, found here by really inserting.
    let mut list = Vec::new();
    for (time, &offset) in offsets.iter().enumerate() {
        list.insert(offset as usize, time as u32);
    }
    let mut ranks = vec![0; size as usize];
    for (&time, rank) in list.iter().zip(0..) {
        ranks[time as usize] = rank;
    }

    let vers = WaveletMatrix::from_slice(&ranks, size.ilog2() as u16 + 1);
    let sequence = sucds::int_vectors::CompactVector::from_slice::<u64>(&ranks);
    let sucds =
        sucds::char_sequences::WaveletMatrix::<Rank9Sel>::new(sequence, Rank9Sel::new).unwrap();
    let ours = Insertions::new(Isa::best(), offsets);

    let random = |_| {
        let [a, b] = [rng.u32(1..=size), rng.u32(1..=size)];
        Element {
            offset: rng.u32(..a.min(b)),
            then: a.min(b),
            later: a.max(b),
        }
    };
    let elements: Vec<Element> = (0..QUERIES / 5).map(random).collect();
    let quantile =
        |length: u32, offset: u32| vers.quantile_u64_unchecked(0..length as usize, offset as usize);
    let quantiles = Vec::from_iter(
        elements
            .iter()
            .map(|element| quantile(element.then, element.offset) as u32),
    );
    // A later offset is right if it picks out the same element at the later length.
    let descend = in_blocks(&elements, |block| ours.later_offsets(Isa::best(), block));
    let mut later = vec![0; elements.len()];
    descend(&mut later);
    assert!(
        (0..later.len())
            .all(|at| quantile(elements[at].later, later[at]) == u64::from(quantiles[at]))
    );

    // Neither peer can count smaller values, so each follows its quantile with its own `rank` of
    // that value: a descent of the same length, whose answer is 1.
    let with_vers = |element: &Element| {
        let value = quantile(element.then, element.offset);
        value as usize * vers.rank_u64_unchecked(element.later as usize, value)
    };
    let with_sucds = |element: &Element| {
        let value = sucds
            .quantile(0..element.then as usize, element.offset as usize)
            .unwrap();
        value as usize * sucds.rank(element.later as usize, value).unwrap()
    };
    let [vers, sucds, ours] = medians([
        (&one_by_one(&elements, with_vers), &quantiles),
        (&one_by_one(&elements, with_sucds), &quantiles),
        (&descend, &later),
    ]);
    println!("\n| indices | `vers-vecs` | `sucds` | solverd | ratio |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    println!(
        "| {size} | {vers:.0} ns | {sucds:.0} ns | {ours:.1} ns | {:.1}x |",
        vers.min(sucds) / ours
    );
}

fn main() {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1);
    one_thread.use_current_thread().build_global().unwrap();
    let mut rng = Rng::with_seed(1);
    println!("| keys | `partition_point` | solverd | ratio | portable path | ratio |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    for shape in [Shape::Uniform, Shape::Clustered] {
        for size in [100_000, 10_000_000] {
            search(&mut rng, size, shape);
        }
    }
    quantile_and_rank(&mut rng, 500_000);

    println!("\n| values | `sort_unstable` | solverd | ratio |");
    println!("| --- | ---: | ---: | ---: |");
    for shape in [Shape::Uniform, Shape::Clustered] {
        for size in [100_000, 5_000_000] {
            sort(&mut rng, size, shape);
        }
    }
}
