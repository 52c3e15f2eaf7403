//! AWS's Signature Version 4.
//!
//! AWS's own crate brings some 50 others, and logs the session token and the URL as it signs.

use std::collections::BTreeMap;
use std::time::SystemTime;

use hmac::{Hmac, KeyInit, Mac};
use http::Uri;
use http::header::AUTHORIZATION;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use sha2::{Digest, Sha256};

use crate::providers::endpoint::BoxError;

const ALGORITHM: &str = "AWS4-HMAC-SHA256";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

type Request = http::Request<Vec<u8>>;

#[derive(Clone)]
pub(super) struct AccessKey {
    pub(super) id: String,
    pub(super) secret: String,
    pub(super) session_token: Option<String>,
}

pub(super) fn sign(
    request: &mut Request,
    region: &str,
    service: &str,
    key: &AccessKey,
) -> Result<(), BoxError> {
    // The library writes `2027-01-02T03:04:05Z`, and AWS wants that without its separators.
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    let time = time.replace(['-', ':'], "");
    request.headers_mut().insert("x-amz-date", time.parse()?);
    if let Some(token) = &key.session_token {
        request.headers_mut().insert("x-amz-security-token", token.parse()?);
    }
    let headers = signed_headers(request)?;
    let names = Vec::from_iter(headers.keys().copied()).join(";");
    let lines: String = headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
    let method = request.method();
    let uri = request.uri();
    let body = hash(request.body());
    let canonical = format!("{method}\n{}\n{}\n{lines}\n{names}\n{body}", path(uri), query(uri));

    let scope = format!("{}/{region}/{service}/aws4_request", &time[.."YYYYMMDD".len()]);
    let text = format!("{ALGORITHM}\n{time}\n{scope}\n{}", hash(canonical.as_bytes()));
    let secret = format!("AWS4{}", key.secret).into_bytes();
    let signing_key = scope.split('/').fold(secret, |key, part| hmac(&key, part));
    let id = &key.id;
    let signature = hex(&hmac(&signing_key, &text));
    let authorization = format!(
        "{ALGORITHM} Credential={id}/{scope}, SignedHeaders={names}, Signature={signature}"
    );
    request.headers_mut().insert(AUTHORIZATION, authorization.parse()?);
    Ok(())
}

/// The headers to sign. They are only those that AWS demands, as a proxy may change or remove any
/// other.
fn signed_headers(request: &Request) -> Result<BTreeMap<&str, String>, BoxError> {
    let mut signed = BTreeMap::from([("host", host(request.uri()).to_owned())]);
    for name in request.headers().keys().map(http::HeaderName::as_str) {
        if matches!(name, "content-type" | "host") || name.starts_with("x-amz") {
            let mut values = Vec::new();
            for value in request.headers().get_all(name) {
                values.push(Vec::from_iter(value.to_str()?.split_ascii_whitespace()).join(" "));
            }
            signed.insert(name, values.join(","));
        }
    }
    Ok(signed)
}

/// The `Host` header as it will be sent. HTTP clients leave out a scheme's usual port.
fn host(uri: &Uri) -> &str {
    match (uri.scheme_str(), uri.port_u16()) {
        (Some("http"), Some(80)) | (Some("https"), Some(443)) => uri.host(),
        _ => uri.authority().map(http::uri::Authority::as_str),
    }
    .unwrap_or_default()
}

/// The canonical path, which has no empty or dotted segments and is percent-encoded a second time.
fn path(uri: &Uri) -> String {
    let mut segments = Vec::new();
    for segment in uri.path().split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(encoded(segment.as_bytes())),
        }
    }
    let end = if uri.path().ends_with('/') && !segments.is_empty() { "/" } else { "" };
    format!("/{}{end}", segments.join("/"))
}

fn query(uri: &Uri) -> String {
    let respelled =
        |text: &str| encoded(&Vec::from_iter(percent_decode_str(&text.replace('+', " "))));
    let pairs = uri.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let mut pairs = Vec::from_iter(pairs.map(|(name, value)| [name, value].map(respelled)));
    pairs.sort();
    Vec::from_iter(pairs.iter().map(|pair| pair.join("="))).join("&")
}

fn encoded(bytes: &[u8]) -> String {
    percent_encode(bytes, RESERVED).to_string()
}

fn hmac(key: &[u8], text: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(text).finalize().into_bytes().to_vec()
}

fn hash(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
