//! Nests tags into elements. The type says which tags mean something at each place, and where text
//! is raw; everything else is prose.

use std::ops::Range;

use super::ITEM;
use super::tokens::{Role, Token, plain_name};
use crate::read::json::DEEPEST;
use crate::read::layout::{Key, Layout};
use crate::read::lenient::thinking::is_thinking;
use crate::shape::Link;

pub(super) struct Element<'a> {
    pub(super) name: &'a str,
    pub(super) has_attributes: bool,
    /// With its tags.
    pub(super) whole: Range<usize>,
    pub(super) content: Range<usize>,
    pub(super) inside: Inside<'a>,
    pub(super) flaw: Option<Flaw>,
}

pub(super) enum Inside<'a> {
    Text,
    Fields(Vec<Element<'a>>),
    Items(Vec<Element<'a>>),
}

#[derive(Clone, Copy)]
pub(super) enum Flaw {
    /// The text ends inside it.
    CutOff,
    /// A second closing tag shows that the first was part of its text.
    ClosedTwice,
    /// It is a list with text between its items, which may be one of them.
    StrayText,
    TooDeep,
}

/// The keys that a tag names: as spelled, or else in another case or spacing.
pub(super) fn keys_named(layout: &Layout, name: &str) -> Vec<Key> {
    let matching = |same: &dyn Fn(&str) -> bool| {
        layout.keys.iter().filter(|key| key.names().any(same)).copied().collect::<Vec<_>>()
    };
    let exact = matching(&|known| known == name);
    if !exact.is_empty() {
        return exact;
    }
    let plain = plain_name(name);
    matching(&|known| plain_name(known) == plain)
}

/// An element whose end has not come.
struct Parent {
    /// The index of its opening tag. The root has none.
    opening: Option<usize>,
    layout: Layout,
    is_list: bool,
}

pub(super) struct Builder<'a, 't> {
    text: &'a str,
    tokens: &'t [Token<'a>],
    next: usize,
    parents: Vec<Parent>,
    /// The think blocks in the prose.
    pub(super) thoughts: Vec<Range<usize>>,
}

impl<'a, 't> Builder<'a, 't> {
    pub(super) fn new(text: &'a str, tokens: &'t [Token<'a>]) -> Self {
        Self { text, tokens, next: 0, parents: Vec::new(), thoughts: Vec::new() }
    }

    /// The elements among the prose.
    pub(super) fn root(&mut self, layout: Layout) -> Vec<Element<'a>> {
        self.children(Parent { opening: None, layout, is_list: false }).0
    }

