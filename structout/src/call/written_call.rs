//! Finds a tool call that came as text, because the server did not recognize it. Otherwise
//! `{"name":"weather","arguments":{}}` would pass for an answer that has a `name`.

/// How the chat templates of open models begin a call.
const MARKERS: [&str; 14] = [
    "<tool_call",
    "<toolcall",
    "<tool_use",
    "<function=",
    "<function_call",
    "<start_function_call",
    "<invoke name=",
    "<｜dsml｜",
    "<|tool_call",
    "<|python_tag|>",
    "<｜tool▁call",
    "[tool_calls]",
    "to=functions.",
    "```tool_c",
];
const NAME_KEYS: [&str; 5] = ["name", "tool", "tool_name", "function", "action"];
/// These keys make an object a call beside any name, as the model may have misspelled the tool's.
const ARGUMENT_KEYS: [&str; 2] = ["arguments", "parameters"];
/// These keys make an object a call only beside the name of an offered tool.
const VAGUE_ARGUMENT_KEYS: [&str; 5] = ["args", "params", "input", "tool_input", "action_input"];
/// An object under one of these keys can be a call. Other inner objects are data.
const WRAPPER_KEYS: [&str; 5] =
    ["function", "function_call", "functioncall", "tool_call", "tool_calls"];

pub(super) struct Finder<'a> {
    pub(super) tools: &'a [&'a str],
    /// The answer's schema or instructions, in lower case. A key or a tag that this names is part
    /// of the answer.
    pub(super) instructions: &'a str,
    /// Whether the answer is JSON. Any other answer is free text, which may merely talk about
    /// calls.
    pub(super) is_json: bool,
    /// The stop reason says that the model called a tool.
    pub(super) says_calls: bool,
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
    /// The answer's type has a `name` field, and this object's `name` is that of a tool.
    passes_for_answer: bool,
    has_foreign_key: bool,
}

impl Finder<'_> {
    /// Whether `text` holds a tool call. It scans words and braces and does not parse JSON, so that
    /// a call with loose quotes is found too.
    pub(super) fn finds_call_in(&self, text: &str) -> bool {
        let mut rest = after_thinking(text.trim());
        if self.marker_in(rest.split('{').next().unwrap_or_default()) == Some(0) {
            return true;
        }
        // Free text can be about anything, so there a call must name one of the tools.
        if !self.is_json && !self.tools.iter().any(|tool| rest.contains(tool)) {
            return false;
        }
        if rest.lines().any(|line| self.begins_call(line.trim(), rest)) {
            return true;
        }
        loop {
            let (prose, object) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
            if self.marker_in(prose).is_some() {
                return true;
            }
            match self.after_object(object) {
                None => return true,
                // The last object would be read as the answer, so it must not be a call's argument.
                Some(after) if self.is_json && self.ends_in_call(prose) && !after.contains('{') => {
                    return true;
                }
                Some("") => return false,
                Some(after) => rest = after,
            }
        }
    }

    /// The offset of the first of `MARKERS` in `prose`. One in backticks or in mid-sentence is only
    /// a mention.
    fn marker_in(&self, prose: &str) -> Option<usize> {
        let prose = prose.to_ascii_lowercase();
        let is_mention = |at: usize| {
            let is_word = |c: char| c.is_alphabetic();
            let after = prose[at..].bytes().take(LONGEST_TAG).position(|byte| byte == b'>');
            let after = after.and_then(|end| prose[at + end + 1..].strip_prefix(' '));
            prose[..at].ends_with('`')
                || (prose[..at].strip_suffix(' ').is_some_and(|before| before.ends_with(is_word))
                    && after.is_some_and(|after| after.starts_with(is_word)))
        };
        let first = |marker: &str| {
            let mut places = prose.match_indices(marker).map(|(at, _)| at);
            places.find(|at| !is_mention(*at)).filter(|_| !self.instructions.contains(marker))
        };
        MARKERS.into_iter().filter_map(first).min()
    }

    /// Whether a line of `text` is `Action: weather`, or begins `weather(…)` or `[weather(…)]`.
    fn begins_call(&self, line: &str, text: &str) -> bool {
        let is_tool = |name: &str| self.tools.contains(&name.trim_start_matches("functions."));
        // In free text the call can also follow a sentence.
        let starts = line.split(". ").take(if self.is_json { 1 } else { usize::MAX });
        let mut called = starts.filter_map(|start| start.trim_start_matches('[').split_once('('));
        // In free text, `weather(…)` with more text after it is more likely a piece of code.
        let is_last = self.is_json || text.ends_with(')') || text.ends_with(")]");
        (is_last && called.any(|(name, _)| is_tool(name)))
            || (self.is_json && line.strip_prefix("Action: ").is_some_and(is_tool))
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
                    if self.is_call(object) {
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

    fn is_call(&self, object: &Object<'_>) -> bool {
        let has_sign = object.has_arguments || object.has_vague_arguments || self.says_calls;
        (object.names_tool && has_sign)
            || (object.has_name && object.has_arguments && self.is_json)
            // The arguments may stand beside the name, as in `{"name":"weather","city":"Oslo"}`.
            || (object.passes_for_answer && object.has_foreign_key)
    }

    fn note<'t>(&self, object: &mut Object<'t>, word: &'t str, is_key: bool) {
        if is_key {
            object.key = word;
            object.has_arguments |= self.is_foreign(word, &ARGUMENT_KEYS);
            object.has_vague_arguments |= self.is_foreign(word, &VAGUE_ARGUMENT_KEYS);
            object.has_foreign_key = object.has_foreign_key || !self.is_own(word);
        } else if is_among(object.key, &NAME_KEYS) {
            let name = word.trim_start_matches("functions.");
            object.has_name = true;
            object.names_tool |= is_among(name, self.tools);
            object.passes_for_answer |=
                object.key == "name" && self.tools.contains(&name) && self.is_own("name");
        }
    }

    /// Whether `key` is one of `keys`, and not a key of the answer.
    fn is_foreign(&self, key: &str, keys: &[&str]) -> bool {
        is_among(key, keys) && !self.is_own(key)
    }

    /// Whether the answer's schema has a property `key`. Looking for `"key":{` tells a property
    /// from a keyword such as `"type":"object"`.
    fn is_own(&self, key: &str) -> bool {
        self.instructions.contains(&format!("\"{}\":{{", key.to_ascii_lowercase()))
    }
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// The text after any think block, in which a model may plan a call that it does not make. A text
/// that starts as JSON is kept whole, as a `</think>` in it can only be part of a string.
fn after_thinking(text: &str) -> &str {
    if text.starts_with('{') {
        text
    } else {
        text[crate::read::end_of_thinking(text)..].trim_start()
    }
}

const LONGEST_TAG: usize = 32;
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
            let closing = if quote == '“' { '”' } else { quote };
            let mut is_escaped = false;
            chars.find_map(|(at, c)| {
                let is_end = c == closing && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                is_end.then(|| at + c.len_utf8())
            })
        }
    };
    Some(text.split_at(end.unwrap_or(text.len())))
}
