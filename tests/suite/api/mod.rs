//! `encode` and `decode`. Every body here is written from the providers' docs, not recorded.

mod answers;
mod attachments;
mod cache;
mod codes;
mod endpoints;
pub mod environment;
mod error_bodies;
mod fields;
mod hosts;
mod limits;
mod models;
mod more_hosts;
mod payloads;
mod quotes;
mod refusals;
mod stops;

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::{Error, Reply, Request, StructuredOutput, Targets};

pub const KEY: &str = "secret-key-for-tests";
pub const ANSWER: &str = r#"{"title":"Dune","stars":4}"#;

/// Its fields are out of alphabetical order, which shows a schema that was sorted.
#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
pub struct Review {
    pub title: String,
    #[structout(range(min = 1, max = 5))]
    pub stars: u8,
}

pub fn request() -> Request<Review> {
    Request::new("m").user("Rate it.")
}

pub fn review() -> Review {
    Review { title: "Dune".to_owned(), stars: 4 }
}

#[derive(Clone, Copy, Debug)]
pub enum Wire {
    Anthropic,
    Chat,
    Responses,
    Gemini,
}

macro_rules! with_api {
    ($wire:expr, $api:ident => $body:expr) => {
        with_api!($wire, $api => $body; Anthropic Anthropic, Chat OpenAiChat, Responses OpenAiResponses, Gemini Gemini)
    };
    ($wire:expr, $api:ident => $body:expr; $($variant:ident $type:ident),*) => {
        match $wire {
            $(Wire::$variant => {
                let $api = api::$type::new(KEY);
                $body
            })*
        }
    };
}

impl Wire {
    pub const ALL: [Self; 4] = [Self::Anthropic, Self::Chat, Self::Responses, Self::Gemini];

    fn encode(self, request: &Request<Review>) -> Result<http::Request<Vec<u8>>, Error> {
        with_api!(self, api => api.encode(request))
    }

    fn body(self, request: &Request<Review>) -> String {
        String::from_utf8(self.encode(request).unwrap().into_body()).unwrap()
    }

    fn decode(self, status: u16, body: impl ToString) -> Result<Reply<Review>, Error> {
        with_api!(self, api => decode(&api, status, body))
    }

    /// A reply with one piece of text that stops for `reason`.
    pub fn reply(self, text: &str, reason: &str) -> Value {
        match self {
            Self::Anthropic => json!({
                "content": [{"type": "text", "text": text}],
                "stop_reason": reason,
                "usage": {"input_tokens": 7, "output_tokens": 3},
            }),
            Self::Chat => json!({
                "choices": [{"message": {"content": text, "refusal": null}, "finish_reason": reason}],
                "usage": {"prompt_tokens": 7, "completion_tokens": 3},
            }),
            Self::Responses => {
                let (status, reason) =
                    reason.split_once(':').map_or((reason, None), |(a, b)| (a, Some(b)));
                json!({
                    "status": status,
                    "error": null,
                    "incomplete_details": reason.map(|reason| json!({"reason": reason})),
                    "output": [{"type": "message", "content": [{"type": "output_text", "text": text}]}],
                    "usage": {"input_tokens": 7, "output_tokens": 3},
                })
            }
            Self::Gemini => json!({
                "candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": reason}],
                "usageMetadata": {"promptTokenCount": 7, "candidatesTokenCount": 3},
            }),
        }
    }

    pub fn finished(self, text: &str) -> Value {
        let reason = match self {
            Self::Anthropic => "end_turn",
            Self::Chat => "stop",
            Self::Responses => "completed",
            Self::Gemini => "STOP",
        };
        self.reply(text, reason)
    }
}

fn decode<A: Api>(api: &A, status: u16, body: impl ToString) -> Result<Reply<Review>, Error>
where
    Review: Targets<A::Provider>,
{
    let response = http::Response::builder().status(status).header("x-request-id", "req_1");
    api.decode(&request().max_tokens(50), &response.body(body.to_string().into_bytes()).unwrap())
}
