//! Finds the strings with a `quote` rule in the texts that a request names.

mod occurrence;
#[cfg(feature = "quote")]
mod search;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use structout_core::validate::{Rule, Validator};

pub(crate) use self::occurrence::{Extent, Occurrence};
#[cfg(feature = "tree")]
pub(crate) use self::search::quoted_words;

/// Where a string with `#[structout(quote = "…")]` stands in its source.
///
/// [`Request::document`](crate::Request::document) has an example. It serializes as its fields, with
/// `start` and `end` for the range. Those count UTF-8 bytes, where JavaScript counts UTF-16 units.
///
#[doc = include_str!("docs/matching.md")]
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Quote {
    /// The string's JSON Pointer in the value, such as `/lines/2/proof`. The items of a set are
    /// counted as the model wrote them, and the key of a map has the pointer of its value.
    pub pointer: String,
    /// The name of the source.
    pub source: &'static str,
    /// The bytes that it quotes, in the source as you gave it. Markup at its ends that the quote does not
    /// have is left out.
    pub range: Range<usize>,
    /// Whether the model may have meant another place, as when the source has these words more than
    /// once. Equal quotes then take the occurrences in order.
    ///
    /// In `A pays. B waits. A pays.`, a list of the three sentences gets 0, 8 and 17. Any quotes that are left
    /// over share the last occurrence. That order is a convention, as a model does not say which it read.
    pub is_ambiguous: bool,
}

/// A string that has yet to be looked for.
pub(crate) struct Claim {
    pub(crate) source: &'static str,
    pub(crate) text: String,
    /// The string's JSON Pointer in what the model wrote.
    pub(crate) pointer: String,
    /// The string's index in the document that serde reads.
    pub(crate) index: usize,
}

/// The texts on one request, by name.
#[derive(Clone, Default)]
pub(crate) struct Sources {
    by_name: BTreeMap<String, Arc<Source>>,
    /// The first name that was given two different texts.
    conflict: Option<String>,
}

struct Source {
    #[cfg_attr(not(feature = "quote"), expect(dead_code))]
    text: String,
    #[cfg(feature = "quote")]
    index: std::sync::OnceLock<search::Index>,
    #[cfg(feature = "quote")]
    condensed: std::sync::OnceLock<String>,
}

impl Source {
    #[cfg(feature = "quote")]
    fn find(&self, quotes: &[&str], extent: Extent) -> Vec<Option<Occurrence>> {
        search::find(self.index(), quotes, extent)
    }

    #[cfg(feature = "quote")]
    fn index(&self) -> &search::Index {
        self.index.get_or_init(|| search::Index::new(&self.text))
    }

    /// Whether the text has `quote`, if spaces and hyphens do not count.
    #[cfg(feature = "quote")]
    fn has_condensed(&self, quote: &str) -> bool {
        let quote = search::condensed(quote);
        let text = self.condensed.get_or_init(|| search::condensed(&self.text));
        !quote.is_empty() && text.contains(&quote)
    }

    #[cfg(not(feature = "quote"))]
    fn has_condensed(&self, _: &str) -> bool {
        false
    }

    /// This is never reached, as `quote` is a compile error without the feature.
    #[cfg(not(feature = "quote"))]
    fn find(&self, quotes: &[&str], _: Extent) -> Vec<Option<Occurrence>> {
        vec![None; quotes.len()]
    }
}

impl Sources {
    pub(crate) const NONE: &Self = &Self { by_name: BTreeMap::new(), conflict: None };

    #[cfg(feature = "quote")]
    pub(crate) fn add(&mut self, name: &str, text: String) {
        match self.by_name.get(name) {
            Some(source) if source.text == text => {}
            Some(_) => _ = self.conflict.get_or_insert_with(|| name.to_owned()),
            None => {
                let source =
                    Source { text, index: Default::default(), condensed: Default::default() };
                self.by_name.insert(name.to_owned(), Arc::new(source));
            }
        }
    }

    #[cfg(feature = "excerpt")]
    pub(crate) fn remove(&mut self, name: &str) {
        self.by_name.remove(name);
    }

    /// Every place of each claim in its source.
    #[cfg(feature = "excerpt")]
    pub(crate) fn occurrences(&self, claims: &[Claim]) -> Vec<Arc<[Range<usize>]>> {
        let mut all = vec![Arc::default(); claims.len()];
        for (name, source) in &self.by_name {
            let own = Vec::from_iter((0..claims.len()).filter(|at| claims[*at].source == name));
            if own.is_empty() {
                continue;
            }
            let quotes = Vec::from_iter(own.iter().map(|at| &*claims[*at].text));
            for (at, places) in own.into_iter().zip(search::find_all(source.index(), &quotes)) {
                all[at] = places;
            }
        }
        all
    }

