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
