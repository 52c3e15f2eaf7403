//! Anthropic's Message Batches: one HTTP request in, and JSON Lines out.

use http::{HeaderMap, HeaderValue, Response, StatusCode};
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;
use crate::providers::protocol::batch::{CANCELED, EXPIRED, Entry, Format, Shared};
use crate::providers::protocol::failure;
use crate::request::conversation::Conversation;

const BETAS: &str = "anthropic-beta";

pub(crate) const PATH: &str = "/v1/messages/batches";

pub(crate) const FORMAT: Format = Format {
    max_requests: 100_000,
    max_bytes: 256_000_000,
    frame: [r#"{"requests":["#, ",", "]}"],
    id_key: "custom_id",
    before_body: r#""params":"#,
    share,
    read_line,
};

/// Merges a request's headers into the batch's. Betas are joined. Any other header could move a
/// request to another account, so all requests must agree on it.
fn share(earlier: Option<&Shared>, conversation: &Conversation) -> Result<Shared, Error> {
    let mut headers = conversation.headers.clone();
    if let Some(Shared { headers: earlier, .. }) = earlier {
        let differs = |name: &&_| *name != BETAS && earlier.get(*name) != headers.get(*name);
        if let Some(name) = earlier.keys().chain(headers.keys()).find(differs) {
            return Err(Error::bad_request(
                format!("the header `{name}` is not the same as on the batch's other requests"),
                "set it alike on all of them, or start another batch",
            ));
        }
        if let Some(betas) = all_betas([earlier, &headers]) {
            headers.insert(BETAS, betas);
        }
    }
    Ok(Shared { headers, ..Shared::default() })
}

fn all_betas(headers: [&HeaderMap; 2]) -> Option<HeaderValue> {
    let lists = headers.into_iter().filter_map(|headers| headers.get(BETAS));
    let mut betas: Vec<_> = lists
        .flat_map(|list| list.as_bytes().split(|&byte| byte == b','))
        .map(<[u8]>::trim_ascii)
        .filter(|beta| !beta.is_empty())
        .collect();
    betas.sort_unstable();
    betas.dedup();
    let mut value = HeaderValue::from_bytes(&betas.join(&b',')).ok()?;
    value.set_sensitive(true);
    (!value.is_empty()).then_some(value)
}

#[derive(Deserialize)]
struct Line<'a> {
    custom_id: String,
    #[serde(borrow)]
    result: LineResult<'a>,
}

/// A line's `result`. It is not a tagged enum, since serde cannot keep raw JSON inside one.
#[derive(Deserialize)]
struct LineResult<'a> {
    r#type: String,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

fn read_line(line: &str) -> serde_json::Result<Entry> {
    let Line { custom_id, result } = serde_json::from_str(line)?;
    let response = match (&*result.r#type, result.message, result.error) {
        ("succeeded", Some(message), _) => Ok(Response::new(message.get().into())),
        ("errored", _, Some(error)) => Err(errored(error.get())?),
        ("canceled", ..) => Err(CANCELED.into()),
        ("expired", ..) => Err(EXPIRED.into()),
        _ => return Err(serde_json::Error::custom("not a known result")),
    };
    Ok(Entry { custom_id, response })
}

/// Reads a line's error. A line has no status, so it gets the one that its error type has in a live
/// call.
fn errored(body: &str) -> serde_json::Result<Error> {
    let mut response = Response::new(Vec::from(body));
    let status =
        serde_json::from_str::<Value>(body)?["error"]["type"].as_str().and_then(failure::status_of);
    *response.status_mut() = status.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    Ok(failure::read(&response))
}
