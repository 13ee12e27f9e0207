//! Expands gzip and zstd, a step at a time.

use std::io::{self, Read};

use super::{Code, Error};

/// The largest window that zstd's own tools accept unasked.
pub const MAX_WINDOW: usize = 128 << 20;

/// How a body is compressed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Compression {
    /// One or more gzip members
    Gzip,
    /// One or more zstd frames
    Zstd,
}

/// A compressed body, part of which has been expanded.
pub struct Decoder<'a> {
    stream: Box<dyn Read + 'a>,
    compression: Compression,
    step: Vec<u8>,
}

impl<'a> Decoder<'a> {
    /// Starts at the beginning of `body`.
    pub fn new(body: &'a [u8], compression: Compression) -> Result<Self, Error> {
        let open_zstd = || {
            let mut decoder = zstd::Decoder::with_buffer(body)?;
            decoder.window_log_max(MAX_WINDOW.ilog2())?;
            Ok(decoder)
        };
        let stream: Box<dyn Read> = match compression {
            Compression::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(body)),
            Compression::Zstd => {
                Box::new(open_zstd().map_err(|cause| refusal(compression, cause))?)
            }
        };
        Ok(Self {
            stream,
            compression,
            step: Vec::new(),
        })
    }

    /// The next `bytes` bytes, or fewer near the end. None are left once the whole stream has
    /// been found sound.
    pub fn next(&mut self, bytes: usize) -> Result<&[u8], Error> {
        self.step.clear();
        let mut step = self.stream.by_ref().take(bytes as u64);
        step.read_to_end(&mut self.step)
            .map_err(|cause| refusal(self.compression, cause))?;
        Ok(&self.step)
    }
}

fn refusal(compression: Compression, cause: io::Error) -> Error {
    let name = match compression {
        Compression::Gzip => "gzip",
        Compression::Zstd => "zstd",
    };
    // zstd gives its reason only as text.
    if cause.to_string().contains("too much memory") {
        let detail = "the zstd window is over 128MiB; compress without --long";
        return Error::new(Code::TooLarge, detail);
    }
    let detail = format!("the input is not the whole {name} stream that it is said to be: {cause}");
    Error::new(Code::Malformed, detail)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: [Compression; 2] = [Compression::Gzip, Compression::Zstd];

    fn compress(bytes: &[u8], compression: Compression) -> Vec<u8> {
        match compression {
            Compression::Gzip => {
                let mut packed = Vec::new();
                let mut encoder = flate2::bufread::GzEncoder::new(bytes, Default::default());
                encoder.read_to_end(&mut packed).unwrap();
                packed
            }
            Compression::Zstd => zstd::encode_all(bytes, 3).unwrap(),
        }
    }

    fn expand(body: &[u8], compression: Compression) -> Result<Vec<u8>, Code> {
        let mut decoder = Decoder::new(body, compression).unwrap();
        let mut whole = Vec::new();
        while let step @ [_, ..] = decoder.next(1000).map_err(|error| error.code)? {
            whole.extend_from_slice(step);
        }
        Ok(whole)
    }

    #[test]
    fn expands_joined_streams() {
        for compression in BOTH {
            for part in [&b""[..], b"4\n5\n", &b"1234\n".repeat(100_000)] {
                let body = compress(part, compression).repeat(2);
                assert!(expand(&body, compression) == Ok(part.repeat(2)));
            }
        }
    }

    #[test]
    fn refuses_cut_and_padded_streams() {
        for compression in BOTH {
            let body = compress(b"4\n5\n6\n", compression);
            let padded = [&body[..], b"7\n"].concat();
            for broken in (0..body.len()).map(|end| &body[..end]).chain([&padded[..]]) {
                assert_eq!(
                    expand(broken, compression),
                    Err(Code::Malformed),
                    "{broken:?}"
                );
            }
        }
    }

    #[test]
    fn refuses_a_window_past_the_limit() {
        let empty_frame = |log: u8| [0x28, 0xb5, 0x2f, 0xfd, 0, (log - 10) << 3, 1, 0, 0];
        assert_eq!(expand(&empty_frame(27), Compression::Zstd), Ok(vec![]));
        assert_eq!(
            expand(&empty_frame(28), Compression::Zstd),
            Err(Code::TooLarge)
        );
    }
}
