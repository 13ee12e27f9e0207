//! A bucket that is distant, or behind a narrow link. Slow is not broken, but silent is.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};

use crate::support::*;

const MB: i64 = 1_000_000;

/// The frequencies, from `first` up, of an Autotune instance whose record has this many bytes.
fn frequencies(first: i64, bytes: i64) -> Vec<i64> {
    (first..first + bytes / 8).collect()
}

fn create(frequencies: &[i64]) -> Call {
    post("/v1/autotune/instances", binary(frequencies)).typed(BINARY)
}

/// Writes an instance of this many bytes to the bucket, and returns a query and its answer.
fn stored(proxy: &Proxy, bytes: i64) -> (Call, Expect) {
    let (path, record) = autotune_record(&frequencies(7, bytes));
    let query = post(format!("{path}/queries"), "[0]");
    proxy.store.write([(path, record)]);
    (query, answers(&[7]))
}

#[track_caller]
fn check_refused_in_time(server: &Server, call: Call) {
    let start = Instant::now();
    server.check([(call, Error("store_unavailable", ""))]);
    assert!(start.elapsed() < Duration::from_secs(10));
}

#[test]
#[ignore = "needs minio"]
fn a_fleet_that_posts_one_instance_shares_its_writes() {
    const FLEET: usize = 150;
    let proxy = Proxy::start();
    let server = proxy.serve(&["--memory", "1GiB"]);
    proxy.set_rule(|_| Action::Delay(Duration::from_millis(30)));
    proxy.take_calls();
    let statuses = together(0..FLEET, |_| server.send(&CIRCUS.create()).status);
    assert!(statuses.contains(&201), "{statuses:?}");
    assert!(
        statuses.iter().all(|status| matches!(status, 200 | 201)),
        "{statuses:?}"
    );
    // A client that arrives after a write has ended needs another.
    let calls = proxy.take_calls();
    let writes = calls.iter().filter(|call| *call == "PUT").count();
    assert!(writes <= FLEET / 10, "{writes} writes");
}

#[test]
#[ignore = "needs minio"]
fn changes_that_queue_on_one_id_are_refused_in_time_when_the_store_hangs() {
    let proxy = Proxy::start();
    let server = proxy.serve(&[]);
    proxy.set_rule(|_| Action::Hang);
    let changes = [CIRCUS.create(), delete(CIRCUS.at("")), CIRCUS.query()];
    together(changes.iter().cycle().take(12), |call| {
        check_refused_in_time(&server, call.clone())
    });
}

#[test]
#[ignore = "needs minio"]
fn sixteen_creates_share_a_narrow_link() {
    let proxy = Proxy::start();
    let server = proxy.serve(&["--memory", "1GiB"]);
    proxy.limit_rate(4e6);
    let creates = (0..16).map(|first| create(&frequencies(first, 4 * MB)));
    together(creates, |call| server.check([(call, Status(201))]));
}

#[test]
#[ignore = "needs minio"]
fn a_large_record_is_stored_over_a_narrow_link() {
    let proxy = Proxy::start();
    let server = proxy.serve(&["--memory", "1GiB"]);
    proxy.limit_rate(2e6);
    let frequencies = frequencies(0, 32 * MB);
    server.check([(create(&frequencies), Status(201))]);
    let (path, record) = autotune_record(&frequencies);
    assert!(proxy.store.read(&path) == Some(record));
}

#[test]
#[ignore = "needs minio"]
fn a_record_is_read_over_a_narrow_link_that_breaks_late() {
    let proxy = Proxy::start();
    let query = stored(&proxy, 2 * MB);
    let server = proxy.serve(&[]);
    proxy.limit_rate(2e5);
    let is_first = AtomicBool::new(true);
    proxy.on(&["GET"], move || match is_first.swap(false, SeqCst) {
        true => Action::CloseHalfWay,
        false => Action::Pass,
    });
    server.check([query]);
}

#[test]
#[ignore = "needs minio"]
fn a_client_that_pauses_in_an_export_does_not_count_against_the_store() {
    let minio = Minio::start();
    let store = Store::bucket(&minio);
    // More than the server's memory and the sockets' buffers hold, so the download has to wait.
    let frequencies = frequencies(0, 32 * MB);
    let (path, record) = autotune_record(&frequencies);
    store.write([(path.clone(), record)]);
    let server = store.serve(&["--memory", "16MiB"]);

    let mut client = TcpStream::connect(&server.address).unwrap();
    client.set_read_timeout(Some(PATIENCE)).unwrap();
    let headers = format!("Host: localhost\r\nAccept: {BINARY}");
    // HTTP/1.0, so that the connection closes after the reply.
    write!(client, "GET {path}/values HTTP/1.0\r\n{headers}\r\n\r\n").unwrap();
    client.peek(&mut [0]).unwrap();
    thread::sleep(Duration::from_secs(6));
    let mut reply = Vec::new();
    client.read_to_end(&mut reply).unwrap();
    assert!(reply.ends_with(&binary(&frequencies)));
    assert_eq!(server.metric("solverd_store_errors_total"), 0);
}

