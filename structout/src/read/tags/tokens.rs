//! Finds what looks like tags in a text.

use std::ops::Range;

use super::names::plain_name;
use super::pairs::partners;

pub(super) const CDATA: [&str; 2] = ["<![CDATA[", "]]>"];
const COMMENT: [&str; 2] = ["<!--", "-->"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Opens,
    Closes,
    /// `<name/>`.
    Empty,
    Comment,
}

pub(super) struct Token<'a> {
    pub(super) role: Role,
    pub(super) span: Range<usize>,
    /// As it was written.
    pub(super) name: &'a str,
    /// See [`plain_name`].
    pub(super) plain: String,
    /// All that follows the name.
    pub(super) attributes: &'a str,
    /// The index of the tag that it balances.
    pub(super) partner: Option<usize>,
}

impl Token<'_> {
    /// As in "see the `<note>` tag", without the backticks.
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
    // Once a search for an end has failed, no later one is made.
    let mut sections = vec![CDATA, COMMENT];
    let mut at = 0;
    while let Some(skipped) = text[at..].find('<') {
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
            if section == COMMENT && at > start + 1 {
                tokens.push(Token {
                    role: Role::Comment,
                    span: start..at,
                    name: "",
                    plain: String::new(),
                    attributes: "",
                    partner: None,
                });
            }
        } else if let Some(token) = tag(text, start) {
            at = token.span.end;
            tokens.push(token);
        }
    }
    for (index, partner) in partners(&tokens).into_iter().enumerate() {
        tokens[index].partner = partner;
    }
    tokens
}

/// Reads the tag at `start`, looking no further than the next `<`.
fn tag(text: &str, start: usize) -> Option<Token<'_>> {
    let mut quote = None;
    let length = text.as_bytes()[start + 1..].iter().position(|&byte| {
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
    let (before, after) = (text[..start].strip_suffix('`'), text[span.end..].strip_prefix('`'));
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
        Some((before, _)) => before.trim_end().rsplit_once(char::is_whitespace)?.0.trim_end(),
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
    })
}
