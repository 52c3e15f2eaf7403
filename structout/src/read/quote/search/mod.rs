//! Gives each quote of one source its place there.

mod boundaries;
mod characters;
mod fold;
mod index;
mod joints;
mod markup;
mod numbers;
mod rewrite;
mod scan;
mod signs;

use std::collections::BTreeMap;
use std::ops::Range;

use self::characters::{is_combining, is_joiner, is_letter};
use self::fold::{SPACES, WIDE_SPACE, fold};
pub(super) use self::index::Index;
use self::markup::Markup;
use self::scan::Pattern;
use super::occurrence::{Extent, Occurrence};

/// A quote's folded text, which is equal for two quotes of the same words.
#[cfg(feature = "tree")]
pub(crate) fn quoted_words(quote: &str) -> String {
    let words = rendered(quote).unwrap_or_else(|| folded(quote));
    words.replace(fold::WRAP, "")
}

/// The place of each quote. Equal quotes take their occurrences in order, and any that are left over
/// share the last.
pub(super) fn find(index: &Index, quotes: &[&str], extent: Extent) -> Vec<Option<Occurrence>> {
    // A second occurrence shows that the first is not the only one.
    let (groups, is_complete) = search(index, quotes, extent, |repeats| repeats.max(2));
    let mut places = vec![None; quotes.len()];
    for Repeats { positions, occurrences } in groups {
        let is_ambiguous = occurrences.len() > 1 || !is_complete || extent == Extent::AnyPart;
        for (rank, position) in positions.into_iter().enumerate() {
            let range = occurrences.get(rank).or(occurrences.last()).cloned();
            places[position] = range.map(|range| Occurrence { range, is_ambiguous });
        }
    }
    places
}

/// Every place of each quote. Equal quotes share their list.
#[cfg(feature = "excerpt")]
pub(super) fn find_all(index: &Index, quotes: &[&str]) -> Vec<std::sync::Arc<[Range<usize>]>> {
    let mut places = vec![Default::default(); quotes.len()];
    for group in search(index, quotes, Extent::WholeWords, |_| usize::MAX).0 {
        let occurrences = std::sync::Arc::from(group.occurrences);
        for position in group.positions {
            places[position] = std::sync::Arc::clone(&occurrences);
        }
    }
    places
}

/// Equal quotes, and where their words stand.
struct Repeats {
    positions: Vec<usize>,
    occurrences: Vec<Range<usize>>,
}

/// `limit` says how many occurrences are of use for so many equal quotes. The flag is false if the
/// search has given up before it had those.
fn search(
    index: &Index,
    quotes: &[&str],
    extent: Extent,
    limit: fn(usize) -> usize,
) -> (Vec<Repeats>, bool) {
    let mut repeats: BTreeMap<Vec<String>, Vec<usize>> = BTreeMap::new();
    for (position, quote) in quotes.iter().enumerate() {
        repeats.entry(spellings(quote, extent)).or_default().push(position);
    }
    let mut patterns = Vec::new();
    for (spellings, positions) in &repeats {
        let limit = limit(positions.len());
        patterns.extend(spellings.iter().map(|text| Pattern { text, limit }));
    }
    let views = index.search(&patterns, extent);
    let mut own_patterns = 0..0;
    let groups = repeats.into_iter().map(|(spellings, positions)| {
        own_patterns = own_patterns.end..own_patterns.end + spellings.len();
        let ranges = views.iter().flat_map(|matches| &matches.ranges[own_patterns.clone()]);
        Repeats { positions, occurrences: distinct(ranges.flatten().cloned().collect()) }
    });
    (groups.collect(), views.iter().all(|matches| matches.is_complete))
}

/// A folded text with no spaces and no hyphens. Whatever version 0.1 found in a source is found in this
/// form of it.
pub(super) fn condensed(text: &str) -> String {
    fold(text).text.replace(|letter| SPACES.contains(&letter) || matches!(letter, '-' | '¬'), "")
}

/// The folded texts to look for: the quote as it is written, and without its markup.
fn spellings(quote: &str, extent: Extent) -> Vec<String> {
    let mut spellings = vec![folded(quote)];
    spellings.extend(rendered(quote));
    if extent == Extent::AnyPart {
        for spelling in &mut spellings {
            *spelling = without_outer_hyphens(spelling).to_owned();
        }
    }
    let is_visible = |letter| !SPACES.contains(&letter) && !is_joiner(letter);
    spellings.retain(|text| text.contains(is_visible) && !text.starts_with(is_combining));
    spellings
}

fn folded(quote: &str) -> String {
    fold(quote).text.trim_matches(SPACES).replace(WIDE_SPACE, " ")
}

/// The folded `quote` without its markup, for a model that keeps some marks and drops others. There
/// is none if a mark has words in it, as nothing would then check a link's address.
fn rendered(quote: &str) -> Option<String> {
    let markup = Markup::of(quote);
    let rendering = markup.render(quote).filter(|_| !markup.hides_words)?;
    Some(folded(&rendering.text))
}

/// The search skips a hyphen inside a word, so `well-` is looked for in `well-known` as `well`.
fn without_outer_hyphens(text: &str) -> &str {
    let start = text.strip_prefix('-').map(str::trim_start);
    let text = start.filter(|rest| rest.starts_with(is_letter)).unwrap_or(text);
    text.strip_suffix('-').filter(|rest| rest.ends_with(is_letter)).unwrap_or(text)
}

/// Sorts `ranges`, and keeps the widest of those that are one occurrence with and without its marks.
fn distinct(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
    ranges.dedup_by(|later, earlier| later.end <= earlier.end);
    ranges
}
