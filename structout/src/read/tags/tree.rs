//! Nests tags into elements. The type says which tags mean something at each place, and where text
//! is raw; everything else is prose.

use std::ops::Range;

use structout_core::json::DEEPEST;
use structout_core::shape::Link;

use super::doubts::Doubts;
use super::element::{Element, Flaw, Inside};
use super::layout::{Layout, same_name};
use super::tokens::{ITEM, Role, Token, attribute_names};
use crate::read::placement::{Placement, is_a_frame};
use crate::read::thinking::{is_from_a_template, is_like_a_mark};

const THINK: &str = "think";

/// The tags of formatted prose, which hold no field.
const FORMATTING: &[&str] = &[
    "a",
    "b",
    "blockquote",
    "br",
    "code",
    "div",
    "em",
    "h1",
    "h2",
    "h3",
    "h4",
    "hr",
    "i",
    "kbd",
    "li",
    "ol",
    "p",
    "pre",
    "s",
    "span",
    "strong",
    "sub",
    "sup",
    "tt",
    "u",
    "ul",
];

/// An element whose end has not come.
struct Parent<'t> {
    /// The index of its opening tag. The root has none.
    opening: Option<usize>,
    layout: Layout<'t>,
    is_list: bool,
}

pub(super) struct Builder<'a, 't> {
    text: &'a str,
    tokens: &'t [Token<'a>],
    /// The name of the output's type, which a model may put around its fields.
    output: &'static str,
    /// As [`Context::was_accepted`](crate::read::Context::was_accepted).
    was_accepted: bool,
    next: usize,
    parents: Vec<Parent<'t>>,
    /// The think blocks in the prose.
    pub(super) thoughts: Vec<Range<usize>>,
    pub(super) ends_in_a_thought: bool,
}

