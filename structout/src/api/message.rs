//! The `{role, content}` turn that Anthropic and both OpenAI APIs share.

use super::body::Object;
use crate::request::{Message, Part};

/// `text_type` is the API's name for a text part.
pub(super) fn write(turn: &mut Object<'_>, message: &Message, text_type: &str) {
    match message {
        Message::User(parts) => {
            turn.json("role", r#""user""#);
            write_content(turn, parts, text_type);
        }
        Message::Assistant(text) => {
            turn.json("role", r#""assistant""#);
            turn.value("content", text);
        }
    }
}

fn write_content(turn: &mut Object<'_>, parts: &[Part], text_type: &str) {
    if let [Part::Text(text)] = parts {
        return turn.value("content", text);
    }
    turn.array("content", |content| {
        for Part::Text(text) in parts {
            content.object(|part| {
                part.value("type", text_type);
                part.value("text", text);
            });
        }
    });
}
