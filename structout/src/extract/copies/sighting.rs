//! An item as one reading gives it, and which items of other readings it may be.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::extract::node::{Item, Node, Reading};
use crate::extract::split::{Part, overlap};

pub(super) struct Sighting<'a> {
    pub(super) item: &'a Item,
    pub(super) part: &'a Part,
    pub(super) identity: Cow<'a, str>,
    /// Its quotes of the document.
    quotes: Vec<Places<'a>>,
    document: &'a str,
    /// Its places do not tell whether another part has given it too.
    pub(super) is_in_doubt: bool,
}

/// Sightings in the order of the answers, by the path of their list.
pub(super) type Lists<'a> = HashMap<String, Vec<Sighting<'a>>>;

pub(super) fn lists<'a>(
    readings: impl IntoIterator<Item = &'a Reading>,
    document: &'a str,
) -> Lists<'a> {
    let mut lists = Lists::new();
    for Reading { part, node } in readings {
        let sighting = |item: &'a Item| Sighting {
            item,
            part,
            identity: item.node.identity(),
            quotes: Places::of(&item.node, false, part, document),
            document,
            is_in_doubt: false,
        };
        for (path, items) in node.lists() {
            lists.entry(path).or_default().extend(items.into_iter().map(sighting));
        }
    }
    lists
}

/// Everywhere that a quote's words stand in what was shown.
struct Places<'a> {
    ranges: &'a [Range<usize>],
    /// Where the ranges count from.
    offset: usize,
}

impl<'a> Places<'a> {
    fn of(node: &'a Node, enters_lists: bool, part: &Part, document: &str) -> Vec<Self> {
        let citations = node.citations(enters_lists).into_iter();
        let citations = citations.filter(|citation| citation.quote.source == document);
        let mut all = Vec::from_iter(
            citations.map(|it| Self { ranges: &it.occurrences, offset: part.shown.start }),
        );
        // The rarest words tell two items apart soonest.
        all.sort_by_key(|places| places.ranges.len());
        all
    }

    fn first_start(&self) -> usize {
        self.offset + self.ranges[0].start
    }

    fn last_start(&self) -> usize {
        self.offset + self.ranges[self.ranges.len() - 1].start
    }

    fn may_start_in(&self, range: &Range<usize>) -> bool {
        let first = self.ranges.partition_point(|it| self.offset + it.start < range.start);
        self.ranges.get(first).is_some_and(|it| self.offset + it.start < range.end)
    }

    /// Those that end after `position`, in the whole text.
    fn after(&self, position: usize) -> impl Iterator<Item = Range<usize>> {
        let first = self.ranges.partition_point(|it| self.offset + it.end <= position);
        self.ranges[first..].iter().map(|it| self.offset + it.start..self.offset + it.end)
    }

    fn may_start_with(&self, other: &Self) -> bool {
        let mut near =
            self.after(other.first_start()).take_while(|it| it.start <= other.last_start());
        near.any(|own| other.may_start_in(&(own.start..own.start + 1)))
    }

    fn may_overlap(&self, other: &Self) -> bool {
        let (few, many) =
            if self.ranges.len() <= other.ranges.len() { (self, other) } else { (other, self) };
        let next = few.after(many.first_start());
        let mut pairs = next.map_while(|place| Some((many.after(place.start).next()?, place)));
        pairs.any(|(one, other)| overlap(&one, &other))
    }
}

impl Sighting<'_> {
    pub(super) fn is_divided(&self) -> bool {
        !matches!(self.item.node, Node::Single(_))
    }

    pub(super) fn has_quote(&self) -> bool {
        !self.quotes.is_empty()
    }

    pub(super) fn quotes_only_other_documents(&self) -> bool {
        !self.has_quote() && !self.item.node.citations(false).is_empty()
    }

    pub(super) fn has_one_place(&self) -> bool {
        self.has_quote() && self.quotes.iter().all(|quote| quote.ranges.len() == 1)
    }

    /// Whether the last of its quotes starts in its part, whichever occurrences are meant. The first may be
    /// a heading that the items of several parts share.
    pub(super) fn is_quoted_from_its_part(&self) -> bool {
        let own = &self.part.own;
        self.quotes.iter().any(|quote| quote.first_start() >= own.start)
            && self.quotes.iter().all(|quote| quote.last_start() < own.end)
    }

    pub(super) fn is_quoted_from_before_its_part(&self) -> bool {
        self.has_quote() && self.quotes.iter().all(|it| it.last_start() < self.part.own.start)
    }

    fn is_quoted_at(&self, quote: &Places<'_>) -> bool {
        self.quotes.iter().any(|own| own.may_overlap(quote))
    }

    /// Whether the two have the same values, and can have them from the same places.
    pub(super) fn equals(&self, other: &Self) -> bool {
        !self.identity.is_empty()
            && self.identity == other.identity
            && self.quotes.iter().all(|quote| other.is_quoted_at(quote))
    }

    /// Whether each of its quotes can start where one of the other's does.
    pub(super) fn may_start_with(&self, other: &Self) -> bool {
        let is_shared = |own: &Places<'_>| other.quotes.iter().any(|it| own.may_start_with(it));
        self.has_quote() && self.quotes.iter().all(is_shared)
    }

    /// Whether it can be `other`, as another reading has it.
    pub(super) fn may_be(&self, other: &Self) -> bool {
        if self.item.is_continued {
            return true;
        }
        if self.has_quote() && other.has_quote() {
            // Rows that share a heading differ in what they quote from their own parts.
            let differs = |quote: &Places<'_>| {
                quote.may_start_in(&self.part.own) && !other.is_quoted_at(quote)
            };
            return (self.quotes.len() > other.quotes.len() || !self.quotes.iter().any(differs))
                && self.quotes.iter().any(|quote| other.is_quoted_at(quote));
        }
        self.item.node.agrees_with(&other.item.node)
            || self.is_divided() && self.shares_an_inner_quote_with(other)
    }

    fn shares_an_inner_quote_with(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|it| Places::of(&it.item.node, true, it.part, it.document));
        own.iter().any(|own| others.iter().any(|other| own.may_overlap(other)))
    }
}
