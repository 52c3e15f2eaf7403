//! A tag with what it holds.

use std::ops::Range;

use super::tokens::Token;
use crate::read::placement::Placement;

pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    pub(super) attributes: &'a str,
    /// The element's span with its tags.
    pub(super) whole: Range<usize>,
    pub(super) content: Range<usize>,
    pub(super) inside: Inside<'a>,
    pub(super) flaw: Option<Flaw>,
    pub(super) placement: Placement,
}

impl<'a> Element<'a> {
    /// An element for one tag, with no content yet.
    pub(super) fn of(token: &Token<'a>, flaw: Option<Flaw>) -> Self {
        Self {
            name: token.name,
            attributes: token.attributes,
            whole: token.span.clone(),
            content: token.span.end..token.span.end,
            inside: Inside::Text,
            flaw,
            placement: Placement::Answer,
        }
    }

    /// Whether it is a field's element that stands outside the thinking.
    pub(super) fn is_spoken(&self) -> bool {
        !matches!(self.flaw, Some(Flaw::Stranger | Flaw::MaybeThought))
    }
}

pub(super) enum Inside<'a> {
    Text,
    Fields(Vec<Element<'a>>),
    Items(Vec<Element<'a>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flaw {
    /// The text ends inside the element, or it is unclear where the element ends.
    Unclosed,
    /// A closing tag has no opening one. Either that is lost, or an earlier closing tag was part of
    /// the text.
    Unopened,
    /// A list has text or a comment between its items, which may stand for more of them.
    StrayText,
    /// The tag names no field, but holds a value that may be a field's under another name.
    Stranger,
    /// The field is given where an answer does not stand.
    Misplaced,
    /// The field is given only in a block that may not be thinking, or before a `</think>` that may
    /// merely be mentioned.
    MaybeThought,
    TooDeep,
}
