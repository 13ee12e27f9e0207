//! What a request's headers say about its body, and about the reply that it wants.

use axum::http::header::{ACCEPT, CONTENT_ENCODING, CONTENT_TYPE, USER_AGENT};
use axum::http::{HeaderMap, HeaderName};

use super::error::{Code, Error};
use crate::formats::{Client, Compression, Format, Shape, quote};

pub const JSON: &str = "application/json";
pub const BINARY: &str = "application/vnd.solverd.i64le";
const FORM: &str = "application/x-www-form-urlencoded";

pub const ALL_FORMATS: [Format; 3] = [Format::Json, Format::Text, Format::Binary];

/// How a body is labelled.
#[derive(Clone, Copy)]
pub struct Label {
    /// `None` for a careless label: the body's first byte decides between JSON and text.
    pub format: Option<Format>,
    pub compression: Option<Compression>,
    pub client: Client,
    pub form_typed: bool,
}

impl Label {
    pub fn of(headers: &HeaderMap, shape: Shape) -> Result<Self, Error> {
        let refuse = |detail: String| Err(Error::new(Code::UnsupportedMediaType, detail));
        let content_type = lower_case(headers, CONTENT_TYPE);
        let media_type = content_type
            .split([';', ','])
            .next()
            .unwrap_or_default()
            .trim();
        let format = match media_type {
            JSON => Some(Format::Json),
            BINARY if shape == Shape::Solve => {
                return refuse("binary cannot hold both an instance and queries; send JSON or a contest input, or create the instance first".into());
            }
            BINARY => Some(Format::Binary),
            "" | FORM | "application/octet-stream" | "application/vnd.ms-excel" => None,
            text if text.starts_with("text/") => None,
            multipart if multipart.starts_with("multipart/") => {
                return refuse("form uploads are not read; send the file itself as the body, with curl --data-binary @file in place of -F, or data= in place of files=".into());
            }
            other => {
                let other = quote(other.as_bytes());
                return refuse(format!(
                    "Content-Type {other} is not read; send {JSON}, text/plain, text/csv or {BINARY}"
                ));
            }
        };
        let compression = match lower_case(headers, CONTENT_ENCODING).trim() {
            "" | "identity" => None,
            "gzip" | "x-gzip" => Some(Compression::Gzip),
            "zstd" => Some(Compression::Zstd),
            other => {
                return refuse(format!(
                    "Content-Encoding {} is not read; use gzip, zstd or none",
                    quote(other.as_bytes())
                ));
            }
        };
        let is_curl = headers
            .get(USER_AGENT)
            .is_some_and(|agent| agent.as_bytes().starts_with(b"curl/"));
        Ok(Self {
            format,
            compression,
            client: if is_curl { Client::Curl } else { Client::Http },
            form_typed: media_type == FORM,
        })
    }
}

/// The formats that a client likes best among those offered. At least one is left.
#[derive(Clone, Copy)]
pub struct Wanted([Option<Format>; 3]);

impl Wanted {
    pub fn of(headers: &HeaderMap, offered: &[Format]) -> Result<Self, Error> {
        let accept = lower_case(headers, ACCEPT);
        let accept = if accept.trim().is_empty() {
            "*/*"
        } else {
            &accept
        };
        let scores =
            ALL_FORMATS.map(|format| score(accept, format).filter(|_| offered.contains(&format)));
        let Some(best) = scores.into_iter().max().flatten() else {
            let types =
                Vec::from_iter(offered.iter().map(|&format| media_types(format)[0])).join(", ");
            let detail = format!(
                "Accept is {}, but this route replies only in {types}",
                quote(accept.as_bytes())
            );
            return Err(Error::new(Code::NotAcceptable, detail));
        };
        Ok(Self(std::array::from_fn(|at| {
            (scores[at] == Some(best)).then_some(ALL_FORMATS[at])
        })))
    }

    /// `usual`, unless the client prefers another.
    pub fn or(self, usual: Format) -> Format {
        if self.0.contains(&Some(usual)) {
            usual
        } else {
            self.0.into_iter().flatten().next().unwrap_or(usual)
        }
    }
}

fn media_types(format: Format) -> &'static [&'static str] {
    match format {
        Format::Json => &[JSON],
        Format::Text => &["text/plain", "text/csv"],
        Format::Binary => &[BINARY],
    }
}

/// The quality, in thousandths, and the precision of the most precise range that covers `format`.
/// `None` if the client will not take it.
fn score(accept: &str, format: Format) -> Option<(u16, u8)> {
    let types = media_types(format);
    let matches = accept.split(',').filter_map(|item| {
        let mut parts = item.split(';').map(str::trim);
        let precision = match parts.next()? {
            "*/*" | "*" => 0,
            range if range.strip_suffix("/*") == types[0].split('/').next() => 1,
            range if types.contains(&range) => 2,
            _ => return None,
        };
        let quality = parts
            .find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok())
            .unwrap_or(1.0);
        Some((precision, (quality.min(1.0) * 1000.0) as u16))
    });
    matches
        .max()
        .filter(|&(_, quality)| quality > 0)
        .map(|(precision, quality)| (quality, precision))
}

/// Every line of a header, joined by commas.
fn lower_case(headers: &HeaderMap, name: HeaderName) -> String {
    let mut text = String::new();
    for line in headers.get_all(name) {
        text.push_str(if text.is_empty() { "" } else { "," });
        text.push_str(&String::from_utf8_lossy(line.as_bytes()));
    }
    text.make_ascii_lowercase();
    text
}
