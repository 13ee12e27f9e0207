//! What every store must do. `folder` and `s3` each run all of it, through [`store_tests`].

use std::time::{Duration, Instant};

use crate::support::*;

/// Declares a test for each function here. `$run` is given the function, to call with a fresh store.
macro_rules! store_tests {
    ($(#[$attribute:meta])? $run:ident) => {
        $crate::store::store_tests!(@each [$(#[$attribute])?] $run
            creates_and_deletes_outlast_a_kill
            records_of_format_v1_are_read_and_written
            a_damaged_record_is_corrupt_until_it_is_posted_again
            an_instance_expires_unless_it_is_posted_again
            races_on_one_id_leave_the_cache_agreeing_with_the_store
            a_list_gives_the_size_of_each_record
            a_list_pages_past_a_thousand
            a_record_too_large_to_build_is_still_described_and_exported
            replicas_see_a_create_at_once_and_a_delete_within_five_seconds
        );
    };
    (@one [$($attribute:tt)*] $run:ident $name:ident) => {
        #[test]
        $($attribute)*
        fn $name() {
            $run($crate::store::$name);
        }
    };
    (@each $attribute:tt $run:ident $($name:ident)*) => {
        $($crate::store::store_tests!(@one $attribute $run $name);)*
    };
}
pub(crate) use store_tests;

pub fn creates_and_deletes_outlast_a_kill(store: &Store) {
    let mut server = store.serve(&[]).with_examples();
    server.check([
        (delete(AUTOTUNE.at("")), Status(204)),
        (delete(AUTOTUNE.at("")), Status(204)),
    ]);
    server.process.kill();
    store.serve(&[]).check([
        (CIRCUS.create(), Status(200)),
        (WRONG_QUEUE.query(), WRONG_QUEUE.answered()),
        (AUTOTUNE.query(), Error("not_found", "")),
        (AUTOTUNE.create(), Status(201)),
    ]);
}

/// The fixture stands for users' data. A new format gets a new fixture, and this one stays as it is.
pub fn records_of_format_v1_are_read_and_written(store: &Store) {
    for example in EXAMPLES {
        let Example { problem, id, .. } = example;
        let fixture = format!(
            "{}/tests/fixtures/store-v1/v1/{problem}/{id}",
            env!("CARGO_MANIFEST_DIR")
        );
        let record = std::fs::read(fixture).unwrap();
        store.write([(example.at(""), record.clone())]);
        store.serve(&[]).check([
            (example.query(), example.answered()),
            (
                get(example.at("/values")),
                Json(example.instance.parse().unwrap()),
            ),
            (delete(example.at("")), Status(204)),
            (example.create(), Status(201)),
        ]);
        assert_eq!(store.read(&example.at("")), Some(record));
    }
}

pub fn a_damaged_record_is_corrupt_until_it_is_posted_again(store: &Store) {
    store.serve(&[]).with_examples();
    let path = CIRCUS.at("");
    let whole = store.read(&path).unwrap();
    let flipped = |byte: usize| {
        let mut record = whole.clone();
        record[byte] ^= 1;
        record
    };
    let cut = |bytes: usize| whole[..whole.len() - bytes].to_vec();
    let anothers = store.read(&WRONG_QUEUE.at("")).unwrap();
    for damaged in [
        flipped(0),
        flipped(8),
        flipped(24),
        cut(3),
        cut(8),
        cut(whole.len()),
        anothers,
    ] {
        store.write([(path.clone(), damaged)]);
        store.serve(&[]).check([
            (CIRCUS.query(), Error("corrupt", "again")),
            (get(&path), Error("corrupt", "")),
            (get(CIRCUS.at("/values")), Error("corrupt", "")),
            (AUTOTUNE.query(), AUTOTUNE.answered()),
            (
                CIRCUS.create().accept(TEXT),
                Text(format!("{}\n", CIRCUS.id)),
            ),
            (CIRCUS.query(), CIRCUS.answered()),
        ]);
        assert_eq!(store.read(&path).as_ref(), Some(&whole));
    }
}

pub fn an_instance_expires_unless_it_is_posted_again(store: &Store) {
    let server = store.serve(&["--expire-after", "4s"]);
    let start = Instant::now();
    server.check([
        (CIRCUS.create(), Status(201)),
        (AUTOTUNE.create(), Status(201)),
    ]);
    let posted =
        || server.send(&get("/v1/circus/instances")).json()["instances"][0]["posted"].to_string();
    let first_posted = posted();
    // Queries do not renew an instance.
    eventually("the instance that is only queried expires", || {
        server.check([(CIRCUS.create(), Status(200))]);
        server.send(&AUTOTUNE.query()).is(&Error("not_found", ""))
    });
    assert!(
        start.elapsed() > Duration::from_secs(3),
        "it expired early, even by S3's whole seconds"
    );
    assert_eq!(store.read(&AUTOTUNE.at("")), None);
    assert!(posted() > first_posted);
    eventually("the expiry is logged and counted", || {
        let log = server.log();
        let is_expiry = |line: &str| line.contains("expired") && line.contains(AUTOTUNE.id);
        log.lines().any(is_expiry) && server.metric("solverd_expired_instances_total") == 1
    });
    server.check([(CIRCUS.query(), CIRCUS.answered())]);
}

pub fn races_on_one_id_leave_the_cache_agreeing_with_the_store(store: &Store) {
    let server = store.serve(&[]);
    for frequency in 0..60 {
        // Stored but not cached, so that the query starts a rebuild.
        let (path, record) = autotune_record(&[frequency]);
        store.write([(path.clone(), record)]);
        let query = post(format!("{path}/queries"), "[0]");
        let create = post("/v1/autotune/instances", format!("[{frequency}]"));
        let mut racers = vec![
            (
                &query,
                [answers(&[frequency]), Error("not_found", "")].to_vec(),
            ),
            (&create, [Status(200), Status(201)].to_vec()),
        ];
        racers.truncate(1 + frequency as usize % 2);
        let delete = delete(&path);
        racers.push((&delete, vec![Status(204)]));
        fastrand::Rng::with_seed(frequency as u64).shuffle(&mut racers);
        together(racers, |(call, allowed)| {
            let reply = server.send(call);
            assert!(
                allowed.iter().any(|expected| reply.is(expected)),
                "{call}: {reply}"
            );
        });
        let agreed = if store.read(&path).is_some() {
            answers(&[frequency])
        } else {
            Error("not_found", "")
        };
        server.check([(query, agreed)]);
    }
}

pub fn a_list_gives_the_size_of_each_record(store: &Store) {
    store.serve(&[]).with_examples();
    let server = store.serve(&[]);
    for (example, size) in [(CIRCUS, 3), (WRONG_QUEUE, 2), (AUTOTUNE, 2)] {
        let page = server.send(&get(format!("/v1/{}/instances", example.problem)));
        assert_eq!(page.json()["instances"][0]["size"], size);
    }
}

pub fn a_list_pages_past_a_thousand(store: &Store) {
    let ids = store.fill(1050);
    let server = store.serve(&[]);
    let page = |parameters: &str| server.page(&format!("/v1/autotune/instances{parameters}"));
    assert_eq!(page(""), (ids[..100].to_vec(), Some(ids[99].clone())));
    assert_eq!(
        page("?limit=1000"),
        (ids[..1000].to_vec(), Some(ids[999].clone()))
    );
    assert_eq!(
        page(&format!("?limit=1000&after={}", ids[999])),
        (ids[1000..].to_vec(), None)
    );
    assert_eq!(
        page(&format!("?limit=1000&after={}", ids[49])),
        (ids[50..].to_vec(), None)
    );
    assert_eq!(
        page(&format!("?limit=1&after={}", "0".repeat(32))).0,
        ids[..1]
    );
    assert_eq!(server.page("/v1/circus/instances"), (vec![], None));
}

pub fn a_record_too_large_to_build_is_still_described_and_exported(store: &Store) {
    // The values alone are more than the server's memory.
    let frequencies = Vec::from_iter(0..2_500_000);
    let (path, mut record) = autotune_record(&frequencies);
    store.write([(path.clone(), record.clone())]);
    let server = store.serve(&["--memory", "16MiB"]);
    server.check([(
        post(format!("{path}/queries"), "[0]"),
        Error("too_large", ""),
    )]);
    let description = server.send(&get(&path));
    description.assert(Status(200));
    assert_eq!(description.json()["size"], frequencies.len());
    let export = get(format!("{path}/values"));
    server.check([
        (export.clone().accept(TEXT), Text(lines(&frequencies))),
        (export.clone().accept(BINARY), Binary(frequencies)),
    ]);

    // The highest byte of the last value, so that the values still ascend.
    *record.last_mut().unwrap() = 1;
    store.write([(path.clone(), record)]);
    store.serve(&["--memory", "16MiB"]).check([
        (get(&path), Error("corrupt", "")),
        (export, Error("corrupt", "")),
    ]);
}

pub fn replicas_see_a_create_at_once_and_a_delete_within_five_seconds(store: &Store) {
    let (writer, reader) = (store.serve(&[]), store.serve(&[]));
    for example in [CIRCUS, AUTOTUNE] {
        reader.check([(example.query(), Error("not_found", ""))]);
        writer.check([(example.create(), Status(201))]);
        reader.check([(example.query(), example.answered())]);
        writer.check([(delete(example.at("")), Status(204))]);
    }
    // One is in steady use on the reader, and the other lies idle.
    let deadline = Instant::now() + Duration::from_secs(5);
    eventually("five seconds have passed", || {
        reader.send(&CIRCUS.query());
        Instant::now() > deadline
    });
    reader.check([CIRCUS, AUTOTUNE].map(|example| (example.query(), Error("not_found", ""))));

    // A create must write even what its replica still has in the cache.
    reader.check([(CIRCUS.create(), Status(201))]);
    writer.check([(delete(CIRCUS.at("")), Status(204))]);
    reader.check([(CIRCUS.create(), Status(201))]);
    writer.check([(CIRCUS.query(), CIRCUS.answered())]);
}
