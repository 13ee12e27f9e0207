//! Expands gzip and zstd bodies within a limit.

use std::io::{self, Read};

use zstd::zstd_safe;

use super::{Error, ErrorKind};

/// What a decoder holds beside its window: tables, and a few blocks.
const DECODER_BYTES: usize = 512 << 10;

/// The largest window that zstd's own tools accept unasked.
const MAX_WINDOW: usize = 128 << 20;

/// Digits seldom compress better than this.
const USUAL_RATIO: usize = 4;

/// A `Content-Encoding`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    /// One or more gzip members.
    Gzip,
    /// One or more zstd frames.
    Zstd,
}

/// Expands `body` to at most `limit` bytes. Before it allocates, it asks `reserve` for the total it will hold.
///
/// A body that outgrows the usual ratio is first measured, with its bytes thrown away, and then expanded
/// again. So no size is taken on trust, and a bomb is refused in little memory.
pub fn expand(
    body: &[u8],
    compression: Compression,
    limit: usize,
    reserve: &mut dyn FnMut(usize) -> bool,
) -> Result<Vec<u8>, Error> {
    let (name, window) = match compression {
        Compression::Gzip => ("gzip", 0),
        Compression::Zstd => ("zstd", largest_window(body)),
    };
    if window > MAX_WINDOW {
        return Err(Error::too_large(
            "the zstd window is over 128MiB; compress without --long",
        ));
    }
    // A window is only touched as far as the output goes.
    let decoder = DECODER_BYTES + window.min(limit);
    let guess = (body.len() * USUAL_RATIO).min(limit);
    let mut room = if reserve(decoder + guess) { guess } else { 0 };
    loop {
        if !reserve(decoder + room) {
            return Err(Error::new(ErrorKind::NoRoom, "no room"));
        }
        let (kept, size) = decode(body, compression, room, limit).map_err(|cause| {
            Error::malformed(format!(
                "the body is not the whole {name} stream that Content-Encoding names: {cause}"
            ))
        })?;
        if size > limit {
            let limit = bytesize::ByteSize(limit as u64);
            return Err(Error::too_large(format!(
                "the body expands to more than --max-body, {limit}"
            )));
        }
        if size <= room {
            return Ok(kept);
        }
        room = size;
    }
}

/// The first `room` bytes of the expansion, and its size, counted to just past `limit`.
fn decode(
    body: &[u8],
    compression: Compression,
    room: usize,
    limit: usize,
) -> io::Result<(Vec<u8>, usize)> {
    let decoder: Box<dyn Read> = match compression {
        Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(body)),
        Compression::Zstd => Box::new(zstd::Decoder::with_buffer(body)?),
    };
    let mut decoder = decoder.take((limit as u64).saturating_add(1));
    let mut kept = Vec::with_capacity(room);
    decoder.by_ref().take(room as u64).read_to_end(&mut kept)?;
    let size = kept.len() + io::copy(&mut decoder, &mut io::sink())? as usize;
    Ok((kept, size))
}

/// The most history that any frame asks its decoder to keep (RFC 8878, 3.1.1.1).
fn largest_window(mut frames: &[u8]) -> usize {
    const SINGLE_SEGMENT: u8 = 1 << 5;
    let mut largest = 0;
    while !frames.is_empty() {
        if let [0x28, 0xb5, 0x2f, 0xfd, flags, window, ..] = *frames {
            largest = largest.max(if flags & SINGLE_SEGMENT == 0 {
                (8 + u64::from(window & 7)) << (7 + (window >> 3))
            } else {
                zstd_safe::get_frame_content_size(frames)
                    .ok()
                    .flatten()
                    .unwrap_or(0)
            });
        }
        let next = zstd_safe::find_frame_compressed_size(frames)
            .ok()
            .and_then(|size| frames.get(size..));
        frames = next.unwrap_or_default();
    }
    largest.try_into().unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: [Compression; 2] = [Compression::Gzip, Compression::Zstd];

    fn compress(bytes: &[u8], compression: Compression) -> Vec<u8> {
        match compression {
            Compression::Gzip => {
                let mut packed = Vec::new();
                flate2::bufread::GzEncoder::new(bytes, Default::default())
                    .read_to_end(&mut packed)
                    .unwrap();
                packed
            }
            Compression::Zstd => zstd::encode_all(bytes, 3).unwrap(),
        }
    }

    /// The outcome, and the most memory that was granted.
    fn run(
        body: &[u8],
        compression: Compression,
        limit: usize,
        memory: usize,
    ) -> (Result<Vec<u8>, Error>, usize) {
        let mut peak = 0;
        let mut reserve = |bytes: usize| {
            peak = if bytes <= memory {
                bytes.max(peak)
            } else {
                peak
            };
            bytes <= memory
        };
        (expand(body, compression, limit, &mut reserve), peak)
    }

    #[test]
    fn expands_joined_streams_up_to_the_limit() {
        for compression in BOTH {
            for part in [&b""[..], b"4\n5\n", &b"1234\n".repeat(100_000)] {
                let (body, whole) = (compress(part, compression).repeat(2), part.repeat(2));
                let (expanded, peak) = run(&body, compression, whole.len(), usize::MAX);
                let expanded = expanded.unwrap();
                assert!(expanded == whole && DECODER_BYTES + expanded.capacity() <= peak);
            }
        }
    }

    #[test]
    fn refuses_a_bomb_in_little_memory() {
        let zeros = vec![0; 8 << 20];
        for compression in BOTH {
            let body = compress(&zeros, compression);
            let (over_limit, _) = run(&body, compression, zeros.len() - 1, 3 << 20);
            assert!(
                matches!(over_limit, Err(Error { kind: ErrorKind::TooLarge, detail, .. }) if detail.contains("--max-body"))
            );
            assert_eq!(
                run(&body, compression, zeros.len(), 3 << 20).0,
                Err(Error::new(ErrorKind::NoRoom, "no room"))
            );
        }
    }

    #[test]
    fn refuses_cut_and_padded_streams() {
        for compression in BOTH {
            let body = compress(b"4\n5\n6\n", compression);
            let padded = [&body[..], b"7\n"].concat();
            for broken in (0..body.len()).map(|end| &body[..end]).chain([&padded[..]]) {
                let (outcome, _) = run(broken, compression, 100, usize::MAX);
                assert!(
                    matches!(
                        outcome,
                        Err(Error {
                            kind: ErrorKind::Malformed,
                            ..
                        })
                    ),
                    "{broken:?} gave {outcome:?}"
                );
            }
        }
    }

    #[test]
    fn reserves_the_largest_window() {
        let empty_frame = |log: u8| [0x28, 0xb5, 0x2f, 0xfd, 0, (log - 10) << 3, 1, 0, 0];
        let body = [empty_frame(10), empty_frame(27)].concat();
        let (expanded, peak) = run(&body, Compression::Zstd, 1 << 30, usize::MAX);
        assert!(expanded == Ok(vec![]) && peak > 1 << 27);
        assert!(matches!(
            run(&empty_frame(28), Compression::Zstd, 100, usize::MAX).0,
            Err(Error {
                kind: ErrorKind::TooLarge,
                ..
            })
        ));
    }
}
