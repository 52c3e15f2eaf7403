//! Turns elements into JSON, which the guided reader then reads as it would any other.

use std::borrow::Cow;

use super::names::{has_key, keys_named, same_name};
use super::tokens::CDATA;
use super::tree::{Element, Flaw, Inside};
use crate::read::json::{DEEPEST, Entry, Json, number_length};
use crate::read::layout::Layout;
use crate::shape::Link;
use crate::validate::{Rule, Step, Validator};

pub(super) struct Converter<'a> {
    pub(super) text: &'a str,
    pub(super) faults: Validator,
}

impl<'a> Converter<'a> {
    pub(super) fn object(&mut self, children: &[Element<'a>], links: &[Link]) -> Json<'a> {
        let all = Layout::of(links.iter().copied());
        let tag_value = |tag: &str| {
            let child = children
                .iter()
                .find(|child| keys_named(&all, child.name).any(|key| key.name == tag))?;
            Some(content(&self.text[child.content.clone()]).into_owned())
        };
        let layout = Layout::given(links.iter().copied(), &tag_value);
        let mut groups: Vec<(Cow<'a, str>, Vec<Link>, Vec<&Element<'a>>)> = Vec::new();
        for child in children {
            // A field of another variant keeps its name, and is an unknown key to the reader.
            let keys =
                keys_named(if has_key(&layout, child.name) { &layout } else { &all }, child.name);
            let first = keys.clone().next().map(|key| key.name);
            let name = first
                .filter(|first| keys.clone().all(|key| key.name == *first))
                .unwrap_or(child.name);
            match groups.iter_mut().find(|(known, ..)| known == name) {
                Some((.., elements)) => elements.push(child),
                None => groups.push((name.into(), keys.map(|key| key.link).collect(), vec![child])),
            }
        }
        let entries = groups.into_iter().map(|(name, links, elements)| -> Entry<'a> {
            let value =
                self.under(Step::Key(&name), |converter| converter.field(&elements, &links));
            (name, value)
        });
        Json::Object(entries.collect())
    }

    fn under(&mut self, step: Step<'_>, convert: impl FnOnce(&mut Self) -> Json<'a>) -> Json<'a> {
        let mark = self.faults.mark();
        let json = convert(self);
        self.faults.nest(mark, step);
        json
    }

