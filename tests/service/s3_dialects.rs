//! Stores that speak S3 in their own way, and what each request costs on one.

use std::collections::HashMap;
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
