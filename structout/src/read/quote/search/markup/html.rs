//! The entities and tags of HTML that converters leave in Markdown.

/// Tags that change only how their text looks. `sup` and `sub` are not among them: 10² is not 102.
const STYLES: [&str; 9] = ["a", "b", "code", "em", "font", "i", "span", "strong", "u"];
const DELETIONS: [&str; 3] = ["del", "s", "strike"];

pub(super) enum Tag {
    /// One of the [`STYLES`], or a comment.
    Style {
        has_attributes: bool,
    },
    LineBreak,
    /// An address in angle brackets.
    Autolink,
    OpenDeletion,
    CloseDeletion,
}

/// The length of the entity at the start of `text`, and what it stands for.
pub(super) fn entity(text: &str) -> Option<(usize, String)> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '#';
    let rest = text.strip_prefix('&')?.trim_start_matches(is_in_name).strip_prefix(';')?;
    let entity = &text[..text.len() - rest.len()];
    let decoded = html_escape::decode_html_entities(entity);
    (decoded != entity).then(|| (entity.len(), decoded.into_owned()))
}

/// The length and the kind of the tag at the start of `text`.
pub(super) fn tag(text: &str) -> Option<(usize, Tag)> {
    let rest = text.strip_prefix('<')?;
    let (inside, after) = rest.split_at(rest.find(['<', '>'])?);
    if !after.starts_with('>') {
        return None;
    }
    if let Some(words) = inside.strip_prefix("!--").and_then(|rest| rest.strip_suffix("--")) {
        return Some((inside.len() + 2, Tag::Style { has_attributes: !words.trim().is_empty() }));
    }
    let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    let is_one_of = |names: &[&str]| {
        names.iter().any(|known| name.trim_matches('/').eq_ignore_ascii_case(known))
    };
    let has_attributes = !matches!(attributes, "" | "/");
    // `x<a and y>5` is not a tag.
    if has_attributes && !attributes.contains("=\"") && !attributes.contains("='") {
        return None;
    }
    let tag = if is_one_of(&DELETIONS) {
        if name.starts_with('/') { Tag::CloseDeletion } else { Tag::OpenDeletion }
    } else if is_one_of(&STYLES) && !attributes.contains("line-through") {
        Tag::Style { has_attributes }
    } else if is_one_of(&["br"]) && !has_attributes {
        Tag::LineBreak
    } else if name.contains("://") || name.contains('@') {
        Tag::Autolink
    } else {
        return None;
    };
    Some((inside.len() + 2, tag))
}
