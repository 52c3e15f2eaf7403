//! The stock words of servers' errors. They are the same for every user, so printing them shows
//! nothing of a prompt that happens to hold them too.

use std::ops::Range;

const WORDS: &str = "\
    a above accepted account after again against all allowed already an and any api are argument \
    arguments as assistant at authentication available bad balance be because been before being \
    below between billing blocked body but by cache call calls can cannot cap capacity \
    characters check code completion completions contact contains content context could credit \
    credits current currently day demand denied deployment deprecated details disabled do does \
    due during empty enabled endpoint error exceed exceeded exceeds exhausted exist expected \
    experiencing expired failed feature field filter filtered filtering flagged for format found \
    from function gateway greater hard has have high however image in incorrect information \
    input insufficient internal invalid is issue it json key large later least length less limit \
    limits long longer low many max maximum may message messages min minimum minute missing \
    model models monthly more most must no non not number object occurred of on one only or \
    organization out output over overloaded parameter paused per permission plan please policy \
    processing project prompt properties property provided quota rate reached reduce region \
    request requested requests required requires resource response resulted retry role s schema \
    seconds server service should size small specified spending states structured support \
    supported system temperature temporarily text than that the there this time timed timeout to \
    token tokens too tool tools total try type unable unavailable unexpected unknown unsupported \
    usage use used user valid validation value was we were when which while window with you your";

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
        is_outside || WORDS.split(' ').any(|stock| stock.eq_ignore_ascii_case(word))
    })
}
