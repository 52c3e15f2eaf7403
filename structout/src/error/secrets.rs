//! Finds the secrets in a request, and takes them out of what a server says.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::error::Error;
use std::{io, iter};

use http::{HeaderMap, HeaderName, HeaderValue};

use super::letters::{self, RUN};
use super::vocabulary::is_stock;

const BLANK: &str = "[key]";
/// A secret with no digit that is shorter than this is a placeholder, such as `none`. Blanking it
/// out of a message would garble ordinary words.
const SHORTEST_WORD: usize = 8;
/// A secret with a digit in it is no ordinary word, so it can be shorter.
const SHORTEST_SECRET: usize = 6;

/// Headers and query parameters that hold no secret, and whose values an error must be able to name.
const PUBLIC: [&str; 15] = [
    "accept",
    "anthropic-beta",
    "anthropic-version",
    "api-version",
    "content-type",
    "http-referer",
    "openai-beta",
    "openai-organization",
    "openai-project",
    "user-agent",
    "x-amz-date",
    "x-goog-user-project",
    "x-region",
    "x-request-id",
    "x-title",
];

/// Segments of a URL's path that are no secret, and that are long enough to be taken for one.
const PUBLIC_SEGMENTS: [&str; 10] = [
    "anthropic",
    "compatible-mode",
    "completions",
    "inference",
    "messages",
    "openrouter",
    "responses",
    "v1alpha",
    "v1beta",
    "v1beta1",
];
/// The path segments that a name follows, as in `models/gemini`. Such a name is no secret unless it
/// looks like a key.
const COLLECTIONS: [&str; 5] = ["deployments", "locations", "models", "projects", "publishers"];

/// Pieces of the names of headers that hold a credential.
const CREDENTIAL_NAMES: [&str; 11] = [
    "access",
    "auth",
    "code",
    "cookie",
    "credential",
    "key",
    "pass",
    "secret",
    "session",
    "sign",
    "token",
];

/// Blanks the secrets in `headers` out of `text`. A label such as `x-team: production` is blanked
/// only where the text names its header, as the word may be the server's own.
pub(crate) fn without_headers<'a>(mut text: Cow<'a, str>, headers: &HeaderMap) -> Cow<'a, str> {
    for (name, value) in headers {
        let is_label = !names_a_credential(name) && value.to_str().is_ok_and(is_stock);
        let is_named = || text.to_ascii_lowercase().replace('_', "-").contains(name.as_str());
        if !is_label || is_named() {
            text = in_header(name, value).fold(text, without);
        }
    }
    text
}

/// Whether `piece` of `url` is a stock word in its path that `text` does not repeat as a path.
pub(crate) fn is_only_a_word(piece: &str, url: &str, text: &str) -> bool {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    is_stock(piece)
        && path.split('/').any(|segment| segment == piece)
        && !query.contains(piece)
        && !["/", "%2F", "%2f"].iter().any(|slash| text.contains(&format!("{slash}{piece}")))
}

fn names_a_credential(name: &HeaderName) -> bool {
    CREDENTIAL_NAMES.iter().any(|piece| name.as_str().contains(piece))
}

/// The secrets in `headers`: each value and each of its parts, as a server may repeat a token
/// without `Bearer`, or one cookie of several.
pub(crate) fn in_headers(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    headers.iter().flat_map(|(name, value)| in_header(name, value))
}

fn in_header<'a>(
    name: &HeaderName,
    value: &'a HeaderValue,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let value = str::from_utf8(value.as_bytes()).ok().filter(|_| !PUBLIC.contains(&name.as_str()));
    let values = value.into_iter().flat_map(|value| in_signature(value).unwrap_or([value, ""]));
    let values = values.filter(|value| !value.is_empty());
    values.flat_map(|value| value.split([' ', ',', ';', ':', '=', '"']).chain([value]))
}

/// The key's id and the signature in AWS's `Authorization` header. The rest of it is words such as
/// `Signature` and the region's name, which an error about a signature needs.
fn in_signature(value: &str) -> Option<[&str; 2]> {
    let (id, rest) = value.strip_prefix("AWS4-HMAC-SHA256 Credential=")?.split_once('/')?;
    Some([id, rest.rsplit_once("Signature=")?.1])
}

/// The segments of a URL's path and the values in its query, as a gateway can take its key in either.
pub(crate) fn in_url(url: &str) -> impl Iterator<Item = &str> {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    in_path(address.find(['/', '?']).map_or("", |start| &address[start..]))
}

