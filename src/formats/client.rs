//! The fronts that a user can be on, and the wording of every remedy that depends on the front.

/// Where the sender of a body is, and so what they are able to change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Client {
    /// curl, whose flags can be named.
    Curl,
    /// Any other HTTP client.
    Http,
    /// The playground, whose user sees no headers and no URLs.
    Page,
    /// `solverd solve` and `solverd create`.
    Command,
}

impl Client {
    /// What the user calls a setting that is given beside the body.
    pub(super) fn setting(self, name: &str) -> String {
        match self {
            Self::Curl | Self::Http => format!("the URL parameter {name}"),
            Self::Page => name.to_owned(),
            Self::Command => format!("--{name}"),
        }
    }
}

/// What a user can do about a refusal, where that depends on the front.
#[derive(Debug, Clone, Copy)]
pub(super) enum Remedy {
    /// Choose one column of a table.
    PickColumn,
    /// Declare the compression that has this name.
    DeclareCompression(&'static str),
    /// Say that the body is binary.
    DeclareBinary,
    /// Say that the body is text.
    DeclareText,
    /// Send an array's integers in place of its `.npy` file.
    SendArray,
    /// Send a file's contents in place of a form that holds it.
    SendFileAlone,
    /// Send a file's contents in place of its name.
    SendContents,
    /// Send the values in place of form fields.
    SendValues,
    /// Keep the line breaks, which some clients remove.
    KeepLines,
    /// Keep the quotes of JSON from the shell.
    KeepQuotes,
}

impl Remedy {
    /// The remedy as a clause, with no capital and no full stop.
    pub(super) fn words(self, client: Client) -> String {
        use Client::{Command, Curl, Http, Page};

        const AS_BINARY: &str = "with Content-Type: application/vnd.solverd.i64le";
        let words = match (self, client) {
            (Self::PickColumn, Curl | Http) => "pick one with ?column=, by name or by place from 1",
            (Self::PickColumn, Page) => "pick the column that holds the values",
            (Self::PickColumn, Command) => "pick one with --column, by name or by place from 1",

            (Self::DeclareCompression(name), Curl | Http) => {
                &format!("send it with Content-Encoding: {name}")
            }
            (Self::DeclareCompression(_), Page) => "unpack it first",
            (Self::DeclareCompression(name), Command) => &format!("add --encoding {name}"),

            (Self::DeclareBinary, Curl | Http) => &format!("send binary integers {AS_BINARY}"),
            (Self::DeclareBinary, Page) => "write the numbers in digits",
            (Self::DeclareBinary, Command) => "read binary integers with --format binary",

            (Self::DeclareText, Curl) => "if it is text, send it with --data-binary and not --json",
            (Self::DeclareText, Http) => "if it is text, send it with Content-Type: text/plain",
            (Self::DeclareText, Page) => "or write one integer a line",
            (Self::DeclareText, Command) => "if it is text, use --format text",

            (Self::SendArray, Curl | Http) => {
                &format!("send array.astype('<i8').tobytes() {AS_BINARY}")
            }
            (Self::SendArray, Page) => "save the array with numpy.savetxt and fmt='%d'",
            (Self::SendArray, Command) => {
                "save it with array.astype('<i8').tofile(), and use --format binary"
            }

            (Self::SendFileAlone, Curl) => {
                "send the file itself as the body, with --data-binary @file and not -F"
            }
            (Self::SendFileAlone, Http) => "send the file itself as the body",
            (Self::SendFileAlone, Page | Command) => "use the file that it holds",

            (Self::SendContents, Curl) => "to send a file, put @ before its name",
            (Self::SendContents, Http | Page | Command) => {
                "to use a file, give its contents and not its name"
            }

            (Self::SendValues, Curl) => "send JSON, with --json",
            (Self::SendValues, Http) => "send JSON, with Content-Type: application/json",
            (Self::SendValues, Page) => "write one integer a line",
            (Self::SendValues, Command) => "give JSON, or one integer a line",

            (Self::KeepLines, Curl) => {
                "curl -d @file joins a file's lines into one, so use --data-binary @file, or send JSON"
            }
            (Self::KeepLines, Http) => {
                "lines sent as a form may have been joined, so use Content-Type: text/plain, or send JSON"
            }
            (Self::KeepLines, Page | Command) => "the lines may have been joined",

            (Self::KeepQuotes, Curl) => "put the JSON in a file, and send it with --json @file",
            (Self::KeepQuotes, Http | Command) => "put the JSON in a file, and use that",
            (Self::KeepQuotes, Page) => "keep double quotes around each name, and no others",
        };
        words.to_owned()
    }
}
