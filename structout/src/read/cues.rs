//! English phrases that call a value an example or a draft. They only ever refuse a value that is in
//! its place, where structure cannot tell `Here it is:` from `For example:`.

/// Phrases in a label or a heading, or in a sentence that runs on into the value. `^` and `$` stand
/// for the two ends of it.
const IN_A_LABEL: &[&str] = &[
    "^ example",
    "^ examples",
    "example $",
    "examples $",
    "an example",
    "example output",
    "for example",
    "for instance",
    "placeholder",
    "hypothetical",
    "draft $",
    "attempt $",
    "template $",
    "^ sample $",
    "^ sample output",
    "^ format $",
    "^ schema $",
    "^ sources $",
    "this format $",
    "like $",
    "like this $",
    "looks like when",
    "such as $",
    "^ if the",
    "^ once you",
    "^ suppose",
    "refuse",
];

/// Phrases in a whole sentence next to the value.
const IN_A_SENTENCE: &[&str] = &[
    "an example $",
    "only an example",
    "example only",
    "placeholder",
    "placeholders",
    "^ wait",
    "^ no wait",
    "^ correction",
];

/// How many characters of prose are read on either side of a value, which keeps the cost linear.
const REACH: usize = 200;

/// Whether the prose `before` or `after` a value says that it is not the answer.
pub(super) fn veto(before: &str, after: &str) -> bool {
    let start = before.char_indices().nth_back(REACH).map_or(0, |(offset, _)| offset);
    let end = after.char_indices().nth(REACH).map_or(after.len(), |(offset, _)| offset);
    let before = before[start..].to_lowercase().replace("e.g.", "for example");
    let after = after[..end].to_lowercase();
    let is_label = |piece: &&str| !piece.ends_with(SENTENCE_ENDS);
    let neighbours = [sentences(&before).next_back(), sentences(&after).next()];
    sentences(&before).filter(is_label).any(|label| has_any(label, IN_A_LABEL))
        || neighbours.into_iter().flatten().any(|sentence| has_any(sentence, IN_A_SENTENCE))
}

const SENTENCE_ENDS: [char; 3] = ['.', '!', '?'];

fn sentences(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let pieces = text.lines().flat_map(|line| line.split_inclusive(SENTENCE_ENDS));
    pieces.filter(|piece| piece.contains(char::is_alphabetic))
}

fn has_any(sentence: &str, phrases: &[&str]) -> bool {
    let words = sentence.split(|letter: char| !letter.is_alphabetic());
    let words = Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ");
    let anchored = format!(" ^ {words} $ ");
    phrases.iter().any(|phrase| anchored.contains(&format!(" {phrase} ")))
}
