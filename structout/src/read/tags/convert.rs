//! Turns elements into JSON, which the guided reader then reads as it would any other.

use std::borrow::Cow;

use structout_core::json::{self, DEEPEST, Document, Step, Value, is_number};
use structout_core::shape::{Link, Marker};
use structout_core::validate::{Rule, Validator};

use super::element::{Element, Flaw, Inside};
use super::layout::{Layout, same_name};
use super::tokens::{CDATA, ITEM, attribute_names, plain_name};
use crate::read::placement::Placement;
use crate::read::table::{Holds, Key};
use crate::read::value::meaning;

const NO_ITEMS: &str = "must hold an <item> for each entry, or nothing";

pub(super) struct Converter<'a> {
    pub(super) text: &'a str,
    pub(super) out: Document,
    pub(super) faults: Validator,
    pub(super) was_accepted: bool,
}

impl<'a> Converter<'a> {
    pub(super) fn object(&mut self, children: &[Element<'a>], links: &[Link]) {
        let all = Layout::of(links);
        let text = self.text;
        let (stranger, children) = match children.split_last() {
            Some((last, rest)) if last.flaw == Some(Flaw::Stranger) => (Some(last.name), rest),
            _ => (None, children),
        };
        let tag_value = |tag: &str| {
            let is_tag =
                |child: &&Element<'_>| all.keys_named(child.name).any(|key| key.name == tag);
            Some(content(&text[children.iter().find(is_tag)?.content.clone()]).into_owned())
        };
        let layout = Layout::given(links, &tag_value);
        let mut groups: Vec<(&str, Vec<Link>, Vec<&Element<'a>>)> = Vec::new();
        for child in children {
            // A field of another variant keeps its name, so that the guide treats it as an unknown
            // key.
            let keys =
                if layout.has_key(child.name) { &layout } else { &all }.keys_named(child.name);
            let first = keys.clone().next().map(|key| key.name);
            let name = first.unwrap_or(child.name);
            if let Some(twin) = keys.clone().find(|key| key.name != name) {
                let message = format!("must have a tag that tells it from {:?}", twin.name);
                self.under(Step::Key(name), |it| it.faults.report(Rule::Syntax, message));
            }
            match groups.iter_mut().find(|(known, ..)| *known == name) {
                Some((.., elements)) => elements.push(child),
                None => groups.push((name, keys.map(|key| key.link).collect(), vec![child])),
            }
        }
        let object = self.out.push(Value::Object);
        for (name, links, elements) in &groups {
            self.out.push_key(name);
            self.under(Step::Key(name), |converter| converter.field(elements, links));
        }
        self.out.close(object, 0);
        let is_omitted = |key: &&&Key| {
            matches!(key.holds, Holds::Field(_, field) if field.is_omittable())
                && groups.iter().all(|(name, ..)| !key.is(name))
        };
        if let Some((key, name)) = layout.keys.iter().find(is_omitted).zip(stranger) {
            let tag = format!("<{}>", String::from_iter(name.chars().take(60)));
            let message =
                format!("is missing, while the tag {tag} beside it is not one of the list");
            self.under(Step::Key(key.name), |it| it.faults.report(Rule::Required, message));
            self.faults.name_stray_key(&tag);
        }
    }

    pub(super) fn under(&mut self, step: Step<'_>, convert: impl FnOnce(&mut Self)) {
        let mark = self.faults.mark();
        convert(self);
        self.faults.nest(mark, step);
    }

    /// Converts one field from all the elements that have its name.
    pub(super) fn field(&mut self, elements: &[&Element<'a>], links: &[Link]) {
        let layout = Layout::of(links);
        let mut flaws = elements.iter().filter_map(|element| element.flaw);
        if let Some(flaw) = flaws.find(|flaw| matches!(flaw, Flaw::Unopened | Flaw::MaybeThought)) {
            return self.report(flaw);
        }
        // A field in a block quote is no field. One elsewhere may be a correction, so it is refused.
        let own = elements.iter().copied().filter(|it| it.placement != Placement::BlockQuote);
        let elements = &*Vec::from_iter(own);
        if elements.is_empty() || elements.iter().any(|it| it.placement != Placement::Answer) {
            return self.report(Flaw::Misplaced);
        }
        if elements.iter().all(|element| self.is_one_item(element, &layout)) {
            // Text in a list's own tag may be one item, several, or a way to say that there is none.
            let is_text = matches!(elements, [Element { inside: Inside::Text, .. }]);
            if (is_text && !self.was_accepted)
                || elements.iter().any(|element| holds_several_items(element, &layout))
            {
                self.faults.report(Rule::Syntax, NO_ITEMS);
            }
            return self
                .list(elements, |converter, element| converter.value(element, &layout.items));
        }
        let start = self.out.mark();
        let faults = self.faults.mark();
        let mut first = None;
        for element in elements {
            self.out.truncate(start);
            self.value(element, links);
            if elements.len() == 1 || self.faults.mark() != faults {
                return;
            }
            let own = meaning(self.out.at(start.index));
            if *first.get_or_insert_with(|| own.clone()) != own {
                let message = "must be given only once, but has two values that differ";
                return self.faults.report(Rule::Unique, message);
            }
        }
    }

    /// Whether an element with a list's name is one of its items, as in `<tag>a</tag><tag>b</tag>`,
    /// and not the whole list.
    fn is_one_item(&self, element: &Element<'a>, layout: &Layout<'_>) -> bool {
        let text = self.text[element.content.clone()].trim();
        !layout.items.is_empty()
            && match element.inside {
                Inside::Items(_) => false,
                Inside::Fields(_) => !layout.is_object,
                Inside::Text => {
                    let is_none = text.is_empty()
                        || (self.was_accepted && is_blank(text))
                        || (layout.takes_null && is_null(text));
                    let is_whole_list = text.starts_with('[') && json::parse(text).is_ok();
                    !(layout.takes_text || layout.takes_number || is_none || is_whole_list)
                }
            }
    }

    fn list<E>(&mut self, elements: &[E], item: impl Fn(&mut Self, &E)) {
        let list = self.out.push(Value::List);
        for (index, element) in elements.iter().enumerate() {
            self.under(Step::Index(index), |converter| item(converter, element));
        }
        self.out.close(list, 0);
    }

    fn value(&mut self, element: &Element<'a>, links: &[Link]) {
        let layout = Layout::of(links);
        let mark = self.faults.mark();
        // The variant that was chosen has text here. Any tags inside were nested for another
        // variant, and are part of that text.
        let is_text = layout.takes_text && !layout.is_object && layout.items.is_empty();
        match &element.inside {
            _ if is_text => self.scalar(element, &layout),
            Inside::Items(items)
                if !are_items(items, element.name, &layout) && !self.was_accepted =>
            {
                self.faults.report(Rule::Syntax, NO_ITEMS);
            }
            Inside::Items(items) => {
                self.list(items, |converter, item| converter.field(&[item], &layout.items))
            }
            Inside::Fields(children) if !children.is_empty() => {
                self.refuse_fields_in_attributes(element, children, &layout);
                self.object(children, links)
            }
            Inside::Fields(_) | Inside::Text => self.scalar(element, &layout),
        }
        // A flaw is reported only if nothing inside was. A cut-off shows at every level, and the
        // innermost is the most useful.
        match element.flaw.filter(|_| self.faults.mark() == mark) {
            Some(Flaw::StrayText) if is_text => {}
            Some(flaw) => self.report(flaw),
            None => {}
        }
    }

    fn report(&mut self, flaw: Flaw) {
        match flaw {
            Flaw::Unclosed => self.faults.report(Rule::Syntax, "must have its closing tag"),
            Flaw::Unopened => self.faults.report(
                Rule::Syntax,
                "must have one opening and one closing tag: put text that holds either in CDATA",
            ),
            Flaw::StrayText => {
                self.faults.report(Rule::Syntax, "must hold nothing but its <item> tags")
            }
            Flaw::Stranger => unreachable!("it is no field"),
            Flaw::Misplaced => self.faults.report(
                Rule::Syntax,
                "must start a line, after all other text, but is inside a sentence, a quotation or an example",
            ),
            Flaw::MaybeThought => self.faults.report(
                Rule::Syntax,
                "must come after the thinking: put a tag that you only mention between backticks",
            ),
            Flaw::TooDeep => self.faults.report(
                Rule::Nesting,
                format_args!("must not nest more than {DEEPEST} levels deep"),
            ),
        }
    }

    /// Reports a field that is given only as an attribute. Attributes are not read, so an optional
    /// field would be lost.
    fn refuse_fields_in_attributes(
        &mut self,
        element: &Element<'a>,
        children: &[Element<'a>],
        layout: &Layout<'_>,
    ) {
        let lost = layout.keys.iter().find(|key| {
            attribute_names(element.attributes).any(|name| same_name(name, key.name))
                && !children.iter().any(|child| key.names().any(|name| same_name(name, child.name)))
        });
        if let Some(key) = lost {
            let message = "must have a tag of its own, and not be an attribute";
            self.under(Step::Key(key.name), |it| it.faults.report(Rule::Syntax, message));
        }
    }

    fn scalar(&mut self, element: &Element<'a>, layout: &Layout<'_>) {
        let written = &self.text[element.content.clone()];
        let raw = written.trim();
        let is_empty = raw.is_empty() || (!layout.takes_text && is_blank(raw));
        let is_quoted = raw.starts_with(CDATA[0]);
        if is_quoted && raw.rsplit(CDATA[1]).next().is_some_and(|last| last.starts_with(CDATA[0])) {
            self.faults.report(Rule::Syntax, "must end its CDATA section with ]]>");
        }
        let lacks_its_end = element.whole.end == element.content.end && !is_quoted;
        if lacks_its_end && raw.contains("<!--") && !self.was_accepted {
            self.report(Flaw::Unclosed);
        }
        let has = |marker: &Marker| {
            element.attributes.split_once('=').is_some_and(|(name, value)| {
                name.trim() == marker.key() && is_null(value.trim().trim_matches(['"', '\'']))
            })
        };
        if let Some(marker) = Marker::ALL.iter().find(|marker| raw.is_empty() && has(marker)) {
            let object = self.out.push(Value::Object);
            self.out.push_key(marker.key());
            self.out.push(Value::Null);
            return self.out.close(object, 0);
        }
        let is_in_an_attribute =
            is_empty && !element.attributes.is_empty() && layout.items.is_empty();
        if is_in_an_attribute || (Marker::ALL.iter().any(has) && !self.was_accepted) {
            self.faults.report(
                Rule::Syntax,
                "must have its value between its tags, and not in an attribute",
            );
        }
        let text = if self.was_accepted { content_in_version_1(raw) } else { content(written) };
        let is_any = layout.has_free_keys && layout.takes_text && !is_quoted;
        if let Some(document) = is_any.then(|| json::parse(raw).ok()).flatten() {
            return self.out.copy(document.root());
        }
        if is_any && !self.was_accepted && raw.starts_with(['{', '[', '"', '`', '<']) {
            self.faults.report(Rule::Syntax, "must be valid JSON");
        }
        let value = match raw {
            _ if is_empty && !layout.items.is_empty() && !layout.takes_text => Value::List,
            _ if is_empty && layout.takes_null => Value::Null,
            _ if is_empty && layout.is_object && !layout.takes_text => Value::Object,
            _ if is_null(raw) && layout.takes_null && !layout.takes_text => Value::Null,
            _ if layout.takes_number && is_number(raw) => Value::Number(raw),
            _ if layout.takes_bool && raw.eq_ignore_ascii_case("true") => Value::Bool(true),
            _ if layout.takes_bool && raw.eq_ignore_ascii_case("false") => Value::Bool(false),
            _ => Value::Text(&text),
        };
        let index = self.out.push(value);
        if let Value::List | Value::Object = value {
            self.out.close(index, 0);
        }
    }
}

/// Whether the elements in the list `name` are its items. A lone `<none/>` or `<note>` may be
/// meant otherwise, and in a free-form value any other name than `item` may be a key.
fn are_items(elements: &[Element<'_>], name: &str, list: &Layout<'_>) -> bool {
    match elements {
        [] => true,
        [first, ..] if same_name(first.name, ITEM) => true,
        _ if list.has_free_keys && list.takes_text => false,
        [Element { inside: Inside::Fields(fields), .. }] => !fields.is_empty(),
        [only] => {
            let plural = plain_name(name);
            let ending = plural.strip_prefix(&plain_name(only.name));
            !only.content.is_empty() && matches!(ending, Some("s" | "es"))
        }
        _ => elements.iter().all(|element| !element.content.is_empty()),
    }
}

/// Whether one element holds the fields of several items. If their values were equal, it would pass
/// for a single item.
fn holds_several_items(element: &Element<'_>, list: &Layout<'_>) -> bool {
    let Inside::Fields(children) = &element.inside else { return false };
    Layout::of(&list.items).keys.iter().any(|key| {
        children.iter().filter(|child| same_name(child.name, key.name)).nth(1).is_some()
            && Layout::of(&[key.link]).items.is_empty()
    })
}

fn is_null(text: &str) -> bool {
    text.eq_ignore_ascii_case("null")
}

/// Whether `text` is empty or is one comment.
fn is_blank(text: &str) -> bool {
    text.is_empty()
        || text
            .strip_prefix("<!--")
            .and_then(|rest| rest.strip_suffix("-->"))
            .is_some_and(|inside| !inside.contains("-->"))
}

/// Raw text with plain line ends, and without the white space around it. A text of several lines
/// keeps the indentation of its first one.
fn content(written: &str) -> Cow<'_, str> {
    let trimmed = written.trim();
    let text = match character_data(trimmed) {
        Some(data) => Cow::from(data),
        None if trimmed.contains('\n') => {
            let blank = &written[..written.len() - written.trim_start().len()];
            written[blank.rfind('\n').map_or(0, |end| end + 1)..].trim_end().into()
        }
        None => trimmed.into(),
    };
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text }
}

/// What `text` holds, if it is CDATA sections and nothing else.
fn character_data(mut text: &str) -> Option<String> {
    let [opening, closing] = CDATA;
    let mut data = String::new();
    loop {
        let (inside, rest) = text.strip_prefix(opening)?.split_once(closing)?;
        data.push_str(inside);
        if rest.is_empty() {
            return Some(data);
        }
        text = rest;
    }
}

/// Raw text as the answers in version 1 of a journal were read: trimmed, and with no CDATA marks.
fn content_in_version_1(mut rest: &str) -> Cow<'_, str> {
    let [opening, closing] = CDATA;
    let mut text = String::new();
    while let Some((before, section)) = rest.split_once(opening)
        && let Some((inside, after)) = section.split_once(closing)
    {
        text.extend([before, inside]);
        rest = after;
    }
    (text + rest).replace("\r\n", "\n").into()
}