/// As [`in_url`], for what follows the host. A segment such as `id:key` gives its parts too.
pub(crate) fn in_path(path: &str) -> impl Iterator<Item = &str> {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let segments = path.split('/').zip(path.split('/').skip(1)).filter(|(before, segment)| {
        !(PUBLIC_SEGMENTS.contains(segment)
            || COLLECTIONS.contains(segment)
            || (COLLECTIONS.contains(before) && !looks_like_a_key(segment)))
    });
    let segments = segments
        .flat_map(|(_, segment)| [segment].into_iter().chain(segment.split([':', '=', ';', ','])));
    let pairs = query.split('&').map(|pair| pair.split_once('=').unwrap_or(("", pair)));
    segments.chain(pairs.filter(|(name, _)| !PUBLIC.contains(name)).map(|(_, value)| value))
}

/// Tells a key from a name, which is short and made of words. A UUID is longer, and a random key is
/// one long word.
fn looks_like_a_key(segment: &str) -> bool {
    let mut words = segment.split(|letter: char| !letter.is_ascii_alphanumeric());
    segment.len() >= 32 || words.any(|word| word.len() >= RUN)
}

/// Blanks out `secret`, even where it is escaped or only a long piece of it is repeated.
pub(crate) fn without<'a>(mut text: Cow<'a, str>, secret: &str) -> Cow<'a, str> {
    let has_digit = secret.contains(|c: char| c.is_ascii_digit());
    if secret.len() < if has_digit { SHORTEST_SECRET } else { SHORTEST_WORD } {
        return text;
    }
    if text.contains(secret) {
        text = text.replace(secret, BLANK).into();
    }
    let own = letters::of(secret);
    if own.len() < SHORTEST_SECRET {
        return text;
    }
    let length = own.len().min(RUN);
    let runs = BTreeSet::from_iter(own.windows(length));
    let said = letters::of(&text);
    if !said.windows(length).any(|run| runs.contains(run)) {
        return text;
    }
    let mut blanked = String::new();
    let mut copied_to = 0;
    let mut run_end = None;
    for (index, (_, place)) in letters::placed(&text).enumerate() {
        if said.get(index..index + length).is_some_and(|run| runs.contains(run)) {
            if run_end.is_none_or(|end| end < index) {
                blanked.extend([&text[copied_to..place.start.max(copied_to)], BLANK]);
            }
            run_end = Some(index + length);
        }
        if run_end.is_some_and(|end| index < end) {
            copied_to = place.end;
        }
    }
    (blanked + &text[copied_to..]).into()
}

/// Blanks out `secret` only where all of it is repeated, and only if it is too long to be an
/// ordinary word.
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) fn without_exactly<'a>(text: Cow<'a, str>, secret: &str) -> Cow<'a, str> {
    let has_digit = secret.contains(|c: char| c.is_ascii_digit());
    let is_secret = secret.len() >= if has_digit { SHORTEST_WORD } else { 2 * SHORTEST_WORD };
    let spellings =
        [secret.to_owned(), secret.replace('/', "\\/")].into_iter().filter(|_| is_secret);
    spellings.fold(
        text,
        |text, it| if text.contains(&it) { text.replace(&it, BLANK).into() } else { text },
    )
}

/// The secrets of a request that are surely keys, judging by their header's name or their place and
/// length in the URL. Other secrets, such as a tenant's name, may rightly be in an answer.
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) fn keys(headers: &HeaderMap, url: &str) -> Vec<String> {
    const SHORTEST_IN_A_PATH: usize = 20;
    let named = headers.iter().filter(|(name, _)| names_a_credential(name));
    let named = HeaderMap::from_iter(named.map(|(name, value)| (name.clone(), value.clone())));
    let query = url.split_once('?').unwrap_or_default().1;
    let in_url =
        in_url(url).filter(|part| part.len() >= SHORTEST_IN_A_PATH || query.contains(part));
    in_headers(&named).chain(in_url).map(str::to_owned).collect()
}

/// Applies `redact` to the parts of a body that are text.
pub(crate) fn redact_bytes(body: &[u8], redact: impl Fn(&str) -> String) -> Vec<u8> {
    let mut redacted = Vec::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        redacted.extend_from_slice(redact(chunk.valid()).as_bytes());
        redacted.extend_from_slice(chunk.invalid());
    }
    redacted
}

/// Returns a redacted stand-in for `source` if it prints a secret, as a transport's error may in a
/// URL.
pub(super) fn redact_source(
    source: &(dyn Error + 'static),
    redact: impl Fn(&str) -> String,
) -> Option<io::Error> {
    let causes = || iter::successors(Some(source), |cause| (*cause).source());
    let printed: String = causes().map(|cause| format!("{cause} {cause:?} ")).collect();
    (redact(&printed) != printed).then(|| {
        let root = causes().filter_map(|cause| cause.downcast_ref::<io::Error>()).last();
        let messages = Vec::from_iter(causes().map(ToString::to_string));
        io::Error::new(
            root.map_or(io::ErrorKind::Other, io::Error::kind),
            redact(&messages.join(": ")),
        )
    })
}
