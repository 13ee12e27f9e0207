//! Measures and expands gzip and zstd.

use std::io::{self, BufRead, Read};

use flate2::bufread::MultiGzDecoder;

use super::{Buffer, Census};
use crate::error::Error;

/// How much is expanded at a time while a body is measured.
const STEP_BYTES: usize = 32 * 1024;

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

/// What came of measuring a body.
#[derive(Debug)]
pub enum Measured {
    /// The census of all that it expands to.
    Whole(Census),
    TooLong,
    WindowTooLarge,
}

impl Compression {
    /// Adds what `body` expands to to `census`, up to `max_length` bytes, and keeps none of it.
    pub fn measure(
        self,
        body: &[u8],
        mut census: Census,
        max_length: usize,
        max_window: usize,
    ) -> Result<Measured, Error> {
        let mut decoder = self
            .decoder(body, max_window)
            .map_err(|cause| self.refusal(cause))?;
        let mut step = vec![0; STEP_BYTES];
        while census.length <= max_length {
            match decoder.read(&mut step) {
                Ok(0) => return Ok(Measured::Whole(census)),
                Ok(count) => census.add(&step[..count]),
                Err(cause) if is_about_window(&cause) => return Ok(Measured::WindowTooLarge),
                Err(cause) => return Err(self.refusal(cause)),
            }
        }
        Ok(Measured::TooLong)
    }

    /// The most memory that [`measure`](Self::measure) takes. zstd touches its window only as far
    /// as the output goes.
    pub fn measuring_bytes(self, max_length: usize, max_window: usize) -> usize {
        /// Blocks that zstd has read, or has written beyond its window.
        const BLOCKS_BYTES: usize = 3 * 128 * 1024;
        let window = match self {
            Self::Gzip => 0,
            Self::Zstd => BLOCKS_BYTES + max_length.min(max_window),
        };
        STEP_BYTES + self.state_bytes() + window
    }

    /// The memory that expanding a measured body takes, beside the result.
    pub fn state_bytes(self) -> usize {
        match self {
            Self::Gzip => 64 * 1024,
            Self::Zstd => 192 * 1024,
        }
    }

    /// What `body` expands to, which [`measure`](Self::measure) has found to be `length` bytes.
    pub fn expand(self, body: &[u8], length: usize) -> Result<Buffer, Error> {
        let mut buffer = Buffer::zeroed(length);
        let outcome = match self {
            Self::Gzip => MultiGzDecoder::new(body).read_exact(&mut buffer),
            // With room for all of its output, zstd needs no window.
            Self::Zstd => zstd::bulk::decompress_to_buffer(body, &mut buffer).map(drop),
        };
        outcome.map_err(|cause| self.refusal(cause))?;
        Ok(buffer)
    }

    /// The refusal of a stream whose window is past [`MAX_WINDOW`].
    pub fn window_refusal() -> Error {
        Error::too_large("the zstd window is over 128MiB; compress without --long")
    }

    /// Expands `body` as it is read.
    pub fn decoder<'a>(
        self,
        body: impl BufRead + 'a,
        max_window: usize,
    ) -> io::Result<Box<dyn Read + 'a>> {
        match self {
            Self::Gzip => Ok(Box::new(MultiGzDecoder::new(body))),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(body)?;
                decoder.window_log_max(max_window.ilog2())?;
                Ok(Box::new(decoder))
            }
        }
    }

    /// The refusal of a stream on which the decoder failed.
    pub fn refusal(self, cause: io::Error) -> Error {
        let name = match self {
            _ if is_about_window(&cause) => return Self::window_refusal(),
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        };
        Error::malformed(format!(
            "the input is not the whole {name} stream that it is said to be: {cause}"
        ))
    }
}

/// zstd gives its reason only as text.
fn is_about_window(cause: &io::Error) -> bool {
    cause.to_string().contains("too much memory")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Code;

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

    /// Expands as a server does.
    fn expand(body: &[u8], compression: Compression) -> Result<Vec<u8>, Code> {
        match compression.measure(body, Census::default(), usize::MAX, MAX_WINDOW) {
            Ok(Measured::Whole(census)) => {
                Ok(compression.expand(body, census.length).unwrap().to_vec())
            }
            Ok(_) => Err(Code::TooLarge),
            Err(error) => Err(error.code),
        }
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
