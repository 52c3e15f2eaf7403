//! Looks for many quotes in one pass over their source.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::fold::{Folded, joins_the_last};

#[derive(Clone)]
struct Occurrence {
    range: Range<usize>,
    cuts_a_word: bool,
}

/// Where each quote first occurs as whole words, or else where it first occurs at all.
pub(super) fn find(source: &Folded, quotes: &[&str]) -> Vec<Option<Range<usize>>> {
    let quotes = Vec::from_iter(quotes.iter().map(|quote| Folded::new(quote).text));
    let is_possible = |quote: &&String| {
        quote.len() <= source.text.len() && quote.starts_with(|first| !joins_the_last(first))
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

/// Returns false if it gave up because quotes that are found already match again and again, as `a`,
/// `aa` and `aaa` do in a row of that letter. The search then goes on without them.
fn scan(text: &str, patterns: &[&str], bests: &mut [&mut Option<Occurrence>]) -> bool {
    // This kind is built in linear time, and fails only past two thousand million states.
    let kind = Some(AhoCorasickKind::NoncontiguousNFA);
    let Ok(automaton) = AhoCorasick::builder().kind(kind).build(patterns) else { return true };
    let (mut unsettled, mut spare_repeats) = (patterns.len(), text.len());
    for hit in automaton.find_overlapping_iter(text) {
        let best = &mut *bests[hit.pattern().as_usize()];
        if best.is_some() {
            let Some(fewer) = spare_repeats.checked_sub(1) else { return false };
            spare_repeats = fewer;
        }
        // `cafe` is not in `café`, whose accent follows its `e` here.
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

fn is_in_a_word(text: &str, at: usize) -> bool {
    let is_of_a_word = |letter: char| letter.is_alphanumeric() || joins_the_last(letter);
    text[..at].ends_with(is_of_a_word) && text[at..].starts_with(is_of_a_word)
}
