//! The tokens that the server accepts, and what each allows.

use std::fs;
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use blake3::Hash;

use super::settings::{Settings, TokenSource};

/// How many hex digits of a token's hash stand for it in the log.
const FINGERPRINT_DIGITS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// Everything but create and delete.
    Read,
    Write,
}

pub struct Tokens {
    /// `None` if the server is open to all. No reload changes that, even if it revokes every token.
    hashes: Option<RwLock<Hashes>>,
}

/// Only hashes are kept. They compare in constant time, which hides even a token's length.
#[derive(PartialEq)]
struct Hashes {
    write: Vec<Hash>,
    read: Vec<Hash>,
}

impl Tokens {
    /// Fails with a message for the operator.
    pub fn load(settings: &Settings) -> Result<Self, String> {
        let hashes = Hashes::load(settings)?;
        if hashes.write.is_empty() && hashes.read.is_empty() {
            return match (&settings.write_tokens.file, &settings.read_tokens.file) {
                (Some(path), _) => Err(no_token("--token-file", path)),
                (_, Some(path)) => Err(no_token("--read-token-file", path)),
                (None, None) => Ok(Self { hashes: None }),
            };
        }
        hashes.log("loaded the tokens");
        Ok(Self {
            hashes: Some(RwLock::new(hashes)),
        })
    }

    /// Reads the files again, and logs the outcome. If that fails, nothing changes.
    pub fn reload(&self, settings: &Settings) {
        let Some(hashes) = &self.hashes else {
            tracing::info!("there are no tokens to reload");
            return;
        };
        let new = match Hashes::load(settings) {
            Ok(new) => new,
            Err(error) => {
                tracing::error!("keeping the old tokens: {error}");
                return;
            }
        };
        let mut current = hashes.write().unwrap_or_else(PoisonError::into_inner);
        if new == *current {
            new.log("reloaded the tokens, which have not changed");
        } else {
            new.log("reloaded the tokens, which have changed");
        }
        *current = new;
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

    /// Logs the fingerprints in the order of their files, so that each can be matched to its line.
    fn log(&self, message: &str) {
        let list = |hashes: &[Hash]| Vec::from_iter(hashes.iter().map(fingerprint)).join(",");
        tracing::info!(
            tokens = list(&self.write),
            read_tokens = list(&self.read),
            "{message}"
        );
    }
}

pub fn hash(token: impl AsRef<[u8]>) -> Hash {
    blake3::hash(token.as_ref().trim_ascii())
}

/// What the log calls the token with this [`hash`].
pub fn fingerprint(hash: &Hash) -> String {
    hash.to_hex()[..FINGERPRINT_DIGITS].to_owned()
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
    // An empty file may be half written. One that has only comments is meant to revoke its tokens.
    if text.trim().is_empty() {
        return Err(no_token(flag, path));
    }
    let mut hashes = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let Some(token) = token_in(line) else {
            continue;
        };
        // The message leaves the line out, since it may hold a token.
        if looks_like_remark(token) {
            return Err(format!(
                "line {number} of {flag} {name} holds a blank or starts with // or ;, as no token \
                 may; start a comment with #"
            ));
        }
        hashes.push(hash(token));
    }
    Ok(hashes)
}

/// Words, or a comment as other files write it. Neither must become a password.
fn looks_like_remark(text: &str) -> bool {
    text.contains(char::is_whitespace) || text.starts_with("//") || text.starts_with(';')
}

fn no_token(flag: &str, path: &Path) -> String {
    format!("{flag} {} holds no token; write one a line", path.display())
}

/// What is left of a line without its comment, which starts at a `#` that begins a word.
fn token_in(line: &str) -> Option<&str> {
    // Some editors on Windows start a file with a byte order mark.
    let line = line.trim_start_matches('\u{feff}');
    let begins_word = |&at: &usize| at == 0 || line[..at].ends_with(char::is_whitespace);
    let comment = line.match_indices('#').map(|(at, _)| at).find(begins_word);
    let token = line[..comment.unwrap_or(line.len())].trim();
    (!token.is_empty()).then_some(token)
}
