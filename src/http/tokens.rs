//! The tokens that the server accepts, and what each allows.

use std::fs;
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use blake3::Hash;

use super::{Settings, TokenSource};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// Everything but create and delete.
    Read,
    Write,
}

pub struct Tokens {
    /// `None` if the server is open to all. No reload changes that: a file must hold a token.
    hashes: Option<RwLock<Hashes>>,
}

/// Only hashes are kept. They compare in constant time, which hides even a token's length.
struct Hashes {
    write: Vec<Hash>,
    read: Vec<Hash>,
}

impl Tokens {
    /// Fails with a message for the operator.
    pub fn load(settings: &Settings) -> Result<Self, String> {
        let hashes = Hashes::load(settings)?;
        let has_any = !hashes.write.is_empty() || !hashes.read.is_empty();
        Ok(Self {
            hashes: has_any.then(|| RwLock::new(hashes)),
        })
    }

    /// Reads the files again. If that fails, nothing changes.
    pub fn reload(&self, settings: &Settings) -> Result<(), String> {
        if let Some(hashes) = &self.hashes {
            let new = Hashes::load(settings)?;
            *hashes.write().unwrap_or_else(PoisonError::into_inner) = new;
        }
        Ok(())
    }

    /// Whether there are none, so that the server is open to all.
    pub fn is_empty(&self) -> bool {
        self.hashes.is_none()
    }

    /// What the token with this [`hash`] allows.
    pub fn permission(&self, token: &Hash) -> Option<Permission> {
        let hashes = self.hashes.as_ref()?;
        let hashes = hashes.read().unwrap_or_else(PoisonError::into_inner);
        if hashes.write.contains(token) {
            Some(Permission::Write)
        } else if hashes.read.contains(token) {
            Some(Permission::Read)
        } else {
            None
        }
    }
}

impl Hashes {
    fn load(settings: &Settings) -> Result<Self, String> {
        let write = read_source("--token-file", &settings.write_tokens)?;
        let read = read_source("--read-token-file", &settings.read_tokens)?;
        if read.iter().any(|token| write.contains(token)) {
            return Err("a --read-token is also a --token, so it could create and delete".into());
        }
        Ok(Self { write, read })
    }
}

pub fn hash(token: impl AsRef<[u8]>) -> Hash {
    blake3::hash(token.as_ref().trim_ascii())
}

fn read_source(file_flag: &str, source: &TokenSource) -> Result<Vec<Hash>, String> {
    let mut tokens = Vec::from_iter(source.token.as_ref().map(hash));
    if let Some(path) = &source.file {
        tokens.extend(read_file(file_flag, path)?);
    }
    Ok(tokens)
}

fn read_file(flag: &str, path: &Path) -> Result<Vec<Hash>, String> {
    let name = path.display();
    let text =
        fs::read_to_string(path).map_err(|error| format!("cannot read {flag} {name}: {error}"))?;
    // Some editors on Windows start a file with a byte order mark.
    let lines = text.trim_start_matches('\u{feff}').lines();
    let mut tokens = Vec::new();
    for (line, number) in lines.zip(1..).filter(|(line, _)| is_token(line)) {
        if line.trim_start().starts_with('#') || line.contains(" #") {
            tracing::warn!(
                "line {number} of {flag} {name} looks like a comment, but all of it is a token; \
                 a comment is a line that starts with # and a space"
            );
        }
        tokens.push(hash(line));
    }
    if tokens.is_empty() {
        return Err(format!("{flag} {name} holds no token; write one a line"));
    }
    Ok(tokens)
}

/// Whether a line is neither blank nor a comment. `#abc` is a token, as a generator may make one.
fn is_token(line: &str) -> bool {
    !matches!(line.split_whitespace().next(), None | Some("#"))
}
