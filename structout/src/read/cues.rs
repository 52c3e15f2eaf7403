//! The English words that show a value to be an example or a draft, and not the answer.

/// A sentence that leads into a value with one of these does not give it as the answer.
const STAND_INS: &str = "example examples eg placeholder placeholders mock dummy hypothetical \
    hypothetically illustration illustrative imagine suppose";

/// These words mark a draft in "a first draft:", but not in "the blood sample:" or "a draft of the
/// email:".
const TRIES: &str = "draft drafts sample samples template attempt guess";
const INDEFINITE: &str = "a an some my first initial rough tentative another";
const ABOUT_THE_ANSWER: &str = "answer answers output outputs response reply result json format value \
    values object tags before as since only i which that but and so for to is";

/// "Format:" leads into an example, and "Here it is in JSON format:" into an answer.
const FORMS: &str = "format schema";
const LABELS: &str =
    "structure shape syntax ex range scale options sources references maybe perhaps";
const LINKS: &str = "in matching matches per to with follows following satisfies using on as";
const ORDERS: &str = "will ill should must use please expected expects";

const CONDITIONS: &str = "if once when";
const DENIALS: &str = "cant cannot couldnt wont unable refuse decline dont";
const GIVING: &str = "fill give answer provide produce return complete say write output reply";

/// How many bytes of prose are read on either side of a value, which keeps the cost linear.
const REACH: usize = 300;

pub(super) const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '。', '！', '？'];

