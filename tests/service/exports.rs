//! An export that fails after its head must not look whole, even over HTTP/1.0.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::support::*;

/// Enough for several slices, so that the first are sent before the last is verified.
const SIZE: i64 = 100_000;

/// Exports an instance that is not cached. `second_pass` decides each GET after the one that
/// verifies the record, and may write another in its place. Returns whether the reply looks whole.
fn looks_whole(second_pass: impl Fn(&dyn Fn(Vec<u8>)) -> Action + Send + Sync + 'static) -> bool {
    let bucket = FakeS3::start(1000);
    let proxy = Proxy::to(&bucket);
    let (path, record) = record_from(0);
    proxy.store.write([(path.clone(), record)]);
    let server = proxy.serve(&[]);
    let request = format!("GET {path}/values HTTP/1.0\r\nAccept: {TEXT}\r\n\r\n");

    let store = Store::bucket_at(&bucket.address);
    let calls = AtomicUsize::new(0);
    proxy.on(&["GET"], move || match calls.fetch_add(1, SeqCst) {
        0 => Action::Pass,
        _ => second_pass(&|record| store.write([(path.clone(), record)])),
    });

    let mut wire = Wire::open(&server);
    wire.send(request);
    let head = wire.head();
    head.assert(Status(200));
    wire.drain() == head.header("content-length").parse::<usize>().unwrap()
}

fn record_from(first: i64) -> (String, Vec<u8>) {
    autotune_record(&Vec::from_iter(first..first + SIZE))
}

#[test]
fn an_export_has_the_length_that_it_declares() {
    assert!(looks_whole(|_| Action::Pass));
}

#[test]
fn an_export_falls_short_if_the_store_breaks_off() {
    assert!(!looks_whole(|_| Action::CloseHalfWay));
}

#[test]
fn an_export_falls_short_if_its_record_is_damaged_meanwhile() {
    // The first makes text of nearly the same length, and the second twice as much.
    for first in [1, 1_000_000_000] {
        let looks_whole = looks_whole(move |replace| {
            replace(record_from(first).1);
            Action::Pass
        });
        assert!(!looks_whole, "{first}");
    }
}
