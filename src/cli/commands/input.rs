//! A command's input, and the flags that stand for a request's URL and headers.

use std::fmt::{self, Display};
use std::fs::{File, Metadata};
use std::io::{self, BufReader, IsTerminal, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::Args;

use super::{Failure, read, start_threads};
use crate::cli::flags::ThreadsFlag;
use crate::cli::tell;
use crate::error::Error;
use crate::formats::{Buffer, Compression, Delimiter, Format, MAX_WINDOW, Skipped, TableOptions};
use crate::ops::Request;
use crate::parallel::SERIAL_VALUES;

/// Room for a piped input, so that a large one is not copied as it grows. Only what is filled
/// takes memory.
const PIPE_CAPACITY: usize = 64 << 20;

/// What a compressed file is expected to expand by.
const USUAL_EXPANSION: usize = 8;

/// How much of a compressed file is read at a time. gzip is slow for the first 32 KiB that each read
/// expands to, since it must look for their matches in a separate window.
const COMPRESSED_READ_BYTES: usize = 1 << 20;

/// What ends the input at a terminal.
const END_KEYS: &str = if cfg!(windows) {
    "Ctrl-Z and Enter on a new line"
} else {
    "Ctrl-D on a new line"
};

#[derive(Args)]
pub struct FileArgs {
    /// The input, as it would be posted [default: standard input]
    pub file: Option<PathBuf>,

    /// The input's format [default: JSON if it starts as JSON does, and otherwise text]
    #[arg(long)]
    pub format: Option<Format>,

    /// How the input is compressed [default: gzip for a .gz file, and zstd for a .zst file]
    #[arg(long)]
    pub encoding: Option<Compression>,
}

pub const TABLE_HEADING: &str = "Options for a table";

#[derive(Args, Default)]
pub struct TableArgs {
    /// Read this column of a table, by its header or by its place from 1
    #[arg(long, value_name = "NAME", help_heading = TABLE_HEADING)]
    pub column: Option<String>,

    /// What divides the table's cells [default: the one that makes sense]
    #[arg(long, help_heading = TABLE_HEADING)]
    pub delimiter: Option<Delimiter>,

    /// Whether the first row below any titles and comments is a header [default: as it appears]
    #[arg(long, help_heading = TABLE_HEADING)]
    pub header: Option<bool>,

    /// Whether a line that starts with # is a comment [default: unless it has the cells of a row]
    #[arg(long, help_heading = TABLE_HEADING)]
    pub comment: Option<bool>,

    /// Whether double quotes enclose cells [default: yes, unless they seem to hide rows]
    #[arg(long, help_heading = TABLE_HEADING)]
    pub quotes: Option<bool>,
}

/// A file or standard input, with all that is said about it.
pub struct InputFile {
    path: Option<PathBuf>,
    /// The input is expanded as it is read, so `request` describes the plain bytes.
    compression: Option<Compression>,
    pub request: Request,
    /// What the names of the flags about this file start with.
    pub flag_prefix: &'static str,
}

impl InputFile {
    pub fn new(file: &FileArgs, table: &TableArgs, mut request: Request) -> Self {
        let path = file.file.clone().filter(|path| path != Path::new("-"));
        request.label.format = file.format;
        let compression = file.encoding.or(path.as_deref().and_then(compression_of));
        request.column = table.column.clone();
        request.table = TableOptions {
            delimiter: table.delimiter,
            header: table.header,
            comment: table.comment,
            quotes: table.quotes,
        };
        Self {
            path,
            compression,
            request,
            flag_prefix: "",
        }
    }

    pub fn is_standard_input(&self) -> bool {
        self.path.is_none()
    }

    /// The length in bytes, if it is known before it is read.
    pub fn length(&self) -> Option<usize> {
        let path = self.path.as_deref().unwrap_or(Path::new("/dev/stdin"));
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        metadata.len().try_into().ok()
    }

    /// What `read` makes of a large file of text, given its length. If that is nothing, the input is
    /// left as it was.
    pub fn try_in_pieces<T>(
        &self,
        read: impl FnOnce(&File, usize) -> Option<T>,
    ) -> Result<Option<T>, Failure> {
        let is_text = matches!(self.request.label.format, None | Some(Format::Text));
        let length = self.length().unwrap_or(0);
        let is_large = (SERIAL_VALUES..=read::MAX_BYTES).contains(&length);
        if !is_text || self.compression.is_some() || !is_large {
            return Ok(None);
        }
        let Some(mut file) = self.reopen() else {
            return Ok(None);
        };
        let start = file.stream_position()?;
        let outcome = read(&file, length);
        if outcome.is_none() {
            file.seek(SeekFrom::Start(start))?;
        }
        Ok(outcome)
    }

    /// Standard input keeps its position, which it shares with this file.
    fn reopen(&self) -> Option<File> {
        match &self.path {
            Some(path) => File::open(path).ok(),
            #[cfg(unix)]
            None => Some(
                std::os::fd::AsFd::as_fd(&io::stdin())
                    .try_clone_to_owned()
                    .ok()?
                    .into(),
            ),
            #[cfg(not(unix))]
            None => None,
        }
    }

    /// All of the input, expanded.
    pub fn read(&self) -> Result<Buffer, Failure> {
        let cannot_read = |error| format!("cannot read {self}: {error}");
        let stream: Box<dyn Read> = match &self.path {
            Some(path) => Box::new(File::open(path).map_err(cannot_read)?),
            None => {
                if io::stdin().is_terminal() {
                    tell(format_args!(
                        "reading from the terminal; end the input with {END_KEYS}"
                    ));
                }
                Box::new(io::stdin())
            }
        };
        let length = self.length();
        let bytes = match self.compression {
            Some(compression) => {
                // From a power of two, the last copy before the limit is of only half of it.
                let guess = |length: usize| (USUAL_EXPANSION * length).next_power_of_two();
                let expected = length.map_or(PIPE_CAPACITY, guess);
                let stream = BufReader::with_capacity(COMPRESSED_READ_BYTES, stream);
                let decoder = compression.decoder(stream, MAX_WINDOW)?;
                read::whole(decoder, expected, read::MAX_BYTES).map_err(|error| {
                    match error.raw_os_error() {
                        Some(_) => cannot_read(error),
                        None => format!("{self}: {}", compression.refusal(error)),
                    }
                })?
            }
            None if length > Some(read::MAX_BYTES) => None,
            None => {
                let expected = length.unwrap_or(PIPE_CAPACITY);
                read::whole(stream, expected, read::MAX_BYTES).map_err(cannot_read)?
            }
        };
        bytes.ok_or_else(|| self.too_large())
    }

    fn too_large(&self) -> Failure {
        let verb = self.compression.map_or("holds", |_| "expands to");
        let limit = ByteSize(read::MAX_BYTES as u64);
        format!(
            "{self} {verb} more than {limit}, the most that a command reads; \
             leave out the columns that are not needed, or split the queries"
        )
        .into()
    }

    /// Reads a command's only input, and starts more threads if it may be large.
    pub fn read_alone(&self, threads: &ThreadsFlag) -> Result<Buffer, Failure> {
        let bytes = self.read()?;
        if bytes.len() > SERIAL_VALUES {
            start_threads(threads);
        }
        Ok(bytes)
    }

    /// Names the file in a refusal. A solver knows no lines, so a file is read again to find one.
    pub fn refusal(&self, mut error: Error) -> Failure {
        let lacks_line = error.line.is_none() && error.index.is_some();
        if lacks_line
            && self.path.as_deref().is_some_and(Path::is_file)
            && let Ok(bytes) = self.read()
        {
            error = self.request.locate(error, &bytes);
        }
        let spell = |name: &str| {
            let is_about_file =
                TableOptions::NAMES.contains(&name) || ["format", "encoding"].contains(&name);
            format!(
                "--{}{name}",
                if is_about_file { self.flag_prefix } else { "" }
            )
        };
        format!("{self}: {}", error.for_command(spell)).into()
    }

    pub fn tell_of(&self, skipped: &Skipped) {
        if let Some(notice) = skipped.notice() {
            tell(format_args!("{self}: {notice}"));
        }
    }
}

impl Display for InputFile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.path {
            Some(path) => path.display().fmt(formatter),
            None => formatter.write_str("standard input"),
        }
    }
}

fn compression_of(path: &Path) -> Option<Compression> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "gz" => Some(Compression::Gzip),
        "zst" => Some(Compression::Zstd),
        _ => None,
    }
}
