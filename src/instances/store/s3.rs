//! The S3 client, set up from the `AWS_*` variables.

use std::env;
use std::io;
use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::{BackoffConfig, RetryConfig};
use reqwest::Url;

use super::transport::Connector;

/// Settings that apply unless the environment has its own.
const DEFAULTS: [(&str, &str); 3] = [
    // The client divides this among the host's addresses.
    ("AWS_CONNECT_TIMEOUT", "3s"),
    // This limits a whole transfer, however well it is going, so keep it out of the way.
    ("AWS_TIMEOUT", "1day"),
    // Records are deleted one at a time, and some stores lack the bulk call.
    ("AWS_DISABLE_BULK_DELETE", "true"),
];

/// How long the store may stay silent, unless a variable allows longer.
const SILENCE_LIMIT: Duration = Duration::from_secs(4);

pub fn client(bucket: &str) -> io::Result<AmazonS3> {
    check_variables()?;
    #[allow(
        deprecated,
        reason = "ring lacks only post-quantum key exchange, and builds far sooner"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // This fails only if the program has installed a provider already.
    provider.install_default().ok();

    let mut builder = AmazonS3Builder::from_env();
    for (name, value) in DEFAULTS {
        if env::var_os(name).is_none() {
            builder = builder.with_config(name.to_lowercase().parse()?, value);
        }
    }
    let retry = RetryConfig {
        // The pauses add up to more than the second for which R2 refuses another write to a key.
        backoff: BackoffConfig {
            init_backoff: Duration::from_millis(275),
            max_backoff: Duration::from_millis(500),
            base: 2.0,
        },
        max_retries: 4,
        // A download whose connection is closed resumes, however long its reader has paused.
        retry_timeout: Duration::MAX,
    };
    let builder = builder
        .with_bucket_name(bucket)
        .with_retry(retry)
        .with_http_connector(Connector);
    Ok(builder.build()?)
}

/// Whether the bucket is an S3 directory bucket. object_store takes the same words for yes.
pub fn is_directory_bucket() -> bool {
    let setting = AmazonS3Builder::from_env().get_config_value(&AmazonS3ConfigKey::S3Express);
    let setting = setting.unwrap_or_default().to_ascii_lowercase();
    matches!(setting.as_str(), "1" | "true" | "on" | "yes" | "y")
}

/// How long to wait for the reply to a call, or for more of a download.
pub fn silence_limit() -> Duration {
    let timeouts = ["AWS_CONNECT_TIMEOUT", "AWS_READ_TIMEOUT", "AWS_TIMEOUT"]
        .into_iter()
        .filter_map(|name| humantime::parse_duration(&env::var(name).ok()?).ok());
    // The extra second lets the client's own timeout come first.
    timeouts
        .map(|timeout| timeout.saturating_add(Duration::from_secs(1)))
        .fold(SILENCE_LIMIT, Duration::max)
}

/// Refuses the values on which object_store would panic when it makes a request.
fn check_variables() -> io::Result<()> {
    let check = |names: &[&str], is_valid: fn(&str) -> bool, expected: &str| {
        let is_invalid = |name: &&&str| env::var(name).is_ok_and(|value| !is_valid(&value));
        match names.iter().find(is_invalid) {
            Some(name) => Err(io::Error::other(format!("{name} must be {expected}"))),
            None => Ok(()),
        }
    };
    check(
        &[
            "AWS_ENDPOINT",
            "AWS_ENDPOINT_URL",
            "AWS_ENDPOINT_URL_S3",
            "AWS_ENDPOINT_URL_STS",
            "AWS_METADATA_ENDPOINT",
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
        ],
        is_web_address,
        "a URL that starts with https:// or http://",
    )?;
    check(
        &["AWS_REGION", "AWS_DEFAULT_REGION"],
        |region| is_web_address(&format!("https://s3.{region}.amazonaws.com")),
        "the name of a region, such as us-east-1",
    )?;
    check(
        &["AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN", "AWS_TOKEN"],
        |text| text.is_ascii() && HeaderValue::from_str(text).is_ok(),
        "ASCII text with no line break",
    )
}

/// object_store parses each address with both of these parsers.
fn is_web_address(text: &str) -> bool {
    let uri = text.parse::<Uri>();
    uri.is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
        && Url::parse(text).is_ok()
}
