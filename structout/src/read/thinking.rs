//! The marks that open models put around their thinking, where a server leaves that in the text.

/// A tag whose name holds one of these is thinking, as `<seed:think>` and `<|end_of_thought|>` are.
const STEMS: [&str; 8] = [
    "think",
    "thought",
    "reasoning",
    "reflection",
    "scratch",
    "monologue",
    "deliberat",
    "rationale",
];

/// These are also parts of ordinary names, so a tag must have no other word.
const NAMES: [&str; 3] = ["analysis", "draft", "example"];

/// The marks that are not tags, and whether each closes: of gpt-oss, Gemma and Apertus.
const CHANNELS: [(&str, bool); 8] = [
    ("<|channel|>analysis", false),
    ("<|channel|>final<|message|>", true),
    ("<|channel|>final", true),
    ("assistantfinal", true),
    ("<|channel>thought", false),
    ("<channel|>", true),
    ("<|inner_prefix|>", false),
    ("<|inner_suffix|>", true),
];

/// No mark is longer.
pub(super) const LONGEST: usize = 40;

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) length: usize,
    pub(super) closes: bool,
    /// The two marks of a block have the same.
    pub(super) stem: &'static str,
}

/// Whether a mark can start with this byte.
#[inline]
pub(super) fn may_start(byte: u8) -> bool {
    matches!(byte, b'<' | b'[' | b'a') || byte == "◁".as_bytes()[0]
}

/// The mark that `text` starts with.
pub(super) fn mark(text: &[u8]) -> Option<Mark> {
    if let Some(&(spelling, closes)) =
        CHANNELS.iter().find(|(it, _)| text.starts_with(it.as_bytes()))
    {
        return Some(Mark { length: spelling.len(), closes, stem: "channel" });
    }
    let [opening, closing] = [["<", ">"], ["[", "]"], ["◁", "▷"]]
        .into_iter()
        .find(|[opening, _]| text.starts_with(opening.as_bytes()))?;
    let is_part = |byte: &&u8| byte.is_ascii_alphabetic() || b"/|:_-".contains(byte);
    let end =
        opening.len() + text[opening.len()..].iter().take(LONGEST - 6).take_while(is_part).count();
    let name = text[end..].starts_with(closing.as_bytes()).then(|| &text[opening.len()..end])?;
    let name = str::from_utf8(name).ok()?.trim_matches('|');
    let closes =
        name.starts_with('/') || name.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("end_"));
    // Other words in square brackets are most often the text of a link.
    let stem = stem(name.trim_start_matches('/'))
        .filter(|stem| opening != "[" || STEMS[..2].contains(stem))?;
    (!name.ends_with('/')).then_some(Mark { length: end + closing.len(), closes, stem })
}

/// The kind of block that a tag of this name makes, if any.
pub(super) fn stem(name: &str) -> Option<&'static str> {
    let holds = |stem: &&str| {
        name.as_bytes().windows(stem.len()).any(|part| part.eq_ignore_ascii_case(stem.as_bytes()))
    };
    STEMS.into_iter().find(holds).or(NAMES.into_iter().find(|it| it.eq_ignore_ascii_case(name)))
}

/// The offset just past the first mark in `text` that closes a block of this kind.
pub(super) fn end(text: &[u8], stem: &str) -> Option<usize> {
    (0..text.len()).filter(|at| may_start(text[*at])).find_map(|at| {
        mark(&text[at..]).filter(|mark| mark.closes && mark.stem == stem).map(|it| at + it.length)
    })
}
