//! Finds a tool call that came as text, because the server did not recognize it. Otherwise
//! `{"name":"weather","arguments":{}}` would pass for an answer that has a `name`.

/// How the chat templates of open models begin a call.
const MARKERS: [&str; 12] = [
    "<tool_call",
    "<toolcall",
    "<tool_use",
    "<function=",
    "<function_call",
    "<invoke name=",
    "<|tool_call",
    "<|python_tag|>",
    "<｜tool▁call",
    "[tool_calls]",
    "to=functions.",
    "```tool_c",
];
const NAME_KEYS: [&str; 5] = ["name", "tool", "tool_name", "function", "action"];
/// Beside any name these make a call, as the model may have misspelled the tool's.
const ARGUMENT_KEYS: [&str; 2] = ["arguments", "parameters"];
/// These make a call only beside the name of a tool.
const VAGUE_ARGUMENT_KEYS: [&str; 5] = ["args", "params", "input", "tool_input", "action_input"];
/// An object under one of these keys can be a call. Other inner objects are data.
const WRAPPER_KEYS: [&str; 5] =
    ["function", "function_call", "functionCall", "tool_call", "tool_calls"];

pub(super) struct Finder<'a> {
    pub(super) tools: &'a [&'a str],
    /// The answer's schema or instructions, or `None` for plain text. A key or a tag that this
    /// names is part of the answer.
    pub(super) instructions: Option<&'a str>,
}

/// What has been seen of an open object.
#[derive(Default)]
struct Object<'a> {
    may_be_call: bool,
    key: &'a str,
    has_name: bool,
    names_tool: bool,
    has_arguments: bool,
    has_vague_arguments: bool,
}

impl Finder<'_> {
    /// It reads words and braces, not JSON, so that a call with loose quotes is found too.
    pub(super) fn finds_call_in(&self, text: &str) -> bool {
        // Plain text can be about anything, so there a call must name one of the tools.
        if self.instructions.is_none() && !self.tools.iter().any(|tool| text.contains(tool)) {
            return false;
        }
        let mut rest = text.rsplit_once("</think>").map_or(text, |(_, answer)| answer);
        loop {
            let (prose, object) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
            if self.has_marker(prose) || (!object.is_empty() && self.ends_in_call(prose)) {
                return true;
            }
            match self.after_object(object) {
                None => return true,
                Some("") => return false,
                Some(after) => rest = after,
            }
        }
    }

    fn has_marker(&self, prose: &str) -> bool {
        let prose = prose.to_ascii_lowercase();
        let is_asked_for = |marker| self.instructions.is_some_and(|text| text.contains(marker));
        MARKERS.into_iter().any(|marker| prose.contains(marker) && !is_asked_for(marker))
    }

    /// Whether the object that follows is the argument in `weather({…})`.
    fn ends_in_call(&self, prose: &str) -> bool {
        let before = prose.trim_end().strip_suffix('(');
        before.is_some_and(|before| self.tools.iter().any(|tool| before.ends_with(tool)))
    }

    /// The text after the object that `text` starts with, or `None` if that object is a call.
    fn after_object<'t>(&self, mut text: &'t str) -> Option<&'t str> {
        let mut open: Vec<Object<'_>> = Vec::new();
        while let Some((token, rest)) = split_token(text) {
            text = rest;
            match (token, open.last_mut()) {
                ("{", outer) => {
                    let may_be_call = outer.is_none_or(|outer| {
                        outer.may_be_call && self.is_foreign(outer.key, &WRAPPER_KEYS)
                    });
                    open.push(Object { may_be_call, ..Object::default() });
                }
                ("}", _) => drop(open.pop()),
                (word, Some(object)) if object.may_be_call => {
                    self.note(
                        object,
                        word.trim_matches(QUOTES),
                        text.trim_start().starts_with(':'),
                    );
                    if (object.names_tool && (object.has_arguments || object.has_vague_arguments))
                        || (object.has_name && object.has_arguments && self.instructions.is_some())
                    {
                        return None;
                    }
                }
                _ => {}
            }
            if open.is_empty() {
                return Some(text);
            }
        }
        Some("")
    }

    fn note<'t>(&self, object: &mut Object<'t>, word: &'t str, is_key: bool) {
        if is_key {
            object.key = word;
            object.has_arguments |= self.is_foreign(word, &ARGUMENT_KEYS);
            object.has_vague_arguments |= self.is_foreign(word, &VAGUE_ARGUMENT_KEYS);
        } else if NAME_KEYS.contains(&object.key) {
            object.has_name = true;
            object.names_tool |= self.tools.iter().any(|tool| tool.eq_ignore_ascii_case(word));
        }
    }

    /// Whether `key` is one of `keys`, and not a key of the answer.
    fn is_foreign(&self, key: &str, keys: &[&str]) -> bool {
        keys.contains(&key)
            && !self.instructions.is_some_and(|text| text.contains(&format!("\"{key}\":")))
    }
}

const QUOTES: [char; 4] = ['"', '\'', '“', '”'];

/// The next brace, quoted string or bare word, and the text after it.
fn split_token(text: &str) -> Option<(&str, &str)> {
    let is_letter = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let start = text.find(|c| is_letter(c) || matches!(c, '{' | '}' | '"' | '\'' | '“'))?;
    let text = &text[start..];
    let mut chars = text.char_indices();
    let end = match chars.next()?.1 {
        '{' | '}' => Some(1),
        first if is_letter(first) => text.find(|c| !is_letter(c)),
        quote => {
            let (closing, mut is_escaped) = (if quote == '“' { '”' } else { quote }, false);
            chars.find_map(|(at, c)| {
                let is_end = c == closing && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_end.then(|| at + c.len_utf8())
            })
        }
    };
    Some(text.split_at(end.unwrap_or(text.len())))
}
