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
