//! What a request's headers say about its sender, its body and the reply that it wants.

use axum::http::header::{ACCEPT, CONTENT_ENCODING, CONTENT_TYPE, USER_AGENT};
use axum::http::{HeaderMap, HeaderName};

use super::error::{Code, Error};
use super::headers::{FORWARDED_PREFIX, items};
use crate::formats::{Compression, Format, Shape, quote};
use crate::ops::{Accepted, Label, Sender};

pub const JSON: &str = "application/json";
const BINARY: &str = "application/vnd.solverd.i64le";
const TEXT: &str = "text/plain";
const CSV: &str = "text/csv";
const FORM: &str = "application/x-www-form-urlencoded";

pub const ALL_FORMATS: [Format; 3] = [Format::Json, Format::Text, Format::Binary];

/// What the body is said to be.
pub fn label(headers: &HeaderMap, shape: Shape) -> Result<Label, Error> {
    let content_type = lower_case(headers, CONTENT_TYPE);
    let media_type = content_type
        .split([';', ','])
        .next()
        .unwrap_or_default()
        .trim();
    let format = body_format(media_type, shape);
    let agent = headers.get(USER_AGENT);
    let is_curl = agent.is_some_and(|agent| agent.as_bytes().starts_with(b"curl/"));
    Ok(Label {
        format: format.map_err(|detail| Error::new(Code::UnsupportedMediaType, detail))?,
        compression: compression(lower_case(headers, CONTENT_ENCODING).trim())?,
        sender: if is_curl || media_type == FORM {
            Sender::Curl
        } else {
            Sender::Client
        },
    })
}

/// `None` stands for the types that clients put on any file.
fn body_format(media_type: &str, shape: Shape) -> Result<Option<Format>, String> {
    match media_type {
        JSON => Ok(Some(Format::Json)),
        BINARY if shape == Shape::Solve => Err("binary cannot hold both an instance and queries; \
            send JSON or a contest input, or create the instance first"
            .into()),
        BINARY => Ok(Some(Format::Binary)),
        "" | FORM | "application/octet-stream" | "application/vnd.ms-excel" => Ok(None),
        text if text.starts_with("text/") => Ok(None),
        multipart if multipart.starts_with("multipart/") => Err("form uploads are not read. Use \
            the file itself as the body (curl: --data-binary @file, not -F; Python: data=, not files=)"
            .into()),
        other => Err(format!(
            "Content-Type {} is not read; send {JSON}, text/plain, text/csv or {BINARY}",
            quote(other.as_bytes())
        )),
    }
}

fn compression(encoding: &str) -> Result<Option<Compression>, Error> {
    match encoding {
        "" | "identity" => Ok(None),
        "gzip" | "x-gzip" => Ok(Some(Compression::Gzip)),
        "zstd" => Ok(Some(Compression::Zstd)),
        other => {
            let other = quote(other.as_bytes());
            let detail = format!("Content-Encoding {other} is not read; use gzip, zstd or none");
            Err(Error::new(Code::UnsupportedEncoding, detail))
        }
    }
}

/// The formats that the client likes best among those `offered`.
///
/// This is more lenient than the crates for it. They refuse the bare `*` that Java sends and a
/// `charset` on JSON, and they break a tie by the header's order, not by the request's format.
pub fn accepted(headers: &HeaderMap, offered: &[Format]) -> Result<Accepted, Error> {
    let accept = lower_case(headers, ACCEPT);
    if matches!(accept.trim(), "" | "*/*") {
        return Ok(Accepted(offered.to_vec()));
    }
    let scores = offered.iter().filter_map(|&format| score(&accept, format));
    let Some(best) = scores.max() else {
        let types: Vec<_> = offered.iter().copied().map(media_type).collect();
        let accept = quote(accept.as_bytes());
        let detail = format!(
            "Accept is {accept}, but this route replies only in {}",
            types.join(", ")
        );
        return Err(Error::new(Code::NotAcceptable, detail));
    };
    let is_best = |format: &Format| score(&accept, *format) == Some(best);
    Ok(Accepted(offered.iter().copied().filter(is_best).collect()))
}

/// The `Content-Type` of a reply. Text is also one column of CSV, and is labelled so for a client
/// that refuses `text/plain`.
pub fn content_type(headers: &HeaderMap, format: Format) -> &'static str {
    if format != Format::Text {
        return media_type(format);
    }
    match preference(&lower_case(headers, ACCEPT), TEXT) {
        Some((0, _)) => "text/csv; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    }
}

fn media_type(format: Format) -> &'static str {
    match format {
        Format::Json => JSON,
        Format::Text => TEXT,
        Format::Binary => BINARY,
    }
}

/// How closely a range in `Accept` names a media type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    AnyType,
    AnySubtype,
    Exact,
}

/// The client's [`preference`] for a format, or `None` if it will not take it.
fn score(accept: &str, format: Format) -> Option<(u16, Precision)> {
    let mut best = preference(accept, media_type(format));
    if format == Format::Text
        && let csv @ Some((_, Precision::Exact)) = preference(accept, CSV)
    {
        best = best.max(csv);
    }
    best.filter(|&(quality, _)| quality > 0)
}

/// The quality, in thousandths, and the precision of the most precise range that covers a type.
fn preference(accept: &str, media_type: &str) -> Option<(u16, Precision)> {
    let matches = accept.split(',').filter_map(|item| {
        let mut parts = item.split(';').map(str::trim);
        let precision = match parts.next()? {
            "*/*" | "*" => Precision::AnyType,
            range if range.strip_suffix("/*") == media_type.split('/').next() => {
                Precision::AnySubtype
            }
            range if range == media_type => Precision::Exact,
            _ => return None,
        };
        let quality = parts.find_map(|part| part.strip_prefix("q=")?.parse::<f32>().ok());
        let thousandths = (quality.unwrap_or(1.0).min(1.0) * 1000.0) as u16;
        Some((precision, thousandths))
    });
    let (precision, quality) = matches.max()?;
    Some((quality, precision))
}

/// What proxies say that they took off the front of the path. Each adds its own part, the outermost
/// first. If any is not a plain path then all are ignored, since `//name` would lead to another host.
pub fn path_prefix(headers: &HeaderMap) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~%:@".contains(&byte);
    let mut prefix = String::new();
    for part in items(headers, FORWARDED_PREFIX).filter(|part| !part.is_empty()) {
        if !part.starts_with('/') || part.starts_with("//") || !part.bytes().all(is_plain) {
            return String::new();
        }
        prefix.push_str(part.trim_end_matches('/'));
    }
    prefix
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
