//! The marks that open models put around their thinking, where a server leaves that in the text.

/// A tag whose name contains one of these marks thinking, as `<seed:think>` and `<draft_1>` do.
const STEMS: [&str; 10] = [
    "think",
    "thought",
    "reasoning",
    "reflection",
    "scratch",
    "monologue",
    "deliberat",
    "rationale",
    "draft",
    "example",
];

/// These mark thinking only as a tag's whole name, since a tag such as `<analysis_result>` may wrap
/// the answer.
const NAMES: [&str; 2] = ["analysis", "details"];

/// The marks of gpt-oss, Gemma, Apertus and Ollama, which are not tags, and whether each closes a
/// block.
const CHANNELS: [(&str, bool); 11] = [
    ("<|channel|>analysis", false),
    ("<|channel|>final<|message|>", true),
    ("<|channel|>final", true),
    ("assistantfinal", true),
    ("<|channel>thought", false),
    ("<channel|>", true),
    ("<unused94>", false),
    ("<unused95>", true),
    ("<|inner_prefix|>", false),
    ("<|inner_suffix|>", true),
    ("...done thinking.", true),
];

/// A code fence with this label is thinking, up to the next fence.
pub(super) const FENCE: [&str; 2] = ["```think", "```"];

/// The length of the longest mark, with its attributes.
pub(super) const LONGEST: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) length: usize,
    pub(super) closes: bool,
    /// The kind of block, which its opening and closing marks share.
    pub(super) stem: &'static str,
}

/// Whether a mark can start with this byte.
#[inline]
pub(super) fn may_start(byte: u8) -> bool {
    matches!(byte, b'<' | b'[' | b'a' | b'.' | b'`') || byte == "◁".as_bytes()[0]
}

/// The mark at `at` in `text`.
pub(super) fn mark(text: &[u8], at: usize) -> Option<Mark> {
    let rest = &text[at..];
    if let Some(&(spelling, closes)) =
        CHANNELS.iter().find(|(it, _)| rest.starts_with(it.as_bytes()))
    {
        return Some(Mark { length: spelling.len(), closes, stem: "channel" });
    }
    if rest.starts_with(FENCE[0].as_bytes()) {
        return Some(Mark { length: FENCE[0].len(), closes: false, stem: FENCE[1] });
    }
    let [opening, closing] = [["<", ">"], ["[", "]"], ["◁", "▷"]]
        .into_iter()
        .find(|[opening, _]| rest.starts_with(opening.as_bytes()))?;
    let is_inside = |byte: &&u8| byte.is_ascii() && !b"<>[]{}\n".contains(byte);
    let inside = &rest[opening.len()..];
    let (inside, after) =
        inside.split_at(inside.iter().take(LONGEST - 6).take_while(is_inside).count());
    let length = after
        .starts_with(closing.as_bytes())
        .then_some(opening.len() + inside.len() + closing.len())?;
    let inside = str::from_utf8(inside).ok()?.trim_matches('|');
    let closes = inside.starts_with('/')
        || inside.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("end_"));
    let name = inside.trim_start_matches('/');
    let stem = match opening {
        // Other words in square brackets are most often the text of a link.
        "[" => {
            stem(name).filter(|stem| STEMS[..2].contains(stem) && !name.contains([' ', '"', '\'']))
        }
        // A name with a dot is an address, such as `<drafts@example.com>`.
        _ => stem(name.split(' ').next().filter(|name| !name.contains('.'))?),
    }?;
    let is_a_type_argument = text[..at].last().is_some_and(u8::is_ascii_alphanumeric)
        && rest[1].is_ascii_uppercase()
        && opening == "<";
    (!inside.ends_with('/') && !is_a_type_argument).then_some(Mark { length, closes, stem })
}

/// The kind of block that a tag of this name makes, if any.
fn stem(name: &str) -> Option<&'static str> {
    let holds = |stem: &&str| {
        name.as_bytes().windows(stem.len()).any(|part| part.eq_ignore_ascii_case(stem.as_bytes()))
    };
    STEMS.into_iter().find(holds).or(NAMES.into_iter().find(|it| it.eq_ignore_ascii_case(name)))
}

/// Whether a model's own chat template makes this kind of block. Any other kind is the prompt's or
/// the model's invention, and may hold a part of the answer.
pub(super) fn is_from_a_template(stem: &str) -> bool {
    matches!(stem, "think" | "thought" | "channel")
}

/// Whether a model might write this field under a tag that marks thinking, such as `<rationale>`
/// for `reason`.
pub(super) fn is_like_a_mark(field: &str) -> bool {
    stem(field).is_some() || ["reason", "expla"].iter().any(|start| field.starts_with(start))
}

/// The offset just past the first mark in `text` that closes a block of this kind.
pub(super) fn end(text: &[u8], stem: &str) -> Option<usize> {
    (0..text.len()).filter(|at| may_start(text[*at])).find_map(|at| match mark(text, at) {
        None if stem == FENCE[1] => {
            text[at..].starts_with(stem.as_bytes()).then_some(at + stem.len())
        }
        mark => mark.filter(|mark| mark.closes && mark.stem == stem).map(|mark| at + mark.length),
    })
}

/// The offset just past the last mark that closes a block, or else zero.
#[cfg(feature = "request")]
pub(crate) fn end_of_thinking(text: &str) -> usize {
    let starts = (0..text.len()).rev().filter(|at| may_start(text.as_bytes()[*at]));
    let mut ends = starts.filter_map(|at| Some((at, mark(text.as_bytes(), at)?)));
    ends.find(|(_, mark)| mark.closes).map_or(0, |(at, mark)| at + mark.length)
}

/// A text without the think block that it starts with, unless that is all of it.
#[cfg(feature = "request")]
pub(crate) fn after_think_block(text: &str) -> &str {
    let start = text.trim_start();
    let opening = start
        .bytes()
        .next()
        .filter(|first| may_start(*first))
        .and_then(|_| mark(start.as_bytes(), 0));
    let block = opening.filter(|mark| !mark.closes && mark.stem == "think");
    let rest =
        block.and_then(|block| Some(start[end(start.as_bytes(), block.stem)?..].trim_start()));
    rest.filter(|rest| !rest.is_empty()).unwrap_or(text)
}
