//! Streams that are written from the providers' docs, not recorded.

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Any};
use structout::{Request, Streamable, StructuredOutput, Tools};

use crate::api::{KEY, Wire};

#[derive(Debug, PartialEq, Deserialize, StructuredOutput, Streamable)]
pub struct Note {
    pub text: String,
}

#[derive(Debug, PartialEq, Deserialize, Tools)]
pub enum Tool {
    /// Files a note.
    File { text: String },
}

/// A [`Note`], with characters of two and four bytes.
pub const PIECES: [&str; 3] = [r#"{"text":"caf"#, "é 🦀", r#""}"#];
pub const TEXT: &str = "café 🦀";

pub fn request() -> Request<Note> {
    Request::new("m").user("Write it.")
}

pub fn api(wire: Wire, url: &str) -> Any {
    match wire {
        Wire::Anthropic => api::Anthropic::new(KEY).base_url(url).into(),
        Wire::Chat => api::OpenAiChat::new(KEY).base_url(url).into(),
        Wire::Responses => api::OpenAiResponses::new(KEY).base_url(url).into(),
        Wire::Gemini => api::Gemini::new(KEY).base_url(url).into(),
    }
}

/// An event, which is named where its data has a type.
pub fn event(data: Value) -> String {
    let name = data["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    format!("{name}data: {data}\n\n")
}

/// The events before any text. Only Anthropic counts tokens there.
pub fn opening(wire: Wire) -> String {
    match wire {
        Wire::Anthropic => {
            event(
                json!({"type": "message_start", "message": {"usage": {"input_tokens": 7, "output_tokens": 1}}}),
            ) + &event(
                json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}),
            )
        }
        Wire::Chat => event(json!({"choices": [{"delta": {"role": "assistant", "content": ""}}]})),
        Wire::Responses => event(json!({"type": "response.created", "response": {}})),
        Wire::Gemini => String::new(),
    }
}

pub fn piece(wire: Wire, text: &str) -> String {
    event(match wire {
        Wire::Anthropic => {
            json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}})
        }
        Wire::Chat => json!({"choices": [{"delta": {"content": text}}]}),
        Wire::Responses => {
            json!({"type": "response.output_text.delta", "output_index": 0, "delta": text})
        }
        Wire::Gemini => json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
    })
}

/// The events after the text. `reason` is as for [`Wire::reply`].
pub fn closing(wire: Wire, reason: &str) -> String {
    let whole = wire.reply(&PIECES.concat(), reason);
    match wire {
        Wire::Anthropic => {
            event(
                json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 3}}),
            ) + &event(json!({"type": "message_stop"}))
        }
        Wire::Chat => {
            event(json!({"choices": [{"delta": {}, "finish_reason": reason}]}))
                + &event(json!({"choices": [], "usage": whole["usage"]}))
                + "data: [DONE]\n\n"
        }
        Wire::Responses => event(
            json!({"type": format!("response.{}", whole["status"].as_str().unwrap()), "response": whole}),
        ),
        Wire::Gemini => event(
            json!({"candidates": [{"finishReason": reason}], "usageMetadata": whole["usageMetadata"]}),
        ),
    }
}

/// A stream as far as its first piece of text.
pub fn begun(wire: Wire) -> String {
    opening(wire) + &piece(wire, PIECES[0])
}

/// What follows [`begun`].
pub fn rest(wire: Wire) -> String {
    let reason = match wire {
        Wire::Anthropic => "end_turn",
        Wire::Chat => "stop",
        Wire::Responses => "completed",
        Wire::Gemini => "STOP",
    };
    piece(wire, PIECES[1]) + &piece(wire, PIECES[2]) + &closing(wire, reason)
}

pub fn whole(wire: Wire) -> String {
    begun(wire) + &rest(wire)
}

/// A Chat stream that calls [`Tool::File`] with the pieces.
pub fn calling() -> String {
    let delta = |call| event(json!({"choices": [{"delta": {"tool_calls": [call]}}]}));
    delta(json!({"index": 0, "id": "a", "function": {"name": "file"}}))
        + &PIECES.map(|text| delta(json!({"index": 0, "function": {"arguments": text}}))).concat()
        + &closing(Wire::Chat, "tool_calls")
}
