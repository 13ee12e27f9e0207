//! A bucket as the store, on a real MinIO.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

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
fn a_wrong_bucket_or_key_stops_start_up() {
    let minio = Minio::start();
    for (variable, value, named) in [
        ("SOLVERD_STORE", "s3://elsewhere/prefix", "elsewhere"),
        ("AWS_ACCESS_KEY_ID", "wrongkey", "AWS_"),
        ("AWS_SECRET_ACCESS_KEY", "wrongsecret", "AWS_"),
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

/// Starts a server that reaches MinIO through a relay, which runs `on_call` before passing each call on.
fn serve_through_relay(minio: &Minio, on_call: impl Fn() + Clone + Send + 'static) -> Server {
    let (relay, address) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        minio.address.clone(),
    );
    let endpoint = format!("http://{}", relay.local_addr().unwrap());
    thread::spawn(move || -> io::Result<()> {
        loop {
            let (mut server, mut store) = (relay.accept()?.0, TcpStream::connect(&address)?);
            let (mut replies, mut back, on_call) =
                (store.try_clone()?, server.try_clone()?, on_call.clone());
            thread::spawn(move || io::copy(&mut replies, &mut back));
            thread::spawn(move || -> io::Result<()> {
                let mut buffer = [0; 16 * 1024];
                while let length @ 1.. = server.read(&mut buffer)? {
                    if memchr::memmem::find(&buffer[..length], b" HTTP/1.1\r\n").is_some() {
                        on_call();
                    }
                    store.write_all(&buffer[..length])?;
                }
                Ok(())
            });
        }
    });
    Server::run(
        Store::bucket(minio)
            .solverd()
            .env("AWS_ENDPOINT_URL", endpoint),
    )
}

#[test]
#[ignore = "needs minio"]
fn a_page_costs_one_call_however_many_instances_follow_it() {
    let minio = Minio::start();
    let ids = Store::bucket(&minio).fill(1050);
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&calls);
    let server = serve_through_relay(&minio, move || _ = counter.fetch_add(1, SeqCst));
    for first in [1, 1020] {
        calls.store(0, SeqCst);
        let (page, _) = server.page(&format!(
            "/v1/autotune/instances?limit=20&after={}",
            ids[first - 1]
        ));
        assert_eq!(
            (&page[..], calls.load(SeqCst)),
            (&ids[first..first + 20], 1)
        );
    }
}

#[test]
#[ignore = "needs minio"]
fn a_cached_instance_in_steady_use_does_not_wait_for_the_store() {
    let minio = Minio::start();
    let (answered, overtaken) = (
        Arc::new(AtomicUsize::new(0)),
        Arc::new(std::sync::Mutex::new(Vec::new())),
    );
    let (progress, report) = (Arc::clone(&answered), Arc::clone(&overtaken));
    // Each call is held up for a second, to count the queries that are answered meanwhile.
    let server = serve_through_relay(&minio, move || {
        let before = progress.load(SeqCst);
        if before > 0 {
            thread::sleep(Duration::from_secs(1));
            report.lock().unwrap().push(progress.load(SeqCst) - before);
        }
    });
    server.create(&CIRCUS.create());
    eventually("the instance has been checked three times", || {
        server.check([(CIRCUS.query(), CIRCUS.answered())]);
        answered.fetch_add(1, SeqCst);
        overtaken.lock().unwrap().len() >= 3
    });
    let overtaken = overtaken.lock().unwrap();
    assert!(
        overtaken.iter().all(|&queries| queries > 1),
        "{overtaken:?}"
    );
}
