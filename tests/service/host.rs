//! What the server takes from a host that it shares: threads, cores and file descriptors.
#![cfg(target_os = "linux")]

use std::fs;
use std::time::UNIX_EPOCH;

use tempfile::tempdir;

use crate::support::*;

/// For each of the server's threads, the line of its status that lists the cores that it may use.
fn threads(server: &Server) -> Vec<String> {
    let tasks = fs::read_dir(format!("/proc/{}/task", server.process.id())).unwrap();
    Vec::from_iter(tasks.map(|task| {
        let status = fs::read_to_string(task.unwrap().path().join("status")).unwrap();
        let cores = status
            .lines()
            .find(|line| line.starts_with("Cpus_allowed_list"));
        cores.unwrap().to_owned()
    }))
}

#[test]
fn no_job_starts_a_thread_or_pins_one() {
    let server = Server::run(solverd().env("RAYON_NUM_THREADS", "96"));
    let at_first = threads(&server);

    let values = lines(&Vec::from_iter(1..=60_000));
    let path = server.create(&post("/v1/autotune/instances", values.clone()));
    // This is a small body, which grows past that size when it is decoded.
    let table = format!(
        "\u{feff}name,hz\n{}",
        format!("{},440\n", "音".repeat(50)).repeat(560)
    );
    let utf16 = Vec::from_iter(table.encode_utf16().flat_map(u16::to_le_bytes));
    assert!(utf16.len() < 64 * 1024 && table.len() > 64 * 1024);
    server.check([
        (get(format!("{path}/values")).accept(TEXT), Status(200)),
        (
            post(format!("{path}/queries?column=hz"), utf16),
            Status(200),
        ),
        (post(format!("{path}/queries"), values), Status(200)),
    ]);
    assert_eq!(threads(&server), vec![at_first[0].clone(); at_first.len()]);
}

#[test]
fn the_limit_on_descriptors_is_raised_as_far_as_it_goes() {
    let line = "ulimit -Sn 100; ulimit -Hn 500; exec \"$0\" --memory 1GiB";
    let server = Server::run(&mut in_a_shell(line));
    assert_eq!(server.metric("process_max_fds"), 500);
    assert!(server.log().contains("connections=234"));

    let message = refusal_to_start(&mut in_a_shell("ulimit -n 30; exec \"$0\""));
    assert!(message.contains("ulimit -n"), "{message}");
}

#[test]
fn idle_clients_leave_descriptors_for_the_store() {
    let folder = tempdir().unwrap();
    let mut command = in_a_shell("ulimit -n 120; exec \"$0\"");
    let server = Server::run(command.env("SOLVERD_STORE", folder.path()));
    let mut clients = Vec::from_iter((0..130).map(|_| {
        let mut wire = Wire::open(&server);
        wire.ping();
        wire
    }));
    let newest = clients.last_mut().unwrap();
    for frequency in 1..=8 {
        newest.send_post("/v1/autotune/instances", &format!("[{frequency}]"));
        assert_eq!(newest.reply().status, 201);
    }
    assert!(!server.log().contains("Too many open files"));
}

#[test]
fn the_process_metrics_follow_the_process() {
    let now = || UNIX_EPOCH.elapsed().unwrap().as_secs() as usize;
    let before = now();
    let server = Server::start(&[]);
    assert!((before..=now()).contains(&server.metric("process_start_time_seconds")));

    let at_first = server.metric("process_open_fds");
    let _clients = [(); 20].map(|()| Wire::open(&server));
    eventually("they are counted", || {
        server.metric("process_open_fds") >= at_first + 19
    });

    let resident = server.metric("process_resident_memory_bytes");
    let values = binary(&Vec::from_iter(1..=2_000_000));
    server.create(&post("/v1/autotune/instances", values).typed(BINARY));
    assert!(server.metric("process_resident_memory_bytes") > resident + 10 * MIB);
}
