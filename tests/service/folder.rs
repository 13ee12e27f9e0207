//! A folder as the store.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use tempfile::tempdir;

use crate::support::*;

fn in_a_folder(test: fn(&Store)) {
    test(&Store::folder(&tempdir().unwrap()));
}

crate::store::store_tests!(in_a_folder);

#[test]
fn the_default_store_is_made_in_the_working_folder() {
    let folder = tempdir().unwrap();
    Server::run(solverd().env_remove("SOLVERD_STORE").current_dir(&folder)).with_examples();
    assert!(
        folder
            .path()
            .join("solverd-data/v1/circus")
            .join(CIRCUS.id)
            .is_file()
    );
}

#[test]
fn a_store_that_cannot_be_written_stops_start_up() {
    // Permissions would not stop root, but a file in a folder's place does.
    let folder = tempdir().unwrap();
    let obstacle = folder.path().join("v1");
    fs::write(&obstacle, "").unwrap();
    for store in [&obstacle.join("data"), &obstacle, folder.path()] {
        let message = refusal_to_start(solverd().arg("--store").arg(store));
        assert!(
            message.contains(store.to_str().unwrap()) && message.contains("--store"),
            "{message}"
        );
    }
}

#[test]
fn a_read_only_server_creates_and_sweeps_nothing() {
    let folder = tempdir().unwrap();
    let missing = folder.path().join("missing");
    let message = refusal_to_start(solverd().args(["--read-only", "--store"]).arg(&missing));
    assert!(message.contains(missing.to_str().unwrap()), "{message}");

    // It may start before the first writer does.
    let store = Store::folder(&folder);
    let early = store.serve(&["--read-only"]);
    early.check([(CIRCUS.query(), Error("not_found", ""))]);
    assert_eq!(early.page("/v1/circus/instances"), (vec![], None));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    store.serve(&[]).with_examples();
    early.check([(CIRCUS.query(), CIRCUS.answered())]);

    // A probe or a sweep would change the folder's time.
    let records = folder.path().join("v1/circus");
    let leftover = File::create(records.join(format!("{}#1", CIRCUS.id))).unwrap();
    leftover.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let changed = || fs::metadata(&records).unwrap().modified().unwrap();
    let before = changed();
    let late = store.serve(&["--read-only"]);
    assert_eq!(late.page("/v1/circus/instances").0, [CIRCUS.id]);
    assert_eq!(changed(), before);
}

#[test]
fn leftovers_are_swept_when_they_are_old() {
    let folder = tempdir().unwrap();
    let store = Store::folder(&folder);
    store.serve(&[]).with_examples();
    let leave = |name: &str, hours| {
        let path = folder.path().join("v1/circus").join(name);
        let written = SystemTime::now() - Duration::from_hours(hours);
        File::create(&path).unwrap().set_modified(written).unwrap();
        path
    };
    let old = leave(&format!("{}#1", CIRCUS.id), 2);
    let old_probe = leave("probe-0123456789abcdef", 2);
    // A server on another host may be writing this one.
    let recent = leave(&format!("{}#2", CIRCUS.id), 0);
    let foreign = leave("notes.txt", 2);

    let server = store.serve(&[]);
    eventually("the old ones are swept", || {
        !old.exists() && !old_probe.exists()
    });
    // A listing waits for the sweep of the folder to end.
    assert_eq!(server.page("/v1/circus/instances").0, [CIRCUS.id]);
    assert!(recent.exists() && foreign.exists());
}

#[test]
fn a_folder_that_has_vanished_is_unavailable_not_empty() {
    let (folder, elsewhere) = (tempdir().unwrap(), tempdir().unwrap());
    let store = Store::folder(&folder);
    store.serve(&[]).with_examples();
    let server = store.serve(&[]);
    fs::rename(&folder, &elsewhere).unwrap();
    let calls = [
        CIRCUS.query(),
        CIRCUS.create(),
        delete(CIRCUS.at("")),
        get("/v1/circus/instances"),
    ];
    server.check(calls.map(|call| (call, Error("store_unavailable", ""))));
    fs::rename(&elsewhere, &folder).unwrap();
    server.check([(CIRCUS.query(), CIRCUS.answered())]);
}

#[test]
fn the_log_names_the_folder_at_start_up_and_when_it_has_gone() {
    let folder = tempdir().unwrap();
    let server = Server::run(solverd().args(["--store", "data"]).current_dir(&folder));
    let data = folder.path().canonicalize().unwrap().join("data");
    assert!(server.log().contains(&format!("store={data:?}")));

    fs::remove_dir_all(data.join("v1")).unwrap();
    server.check([(CIRCUS.create(), Error("store_unavailable", ""))]);
    assert_eq!(server.metric("solverd_server_errors_total"), 1);
    let log = server.log();
    let cause = format!("the folder {} has gone", data.join("v1").display());
    assert!(log.contains(&cause) && log.contains("restart"), "{log}");
}

/// The library takes the place of glibc's `read`.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_file_that_hangs_in_read_leaves_the_others_available() {
    let (folder, scratch) = (tempdir().unwrap(), tempdir().unwrap());
    let [library, flag] = ["hang.so", "flag"].map(|name| scratch.path().join(name));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/service/support/hang.c");
    let mut compiler = std::process::Command::new("cc");
    compiler
        .args(["-shared", "-fPIC", source, "-o"])
        .arg(&library);
    assert!(compiler.status().unwrap().success());
    Store::folder(&folder).serve(&[]).with_examples();

    fs::write(&flag, "").unwrap();
    let mut command = solverd();
    command
        .env("LD_PRELOAD", library)
        .env("HANG_NAME", CIRCUS.id);
    let server = Server::run(
        command
            .env("HANG_FLAG", &flag)
            .arg("--store")
            .arg(folder.path()),
    );
    let describe = format!("GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n", CIRCUS.at(""));
    let hung = Vec::from_iter((1..=20).map(|count| {
        let mut wire = Wire::open(&server);
        wire.send(&describe);
        eventually("it is looked up", || {
            server.metric("solverd_cache_misses_total") == count
        });
        wire
    }));
    server.check([(AUTOTUNE.query(), AUTOTUNE.answered())]);
    assert!(!hung[0].has_news());

    fs::remove_file(flag).unwrap();
    server.check([(CIRCUS.query(), CIRCUS.answered())]);
}
