//! A tag with what it holds.

use std::ops::Range;

use super::tokens::Token;

pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    pub(super) attributes: &'a str,
    /// With its tags.
    pub(super) whole: Range<usize>,
    pub(super) content: Range<usize>,
    pub(super) inside: Inside<'a>,
    pub(super) flaw: Option<Flaw>,
}

impl<'a> Element<'a> {
    /// The tag alone, with nothing in it.
    pub(super) fn of(token: &Token<'a>, flaw: Option<Flaw>) -> Self {
        Self {
            name: token.name,
            attributes: token.attributes,
            whole: token.span.clone(),
            content: token.span.end..token.span.end,
            inside: Inside::Text,
            flaw,
        }
    }
}

pub(super) enum Inside<'a> {
    Text,
    Fields(Vec<Element<'a>>),
    Items(Vec<Element<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flaw {
    /// The text ends inside it, or nothing settles where it ends.
    Unclosed,
    /// A closing tag too many: an earlier one was part of its text, or its opening tag is lost.
    Unopened,
    /// It is a list with text between its items, which may be one of them.
    StrayText,
    /// It names no field, and so may be a field under another name.
    Stranger,
    /// The prose calls it an example or a draft.
    Disowned,
    /// The field is only before a `</think>` that may be a word of a sentence.
    MaybeThought,
    TooDeep,
}