    /// Fails if one name was given two different texts.
    #[cfg(feature = "parse")]
    pub(crate) fn check_names(&self) -> Result<(), crate::Error> {
        let Some(name) = &self.conflict else { return Ok(()) };
        Err(crate::Error::bad_request(
            format!("the source \"{name}\" is given twice, with different texts"),
            "give each text its own name, or start from a request that has no such source",
        ))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    #[cfg(feature = "quote")]
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.by_name.get(name).map(|source| &*source.text)
    }

    /// Each name with its text.
    #[cfg(feature = "quote")]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.by_name.iter().map(|(name, source)| (&**name, &*source.text))
    }

    /// The place of each claim in its source. Claims that are not found are reported to `out`.
    pub(crate) fn verify(
        &self,
        claims: &[Claim],
        extent: Extent,
        out: &mut Validator,
    ) -> Vec<Option<Occurrence>> {
        let mut places = vec![None; claims.len()];
        self.fill(&mut places, claims, Extent::WholeWords);
        let is_whole = Vec::from_iter(places.iter().map(Option::is_some));
        // Even where a part is refused, finding it tells the model what to mend.
        self.fill(&mut places, claims, Extent::AnyPart);
        for ((claim, place), is_whole) in claims.iter().zip(&mut places).zip(is_whole) {
            let is_part =
                |source: &Arc<Source>| place.is_some() || source.has_condensed(&claim.text);
            if is_whole
                || extent == Extent::AnyPart && self.by_name.get(claim.source).is_none_or(is_part)
            {
                continue;
            }
            let fault = match place {
                Some(_) => {
                    "begins or ends inside a word, a number with its sign or brackets, or struck-out text"
                }
                None if claim.text.trim().is_empty() => "is blank",
                None => "is not in it",
            };
            *place = None;
            let source = claim.source;
            let message =
                format!("must be copied word for word from the source \"{source}\", but {fault}");
            out.report_at(claim.pointer.clone(), Rule::Quote, message);
        }
        places
    }

    /// Looks for the claims that have no place yet, in one search of each source.
    fn fill(&self, places: &mut [Option<Occurrence>], claims: &[Claim], extent: Extent) {
        for (name, source) in &self.by_name {
            let is_open = |at: &usize| claims[*at].source == name && places[*at].is_none();
            let open = Vec::from_iter((0..claims.len()).filter(is_open));
            if open.is_empty() {
                continue;
            }
            let quotes = Vec::from_iter(open.iter().map(|at| &*claims[*at].text));
            for (at, place) in open.into_iter().zip(source.find(&quotes, extent)) {
                places[at] = place;
            }
        }
    }
}

#[cfg(all(test, feature = "quote"))]
mod tests {
    use super::*;

    #[test]
    fn a_part_of_a_word_is_found_on_request_and_is_ambiguous() {
        let mut sources = Sources::default();
        sources.add("page", "Take 15 mg, or 25 or 5.".to_owned());
        let claim = |text: &str| Claim {
            source: "page",
            text: text.to_owned(),
            pointer: String::new(),
            index: 0,
        };
        let claims = ["5 mg", "5", "absent"].map(claim);
        let verify = |extent| {
            let mut faults = Validator::new();
            let found = sources.verify(&claims, extent, &mut faults).into_iter().flatten();
            (Vec::from_iter(found.map(|it| (it.range, it.is_ambiguous))), faults.mark())
        };
        assert_eq!(verify(Extent::AnyPart), (vec![(6..10, true), (21..22, false)], 1));
        assert_eq!(verify(Extent::WholeWords), (vec![(21..22, false)], 2));
    }

    #[test]
    fn a_quote_that_only_an_earlier_version_finds_is_no_fault_in_its_answers() {
        let mut sources = Sources::default();
        sources.add("page", "合計１２\n３４円".to_owned());
        let text = "合計１２３４円".to_owned();
        let claims = [Claim { source: "page", text, pointer: String::new(), index: 0 }];
        for (extent, count) in [(Extent::AnyPart, 0), (Extent::WholeWords, 1)] {
            let mut faults = Validator::new();
            assert!(matches!(sources.verify(&claims, extent, &mut faults)[..], [None]));
            assert_eq!(faults.mark(), count);
        }
    }
}
