//! The stock words of servers' errors. They are the same for every user, so printing them shows
//! nothing of a prompt that happens to hold them too.

use std::ops::Range;

const WORDS: &str = "\
    a above accepted access account additionalproperties after again against all allow allowed \
    already an and any api are argument arguments array as assistant at authentication available \
    bad balance be because been before being below between billing blocked body boolean but by \
    cache call calls can cannot cap capacity characters check code completion completions \
    contact contains content context could create credit credits current currently day default \
    demand denied deployment deprecated description details development disabled do does due \
    during empty enabled endpoint enterprise enum environment error exceed exceeded exceeds \
    exhausted exist expected experiencing expired external failed false feature field filter \
    filtered filtering flagged for format found from function gateway greater hard has have high \
    however id if image in incorrect information input insufficient integer internal invalid is \
    issue it items json key large later least length less limit limits long longer low many max \
    maximum may message messages min minimum minute missing model models monthly more most must \
    name no non not null number object occurred of on one only or organization out output over \
    overloaded parameter paused per permission permitted plan platform please policy premium \
    preview private processing production project prompt properties property provided public \
    quota rate reached reduce region request requested requests required requires research \
    resource response resulted retry role s sandbox schema seconds server service set should \
    size small specified spending staging standard states string structured supplied support \
    supported system team temperature temporarily testing text than that the there this time \
    timed timeout to token tokens too tool tools total true try type unable unavailable \
    unexpected unknown unsupported upstream usage use used user valid validation value version \
    was we were when which while will window with you your";

/// A passage can run this many bytes into the word before or after it by chance.
const LONGEST_OVERLAP: usize = 3;

/// Whether `passage` of `message` holds stock words alone.
pub(super) fn covers(message: &str, passage: Range<usize>) -> bool {
    // Escapes and other scripts stay within a word, which is then no stock word.
    let is_separator = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"\\%&#".contains(c);
    let mut start = 0;
    message.split(is_separator).all(|word| {
        let end = start + word.len();
        let overlap = end.min(passage.end).saturating_sub(start.max(passage.start));
        start = end + 1;
        let is_outside = overlap == 0 || (overlap < word.len() && overlap <= LONGEST_OVERLAP);
        is_outside || is_stock(word)
    })
}

pub(super) fn is_stock(word: &str) -> bool {
    WORDS.split(' ').any(|stock| stock.eq_ignore_ascii_case(word))
}
