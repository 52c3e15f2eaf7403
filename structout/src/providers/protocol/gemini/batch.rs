//! The Gemini API's batch files: JSON Lines in and out.

use http::{Response, StatusCode};
use serde::Deserialize;
use serde::de::Error as _;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::providers::protocol::batch::{CANCELED, EXPIRED, Entry, Format};
use crate::providers::protocol::{failure, openai};

pub(crate) const FORMAT: Format = Format {
    max_requests: usize::MAX,
    max_bytes: 2_000_000_000,
    id_key: "key",
    before_body: r#""request":"#,
    read_line,
    ..openai::batch::CHAT
};

#[derive(Deserialize)]
struct Line<'a> {
    key: String,
    #[serde(borrow)]
    response: Option<&'a RawValue>,
    #[serde(alias = "status")]
    error: Option<Value>,
}

fn read_line(line: &str) -> serde_json::Result<Entry> {
    let Line { key, response, error } = serde_json::from_str(line)?;
    let response = match (response, error.filter(Value::is_object)) {
        (_, Some(error)) => Err(failed(error)),
        (Some(response), None) => Ok(Response::new(response.get().into())),
        (None, None) => return Err(serde_json::Error::missing_field("response")),
    };
    Ok(Entry { custom_id: key, response })
}

/// Reads a line's error. Its code is gRPC's, and is turned into the HTTP status of a live call.
fn failed(mut error: Value) -> crate::Error {
    let status = match error["code"].as_u64() {
        Some(1) => return CANCELED.into(),
        Some(4) => return EXPIRED.into(),
        Some(3 | 9 | 11) => 400,
        Some(16) => 401,
        Some(7) => 403,
        Some(5) => 404,
        Some(8) => 429,
        Some(status @ 400..600) => status as u16,
        _ => 500,
    };
    error["code"] = status.into();
    let mut response = Response::new(serde_json::json!({"error": error}).to_string().into_bytes());
    *response.status_mut() = StatusCode::from_u16(status).expect("it has three digits");
    failure::read(&response)
}
