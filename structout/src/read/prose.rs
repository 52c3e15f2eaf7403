//! What the punctuation of a reply's prose shows: where a sentence ends, and what is still open.

use std::collections::BTreeSet;

const COLONS: [char; 2] = [':', '：'];
const SENTENCE_ENDS: [char; 14] =
    ['.', '!', '?', '。', '！', '？', '؟', '۔', '।', '॥', '։', '።', '။', '។'];

/// Each set has the marks that open and close one kind of quotation.
const QUOTATION_MARKS: [&str; 8] = ["\"", "„“”", "'‚‘’", "«»", "‹›", "「」", "『』", "《》"];

/// What the prose before a candidate has left open.
#[derive(Default)]
pub(super) struct Prose {
    /// How many characters it has, not counting white space.
    pub(super) length: usize,
    pub(super) is_in_a_sentence: bool,
    /// It has a colon or a heading, after which a quotation needs no marks.
    pub(super) has_introduction: bool,
    /// The mark and the length of each code fence that is open.
    fences: Vec<(char, usize)>,
    is_in_quotes: [bool; QUOTATION_MARKS.len()],
    /// The tags that end a line and have not been closed.
    open_tags: BTreeSet<String>,
}

impl Prose {
    pub(super) fn add(&mut self, text: &str, is_a_frame: impl Fn(&str) -> bool) {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            self.length += line.chars().filter(|letter| !letter.is_whitespace()).count();
            self.follow_fences(line);
            if !self.fences.is_empty() {
                continue;
            }
            let closes_an_element = line.rsplit_once('<').is_some_and(|(before, tag)| {
                tag.starts_with('/')
                    && tag.ends_with('>')
                    && (before.is_empty() || line.starts_with('<'))
            });
            self.is_in_a_sentence = !ends_a_sentence(line) && !closes_an_element;
            self.has_introduction |= line.trim_start_matches('#').starts_with(' ')
                || line.contains('：')
                || line.split_whitespace().any(|word| ends_in(word, &COLONS));
            for (closed, _) in line.split("</").skip(1).filter_map(|tag| tag.split_once('>')) {
                self.open_tags.remove(closed.trim());
            }
            self.open_tags.extend(opened_tag(line).filter(|it| !is_a_frame(it)).map(str::to_owned));
            self.follow_quotation_marks(line);
        }
    }

    /// A fence is closed only by its own mark, at least as long. One with a label opens another, as a
    /// model may nest fences although Markdown does not.
    fn follow_fences(&mut self, mut line: &str) {
        let outer = self.fences.len();
        while let Some(start) = line.find(['`', '~']) {
            let mark = char::from(line.as_bytes()[start]);
            let rest = line[start..].trim_start_matches(mark);
            let length = line.len() - start - rest.len();
            let is_whole_line = start == 0 && rest.is_empty();
            line = rest;
            match self.fences.last() {
                _ if length < 3 => {}
                Some(&(open, shortest)) if mark != open || length < shortest => {}
                Some(_) if is_whole_line || self.fences.len() > outer => _ = self.fences.pop(),
                _ => self.fences.push((mark, length)),
            }
        }
    }

    fn follow_quotation_marks(&mut self, line: &str) {
        let mut previous = ' ';
        let mut letters = line.chars().peekable();
        while let Some(letter) = letters.next() {
            if let Some(kind) = QUOTATION_MARKS.iter().position(|marks| marks.contains(letter)) {
                let next = letters.peek().copied().unwrap_or(' ');
                let is_open = &mut self.is_in_quotes[kind];
                *is_open = match *is_open {
                    true => is_in_a_spaced_word(previous) && is_in_a_spaced_word(next),
                    false => can_open(previous, letter, next),
                };
            }
            previous = letter;
        }
    }

    pub(super) fn is_in_a_quotation(&self) -> bool {
        !self.fences.is_empty() || self.is_in_quotes.contains(&true) || !self.open_tags.is_empty()
    }
}

/// Whether `letter` is from a script in which a quotation never begins in the middle of a word.
fn is_in_a_spaced_word(letter: char) -> bool {
    const FIRST_EAST_ASIAN: char = '\u{2e80}';
    letter.is_alphanumeric() && letter < FIRST_EAST_ASIAN
}

/// Whether `mark` can begin a quotation, as those in `27"`, `` `id`'s `` and `Home › Billing` cannot.
fn can_open(previous: char, mark: char, next: char) -> bool {
    let is_an_arrow = matches!(mark, '»' | '›') && next.is_whitespace();
    let is_an_apostrophe = matches!(mark, '\'' | '’') && matches!(previous, '`' | ')' | ']');
    !is_in_a_spaced_word(previous) && !is_an_arrow && !is_an_apostrophe
}

/// The name of the opening tag that ends `line`, as `Vec<u8>` and `<ann@example.com>` are not.
fn opened_tag(line: &str) -> Option<&str> {
    let (before, inside) = line.strip_suffix('>')?.rsplit_once('<')?;
    let name = inside.split_whitespace().next()?;
    let is_a_name = name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    (is_a_name && !inside.ends_with('/') && !before.ends_with(is_in_a_spaced_word)).then_some(name)
}

/// Whether `text` ends in a colon, or ends a sentence.
pub(super) fn ends_a_clause(text: &str) -> bool {
    ends_in(text, &COLONS) || ends_a_sentence(text)
}

/// Whether `text` ends a sentence, and not an abbreviation such as `z. B.` or `e.g.`.
fn ends_a_sentence(text: &str) -> bool {
    let last_word = text.trim_end().strip_suffix('.').and_then(|it| it.rsplit([' ', '.']).next());
    let is_abbreviated = last_word.is_some_and(|word| {
        let is_cased = |letter: char| letter.is_lowercase() || letter.is_uppercase();
        word.strip_prefix(is_cased) == Some("")
    });
    ends_in(text, &SENTENCE_ENDS) && !is_abbreviated
}

/// Whether `text`, which follows a candidate, cannot be the rest of a sentence about it. In a script
/// with no capitals, only a blank line shows that.
pub(super) fn begins_anew(text: &str) -> bool {
    let words = text.trim_start();
    let follows_a_blank_line = text[..text.len() - words.len()].matches('\n').count() > 1;
    match words.chars().next() {
        Some(first) if first.is_alphabetic() => {
            first.is_uppercase() || (follows_a_blank_line && !first.is_lowercase())
        }
        _ => !words.starts_with([',', ';', '，', '、']),
    }
}

/// Whether `text` ends in one of `marks`, apart from Markdown's emphasis and closing marks.
fn ends_in(text: &str, marks: &[char]) -> bool {
    text.trim_end().trim_end_matches(['*', '_', ')', '）', '"', '”', '」']).ends_with(marks)
}
