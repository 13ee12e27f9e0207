//! Stores that speak S3 in their own way, and what each request costs on one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::support::*;

#[test]
#[ignore = "needs minio"]
fn each_request_makes_only_the_calls_that_it_needs() {
    let proxy = Proxy::start();
    let server = proxy.serve(&[]);
    for (call, status, calls) in [
        (CIRCUS.create(), 201, &["HEAD", "PUT"][..]),
        (CIRCUS.create(), 200, &["HEAD", "PUT"]),
        (get("/v1/circus/instances"), 200, &["LIST"]),
        // Not the bulk call, a POST, which some stores lack.
        (delete(CIRCUS.at("")), 204, &["DELETE"]),
        (CIRCUS.query(), 404, &["GET", "LIST"]),
    ] {
        proxy.take_calls();
        server.check([(call.clone(), Status(status))]);
        assert_eq!(proxy.take_calls(), calls, "{call}");
    }
}

/// Reverses the keys in a listing, and holds the lowest back for the next reply if there is one.
fn reorder(listing: &str, held_back: &mut Option<String>) -> String {
    const START: &str = "<Contents>";
    const END: &str = "</Contents>";
    let Some((first, last)) = listing.find(START).zip(listing.rfind(END)) else {
        return listing.to_owned();
    };
    let end = last + END.len();
    let mut keys = Vec::from_iter(listing[first..end].split_inclusive(END).map(String::from));
    keys.reverse();
    if listing.contains("<IsTruncated>true") {
        *held_back = keys.pop();
    } else {
        keys.extend(held_back.take());
    }
    [&listing[..first], &keys.concat(), &listing[end..]].concat()
}

#[test]
#[ignore = "needs minio"]
fn a_page_costs_one_call_if_listings_are_sorted_and_loses_nothing_if_not() {
    let proxy = Proxy::start();
    let ids = proxy.store.fill(1050);
    let server = proxy.serve(&[]);
    for first in [1, 1020] {
        proxy.take_calls();
        let after = &ids[first - 1];
        let (page, _) = server.page(&format!("/v1/autotune/instances?limit=20&after={after}"));
        assert_eq!(page, ids[first..first + 20]);
        assert_eq!(proxy.take_calls(), ["LIST"]);
    }

    let held_back = Arc::new(Mutex::new(None));
    proxy.on(&["LIST"], move || {
        let held_back = held_back.clone();
        Action::Rewrite(Box::new(move |listing| {
            reorder(listing, &mut held_back.lock().unwrap())
        }))
    });
    let (mut listed, mut next) = server.page("/v1/autotune/instances?limit=400");
    while let Some(after) = next {
        let page;
        (page, next) = server.page(&format!("/v1/autotune/instances?limit=400&after={after}"));
        listed.extend(page);
    }
    assert_eq!(listed, ids);
}

#[test]
#[ignore = "needs minio"]
fn replicas_start_and_create_together_where_a_key_takes_one_write_a_second() {
    let proxy = Proxy::start();
    let written = Mutex::new(HashMap::<String, Instant>::new());
    proxy.set_rule(move |call| {
        if !matches!(call.kind.as_str(), "PUT" | "DELETE") {
            return Action::Pass;
        }
        let mut written = written.lock().unwrap();
        let last_write = written.get(&call.target);
        if last_write.is_some_and(|at| at.elapsed() < Duration::from_secs(1)) {
            return Action::Refuse(429, "TooManyRequests");
        }
        written.insert(call.target.clone(), Instant::now());
        Action::Pass
    });
    let replicas = together(0..6, |_| proxy.serve(&[]));
    for _ in 0..2 {
        together(&replicas, |replica| {
            let reply = replica.send(&CIRCUS.create());
            assert!(matches!(reply.status, 200 | 201), "{reply}");
        });
    }

    // A refusal is no success unless another replica did write the record.
    proxy.on(&["PUT"], || Action::Refuse(429, "TooManyRequests"));
    together([CIRCUS, AUTOTUNE], |example| {
        replicas[0].check([(example.create(), Error("store_unavailable", ""))])
    });
}

#[test]
#[ignore = "needs minio"]
fn a_key_that_lacks_a_right_stops_start_up() {
    let proxy = Proxy::start();
    for kinds in [&["GET", "HEAD"][..], &["PUT"], &["DELETE"], &["LIST"]] {
        proxy.on(kinds, || Action::Refuse(403, "AccessDenied"));
        let message = refusal_to_start(&mut proxy.solverd());
        assert!(message.contains("403 Forbidden"), "{kinds:?}: {message}");
    }
}

#[test]
#[ignore = "needs minio"]
fn a_read_only_server_needs_only_to_read_and_list() {
    let proxy = Proxy::start();
    proxy.store.serve(&[]).with_examples();
    proxy.serve(&["--read-only"]).check([
        (CIRCUS.query(), CIRCUS.answered()),
        (CIRCUS.create(), Error("forbidden", "")),
        (delete(CIRCUS.at("")), Error("forbidden", "")),
    ]);
    let calls = proxy.take_calls();
    let is_read = |call: &String| ["GET", "HEAD", "LIST"].contains(&call.as_str());
    assert!(calls.iter().all(is_read), "{calls:?}");

    for kinds in [&["GET", "HEAD"][..], &["LIST"]] {
        proxy.on(kinds, || Action::Refuse(403, "AccessDenied"));
        let message = refusal_to_start(proxy.solverd().arg("--read-only"));
        assert!(message.contains("403 Forbidden"), "{kinds:?}: {message}");
    }
}

