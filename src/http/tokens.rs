//! The tokens that the server accepts, and what each allows.

use std::fs;
use std::path::Path;

use blake3::Hash;

use crate::cli::config::Config;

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
    pub fn load(config: &Config) -> Result<Self, String> {
        let mut write = Vec::from_iter(config.token.as_ref().map(hash));
        if let Some(path) = &config.token_file {
            write.extend(read_file("--token-file", path)?);
        }
        let mut read = Vec::from_iter(config.read_token.as_ref().map(hash));
        if let Some(path) = &config.read_token_file {
            read.extend(read_file("--read-token-file", path)?);
        }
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
