//! What a user can say about a table, and the refusals that ask them to.

use crate::error::Error;

/// How a table is written. Whatever is left out is taken from the table itself.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct TableOptions {
    /// What divides the cells.
    pub delimiter: Option<Delimiter>,
    /// Whether the first row below any comments is a header.
    pub header: Option<bool>,
    /// Whether a line that starts with `#` is a comment.
    pub comment: Option<bool>,
}

impl TableOptions {
    /// The names of the column and of these options, in a URL and as flags.
    pub const NAMES: [&str; 4] = ["column", "delimiter", "header", "comment"];
}

/// What divides the cells of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Delimiter {
    /// A comma
    Comma,
    /// A semicolon
    Semicolon,
    /// A tab
    Tab,
    /// A vertical bar
    Pipe,
    /// A run of spaces and tabs
    Space,
}

impl Delimiter {
    /// Those that are one character, the commonest first.
    pub(super) const CHARACTERS: [Self; 4] = [Self::Comma, Self::Semicolon, Self::Tab, Self::Pipe];

    /// The character that is written for it.
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Pipe => b'|',
            Self::Space => b' ',
        }
    }

    /// Its name as the value of the option.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Comma => "comma",
            Self::Semicolon => "semicolon",
            Self::Tab => "tab",
            Self::Pipe => "pipe",
            Self::Space => "space",
        }
    }
}

impl Error {
    /// Says that giving `option` this `value` settles the refusal. `when` ends the sentence.
    pub(super) fn settled_by(self, option: &'static str, value: &str, when: &str) -> Self {
        let remedy = format!("Use ?{option}={value} or --{option} {value} {when}");
        self.advise(&remedy).in_field(option, None)
    }
}
