//! OpenAI's batches, for Chat and Responses alike: JSON Lines in and out.

use std::io;

use http::{HeaderValue, Response};
use serde::Deserialize;
use serde::de::{Error as _, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use super::format::{CANCELED, EXPIRED, Entry, Format, Shared};
use super::payload::Payload;
use super::{Batch, BatchApi};
use crate::api::{Endpoint, OpenAiChat, OpenAiResponses, failure};
use crate::request::Conversation;
use crate::{Error, ErrorKind};

macro_rules! batches {
    ($api:ident at $path:literal) => {
        impl BatchApi for $api {
            const FORMAT: &'static Format = &Format {
                max_requests: 50_000,
                max_bytes: 200_000_000,
                frame: ["", "\n", "\n"],
                before_body: concat!(r#""method":"POST","url":""#, $path, r#"","body":"#),
                share,
                read_line,
            };
        }

        impl Batch<$api> {
            /// Writes and flushes the file to upload with the purpose `batch`.
            ///
            /// # Errors
            ///
            /// The writer's, or [`InvalidInput`](io::ErrorKind::InvalidInput) for an empty batch.
            pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
                write(&self.payload, &mut writer)
            }

            #[doc = concat!("The `endpoint` to create the batch with: `", $path, "`.")]
            pub fn endpoint(&self) -> &'static str {
                $path
            }
        }
    };
}

batches!(OpenAiChat at "/v1/chat/completions");
batches!(OpenAiResponses at "/v1/responses");

fn write(payload: &Payload, writer: &mut dyn io::Write) -> io::Result<()> {
    let (_, pieces) =
        payload.parts().map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
    pieces.iter().try_for_each(|piece| writer.write_all(piece))?;
    writer.flush()
}

fn share(earlier: Option<&Shared>, conversation: &Conversation) -> Result<Shared, Error> {
    let model = &conversation.model;
    if let Some(name) = conversation.headers.keys().next() {
        return Err(Error::new(
            ErrorKind::BadRequest,
            format!("OpenAI's batch file has no place for the header `{name}`"),
            "set it on the calls that upload the file and create the batch",
        ));
    }
    if let Some(earlier) = earlier.filter(|earlier| earlier.model != *model) {
        return Err(Error::new(
            ErrorKind::BadRequest,
            format!("the batch is for the model `{}`, not `{model}`", earlier.model),
            "start another batch, as OpenAI takes one model in each",
        ));
    }
    Ok(Shared { model: model.clone(), ..Shared::default() })
}

#[derive(Deserialize)]
struct Line<'a> {
    custom_id: String,
    #[serde(borrow)]
    response: Option<LineResponse<'a>>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct LineResponse<'a> {
    status_code: u16,
    #[serde(default)]
    request_id: Value,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

fn read_line(line: &str, endpoint: &Endpoint) -> serde_json::Result<Entry> {
    let Line { custom_id, response, error } = serde_json::from_str(line)?;
    let response = match (response, error) {
        (_, Some(_)) => Err(unanswered(line, endpoint)),
        (Some(response), None) => Ok(live(response).map_err(serde_json::Error::custom)?),
        (None, None) => return Err(serde_json::Error::missing_field("response")),
    };
    Ok(Entry { custom_id, response })
}

fn live(response: LineResponse<'_>) -> http::Result<Response<Vec<u8>>> {
    let mut head = Response::builder().status(response.status_code);
    let id = response.request_id.as_str().filter(|id| !id.is_empty());
    if let Some(id) = id.and_then(|id| HeaderValue::try_from(id).ok()) {
        head = head.header("x-request-id", id);
    }
    head.body(response.body.map_or("", RawValue::get).into())
}

/// The line has its error under `error`, as a response's body does.
fn unanswered(line: &str, endpoint: &Endpoint) -> Error {
    let response = Response::new(Vec::from(line));
    let mut reported = failure::read(&response, endpoint);
    let mut error: Error = match reported.code() {
        Some("batch_expired") => EXPIRED.into(),
        Some("batch_cancelled") => CANCELED.into(),
        _ => {
            reported.0.response_body = Some(endpoint.redact_body(response.body()));
            return reported;
        }
    };
    error.0.code = reported.0.code;
    error.0.provider_message = reported.0.provider_message;
    error.0.response_body = Some(endpoint.redact_body(response.body()));
    error
}