    /// One field, from all the elements of its name.
    pub(super) fn field(&mut self, elements: &[&Element<'a>], links: &[Link]) -> Json<'a> {
        let layout = Layout::of(links.iter().copied());
        let mut flaws = elements.iter().filter_map(|element| element.flaw);
        if let Some(flaw) =
            flaws.find(|flaw| matches!(flaw, Flaw::Unopened | Flaw::Misspelt | Flaw::MaybeThought))
        {
            self.report(flaw);
            return Json::Null;
        }
        if elements.iter().all(|element| self.is_one_item(element, &layout)) {
            if matches!(elements, [only] if self.may_be_a_list_in_words(only))
                || elements.iter().any(|element| holds_several_items(element, &layout))
            {
                self.faults.report(Rule::Syntax, "must hold an <item> for each entry, or nothing");
            }
            return self.list(elements.iter(), |converter, element| {
                converter.value(element, &layout.items)
            });
        }
        // Each is compared with the one before, so that a long one is not read again and again.
        let mut last = self.value(elements[0], links);
        for element in &elements[1..] {
            let mark = self.faults.mark();
            let next = self.value(element, links);
            if !next.is_same(&last) {
                self.faults.report(
                    Rule::Unique,
                    "must be given only once, but has two values that differ",
                );
            }
            if self.faults.mark() != mark {
                break;
            }
            last = next;
        }
        last
    }

    /// Whether text that would be a list's only item can stand for several, or for none.
    fn may_be_a_list_in_words(&self, element: &Element<'a>) -> bool {
        let text = self.text[element.content.clone()].trim();
        matches!(element.inside, Inside::Text)
            && !text.starts_with('{')
            && (text.contains([',', ';', '\n'])
                || text.starts_with(['-', '*', '[']) && !text[1..].starts_with(char::is_numeric)
                || ["none", "null", "na", "empty"].iter().any(|word| same_name(word, text)))
    }

    /// Whether an element of a list's name is one of its items, and not the list.
    fn is_one_item(&self, element: &Element<'a>, layout: &Layout) -> bool {
        let text = self.text[element.content.clone()].trim();
        !layout.items.is_empty()
            && match element.inside {
                Inside::Items(_) => false,
                Inside::Fields(_) => !layout.is_object,
                Inside::Text => {
                    let is_none = is_blank(text) || (layout.takes_null && is_null(text));
                    let is_whole_list = matches!(Json::parse(text), Ok(Json::List(_)));
                    !(layout.takes_text || layout.takes_number || is_none || is_whole_list)
                }
            }
    }

    fn list<E>(
        &mut self,
        elements: impl Iterator<Item = E>,
        item: impl Fn(&mut Self, E) -> Json<'a>,
    ) -> Json<'a> {
        Json::List(
            elements
                .enumerate()
                .map(|(index, element)| {
                    self.under(Step::Index(index), |converter| item(converter, element))
                })
                .collect(),
        )
    }

    fn value(&mut self, element: &Element<'a>, links: &[Link]) -> Json<'a> {
        let (layout, mark) = (Layout::of(links.iter().copied()), self.faults.mark());
        // The tags in it were taken for another variant's, and are part of this one's text.
        let is_text = layout.takes_text && !layout.is_object && layout.items.is_empty();
        let json = match &element.inside {
            _ if is_text => self.scalar(element, &layout),
            Inside::Items(items) => {
                self.list(items.iter(), |converter, item| converter.field(&[item], &layout.items))
            }
            Inside::Fields(children) if !children.is_empty() => {
                self.refuse_fields_in_attributes(element, children, &layout);
                self.object(children, links)
            }
            Inside::Fields(_) | Inside::Text => self.scalar(element, &layout),
        };
        // What is cut off is cut off at every level, and the innermost says it best.
        match element.flaw.filter(|_| self.faults.mark() == mark) {
            Some(Flaw::StrayText) if is_text => {}
            Some(flaw) => self.report(flaw),
            None => {}
        }
        json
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
            Flaw::Misspelt => self.faults.report(
                Rule::Required,
                "is missing, while a tag has nearly its name: spell the name exactly",
            ),
            Flaw::MaybeThought => self.faults.report(
                Rule::Syntax,
                "must come after </think>: put a tag that you only mention between backticks",
            ),
            Flaw::TooDeep => self.faults.report(
                Rule::Nesting,
                format_args!("must not nest more than {DEEPEST} levels deep"),
            ),
        }
    }

    /// Attributes are not read, so an optional field that is only in one would be lost.
    fn refuse_fields_in_attributes(
        &mut self,
        element: &Element<'a>,
        children: &[Element<'a>],
        layout: &Layout,
    ) {
        let names = || {
            element
                .attributes
                .rsplit('=')
                .skip(1)
                .filter_map(|before| before.split_whitespace().next_back())
        };
        let lost = layout.keys.iter().find(|key| {
            names().any(|name| same_name(name, key.name))
                && !children.iter().any(|child| key.names().any(|name| same_name(name, child.name)))
        });
        if let Some(key) = lost {
            let mark = self.faults.mark();
            self.faults.report(Rule::Syntax, "must have a tag of its own, and not be an attribute");
            self.faults.nest(mark, Step::Key(key.name));
        }
    }

    fn scalar(&mut self, element: &Element<'a>, layout: &Layout) -> Json<'a> {
        let raw = self.text[element.content.clone()].trim();
        let is_empty = raw.is_empty() || (!layout.takes_text && is_blank(raw));
        let is_quoted = raw.starts_with(CDATA[0]);
        if is_quoted && raw.rsplit(CDATA[1]).next().is_some_and(|last| last.starts_with(CDATA[0])) {
            self.faults.report(Rule::Syntax, "must end its CDATA section with ]]>");
        }
        if is_empty && !element.attributes.is_empty() && layout.items.is_empty() {
            self.faults.report(
                Rule::Syntax,
                "must have its value between its tags, and not in an attribute",
            );
        }
        match raw {
            _ if is_empty && !layout.items.is_empty() && !layout.takes_text => {
                Json::List(Vec::new())
            }
            _ if is_empty && layout.takes_null => Json::Null,
            _ if is_empty && layout.is_object && !layout.takes_text => Json::Object(Vec::new()),
            _ if is_null(raw) && layout.takes_null && !layout.takes_text => Json::Null,
            _ if layout.takes_number && number_length(raw.as_bytes()) == Ok(raw.len()) => {
                Json::Number(raw)
            }
            _ if layout.takes_bool && raw.eq_ignore_ascii_case("true") => Json::Bool(true),
            _ if layout.takes_bool && raw.eq_ignore_ascii_case("false") => Json::Bool(false),
            _ if layout.has_free_keys && layout.takes_text && !is_quoted => {
                Json::parse(raw).unwrap_or_else(|_| Json::Text(content(raw)))
            }
            _ => Json::Text(content(raw)),
        }
    }
}

/// Whether the fields of several items are run together, where equal ones would pass for one.
fn holds_several_items(element: &Element<'_>, list: &Layout) -> bool {
    let Inside::Fields(children) = &element.inside else { return false };
    Layout::of(list.items.iter().copied()).keys.iter().any(|key| {
        children.iter().filter(|child| same_name(child.name, key.name)).nth(1).is_some()
            && Layout::of([key.link]).items.is_empty()
    })
}

fn is_null(text: &str) -> bool {
    text.eq_ignore_ascii_case("null")
}

/// Empty, or one comment.
fn is_blank(text: &str) -> bool {
    text.is_empty()
        || text
            .strip_prefix("<!--")
            .and_then(|rest| rest.strip_suffix("-->"))
            .is_some_and(|inside| !inside.contains("-->"))
}

/// Raw text, without the white space around it and the CDATA marks in it, and with plain line ends.
fn content(raw: &str) -> Cow<'_, str> {
    let [opening, closing] = CDATA;
    let mut rest = raw.trim();
    if !rest.contains(opening) && !rest.contains('\r') {
        return rest.into();
    }
    let mut text = String::with_capacity(rest.len());
    while let Some((before, (inside, after))) = rest
        .split_once(opening)
        .and_then(|(before, rest)| Some((before, rest.split_once(closing)?)))
    {
        text.extend([before, inside]);
        rest = after;
    }
    (text + rest).replace("\r\n", "\n").into()
}
