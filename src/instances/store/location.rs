//! The value of `--store`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use object_store::path::Path;

#[derive(Debug, Clone)]
pub enum Location {
    None,
    Folder(PathBuf),
    Bucket { name: String, prefix: Path },
}

impl FromStr for Location {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected a folder, s3://bucket/prefix, or none";
        if text.starts_with('~') {
            return Err("no shell has expanded its ~; write the whole path, or use $HOME");
        }
        if text.starts_with(['"', '\'', '“', '‘']) {
            return Err(
                "it starts with a quote, as in an env file that keeps them; leave the quotes out",
            );
        }
        match text.split_once("://") {
            None if text.is_empty() => Err(EXPECTED),
            None if text == "none" => Ok(Self::None),
            None => Ok(Self::Folder(text.into())),
            Some(("s3", rest)) => parse_bucket(rest).ok_or(EXPECTED),
            Some(_) => Err(EXPECTED),
        }
    }
}

/// Reads `bucket` or `bucket/prefix`.
fn parse_bucket(text: &str) -> Option<Location> {
    let (name, prefix) = text.split_once('/').unwrap_or((text, ""));
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    if name.is_empty() || !name.bytes().all(is_allowed) {
        return None;
    }
    Some(Location::Bucket {
        name: name.to_owned(),
        prefix: Path::parse(prefix).ok()?,
    })
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(formatter, "none"),
            Self::Folder(path) => {
                let absolute = std::path::absolute(path).unwrap_or_else(|_| path.clone());
                write!(formatter, "{}", absolute.display())
            }
            Self::Bucket { name, prefix } => write!(formatter, "s3://{name}/{prefix}"),
        }
    }
}
