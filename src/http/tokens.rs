//! The tokens that the server accepts, and what each allows.

use std::fs;
use std::path::Path;

use blake3::Hash;

use super::{Settings, TokenSource};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// Everything but create and delete.
    Read,
    Write,
}

/// Only hashes are kept. They compare in constant time, which hides even a token's length.
pub struct Tokens {
    write: Vec<Hash>,
    read: Vec<Hash>,
}

impl Tokens {
    /// Fails with a message for the operator.
    pub fn load(settings: &Settings) -> Result<Self, String> {
        let write = read_source("--token-file", &settings.write_tokens)?;
        let read = read_source("--read-token-file", &settings.read_tokens)?;
        if read.iter().any(|token| write.contains(token)) {
            return Err("a --read-token is also a --token, so it could create and delete".into());
        }
        Ok(Self { write, read })
    }

    /// Whether there are none, so that the server is open to all.
    pub fn is_empty(&self) -> bool {
        self.write.is_empty() && self.read.is_empty()
    }

    pub fn permission(&self, token: &[u8]) -> Option<Permission> {
        let offered = hash(token);
        if self.write.contains(&offered) {
            Some(Permission::Write)
        } else if self.read.contains(&offered) {
            Some(Permission::Read)
        } else {
            None
        }
    }
}

fn hash(token: impl AsRef<[u8]>) -> Hash {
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
    let tokens = Vec::from_iter(lines.filter(|line| !line.trim().is_empty()).map(hash));
    if tokens.is_empty() {
        return Err(format!("{flag} {name} holds no token; write one a line"));
    }
    Ok(tokens)
}
