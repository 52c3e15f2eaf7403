//! An answer as tags.

use structout_core::json::is_number;

use super::answer::{Answer, Part};
use crate::read::tags::{CDATA, ITEM, spelled};

/// How much is done to keep a reader from taking the text for something else.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Care {
    /// As the instructions ask: text is raw, and a tag with no value is left out.
    Plain,
    /// Text that can be misread is in CDATA.
    Quoted,
    /// As `Quoted`, and no tag is left out, since an untagged variant is recognized by its tags.
    Complete,
}

pub(super) fn write(answer: &Answer, care: Care) -> String {
    let mut out = String::new();
    elements(answer.parts(), 0, care, &mut out);
    out.trim_start().to_owned()
}

fn elements(parts: &[Part], depth: usize, care: Care, out: &mut String) {
    // If every part could be left out, all are written: an answer needs a tag, and an empty struct
    // would read as null.
    let is_all_implied = parts.iter().all(|part| part.is_implied);
    let indent = "  ".repeat(depth);
    for part in parts {
        if part.is_implied && !is_all_implied && care != Care::Complete {
            continue;
        }
        let name = spelled(part.key.unwrap_or(ITEM));
        out.extend(["\n", &indent, "<", &name]);
        if let Answer::Marker { marker, .. } = &part.value {
            out.extend([" ", marker.key(), "=\"null\""]);
        }
        out.push('>');
        match &part.value {
            Answer::Null { may_be_a_list } => *out += if *may_be_a_list { "null" } else { "" },
            Answer::Marker { .. } => {}
            Answer::Text(text, _) if care != Care::Plain && can_be_misread(text) => {
                let [opening, closing] = CDATA;
                // A `]]>` in the text would end the CDATA section, so it is split across two
                // sections.
                let text = text.replace(closing, &format!("]]{closing}{opening}>"));
                out.extend([opening, &text, closing]);
            }
            // JSON in CDATA would be read as a string, so JSON's own escapes hide what looks like
            // markup.
            Answer::Any(json, _) if care != Care::Plain => {
                *out += &json.replace('<', "\\u003c").replace('`', "\\u0060");
            }
            Answer::Literal(text) | Answer::Text(text, _) | Answer::Any(text, _) => *out += text,
            Answer::Parts(_, parts) if parts.is_empty() => {}
            Answer::Parts(_, parts) => {
                elements(parts, depth + 1, care, out);
                out.extend(["\n", &indent]);
            }
        }
        out.extend(["</", &name, ">"]);
    }
}

fn can_be_misread(text: &str) -> bool {
    text.trim() != text
        || text.contains(['<', '`', '[', '◁'])
        || is_number(text)
        || ["", "true", "false", "null"].iter().any(|word| word.eq_ignore_ascii_case(text))
}