    /// Reads up to the parent's end, and leaves `next` at the tag that ends it. Also returns
    /// whether there was anything else between the children.
    fn children(&mut self, parent: Parent) -> (Vec<Element<'a>>, bool) {
        let (opening, is_list) = (parent.opening, parent.is_list);
        let mut covered = opening.map_or(0, |opening| self.tokens[opening].span.end);
        let (mut children, mut has_stray): (Vec<Element<'a>>, _) = (Vec::new(), false);
        self.parents.push(parent);
        while let Some(token) = self.tokens.get(self.next) {
            has_stray |= !self.text[covered..token.span.start].trim().is_empty();
            let links = self.expected(token, children.first());
            if links.is_empty()
                && opening.is_some_and(|opening| self.ends(opening, self.parents.len() - 1))
            {
                break;
            }
            if !links.is_empty() {
                children.push(self.element(links));
            } else if is_thinking(token.name) && token.role != Role::Empty {
                self.thought(&mut children);
            } else {
                has_stray |= token.role != Role::Comment;
                self.next += 1;
                let closed = children
                    .last_mut()
                    .filter(|_| !is_list && token.role == Role::Closes && token.partner.is_none());
                if let Some(child) = closed.filter(|child| {
                    matches!(child.inside, Inside::Text) && plain_name(child.name) == token.plain
                }) {
                    child.flaw = Some(Flaw::ClosedTwice);
                }
            }
            covered = self.tokens[self.next - 1]
                .span
                .end
                .max(children.last().map_or(0, |child| child.whole.end));
        }
        self.parents.pop();
        (children, has_stray)
    }

    /// What a tag would begin in the innermost parent. Empty if nothing.
    fn expected(&self, token: &Token<'_>, first_child: Option<&Element<'_>>) -> Vec<Link> {
        let Some(parent) =
            self.parents.last().filter(|_| matches!(token.role, Role::Opens | Role::Empty))
        else {
            return Vec::new();
        };
        if !parent.is_list {
            return keys_named(&parent.layout, token.name).iter().map(|key| key.link).collect();
        }
        // An item can have any name, but all in one list have the same.
        let is_item = first_child.map_or_else(
            || !is_thinking(token.name),
            |first| plain_name(first.name) == token.plain,
        );
        if is_item { parent.layout.items.clone() } else { Vec::new() }
    }

    /// Whether the next tag ends the element opened at `opening`, which is inside the first
    /// `depth` parents.
    fn ends(&self, opening: usize, depth: usize) -> bool {
        let (own, token) = (&self.tokens[opening], &self.tokens[self.next]);
        let is_closed = own.partner.is_some_and(|closing| closing >= self.next);
        let name_of = |parent: &Parent| parent.opening.map(|opening| &self.tokens[opening].plain);
        let mut parents = self.parents[..depth].iter();
        match token.role {
            Role::Comment => false,
            Role::Closes if token.plain == own.plain => true,
            Role::Closes => {
                parents.any(|parent| name_of(parent) == Some(&token.plain))
                    || (!is_closed && token.partner.is_some_and(|partner| partner < opening))
            }
            Role::Opens | Role::Empty if is_closed => false,
            Role::Opens | Role::Empty => {
                let siblings = self.parents[1..].iter().filter_map(name_of).chain([&own.plain]);
                parents.zip(siblings).any(|(parent, child)| {
                    if parent.is_list {
                        *child == token.plain
                    } else {
                        !keys_named(&parent.layout, token.name).is_empty()
                    }
                })
            }
        }
    }

    fn thought(&mut self, children: &mut Vec<Element<'a>>) {
        let token = &self.tokens[self.next];
        let is_prose = self.parents.len() == 1;
        let mut span = token.span.clone();
        if token.role == Role::Opens {
            let closing = self.tokens[self.next..]
                .iter()
                .position(|later| later.role == Role::Closes && is_thinking(later.name));
            self.next = closing.map_or(self.tokens.len() - 1, |offset| self.next + offset);
            span.end = closing.map_or(self.text.len(), |_| self.tokens[self.next].span.end);
        } else if is_prose {
            // Some chat templates open the block themselves, so that only its end is in the text.
            children.clear();
            self.thoughts.clear();
            span.start = 0;
        }
        self.next += 1;
        self.thoughts.extend(is_prose.then_some(span));
    }

    fn element(&mut self, links: Vec<Link>) -> Element<'a> {
        let (opening, token) = (self.next, &self.tokens[self.next]);
        let after = token.span.end;
        let mut element = Element {
            name: token.name,
            has_attributes: token.has_attributes,
            whole: token.span.clone(),
            content: after..after,
            inside: Inside::Text,
            flaw: None,
        };
        self.next += 1;
        if token.role == Role::Empty {
            return element;
        }
        match self.nesting(Layout::of(links), opening) {
            Some(_) if self.parents.len() == DEEPEST => {
                (self.next, element.flaw) = (self.tokens.len(), Some(Flaw::TooDeep));
            }
            Some(parent) => {
                let is_list = parent.is_list;
                let (children, has_stray) = self.children(parent);
                element.flaw = (is_list && has_stray).then_some(Flaw::StrayText);
                element.inside =
                    if is_list { Inside::Items(children) } else { Inside::Fields(children) };
            }
            None => self.skip_text(opening),
        }
        let Some(last) = self.tokens.get(self.next) else {
            (element.content.end, element.whole.end) = (self.text.len(), self.text.len());
            element.flaw = Some(
                element.flaw.filter(|flaw| matches!(flaw, Flaw::TooDeep)).unwrap_or(Flaw::CutOff),
            );
            return element;
        };
        let is_own = last.role == Role::Closes && last.plain == token.plain;
        self.next += usize::from(is_own);
        (element.content.end, element.whole.end) =
            (last.span.start, if is_own { last.span.end } else { last.span.start });
        element
    }

    /// How the content of the element at `opening` is read, or `None` if it is raw text.
    fn nesting(&self, layout: Layout, opening: usize) -> Option<Parent> {
        let first = self.tokens[self.next..]
            .iter()
            .find(|token| token.role != Role::Comment)
            .filter(|token| token.role != Role::Closes)?;
        let starts_with_tag = self.text
            [self.tokens[opening].span.end..self.tokens[self.next].span.start]
            .trim()
            .is_empty();
        let has_key = |layout: &Layout| !keys_named(layout, first.name).is_empty();
        let parent = |layout, is_list| Some(Parent { opening: Some(opening), layout, is_list });
        let item = Layout::of(layout.items.iter().copied());
        let is_left_open = self.tokens[opening].partner.is_none()
            && self.tokens[self.next].role != Role::Comment
            && self.ends(opening, self.parents.len());
        if has_key(&layout) && (starts_with_tag || !layout.takes_text) {
            parent(layout, false)
        } else if layout.items.is_empty() {
            (layout.is_object && !layout.takes_text)
                .then_some(layout)
                .and_then(|layout| parent(layout, false))
        } else if first.plain != ITEM && has_key(&item) {
            // A list can be its field repeated, and this is one of its items.
            parent(item, false)
        } else if (starts_with_tag || first.plain == ITEM) && !is_left_open {
            parent(layout, true)
        } else {
            None
        }
    }

    /// Moves to the tag that ends raw text: its own, or failing that the next sibling or a parent's end.
    fn skip_text(&mut self, opening: usize) {
        let own = &self.tokens[opening];
        // The closing tag that it is paired with can be that of a parent of the same name.
        let has_namesake = self.parents.iter().filter_map(|parent| parent.opening).any(|parent| {
            self.tokens[parent].plain == own.plain && self.tokens[parent].partner.is_none()
        });
        match own.partner {
            Some(closing) if !has_namesake => self.next = closing,
            _ => {
                while self.next < self.tokens.len() && !self.ends(opening, self.parents.len()) {
                    self.next += 1;
                }
            }
        }
    }
}
