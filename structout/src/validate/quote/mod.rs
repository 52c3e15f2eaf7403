//! Finds the strings with a `quote` rule in the texts that a request names.

#[cfg(feature = "quote")]
mod fold;
#[cfg(feature = "quote")]
mod search;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Rule, Validator};

/// A quote's folded text, which is equal for two quotes of the same words.
#[cfg(feature = "eval")]
pub(crate) fn quoted_words(quote: &str) -> String {
    fold::Folded::new(quote, fold::Wraps::Joined).text
}

/// Where a string with `#[structout(quote = "…")]` stands in its source.
///
/// [`Request::source`](crate::Request::source) has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quote {
    /// The string's JSON Pointer in the value, such as `/lines/2/proof`. The items of a set are
    /// counted as the model wrote them, and the key of a map has the pointer of its value.
    pub pointer: String,
    /// The name of the source.
    pub source: &'static str,
    /// The bytes of the source that it quotes.
    pub range: Range<usize>,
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
pub(crate) struct Sources(BTreeMap<String, Arc<Source>>);

#[derive(Default)]
struct Source {
    #[cfg_attr(not(feature = "quote"), expect(dead_code))]
    text: String,
    #[cfg(feature = "quote")]
    spellings: search::Spellings,
}

impl Source {
    fn find(&self, quotes: &[&str]) -> Vec<Option<Range<usize>>> {
        #[cfg(feature = "quote")]
        return self.spellings.find(&self.text, quotes);
        // This is never reached, as `quote` is a compile error without the feature.
        #[cfg(not(feature = "quote"))]
        vec![None; quotes.len()]
    }
}

impl Sources {
    pub(crate) const NONE: &Self = &Self(BTreeMap::new());

    #[cfg(feature = "quote")]
    pub(crate) fn set(&mut self, name: &str, text: String) {
        self.0.insert(name.to_owned(), Arc::new(Source { text, ..Source::default() }));
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    #[cfg(feature = "eval")]
    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|source| &*source.text)
    }

    /// The range of each claim in its source. Claims that are not found are reported to `out`.
    pub(crate) fn verify(&self, claims: &[Claim], out: &mut Validator) -> Vec<Range<usize>> {
        let mut ranges = vec![None; claims.len()];
        // One pass over a source finds all of its quotes.
        for (name, source) in &self.0 {
            let own = claims.iter().zip(&mut ranges).filter(|(claim, _)| claim.source == name);
            let (texts, places): (Vec<_>, Vec<_>) =
                own.map(|(claim, range)| (&*claim.text, range)).unzip();
            if !texts.is_empty() {
                places.into_iter().zip(source.find(&texts)).for_each(|(place, it)| *place = it);
            }
        }
        for (Claim { source, text, pointer, .. }, range) in claims.iter().zip(&ranges) {
            let fault = if text.trim().is_empty() { "is blank" } else { "is not in it" };
            if range.is_none() {
                let message = format!(
                    "must be copied word for word from the source \"{source}\", but {fault}"
                );
                out.report_at(pointer.clone(), Rule::Quote, message);
            }
        }
        ranges.into_iter().flatten().collect()
    }
}