#[test]
#[ignore = "needs minio"]
fn a_full_bucket_is_told_from_a_broken_one() {
    let proxy = Proxy::start();
    proxy.store.serve(&[]).create(&CIRCUS.create());
    for (status, code) in [
        (400, "XMinioAdminBucketQuotaExceeded"),
        (403, "QuotaExceeded"),
        (507, "XMinioStorageFull"),
    ] {
        proxy.on(&["PUT"], move || Action::Refuse(status, code));
        let server = proxy.serve(&[]);
        assert!(server.process.log().contains("the store is full"));
        server.check([
            (AUTOTUNE.create(), Error("store_full", "")),
            (CIRCUS.query(), CIRCUS.answered()),
        ]);
        proxy.on(&["PUT"], || Action::Refuse(400, "InvalidRequest"));
        server.check([(AUTOTUNE.create(), Error("store_unavailable", ""))]);
    }
}

#[test]
fn an_upload_refused_with_507_is_sent_once() {
    let proxy = Proxy::to(&FakeS3::start(1000));
    let server = proxy.serve(&[]);
    proxy.on(&["PUT"], || Action::Refuse(507, "XMinioStorageFull"));
    proxy.take_calls();
    server.check([(CIRCUS.create(), Error("store_full", ""))]);
    let calls = proxy.take_calls();
    assert_eq!(calls.iter().filter(|call| *call == "PUT").count(), 1);
    assert!(server.log().contains("XMinioStorageFull"));
}

#[test]
fn a_policy_that_hides_missing_keys_stops_start_up() {
    let proxy = Proxy::to(&FakeS3::start(1000));
    // The bucket is empty, and start-up reads its own probe by GET, so each HEAD is of a missing key.
    proxy.on(&["HEAD"], || Action::Refuse(403, "AccessDenied"));
    for flags in [&[][..], &["--read-only"]] {
        let message = refusal_to_start(proxy.solverd().args(flags));
        assert!(message.contains("s3:ListBucket"), "{message}");
    }
}

#[test]
fn a_listing_may_take_longer_than_one_call_may() {
    let proxy = Proxy::to(&FakeS3::start(1));
    let ids = proxy.store.fill(12);
    // Each deleted record leaves an empty page, and these add up to five seconds.
    let (deleted, kept) = ids.split_at(10);
    let deletes = deleted
        .iter()
        .map(|id| delete(format!("/v1/autotune/instances/{id}")));
    proxy
        .serve(&[])
        .check(deletes.map(|call| (call, Status(204))));
    proxy.on(&["LIST"], || Action::Delay(Duration::from_millis(500)));
    let server = proxy.serve(&[]);
    assert_eq!(server.page("/v1/autotune/instances").0, kept);
}

#[test]
fn a_listing_that_hangs_or_never_ends_is_given_up() {
    let proxy = Proxy::to(&FakeS3::start(1));
    proxy.store.fill(3);
    let server = proxy.serve(&[]);
    let refusal = (
        get("/v1/autotune/instances"),
        Error("store_unavailable", ""),
    );

    proxy.set_rule(|call| match call.target.contains("continuation-token") {
        true => Action::Hang,
        false => Action::Pass,
    });
    server.check([refusal.clone()]);

    // Every page now points to the second.
    proxy.on(&["LIST"], || {
        Action::Rewrite(Box::new(|page| page.replace("Token>2<", "Token>1<")))
    });
    server.check([refusal]);
}

#[test]
fn stray_keys_stop_nothing() {
    let bucket = FakeS3::start(4);
    let proxy = Proxy::to(&bucket);
    let ids = proxy.store.fill(5);
    let id = AUTOTUNE.id;
    let names = [
        "",
        "/x",
        ".",
        "../x",
        "a\tb",
        "</Contents>",
        &format!("/{id}"),
        &format!("\t{id}"),
        &format!("{id}/"),
        &format!("copy/{id}"),
    ];
    for folder in ["v1", "v1/probe", "v1/circus", "v1/autotune"] {
        for name in names {
            bucket.touch(&format!("{}/{folder}/{name}", Store::PREFIX));
        }
    }
    let server = proxy.serve(&[]);
    assert_eq!(server.page("/v1/autotune/instances").0, ids);
    server.check([(AUTOTUNE.query(), Error("not_found", ""))]);

    let server = proxy.serve(&["--expire-after", "1h"]);
    eventually("the records expire", || {
        server.metric("solverd_expired_instances_total") == ids.len()
    });
}

#[test]
fn a_download_that_is_cut_resumes_four_times() {
    let proxy = Proxy::to(&FakeS3::start(1000));
    let (path, record) = autotune_record(&Vec::from_iter(0..10_000));
    proxy.store.write([(path.clone(), record)]);
    let server = proxy.serve(&[]);
    for (cuts, expected) in [(4, Status(200)), (5, Error("store_unavailable", ""))] {
        let calls = AtomicUsize::new(0);
        proxy.on(&["GET"], move || match calls.fetch_add(1, SeqCst) < cuts {
            true => Action::CloseHalfWay,
            false => Action::Pass,
        });
        server.check([(get(&path), expected)]);
    }
}
