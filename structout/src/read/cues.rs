//! The English words that show a value to be an example or a draft, and not the answer.

/// A sentence with one of these, that leads into a value, does not give it as the answer.
const DOUBTS: &[&str] = &[
    "eg",
    "hypothetical",
    "hypothetically",
    "imagine",
    "instance",
    "maybe",
    "perhaps",
    "suppose",
    "tentative",
    "tentatively",
    "would",
    "might",
    "try",
    "attempt",
    "guess",
    "initial",
    "initially",
];

/// These do so too, and also in a sentence that points at the value, as in "That was a draft."
const STAND_INS: &[&str] = &["example", "draft", "placeholder", "sample", "template", "dummy"];
const POINTERS: &[&str] = &["this", "that", "thats", "here", "heres", "above", "below"];

/// "Format:" leads into an example, and "Here it is in JSON format:" into an answer.
const FORMS: &[&str] = &["format", "formatted", "schema", "shape", "structure", "syntax"];
const LINKS: &[&str] = &["in", "matching", "matches", "per", "to", "with", "follows", "on"];
const ORDERS: &[&str] = &["will", "ill", "should", "must", "use", "please", "expected", "expects"];

const DENIALS: &[&str] = &["cant", "cannot", "couldnt", "wont", "unable", "not", "dont"];
const GIVING: &[&str] = &[
    "fill", "give", "answer", "provide", "produce", "return", "complete", "say", "write", "output",
];

/// No more than this is looked at on either side, so that the cost is linear.
const REACH: usize = 300;

/// The words of one sentence, in lower case and without the marks inside them.
struct Sentence(Vec<String>);

impl Sentence {
    fn of(text: &str) -> Self {
        let plain = text.to_lowercase().replace(['\'', '’', '.'], "");
        let words = plain.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        Self(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
    }

    fn has(&self, words: &[&str]) -> bool {
        self.0.iter().any(|word| words.contains(&&**word))
    }

    fn ends_with(&self, words: &[&str]) -> bool {
        self.0.last().is_some_and(|word| words.contains(&&**word))
    }

    fn calls_it_a_stand_in(&self) -> bool {
        let near = Self(self.0.iter().take(6).cloned().collect());
        near.has(STAND_INS) && near.has(POINTERS)
    }

    fn leads_into_a_stand_in(&self) -> bool {
        let refuses = self.0.windows(3).chain(self.0.windows(2)).any(|words| {
            DENIALS.contains(&&*words[0]) && GIVING.contains(&&*words[words.len() - 1])
        });
        let is_followed =
            self.has(LINKS) || (self.has(&["following", "using"]) && self.has(POINTERS));
        // "Here is the final version of the draft:" gives an answer.
        let doubts = (self.has(STAND_INS) || self.has(DOUBTS)) && !self.has(&["final"]);
        refuses
            || doubts
            || self.ends_with(&["like", "not"])
            || self.0.ends_with(&["such".into(), "as".into()])
            || (self.has(FORMS) && (!is_followed || self.has(ORDERS)))
    }
}

/// The last sentence of `text`, past any blank lines and fences, and whether it has ended.
fn last_sentence(text: &str) -> (Sentence, bool) {
    let start =
        (text.len().saturating_sub(REACH)..text.len()).find(|at| text.is_char_boundary(*at));
    let mut lines = text[start.unwrap_or(0)..].rsplit('\n');
    let line = lines.find(|line| !line.trim().is_empty() && !is_fence(line)).unwrap_or("");
    let line = line.trim_end_matches([' ', '\t', '\r', '*', '_', '`']);
    let open = line.trim_end_matches(SENTENCE_ENDS);
    let is_short_form = |at: usize| open[..at].to_lowercase().ends_with("e.g");
    let end = open
        .rmatch_indices(SENTENCE_ENDS)
        .find(|&(at, mark)| open[at + mark.len()..].starts_with(' ') && !is_short_form(at));
    let has_ended = open.len() < line.len() && !is_short_form(open.len());
    (Sentence::of(&open[end.map_or(0, |(at, _)| at)..]), has_ended)
}

pub(super) const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '。', '！', '？'];

/// Whether the prose that is right `before` a value says that it is not the answer.
pub(super) fn lead_in_disowns(before: &str) -> bool {
    match last_sentence(before) {
        (sentence, true) => sentence.calls_it_a_stand_in(),
        (sentence, false) => sentence.leads_into_a_stand_in(),
    }
}

/// As in "That was only an example."
pub(super) fn sequel_disowns(after: &str) -> bool {
    let end = (0..=after.len().min(REACH)).rfind(|at| after.is_char_boundary(*at));
    let mut sentences =
        after[..end.unwrap_or(0)].lines().flat_map(|line| line.split(SENTENCE_ENDS));
    let next = sentences.find(|next| next.contains(char::is_alphabetic) && !is_fence(next));
    // "Here is an example:" is about what comes after it.
    next.is_some_and(|next| !next.contains(':') && Sentence::of(next).calls_it_a_stand_in())
}

/// As in "The answer is", which gives a value with no colon.
pub(super) fn announces(before: &str) -> bool {
    let (sentence, _) = last_sentence(before);
    sentence.ends_with(&["is", "are"])
        && sentence.has(&["answer", "result", "results", "output", "json", "response", "here"])
}

pub(super) fn has_fence(line: &str) -> bool {
    line.contains("```") || line.contains("~~~")
}

pub(super) fn is_fence(line: &str) -> bool {
    let line = line.trim();
    has_fence(line) && line.trim_start_matches(['`', '~']).trim().chars().all(char::is_alphanumeric)
}
