//! Looks for many quotes in one pass over their source.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::fold::{Folded, Wraps, joins_the_last};

#[derive(Clone)]
struct Occurrence {
    range: Range<usize>,
    cuts_a_word: bool,
}

/// A source's folded text for each kind of `Wraps`, made when it is first needed.
#[derive(Default)]
pub(super) struct Spellings([OnceLock<Folded>; 2]);

impl Spellings {
    /// Where each quote first occurs in `source` as whole words, or else where it first occurs at all.
    pub(super) fn find(&self, source: &str, quotes: &[&str]) -> Vec<Option<Range<usize>>> {
        let mut ranges = vec![None; quotes.len()];
        for (wraps, spelling) in [Wraps::Spaced, Wraps::Joined].into_iter().zip(&self.0) {
            let open = quotes.iter().zip(&mut ranges).filter(|(_, range)| range.is_none());
            let (quotes, places): (Vec<_>, Vec<_>) =
                open.map(|(quote, range)| (Folded::new(quote, wraps).text, range)).unzip();
            if !quotes.is_empty() {
                let found = find(spelling.get_or_init(|| Folded::new(source, wraps)), &quotes);
                places.into_iter().zip(found).for_each(|(place, range)| *place = range);
            }
        }
        ranges
    }
}

fn find(source: &Folded, quotes: &[String]) -> Vec<Option<Range<usize>>> {
    // The zero-width joiner and non-joiner survive folding, but a quote must hold more than those
    // and spaces.
    let is_visible = |letter| !matches!(letter, ' ' | '\u{200c}' | '\u{200d}');
    let is_possible = |quote: &&String| {
        quote.len() <= source.text.len()
            && quote.contains(is_visible)
            && !quote.starts_with(joins_the_last)
    };
    let mut found: BTreeMap<&str, Option<Occurrence>> =
        quotes.iter().filter(is_possible).map(|quote| (&**quote, None)).collect();
    loop {
        let open = found.iter_mut().filter(|(_, best)| best.is_none());
        let (patterns, mut bests): (Vec<&str>, Vec<_>) = open.unzip();
        if scan(&source.text, &patterns, &mut bests) {
            break;
        }
    }
    let range = |quote: &String| Some(source.original(found.get(&**quote)?.clone()?.range));
    quotes.iter().map(range).collect()
}

/// Records the best occurrence of each pattern. Returns false if it gave up because patterns that
/// are already found keep matching, as `a`, `aa` and `aaa` do in a row of that letter. The caller
/// then searches again without them.
fn scan(text: &str, patterns: &[&str], bests: &mut [&mut Option<Occurrence>]) -> bool {
    // This kind of automaton is built in linear time, and fails only past two thousand million
    // states.
    let kind = Some(AhoCorasickKind::NoncontiguousNFA);
    let Ok(automaton) = AhoCorasick::builder().kind(kind).build(patterns) else { return true };
    let (mut unsettled, mut spare_repeats) = (patterns.len(), text.len());
    for hit in automaton.find_overlapping_iter(text) {
        let best = &mut *bests[hit.pattern().as_usize()];
        if best.is_some() {
            let Some(fewer) = spare_repeats.checked_sub(1) else { return false };
            spare_repeats = fewer;
        }
        // A match must not end before an accent. Folding splits `é` into `e` and its accent, and
        // `cafe` is not a quote of `café`.
        if best.as_ref().is_some_and(|best| !best.cuts_a_word)
            || text[hit.end()..].starts_with(joins_the_last)
        {
            continue;
        }
        let cuts_a_word = is_in_a_word(text, hit.start()) || is_in_a_word(text, hit.end());
        if best.is_none() || !cuts_a_word {
            *best = Some(Occurrence { range: hit.range(), cuts_a_word });
        }
        unsettled -= usize::from(!cuts_a_word);
        if unsettled == 0 {
            break;
        }
    }
    true
}

/// Whether the offset `at` is inside a word. A number such as `1,000.5` counts as one word.
fn is_in_a_word(text: &str, at: usize) -> bool {
    let is_of_a_word = |letter: char| letter.is_alphanumeric() || joins_the_last(letter);
    let is_separator_at = |place: Option<usize>| {
        let around = place.and_then(|place| text.as_bytes().get(place.checked_sub(1)?..place + 2));
        matches!(around, Some([b'0'..=b'9', b'.' | b',', b'0'..=b'9']))
    };
    text[..at].ends_with(is_of_a_word) && text[at..].starts_with(is_of_a_word)
        || is_separator_at(Some(at))
        || is_separator_at(at.checked_sub(1))
}