fn is_one_of(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

/// The words of one sentence, in lower case and without the marks inside them.
struct Sentence(Vec<String>);

impl Sentence {
    fn of(text: &str) -> Self {
        let plain = text.to_lowercase().replace(['\'', '’', '.'], "");
        let words = plain.split(|letter: char| !letter.is_alphabetic() && letter != '_');
        Self(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
    }

    fn ends_with(&self, words: &str) -> bool {
        self.0.last().is_some_and(|last| is_one_of(words, last))
    }

    fn has(&self, words: &str) -> bool {
        self.0.iter().any(|word| is_one_of(words, word))
    }

    /// Whether one of `second` comes at most `gap` words after one of `first`.
    fn has_pair(&self, first: &str, gap: usize, second: &str) -> bool {
        let is_second = |at: usize| self.0[at..].iter().take(gap).any(|it| is_one_of(second, it));
        (0..self.0.len()).any(|at| is_one_of(first, &self.0[at]) && is_second(at + 1))
    }

    /// Whether the noun at `at` stands for the value, and not for what the task is about.
    fn is_about_the_answer(&self, at: usize) -> bool {
        let next = self.0[at + 1..].iter().find(|word| !is_one_of("of the my a an final", word));
        next.is_none_or(|next| is_one_of(ABOUT_THE_ANSWER, next))
    }

    fn has_a_try(&self) -> bool {
        (0..self.0.len()).any(|at| {
            let before = &self.0[at.saturating_sub(2)..at];
            is_one_of(TRIES, &self.0[at])
                && (at == 0 || before.iter().any(|word| is_one_of(INDEFINITE, word)))
                && self.is_about_the_answer(at)
        }) && !self.has("best")
    }

    /// Whether the sentence calls the value an example, as "That was only an example" does and
    /// "This is an example of poor style" does not.
    fn calls_it_a_stand_in(&self) -> bool {
        let names_one = (0..self.0.len()).any(|at| {
            let is_of_something = self.0.get(at + 1).is_some_and(|next| next == "of");
            is_one_of(STAND_INS, &self.0[at]) && (!is_of_something || self.is_about_the_answer(at))
        });
        let points = self.has("thats heres")
            || self.has_pair("this that these those here above below", 3, "is are was were");
        points && (names_one || self.has_a_try()) && !self.has_pair("for", 1, "example")
    }

    fn takes_it_back(&self) -> bool {
        self.0.first().is_some_and(|first| is_one_of("correction wait oops", first))
    }

    /// Whether the sentence is a short heading for something other than the answer, such as
    /// "Example" or "Valid range".
    fn is_a_label(&self) -> bool {
        let names_one =
            self.has(STAND_INS) || self.has(FORMS) || self.ends_with(LABELS) || self.has_a_try();
        names_one && self.0.len() <= 3 && !self.has("here heres in")
    }

    fn leads_into_a_stand_in(&self) -> bool {
        self.has(STAND_INS)
            || self.has_a_try()
            || self.is_a_label()
            || self.ends_with("like not maybe perhaps")
            || self.ends_with(DENIALS)
            || (self.has(FORMS) && !self.has(LINKS))
            || (self.has(ORDERS)
                && self.has_pair("this the following", 1, FORMS)
                && self.ends_with(FORMS))
            || (self.has(ORDERS) && self.ends_with(LABELS))
            || (self.has(CONDITIONS) && self.has("would will ill id"))
            || (self.0.first().is_some_and(|first| first == "if")
                && self.ends_with("is are")
                && !self.has("here"))
            || self.has_pair(DENIALS, 2, GIVING)
            || self.has_pair("will would", 1, "not never")
            || self.has_pair("thought", 1, "process")
            || self.has_pair("what", 4, "look looks")
            || self.has_pair("not", 2, "final")
            || self.has_pair("would might could should", 1, "look")
            || self.has_pair("for", 1, "instance")
            || (self.has_pair("such asked", 1, "as for") && self.ends_with("as for"))
    }
}

/// The lines of prose at the end of `text`, the last first. Fences, comments, lone tags and the
/// marks of a list or a quote say nothing.
fn lines_before(text: &str) -> impl Iterator<Item = &str> {
    let start =
        (text.len().saturating_sub(REACH)..text.len()).find(|at| text.is_char_boundary(*at));
    let lines = text[start.unwrap_or(0)..].rsplit('\n').map(|line| {
        let line = line.trim_end_matches([' ', '\t', '\r', '*', '_', '`']);
        line.rsplit_once('<')
            .filter(|_| line.ends_with('>'))
            .map_or(line, |(prose, _)| prose.trim_end())
    });
    lines.filter(|line| {
        line.contains(char::is_alphabetic) && !is_fence(line) && !line.starts_with("//")
    })
}

/// The last sentence of a line, and whether it has ended.
fn last_sentence(line: &str) -> (Sentence, bool) {
    let after_a_tag = line.rsplit_once("</").and_then(|(_, rest)| rest.split_once("> "));
    let line = after_a_tag.map_or(line, |(_, prose)| prose);
    let open = line.trim_end_matches(SENTENCE_ENDS);
    let is_short_form = |at: usize| open[..at].to_lowercase().ends_with("e.g");
    let end = open
        .rmatch_indices(SENTENCE_ENDS)
        .find(|&(at, mark)| open[at + mark.len()..].starts_with(' ') && !is_short_form(at));
    let has_ended = open.len() < line.len() && !is_short_form(open.len());
    (Sentence::of(&open[end.map_or(0, |(at, _)| at)..]), has_ended)
}

/// Whether the prose that is right `before` a value says that it is not the answer.
pub(super) fn lead_in_disowns(before: &str) -> bool {
    let mut lines = lines_before(before);
    let Some((sentence, has_ended)) = lines.next().map(last_sentence) else { return false };
    if has_ended {
        return sentence.calls_it_a_stand_in() || (sentence.is_a_label() && sentence.0.len() == 1);
    }
    // A value can be a few lines below an "Example" heading, after labels such as "Input:" and
    // "Output:".
    let heading = lines.find(|line| line.contains("# ") || line.ends_with(':'));
    let is_under_one =
        heading.map(last_sentence).is_some_and(|(it, _)| it.is_a_label() && it.has(STAND_INS));
    sentence.leads_into_a_stand_in() || (is_under_one && !sentence.has("answer final actual real"))
}

/// Whether only "or" or "and" stands between two values. If the first is an example, so is the
/// second.
pub(super) fn only_joins(between: &str) -> bool {
    between.len() <= REACH
        && lines_before(between)
            .flat_map(|line| Sentence::of(line).0)
            .all(|word| is_one_of("or and", &word))
}

/// Whether the prose right `after` a value says that it is not the answer, as "That was only an
/// example." does.
pub(super) fn sequel_disowns(after: &str) -> bool {
    let end = (0..=after.len().min(REACH)).rfind(|at| after.is_char_boundary(*at));
    let sentences = after[..end.unwrap_or(0)]
        .split(['{', '['])
        .take(1)
        .flat_map(str::lines)
        .flat_map(|line| line.split(SENTENCE_ENDS));
    let next = sentences.map(str::trim).find(|next| {
        next.contains(char::is_alphabetic) && !is_fence(next) && !next.starts_with('<')
    });
    // "Here is an example:" is about what comes after it.
    next.map(|next| (Sentence::of(next), next.ends_with(':'))).is_some_and(
        |(sentence, leads_on)| {
            let is_a_label = sentence.is_a_label() && sentence.has(STAND_INS);
            sentence.takes_it_back()
                || (!leads_on && (is_a_label || sentence.calls_it_a_stand_in()))
        },
    )
}

/// Whether the prose `before` a value introduces it without a colon, as "The answer is" does.
pub(super) fn announces(before: &str) -> bool {
    lines_before(before).next().map(last_sentence).is_some_and(|(sentence, _)| {
        sentence.ends_with("is are")
            && sentence.has("answer result results output json response here")
    })
}

pub(super) fn has_fence(line: &str) -> bool {
    line.contains("```") || line.contains("~~~")
}

pub(super) fn is_fence(line: &str) -> bool {
    let line = line.trim();
    has_fence(line) && line.trim_start_matches(['`', '~']).trim().chars().all(char::is_alphanumeric)
}
