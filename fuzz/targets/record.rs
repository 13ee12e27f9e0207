//! A stored record is accepted if and only if it is, byte for byte, the record of the id asked for.
#![no_main]

use solverd::internals::Instance;
use solverd::internals::record::{self, Id};
use solverd_fuzz::route;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((_, problem, bytes)) = route(data) else {
        return;
    };
    assert!(record::read(problem, Id::parse(&"0".repeat(32)).unwrap(), bytes).is_none());

    // No fuzzer finds a hash, so the id is that of whatever instance the bytes come closest to.
    let mut words = bytes
        .as_chunks()
        .0
        .iter()
        .skip(1)
        .map(|&word| i64::from_le_bytes(word));
    let parameter = problem.parameter.map(|_| words.next().unwrap_or(1));
    let Ok(instance) = Instance::new(problem, parameter, words.collect()) else {
        return;
    };
    let mut canonical = b"SOLVERD1".to_vec();
    canonical.extend(
        parameter
            .iter()
            .chain(instance.values())
            .flat_map(|value| value.to_le_bytes()),
    );

    let read =
        |bytes| record::read(problem, Id::of(&instance), bytes).map(|read| read.values().to_vec());
    assert_eq!(read(&canonical).unwrap(), instance.values());
    assert_eq!(read(bytes).is_some(), bytes == canonical);
});
