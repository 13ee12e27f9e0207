//! A command that is given too much, or has too little, exits 1 with the cause.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::process::Command;

use tempfile::{TempDir, tempdir};

use crate::formats::zstd;
use crate::support::*;

/// A folder with an Autotune instance in `small`.
fn folder() -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("small"), "2\n6\n").unwrap();
    folder
}

/// Runs a line of the shell, in which `$0` is solverd.
#[track_caller]
fn refuses(folder: &TempDir, line: &str, words: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_solverd")]);
    let output = shell.current_dir(folder).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{line}: {message}");
    assert!(message.contains(words), "{line}: {message}");
    assert!(
        output.stdout.is_empty() && !message.contains("request"),
        "{line}: {message}"
    );
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = folder();
    let sparse = File::create(folder.path().join("huge")).unwrap();
    sparse.set_len(8 << 30).unwrap();
    for arguments in [
        "solve autotune huge",
        "solve autotune < huge",
        "create autotune huge --format binary",
        "query autotune huge small",
        "query autotune small huge --format binary",
        "query autotune small huge --column 1 --append shift",
    ] {
        let line = format!("ulimit -v 500000; SOLVERD_THREADS=2 $0 {arguments}");
        refuses(&folder, &line, "holds more than 2.0 GiB");
    }
}

#[test]
fn running_out_of_memory_is_no_crash() {
    let folder = folder();
    let bomb = zstd(&b"1\n".repeat(4 * MIB)).repeat(100);
    fs::write(folder.path().join("bomb.zst"), bomb).unwrap();
    // This is read with ease, but its structure takes more than there is.
    let ropes = Vec::from_iter((0..5_000_000_i64).flat_map(|rope| (rope * rope).to_le_bytes()));
    fs::write(folder.path().join("ropes"), ropes).unwrap();
    for line in [
        "yes 1 | $0 query autotune small",
        "$0 solve circus /dev/zero",
        "$0 create autotune bomb.zst",
        "$0 query circus ropes small --instance-format binary --target 1e15",
    ] {
        let line = format!("ulimit -v 250000; export SOLVERD_THREADS=2; {line}");
        refuses(&folder, &line, "out of memory");
    }
}

#[test]
fn too_many_queries_are_not_called_a_request() {
    let line = "yes 1 | head -n 10000001 | $0 query autotune small";
    refuses(&folder(), line, "more than 10000000 queries");
}

#[test]
fn create_says_why_its_write_failed() {
    let line = "ulimit -f 8; seq 10000 | $0 create autotune --store data";
    refuses(&folder(), line, "File too large");
}
