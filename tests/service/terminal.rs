//! A server or a command whose input is a terminal.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::thread::sleep;
use std::time::Duration;

use nix::fcntl::OFlag;
use nix::pty::{PtyMaster, grantpt, posix_openpt, ptsname_r, unlockpt};

use crate::support::*;

/// A terminal's window, which no other test's process inherits, and the stream that a process reads.
fn terminal() -> (PtyMaster, File) {
    let window = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC).unwrap();
    grantpt(&window).and(unlockpt(&window)).unwrap();
    let mut options = File::options();
    options.read(true).custom_flags(OFlag::O_NOCTTY.bits());
    let stream = options.open(ptsname_r(&window).unwrap()).unwrap();
    (window, stream)
}

fn hang_up(server: &Server) {
    server.process.signal("HUP");
    eventually("it reloads", || {
        server.process.log().contains("no tokens to reload")
    });
}

#[test]
fn a_server_reloads_on_sighup_and_stops_when_its_terminal_closes() {
    let (window, stream) = terminal();
    // None of the server's own streams is the terminal, and the tests may be running under nohup.
    let line = r#"exec env --default-signal=HUP setsid -c sh -c 'exec "$0" </dev/null' "$0""#;
    let mut server = Server::run(in_a_shell(line).stdin(stream));
    hang_up(&server);
    sleep(Duration::from_millis(600));
    server.check([(get("/readyz"), Status(200))]);

    drop(window);
    assert!(server.process.exit_status().success());
}

#[test]
fn nohup_keeps_a_server_when_its_terminal_closes() {
    let (window, stream) = terminal();
    let server = Server::run(in_a_shell("exec setsid -c nohup \"$0\"").stdin(stream));
    drop(window);
    hang_up(&server);
    sleep(Duration::from_millis(600));
    server.check([(get("/readyz"), Status(200))]);
}

#[test]
fn a_command_says_how_to_end_what_is_typed() {
    let (mut window, stream) = terminal();
    let mut command = Process::spawn(solverd().args(["solve", "autotune"]).stdin(stream));
    eventually("it says so", || command.log().contains("Ctrl-D"));
    window.write_all(b"1 1\n2\n3\n\x04").unwrap();
    assert!(command.exit_status().success());
}
