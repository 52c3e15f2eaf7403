//! Text that goes into a URL.

use http::Uri;
use http::uri::PathAndQuery;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Percent-encodes `text` as one segment of a path. `@` stays, as Vertex AI has it in models'
/// names.
pub(crate) fn segment(text: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'@');
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// Whether a server would get `path` as it is written. A brace is refused, as it comes from a
/// misspelled `{model}`.
pub(super) fn is_path(path: &str) -> bool {
    let mut segments = path.split('?').next().unwrap_or_default().split('/');
    path.is_ascii()
        && !path.contains(['#', '{', '}'])
        && !segments.any(|segment| matches!(segment, "." | ".."))
        && (path.is_empty() || path.parse::<PathAndQuery>().is_ok())
}

/// Appends `path` to a base URL, ahead of its query if it has one.
pub(super) fn join(base_url: &str, root: &str, path: &str) -> Option<Uri> {
    let (base, query) = base_url.split_at(base_url.find('?').unwrap_or(base_url.len()));
    let base = base.trim_end_matches('/');
    // Providers' consoles give out whole addresses too, so the base URL may already end in the path
    // or in its root.
    let known = [path, root].into_iter().find(|it| base.ends_with(it)).unwrap_or_default();
    let path = path.strip_prefix(known).unwrap_or(path);
    let query = if path.contains('?') { query.replacen('?', "&", 1) } else { query.to_owned() };
    // HTTP clients send a host's name in lower case, and a signature must cover what is sent.
    let origin_end = base.match_indices('/').nth(2).map_or(base.len(), |(at, _)| at);
    let mut url = format!("{base}{path}{query}");
    url[..origin_end].make_ascii_lowercase();
    let uri: Uri = url.parse().ok()?;
    let authority = uri.authority()?.as_str();
    let host = uri.host()?;
    let is_host_and_port = authority == host || uri.port().is_some() && !authority.contains('@');
    let is_valid = matches!(uri.scheme_str(), Some("http" | "https"))
        && !host.is_empty()
        && is_host_and_port
        && base_url.is_ascii()
        && !base_url.contains('#');
    is_valid.then_some(uri)
}

/// A region's or a resource's name in lower case. It becomes part of the name of a host that gets
/// the key, so it must be one label.
pub(crate) fn label(text: &str) -> Option<String> {
    let label = text.trim().to_ascii_lowercase();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
    (!label.is_empty() && label.bytes().all(is_allowed)).then_some(label)
}