impl<'a, 't> Builder<'a, 't> {
    pub(super) fn new(
        text: &'a str,
        tokens: &'t [Token<'a>],
        output: &'static str,
        was_accepted: bool,
    ) -> Self {
        Self {
            text,
            tokens,
            output,
            was_accepted,
            next: 0,
            parents: Vec::new(),
            thoughts: Vec::new(),
            ends_in_a_thought: false,
        }
    }

    /// The elements among the prose.
    pub(super) fn root(&mut self, layout: Layout<'t>) -> Vec<Element<'a>> {
        self.children(Parent { opening: None, layout, is_list: false }).0
    }

    /// Reads the children of `parent`, and leaves `next` at the tag that ends it.
    fn children(&mut self, parent: Parent<'t>) -> (Vec<Element<'a>>, Option<Flaw>) {
        let opening = parent.opening;
        let is_list = parent.is_list;
        let depth = self.parents.len();
        let mut covered = opening.map_or(0, |opening| self.tokens[opening].span.end);
        let (mut children, mut has_stray): (Vec<Element<'a>>, _) = (Vec::new(), false);
        let mut is_unsettled = false;
        let mut doubts = Doubts::default();
        // The index of the last tag that closes an unknown element around this place.
        let mut enclosed_until = 0;
        self.parents.push(parent);
        while let Some(token) = self.tokens.get(self.next) {
            has_stray |= !self.text[covered..token.span.start].trim().is_empty();
            let links = self.expected(token, children.first());
            let can_end = opening.is_some_and(|opening| self.ends(opening, depth));
            if links.is_empty() && can_end {
                break;
            }
            if !links.is_empty() {
                // If the tag could also end this parent, it is unclear which element it belongs to.
                is_unsettled |= can_end;
                let is_enclosed = self.next < enclosed_until && !self.was_accepted;
                let mut child = self.element(links);
                if is_enclosed {
                    child.placement = Placement::Elsewhere;
                }
                children.push(child);
            } else if let Some(stem) = self.thinking(token, depth) {
                // A model may write a field such as `explanation` as `<reasoning>`, which must not
                // be dropped silently as thinking.
                let keys = &self.parents[depth].layout.keys;
                if stem != THINK
                    && token.role == Role::Opens
                    && keys.iter().any(|key| is_like_a_mark(key.name))
                {
                    doubts.stranger.get_or_insert(Element::of(token, Some(Flaw::Stranger)));
                }
                self.thought(stem, &mut children, &mut doubts);
            } else {
                has_stray |= token.role != Role::Comment || !self.was_accepted;
                if depth == 0 && token.role == Role::Opens && !is_a_frame(token.name, self.output) {
                    enclosed_until = enclosed_until.max(token.partner.unwrap_or(0));
                }
                self.next += 1;
                if !is_list
                    && token.role == Role::Closes
                    && self.parents[depth].layout.has_key(token.name)
                {
                    children.push(Element::of(token, Some(Flaw::Unopened)));
                } else if !is_list && self.may_be_a_field(token, depth, children.last()) {
                    doubts.stranger.get_or_insert(Element::of(token, Some(Flaw::Stranger)));
                }
            }
            covered = self.tokens[self.next - 1]
                .span
                .end
                .max(children.last().map_or(0, |child| child.whole.end));
        }
        doubts.settle(&mut children, &self.parents[depth].layout);
        self.parents.pop();
        let flaw = is_unsettled.then_some(Flaw::Unclosed);
        (children, flaw.or((is_list && has_stray).then_some(Flaw::StrayText)))
    }

    /// The kind of think block that a tag opens or closes. Inside a field only `<think>` counts,
    /// since a name such as `<reasoning>` is more likely part of the field.
    fn thinking(&self, token: &Token<'_>, depth: usize) -> Option<&'static str> {
        let is_own =
            || self.parents[0].layout.has_key(token.name) || same_name(token.name, self.output);
        // Only a template leaves a block's opening tag out of the text.
        let is_mark =
            |stem| token.role != Role::Closes || is_from_a_template(stem) || self.was_accepted;
        token.thinking.filter(|stem| *stem == THINK || (depth == 0 && !is_own() && is_mark(stem)))
    }

    /// Whether a tag that names no field holds a value all the same.
    fn may_be_a_field(&self, token: &Token<'_>, depth: usize, last: Option<&Element<'_>>) -> bool {
        let layout = &self.parents[depth].layout;
        let holds_a_value = match (token.role, token.partner) {
            (Role::Comment, _) | (Role::Closes, None) => false,
            // A pair of tags around other fields only wraps them, and holds no value of its own.
            (Role::Closes, Some(opening)) => {
                let inside = self.tokens[opening].span.end..token.span.start;
                last.is_none_or(|last| last.whole.start < inside.start)
                    && !(self.text[inside].trim_start().is_empty()
                        && self.tokens[opening].attributes.is_empty())
            }
            (Role::Empty, _) => !token.attributes.is_empty(),
            (Role::Opens, Some(_)) => {
                attribute_names(token.attributes).any(|name| layout.has_key(name))
            }
            (Role::Opens, None) => token.starts_a_line_of_text(self.text),
        };
        holds_a_value && !FORMATTING.contains(&&*token.plain)
    }

    /// The types of the element that `token` would open in the innermost parent. There are none if
    /// it opens no field and no item.
    fn expected(&self, token: &Token<'_>, first_child: Option<&Element<'_>>) -> Vec<Link> {
        let Some(parent) =
            self.parents.last().filter(|_| matches!(token.role, Role::Opens | Role::Empty))
        else {
            return Vec::new();
        };
        if !parent.is_list {
            return parent.layout.keys_named(token.name).map(|key| key.link).collect();
        }
        // The first item can have any name, and the later ones must have the same.
        let is_item = first_child.map_or_else(
            || token.thinking != Some(THINK),
            |first| same_name(first.name, token.name),
        );
        if is_item { parent.layout.items.clone() } else { Vec::new() }
    }

    /// Whether the next tag ends the element opened at `opening`, which is inside the first
    /// `depth` parents.
    fn ends(&self, opening: usize, depth: usize) -> bool {
        let own = &self.tokens[opening];
        let token = &self.tokens[self.next];
        let is_closed = own.partner.is_some_and(|closing| closing >= self.next);
        let opening_of = |parent: &Parent| parent.opening.map(|opening| &self.tokens[opening]);
        let parents = &self.parents[..depth];
        match token.role {
            Role::Comment => false,
            Role::Closes if token.plain == own.plain => true,
            Role::Closes => {
                // A think block with no opening tag began before everything.
                let began_earlier = token
                    .partner
                    .map_or_else(|| self.thinking(token, 0).is_some(), |partner| partner < opening);
                (!is_closed && began_earlier)
                    || parents
                        .iter()
                        .filter_map(opening_of)
                        .any(|parent| parent.plain == token.plain)
            }
            Role::Opens | Role::Empty if is_closed => false,
            Role::Opens | Role::Empty => {
                let mut child = own;
                for parent in parents.iter().rev() {
                    let is_sibling = match parent.is_list {
                        true => child.plain == token.plain,
                        false => parent.layout.has_key(token.name),
                    };
                    // A parent that has a closing tag lasts until then, so the search stops there.
                    match opening_of(parent)
                        .filter(|parent| !is_sibling && parent.partner.is_none())
                    {
                        Some(left_open) => child = left_open,
                        None => return is_sibling,
                    }
                }
                false
            }
        }
    }

    fn thought(&mut self, stem: &str, children: &mut Vec<Element<'a>>, doubts: &mut Doubts<'a>) {
        let token = &self.tokens[self.next];
        let is_prose = self.parents.len() == 1;
        let mut span = token.span.clone();
        if token.role == Role::Opens {
            let closing = self.tokens[self.next..]
                .iter()
                .position(|later| later.role == Role::Closes && later.thinking == Some(stem));
            self.ends_in_a_thought = closing.is_none();
            if !is_from_a_template(stem) && !self.was_accepted {
                let inside = &self.tokens[self.next..][..closing.unwrap_or(0)];
                for field in inside.iter().filter(|inner| inner.partner.is_some()) {
                    doubts.add(Element::of(field, None), &self.parents[0].layout);
                }
            }
            self.next = closing.map_or(self.tokens.len() - 1, |offset| self.next + offset);
            span.end = closing.map_or(self.text.len(), |_| self.tokens[self.next].span.end);
        } else if is_prose {
            // Some chat templates open the block themselves, so that only its end is in the text.
            if token.is_in_a_sentence(self.text) {
                for child in children.drain(..) {
                    doubts.add(child, &self.parents[0].layout);
                }
            } else {
                (*children, *doubts) = Default::default();
            }
            self.thoughts.clear();
            span.start = 0;
        }
        self.next += 1;
        self.thoughts.extend(is_prose.then_some(span));
    }

    fn element(&mut self, links: Vec<Link>) -> Element<'a> {
        let opening = self.next;
        let token = &self.tokens[self.next];
        let mut element = Element::of(token, None);
        self.next += 1;
        if token.role == Role::Empty {
            return element;
        }
        match self.nesting(Layout::of(&links), opening) {
            Some(_) if self.parents.len() == DEEPEST => {
                self.next = self.tokens.len();
                element.flaw = Some(Flaw::TooDeep);
            }
            Some(parent) => {
                let is_list = parent.is_list;
                let children;
                (children, element.flaw) = self.children(parent);
                element.inside =
                    if is_list { Inside::Items(children) } else { Inside::Fields(children) };
            }
            None => element.flaw = self.skip_text(opening),
        }
        let Some(last) = self.tokens.get(self.next) else {
            element.content.end = self.text.len();
            element.whole.end = self.text.len();
            element.flaw = Some(
                element.flaw.filter(|flaw| matches!(flaw, Flaw::TooDeep)).unwrap_or(Flaw::Unclosed),
            );
            return element;
        };
        let is_own = last.role == Role::Closes && last.plain == token.plain;
        if self.is_unsettled(&element, opening, is_own) {
            element.flaw = element.flaw.or(Some(Flaw::Unclosed));
        }
        self.next += usize::from(is_own);
        element.content.end = last.span.start;
        element.whole.end = if is_own { last.span.end } else { last.span.start };
        element
    }

    /// Whether it is unclear that the element ends at the next tag.
    fn is_unsettled(&self, element: &Element<'a>, opening: usize, is_closed: bool) -> bool {
        let own = &self.tokens[opening];
        match &element.inside {
            // With nested lists, as in `<item><item>1</item><item>2</item>`, an `<item>` can belong
            // to either level. A list that lacks its own closing tag is ambiguous if its items
            // share a name with it or with an unclosed parent.
            Inside::Items(items) => items.first().is_some_and(|item| {
                own.partner != Some(self.next)
                    && (same_name(item.name, own.name)
                        || (!is_closed && self.is_left_open(item.name)))
            }),
            Inside::Text => {
                !is_closed && self.parents.len() == 1 && own.is_in_a_sentence(self.text)
            }
            Inside::Fields(_) => false,
        }
    }

    /// Whether a parent of this name has no closing tag.
    fn is_left_open(&self, name: &str) -> bool {
        let mut parents =
            self.parents.iter().filter_map(|parent| Some(&self.tokens[parent.opening?]));
        parents.any(|parent| parent.partner.is_none() && same_name(parent.name, name))
    }

    /// How the content of the element at `opening` is read, or `None` if it is raw text.
    fn nesting(&self, layout: Layout<'t>, opening: usize) -> Option<Parent<'t>> {
        let first = self.tokens[self.next..]
            .iter()
            .find(|token| token.role != Role::Comment)
            .filter(|token| token.role != Role::Closes)?;
        let starts_with_tag = self.text
            [self.tokens[opening].span.end..self.tokens[self.next].span.start]
            .trim()
            .is_empty();
        let has_key = |layout: &Layout<'_>| layout.has_key(first.name);
        let parent = |layout, is_list| Some(Parent { opening: Some(opening), layout, is_list });
        let item = Layout::of(&layout.items);
        let is_left_empty = || {
            self.tokens[opening].partner.is_none()
                && self.tokens[self.next].role != Role::Comment
                && self.ends(opening, self.parents.len())
        };
        if has_key(&layout) && (starts_with_tag || !layout.takes_text) {
            parent(layout, false)
        } else if layout.items.is_empty() {
            (layout.is_object && !layout.takes_text)
                .then_some(layout)
                .and_then(|layout| parent(layout, false))
        } else if first.plain != ITEM && has_key(&item) {
            // A list can be written as its field's tag repeated, so this element is one item, with
            // the item's fields in it.
            parent(item, false)
        } else if first.plain == ITEM || (starts_with_tag && !is_left_empty()) {
            parent(layout, true)
        } else {
            None
        }
    }

    /// Skips raw text up to the tag that ends it: its own closing tag, or else the next sibling or
    /// a parent's end.
    fn skip_text(&mut self, opening: usize) -> Option<Flaw> {
        let own = &self.tokens[opening];
        let Some(closing) = own.partner else {
            while self.next < self.tokens.len() && !self.ends(opening, self.parents.len()) {
                self.next += 1;
            }
            return None;
        };
        let inside = &self.tokens[self.next..closing];
        self.next = closing;
        // An unbalanced tag of the same name inside the text may be the real end, or the start of
        // the next such element.
        let is_unbalanced = |token: &Token<'_>| {
            token.role != Role::Empty
                && token.plain == own.plain
                && token.partner.is_none_or(|partner| !(opening..closing).contains(&partner))
        };
        // If a parent of the same name is unclosed, this closing tag may be the parent's, and the
        // fields inside may be this element's siblings.
        let parent = &self.parents[self.parents.len() - 1];
        let may_hold_siblings =
            parent.opening.is_some_and(|parent| self.tokens[parent].partner.is_none())
                && self.is_left_open(own.name)
                && inside.iter().any(|token| parent.layout.has_key(token.name));
        (may_hold_siblings || inside.iter().any(is_unbalanced)).then_some(Flaw::Unclosed)
    }
}
