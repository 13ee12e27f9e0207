//! A bucket as the store, on a real MinIO.

use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::support::*;

fn in_a_bucket(test: fn(&Store)) {
    test(&Store::bucket(&Minio::start()));
}

crate::store::store_tests!(
    #[ignore = "needs minio"]
    in_a_bucket
);

#[test]
#[ignore = "needs minio"]
fn a_wrong_setting_stops_start_up() {
    let minio = Minio::start();
    let spaced = format!("http://{}/a b", minio.address);
    for (variable, value, named) in [
        ("SOLVERD_STORE", "s3://elsewhere/prefix", "elsewhere"),
        ("AWS_ACCESS_KEY_ID", "wrongkey", "AWS_"),
        ("AWS_SECRET_ACCESS_KEY", "wrongsecret", "AWS_"),
        ("AWS_ENDPOINT_URL", &minio.address, "AWS_ENDPOINT_URL must"),
        ("AWS_ENDPOINT_URL", &spaced, "AWS_ENDPOINT_URL must"),
        (
            "AWS_ENDPOINT_URL_S3",
            &minio.address,
            "AWS_ENDPOINT_URL_S3 must",
        ),
        ("AWS_REGION", "us-east-1\n", "AWS_REGION must"),
        ("AWS_ACCESS_KEY_ID", "testkey\n", "AWS_ACCESS_KEY_ID must"),
        (
            "AWS_SESSION_TOKEN",
            "wrongsecret\n",
            "AWS_SESSION_TOKEN must",
        ),
        ("AWS_CONNECT_TIMEOUT", "soon", "soon"),
    ] {
        let message = refusal_to_start(Store::bucket(&minio).solverd().env(variable, value));
        assert!(message.contains(named), "{message}");
        assert!(
            !message.contains(Minio::SECRET) && !message.contains("wrongsecret"),
            "{message}"
        );
    }
}

fn check_outage(begin: impl Fn(&mut Minio), end: impl Fn(&mut Minio)) {
    let mut minio = Minio::start();
    let store = Store::bucket(&minio);
    store.serve(&[]).with_examples();
    let server = store.serve(&[]);
    server.check([(CIRCUS.query(), CIRCUS.answered())]);
    let needing_the_store = [
        (AUTOTUNE.query(), AUTOTUNE.answered()),
        (get(AUTOTUNE.at("")), Status(200)),
        (AUTOTUNE.create(), Status(200)),
        (get("/v1/circus/instances"), Status(200)),
        (delete(WRONG_QUEUE.at("")), Status(204)),
    ];

    begin(&mut minio);
    let start = Instant::now();
    thread::scope(|scope| {
        let refusals = scope.spawn(|| {
            together(&needing_the_store, |(call, _)| {
                server.check([(call.clone(), Error("store_unavailable", ""))]);
                assert!(
                    start.elapsed() < Duration::from_secs(10),
                    "{call} was refused late"
                );
            })
        });
        // It lasts until the cached instance is well overdue for a check against the store.
        eventually("the outage is over", || {
            server.check([
                (CIRCUS.query(), CIRCUS.answered()),
                (AUTOTUNE.solve(), AUTOTUNE.answered()),
                (get("/readyz"), Status(200)),
            ]);
            refusals.is_finished() && start.elapsed() > Duration::from_secs(7)
        });
    });
    assert!(server.metric("solverd_store_errors_total") > 0);

    end(&mut minio);
    eventually("the server recovers", || {
        server.send(&AUTOTUNE.query()).status != 503
    });
    server.check(needing_the_store);
}

#[test]
#[ignore = "needs minio"]
fn the_cache_answers_while_the_store_is_down() {
    check_outage(|minio| minio.process.kill(), Minio::revive);
}

#[test]
#[ignore = "needs minio"]
fn the_cache_answers_while_the_store_hangs() {
    check_outage(
        |minio| minio.process.signal("STOP"),
        |minio| minio.process.signal("CONT"),
    );
}

#[test]
#[ignore = "needs minio"]
fn the_cache_answers_while_the_bucket_is_gone() {
    // MinIO remembers its buckets, so it is down while the folder moves.
    let move_bucket = |minio: &mut Minio, from: &str, to: &str| {
        minio.process.kill();
        let folder = minio.bucket_folder();
        fs::rename(folder.with_extension(from), folder.with_extension(to)).unwrap();
        minio.revive();
    };
    check_outage(
        |minio| move_bucket(minio, "", "gone"),
        |minio| move_bucket(minio, "gone", ""),
    );
}