#[test]
#[ignore = "needs minio"]
fn a_transfer_is_given_up_when_the_store_falls_silent() {
    let proxy = Proxy::start();
    let (query, _) = stored(&proxy, MB);
    let server = proxy.serve(&[]);
    let large = frequencies(0, 4 * MB);
    let (large_path, _) = autotune_record(&large);
    let large_id = large_path.rsplit('/').next().unwrap().to_owned();
    // Only the calls that come before each transfer are answered.
    proxy.set_rule(move |call| match call.kind.as_str() {
        "HEAD" if call.target.ends_with(&large_id) => Action::Pass,
        "GET" => Action::HangHalfWay,
        _ => Action::Hang,
    });
    together([query, create(&large)], |call| {
        check_refused_in_time(&server, call)
    });
}

#[test]
#[ignore = "needs minio"]
fn a_small_upload_is_given_up_though_other_calls_are_answered() {
    let proxy = Proxy::start();
    let server = proxy.serve(&[]);
    proxy.on(&["PUT"], || Action::Hang);
    check_refused_in_time(&server, CIRCUS.create());
}

#[test]
#[ignore = "needs minio"]
fn a_timeout_in_the_environment_allows_slower_calls() {
    let proxy = Proxy::start();
    proxy.store.serve(&[]).with_examples();
    let cases = [
        (None, Error("store_unavailable", "")),
        (Some("AWS_TIMEOUT"), CIRCUS.answered()),
        (Some("AWS_READ_TIMEOUT"), CIRCUS.answered()),
        (Some("AWS_CONNECT_TIMEOUT"), CIRCUS.answered()),
    ];
    let servers = cases.map(|(variable, expected)| {
        let variable = variable.map(|name| (name, "20s"));
        (Server::run(proxy.solverd().envs(variable)), expected)
    });
    proxy.on(&["GET"], || Action::Delay(Duration::from_secs(6)));
    together(servers, |(server, expected)| {
        server.check([(CIRCUS.query(), expected)])
    });
}

#[test]
#[ignore = "needs minio"]
fn a_connect_timeout_in_the_environment_wins() {
    // Once its backlog is full, a listener that never accepts leaves new connections unanswered.
    let listener = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    listener
        .bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into())
        .unwrap();
    listener.listen(0).unwrap();
    let address = listener.local_addr().unwrap().as_socket().unwrap();
    let connect = || TcpStream::connect_timeout(&address, Duration::from_millis(200)).ok();
    let _backlog = Vec::from_iter(std::iter::from_fn(connect).take(16));

    let minio = Minio::start();
    let mut command = Store::bucket(&minio).solverd();
    command.env("AWS_ENDPOINT_URL", format!("http://{address}"));
    // The client has time to try again only if it gives up on each connection early.
    let message = refusal_to_start(command.env("AWS_CONNECT_TIMEOUT", "20ms"));
    assert!(message.contains("after 4 retries"), "{message}");
}

#[test]
#[ignore = "needs minio"]
fn a_cached_instance_in_steady_use_does_not_wait_for_the_store() {
    let proxy = Proxy::start();
    let server = proxy.serve(&[]);
    server.create(&CIRCUS.create());
    let answered = Arc::new(AtomicUsize::new(0));
    let overtaking = Arc::new(Mutex::new(Vec::new()));
    // Each check is held up for a second, to count the queries that are answered meanwhile.
    proxy.on(&["HEAD"], {
        let answered = answered.clone();
        let overtaking = overtaking.clone();
        move || {
            let before = answered.load(SeqCst);
            thread::sleep(Duration::from_secs(1));
            let meanwhile = answered.load(SeqCst) - before;
            overtaking.lock().unwrap().push(meanwhile);
            Action::Pass
        }
    });
    eventually("the instance has been checked three times", || {
        server.check([(CIRCUS.query(), CIRCUS.answered())]);
        answered.fetch_add(1, SeqCst);
        overtaking.lock().unwrap().len() >= 3
    });
    let overtaking = overtaking.lock().unwrap();
    assert!(overtaking.iter().all(|&count| count > 1), "{overtaking:?}");
}

#[test]
#[ignore = "needs minio"]
fn a_delete_is_seen_on_a_slow_store() {
    let proxy = Proxy::start();
    let reader = proxy.serve(&[]).with_examples();
    proxy.set_rule(|_| Action::Delay(Duration::from_millis(2200)));
    let writer = proxy.store.serve(&[]);
    writer.check([(delete(CIRCUS.at("")), Status(204))]);
    eventually("the delete is seen", || {
        reader.send(&CIRCUS.query()).is(&Error("not_found", ""))
    });
}

#[test]
#[ignore = "needs minio"]
fn a_check_that_times_out_is_a_store_error_and_is_repeated() {
    let proxy = Proxy::start();
    let reader = proxy.serve(&[]).with_examples();
    proxy.set_rule(|_| Action::Hang);
    let writer = proxy.store.serve(&[]);
    writer.check([(delete(CIRCUS.at("")), Status(204))]);
    eventually("a check times out", || {
        reader.check([(CIRCUS.query(), CIRCUS.answered())]);
        reader.metric("solverd_store_errors_total") > 0
    });
    proxy.set_rule(|_| Action::Pass);
    eventually("the delete is seen", || {
        reader.send(&CIRCUS.query()).is(&Error("not_found", ""))
    });
}
