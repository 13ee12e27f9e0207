//! The one error that a request can end in, whichever front it came from.
//!
//! An error keeps its cause apart from its place and from what to do about it. Each front puts its
//! own message together from those parts, so none has to edit another's.

use std::fmt::{self, Display};

use serde::Serialize;

use crate::outline::Outline;
use crate::solvers;

/// What went wrong, in a word that programs can rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Malformed,
    Unauthorized,
    #[serde(rename = "unauthorized")]
    InvalidToken,
    Forbidden,
    #[serde(rename = "forbidden")]
    InsufficientScope,
    NotFound,
    MethodNotAllowed,
    NotAcceptable,
    Timeout,
    PreconditionFailed,
    TooLarge,
    UnsupportedMediaType,
    #[serde(rename = "unsupported_media_type")]
    UnsupportedEncoding,
    Invalid,
    Overflow,
    Corrupt,
    Internal,
    Overloaded,
    StoreUnavailable,
    StoreFull,
}

impl Display for Code {
    /// Writes the word that clients see.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// It is displayed as the server words it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    pub code: Code,
    /// The field that holds the faulty value, or the option that settles the refusal.
    pub field: Option<&'static str>,
    /// The value's place in that field, from 0.
    pub index: Option<usize>,
    /// The line at which a body cannot be read, from 1.
    pub line: Option<usize>,
    /// What is wrong, with no place and no remedy.
    pub cause: String,
    /// The cause together with its place, if it has one.
    placed: Option<String>,
    pub help: Box<Help>,
}

/// What an error says beside its cause.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Help {
    /// How to mend the input, whether it was typed or is a file.
    pub advice: Option<String>,
    /// How to mend it if it is a file.
    pub file_advice: Option<&'static str>,
    /// A sentence that only the whole message has.
    pub note: Option<String>,
    pub remedy: Option<Remedy>,
    /// The first columns to pick from, if the body is a table.
    pub columns: Vec<String>,
    /// The whole table, for a client that asked for a report.
    pub outline: Option<Outline>,
}

/// What to say beside the input, so that it is read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remedy {
    /// As a request says it: `?header=true`, or `Content-Encoding: gzip`.
    pub request: String,
    /// The name and value of the flag that says the same, if there is one.
    pub flag: Option<(&'static str, &'static str)>,
    /// The end of the sentence: `if the line is a header`.
    pub purpose: &'static str,
}

impl Error {
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self {
            code,
            field: None,
            index: None,
            line: None,
            cause: cause.into(),
            placed: None,
            help: Box::default(),
        }
    }

    pub fn malformed(cause: impl Into<String>) -> Self {
        Self::new(Code::Malformed, cause)
    }

    pub fn too_large(cause: impl Into<String>) -> Self {
        Self::new(Code::TooLarge, cause)
    }

    pub fn not_found(cause: impl Into<String>) -> Self {
        Self::new(Code::NotFound, cause)
    }

    pub fn internal() -> Self {
        let cause = "this is a bug in solverd; its log has the cause, near this request's id";
        Self::new(Code::Internal, cause)
    }

    pub fn overloaded() -> Self {
        Self::new(
            Code::Overloaded,
            "the server has no room for this request now",
        )
        .advise("send it again shortly")
    }

    /// Names the value that the error is about.
    pub fn in_field(self, field: &'static str, index: Option<usize>) -> Self {
        Self {
            field: Some(field),
            index,
            ..self
        }
    }

    /// Puts a place, such as `queries[2]`, in front of the message.
    pub fn at(mut self, place: impl Display) -> Self {
        let rest = self.placed.as_ref().unwrap_or(&self.cause);
        self.placed = Some(format!("{place}: {rest}"));
        self
    }

    pub fn on_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self.at(format_args!("line {line}"))
    }

    pub fn advise(mut self, advice: impl Into<String>) -> Self {
        self.help.advice = Some(advice.into());
        self
    }

    pub fn advise_on_file(mut self, advice: &'static str) -> Self {
        self.help.file_advice = Some(advice);
        self
    }

    pub fn note(mut self, sentence: impl Into<String>) -> Self {
        self.help.note = Some(sentence.into());
        self
    }

    /// Says that the URL parameter or flag `option` settles the refusal. `value` may be empty.
    pub fn settled_by(
        self,
        option: &'static str,
        value: &'static str,
        purpose: &'static str,
    ) -> Self {
        let request = format!("?{option}={value}");
        self.remedy(request, Some((option, value)), purpose)
            .in_field(option, None)
    }

    /// Gives a [`Remedy`].
    pub fn remedy(
        mut self,
        request: impl Into<String>,
        flag: Option<(&'static str, &'static str)>,
        purpose: &'static str,
    ) -> Self {
        self.help.remedy = Some(Remedy {
            request: request.into(),
            flag,
            purpose,
        });
        self
    }

    /// The whole message for a command's user. `spell` turns a flag's name into the flag.
    pub fn for_command(&self, spell: impl Fn(&str) -> String) -> String {
        self.message(|remedy| {
            let (name, value) = remedy.flag?;
            Some(format!("{} {value}", spell(name)))
        })
    }

    /// `setting` gives a remedy as this front takes it, if it does.
    fn message(&self, setting: impl Fn(&Remedy) -> Option<String>) -> String {
        let help = &self.help;
        let mut message = self.placed.as_ref().unwrap_or(&self.cause).clone();
        for advice in help.advice.as_deref().into_iter().chain(help.file_advice) {
            message.extend(["; ", advice]);
        }
        if let Some(note) = &help.note {
            message.extend([". ", note]);
        }
        if let Some(remedy) = &help.remedy
            && let Some(setting) = setting(remedy)
        {
            let sentence = format!(". Use {} {}", setting.trim_end(), remedy.purpose);
            message += sentence.trim_end();
        }
        message
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message(|remedy| Some(remedy.request.clone())))
    }
}

impl From<solvers::Rejection> for Error {
    fn from(rejection: solvers::Rejection) -> Self {
        let (code, message) = match rejection.error {
            solvers::Error::Invalid(message) => (Code::Invalid, message),
            solvers::Error::Overflow(message) => (Code::Overflow, message),
        };
        Self {
            field: rejection.field,
            index: rejection.index,
            placed: Some(message),
            ..Self::new(code, rejection.cause)
        }
    }
}
