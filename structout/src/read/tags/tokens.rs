//! Finds what looks like tags in a text.

use std::ops::Range;

use structout_core::text::names::{Likeness, letters};

use crate::read::thinking;

/// The name that a model is told to give the items of a list.
pub(crate) const ITEM: &str = "item";

pub(crate) const CDATA: [&str; 2] = ["<![CDATA[", "]]>"];
const COMMENT: [&str; 2] = ["<!--", "-->"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Opens,
    Closes,
    /// A tag such as `<name/>`.
    Empty,
    Comment,
}

pub(super) struct Token<'a> {
    pub(super) role: Role,
    pub(super) span: Range<usize>,
    /// The tag's name as it was written.
    pub(super) name: &'a str,
    /// See [`plain_name`].
    pub(super) plain: String,
    /// All that follows the name.
    pub(super) attributes: &'a str,
    /// The index of the tag that it balances.
    pub(super) partner: Option<usize>,
    /// The kind of think block that it can open or close.
    pub(super) thinking: Option<&'static str>,
}

/// A name without its case and its separators, so that `unit_price` is `Unit Price`.
pub(super) fn plain_name(name: &str) -> String {
    letters(name, Likeness::Spacing).collect()
}

pub(super) fn attribute_names(attributes: &str) -> impl Iterator<Item = &str> {
    attributes.rsplit('=').skip(1).filter_map(|before| before.split_whitespace().next_back())
}

impl Token<'_> {
    /// A token for a comment, or for a mark of thinking that is not a tag. Its name matches no
    /// field.
    fn nameless(role: Role, span: Range<usize>, thinking: Option<&'static str>) -> Self {
        let plain = thinking.map(|stem| format!("<{stem}>")).unwrap_or_default();
        Self { role, span, name: "<>", plain, attributes: "", partner: None, thinking }
    }

    /// Whether the tag starts a line and text follows it, as with a field whose closing tag is
    /// missing.
    pub(super) fn starts_a_line_of_text(&self, text: &str) -> bool {
        let before = text[..self.span.start].trim_end_matches([' ', '\t']);
        let after = text[self.span.end..].trim_start_matches([' ', '\t', '\r']);
        (before.is_empty() || before.ends_with(['\n', '>']))
            && after.starts_with(|next| !"\n<".contains(next))
    }

    /// Whether the tag is a word of a sentence, as in `see the <note> tag`.
    pub(super) fn is_in_a_sentence(&self, text: &str) -> bool {
        let before = &text[..self.span.start];
        let words = before.trim_end_matches([' ', '"', '\'', '(', '*']);
        words.len() < before.len()
            && words.ends_with(char::is_alphabetic)
            && text[self.span.end..].starts_with([' ', '"', '\'', ')', '*', '.', ',', ':'])
    }
}

pub(super) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    // A kind of section is dropped from this list once its end is not found, so that the rest of
    // the text is not searched again.
    let mut sections = vec![CDATA, COMMENT, thinking::FENCE];
    let mut at = 0;
    while let Some(skipped) =
        text.as_bytes()[at..].iter().position(|byte| thinking::may_start(*byte))
    {
        let start = at + skipped;
        at = start + 1;
        if let Some(index) =
            sections.iter().position(|[opening, _]| text[start..].starts_with(opening))
        {
            let section @ [opening, closing] = sections[index];
            match text[start + opening.len()..].find(closing) {
                Some(length) => at = start + opening.len() + length + closing.len(),
                None => drop(sections.remove(index)),
            }
            if section != CDATA && at > start + 1 {
                tokens.push(Token::nameless(Role::Comment, start..at, None));
            }
        } else if let Some(token) = tag(text, start).or_else(|| other_mark(text, start)) {
            at = token.span.end;
            tokens.push(token);
        }
    }
    tokens
}

fn other_mark(text: &str, start: usize) -> Option<Token<'_>> {
    let mark = thinking::mark(text.as_bytes(), start).filter(|_| !text[..start].ends_with('`'))?;
    let role = if mark.closes { Role::Closes } else { Role::Opens };
    Some(Token::nameless(role, start..start + mark.length, Some(mark.stem)))
}

/// Reads the tag at `start`, looking no further than the next `<`.
fn tag(text: &str, start: usize) -> Option<Token<'_>> {
    let mut quote = None;
    let length = text[start..].strip_prefix('<')?.as_bytes().iter().position(|&byte| {
        match quote {
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            Some(open) if open == byte => quote = None,
            _ => {}
        }
        byte == b'<' || (byte == b'>' && quote.is_none())
    })?;
    let span = start..start + length + 2;
    let inside = text[span.clone()].strip_prefix('<')?.strip_suffix('>')?.trim();
    // A tag between single backticks is being talked about.
    let before = text[..start].strip_suffix('`');
    let after = text[span.end..].strip_prefix('`');
    // A value can end in a backtick, so before a closing tag it must also start a word.
    if before.zip(after).is_some_and(|(before, after)| {
        !before.ends_with('`')
            && !after.starts_with('`')
            && (!inside.starts_with('/') || before.ends_with([' ', '(']))
    }) {
        return None;
    }
    let (role, inside) = match (inside.strip_prefix('/'), inside.strip_suffix('/')) {
        (Some(inside), _) => (Role::Closes, inside),
        (None, Some(inside)) => (Role::Empty, inside),
        (None, None) => (Role::Opens, inside),
    };
    let inside = inside.trim();
    let name = match inside.split_once('=') {
        Some((before, _)) => {
            before.trim_end().rsplit_once(char::is_whitespace).map_or(before, |it| it.0).trim_end()
        }
        None => inside,
    };
    let is_name = name.chars().all(|letter| {
        letter.is_alphanumeric() || letter.is_whitespace() || "_-.:".contains(letter)
    });
    let plain = plain_name(name);
    (is_name && !plain.is_empty()).then(|| Token {
        role,
        span,
        name,
        plain,
        attributes: &inside[name.len()..],
        partner: None,
        thinking: thinking::mark(text.as_bytes(), start).map(|mark| mark.stem),
    })
}
