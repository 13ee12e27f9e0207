//! Binary and compressed bodies, against the plain use of the standard library and the codecs.
#![no_main]

use std::io::Read;

use solverd::internals::{Census, Compression, Format, MAX_WINDOW, Measured, Shape};
use solverd_fuzz::{bare, read, route, source};

const LIMIT: usize = 1 << 16;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((shape @ (Shape::Instance | Shape::Batch), problem, bytes)) = route(data) else {
        return;
    };
    if let Ok(input) = read(source(bytes, Format::Binary), shape, problem) {
        let words = bytes
            .chunks(8)
            .map(|word| i64::from_le_bytes(word.try_into().unwrap()));
        assert_eq!(input, bare(words.collect(), shape));
    }

    // With a header in front, the bytes reach deep into each decoder.
    let gzip = [b"\x1f\x8b\x08\0\0\0\0\0\0\x03", bytes].concat();
    let zstd = [b"\x28\xb5\x2f\xfd", bytes].concat();
    assert_eq!(
        expand(&gzip, Compression::Gzip),
        whole(flate2::read::MultiGzDecoder::new(&gzip[..]))
    );
    if let Some(expanded) = expand(&zstd, Compression::Zstd) {
        assert_eq!(
            Some(expanded),
            whole(zstd::Decoder::new(&zstd[..]).unwrap())
        );
    }

    let gzip = whole(flate2::read::GzEncoder::new(
        bytes,
        flate2::Compression::fast(),
    ))
    .unwrap();
    assert_eq!(expand(&gzip, Compression::Gzip).unwrap(), bytes);
    assert_eq!(
        expand(&zstd::bulk::compress(bytes, 1).unwrap(), Compression::Zstd).unwrap(),
        bytes
    );
});

fn expand(body: &[u8], compression: Compression) -> Option<Vec<u8>> {
    let measured = compression.measure(body, Census::default(), LIMIT, MAX_WINDOW);
    let Ok(Measured::Whole(census)) = measured else {
        return None;
    };
    let expanded = compression.expand(body, census.length).ok()?;
    Some(expanded.to_vec())
}

fn whole(stream: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    (stream.take(LIMIT as u64 + 1).read_to_end(&mut bytes).ok()? <= LIMIT).then_some(bytes)
}
