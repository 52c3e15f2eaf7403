//! The tags that models think in, where a server leaves that in the text.

const NAMES: [&str; 2] = ["think", "thinking"];

pub(crate) fn is_thinking(name: &str) -> bool {
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// If `text` starts with such a tag: its length, and whether it closes.
pub(crate) fn tag(text: &[u8]) -> Option<(usize, bool)> {
    let rest = text.strip_prefix(b"<")?;
    let name = rest.strip_prefix(b"/").unwrap_or(rest);
    let length = name.iter().take("thinking>".len()).position(|byte| *byte == b'>')?;
    is_thinking(str::from_utf8(&name[..length]).ok()?)
        .then_some((text.len() - name.len() + length + 1, name.len() < rest.len()))
}

/// The offset just past the first closing tag in `text`.
pub(crate) fn end(text: &[u8]) -> Option<usize> {
    (0..text.len()).find_map(|at| {
        tag(&text[at..]).filter(|(_, closes)| *closes).map(|(length, _)| at + length)
    })
}
