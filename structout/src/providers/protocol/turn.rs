//! The `{role, content}` turn that Anthropic and both OpenAI APIs share.

use crate::providers::protocol::body::Object;
use crate::request::conversation::{Content, Part};

/// Writes lone text as a string, unless it needs a cache mark, and anything else as a list.
pub(crate) fn write(
    turn: &mut Object<'_>,
    role: &str,
    parts: &[Part],
    write_part: impl Fn(&mut Object<'_>, &Part),
) {
    if let [Part { content: Content::Text(text), cache: None }] = parts {
        return write_string(turn, role, text);
    }
    turn.plain("role", &[role]);
    turn.array("content", |content| {
        for part in parts {
            content.object(|object| write_part(object, part));
        }
    });
}

pub(crate) fn write_string(turn: &mut Object<'_>, role: &str, text: &str) {
    turn.plain("role", &[role]);
    turn.text("content", text);
}

pub(crate) fn write_text(object: &mut Object<'_>, kind: &str, text: &str) {
    object.value("type", kind);
    object.text("text", text);
}
