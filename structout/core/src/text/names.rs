//! The one way in which a written name is matched with a known one. The readers and the
//! compile-time checks share it, so it has a table of its own: `char`'s case methods are not const.

use crate::text::each;

/// How alike two names are, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Exact,
    /// They differ by letter case.
    Case,
    /// They differ by separators too, as `unit_price` and `Unit Price` do.
    Spacing,
}

pub enum Match<T> {
    One(T),
    Several,
    None,
}

impl<T> Match<T> {
    pub fn one(self) -> Option<T> {
        if let Self::One(found) = self { Some(found) } else { None }
    }
}

/// Finds the known name that is most like `written`, among those that are at least as alike as
/// `loosest`.
#[inline]
pub fn find<'a, T: PartialEq>(
    known: impl Iterator<Item = (&'a str, T)> + Clone,
    written: &str,
    loosest: Likeness,
) -> Match<T> {
    for likeness in [Likeness::Exact, Likeness::Case, Likeness::Spacing] {
        let mut alike = known.clone().filter(|(name, _)| is_like(name, written, likeness));
        if let Some((_, first)) = alike.next() {
            let is_alone = likeness == Likeness::Exact || alike.all(|(_, other)| other == first);
            return if is_alone { Match::One(first) } else { Match::Several };
        }
        if likeness == loosest {
            break;
        }
    }
    Match::None
}

#[inline]
pub fn is_like(a: &str, b: &str, likeness: Likeness) -> bool {
    match likeness {
        Likeness::Exact => a == b,
        Likeness::Case => same_but_for_case(a, b),
        Likeness::Spacing => letters(a, likeness).eq(letters(b, likeness)),
    }
}

/// What is left of a name when all that `likeness` overlooks is taken away.
pub fn letters(name: &str, likeness: Likeness) -> impl Iterator<Item = char> {
    let mut folded = Folded::of(name);
    std::iter::from_fn(move || folded.next())
        .filter(move |letter| likeness != Likeness::Spacing || letter.is_alphanumeric())
}

pub const fn same_but_for_case(a: &str, b: &str) -> bool {
    let mut a = Folded::of(a);
    let mut b = Folded::of(b);
    loop {
        match (a.next(), b.next()) {
            (Some(x), Some(y)) if x == y => {}
            (None, None) => return true,
            _ => return false,
        }
    }
}

/// The letters of a name in lower case.
struct Folded<'a> {
    rest: &'a [u8],
    /// The last letter was `ß`, which folds to `ss` because its upper case is `SS`, and the second
    /// `s` is still to come.
    owes_an_s: bool,
}

impl<'a> Folded<'a> {
    #[inline]
    const fn of(name: &'a str) -> Self {
        Self { rest: name.as_bytes(), owes_an_s: false }
    }

    #[inline]
    const fn next(&mut self) -> Option<char> {
        if self.owes_an_s {
            self.owes_an_s = false;
            return Some('s');
        }
        let [first, rest @ ..] = self.rest else { return None };
        self.rest = rest;
        if first.is_ascii() {
            return Some(first.to_ascii_lowercase() as char);
        }
        let mut code = (*first & 0x7f >> first.leading_ones()) as u32;
        while let [byte @ 0x80..0xc0, rest @ ..] = self.rest {
            code = code << 6 | (*byte & 0x3f) as u32;
            self.rest = rest;
        }
        self.owes_an_s = matches!(code, 0xdf | 0x1e9e);
        char::from_u32(if self.owes_an_s { 's' as u32 } else { lower(code) })
    }
}

/// The capitals of Latin, Greek, Cyrillic, Armenian and Georgian. A row has the first and the last
/// capital of a run, and the small letter of the first. If that small letter is the next code
/// point, capitals and small letters alternate through the run.
#[rustfmt::skip]
const CAPITALS: &[[u32; 3]] = &[
    [0xc0, 0xd6, 0xe0], [0xd8, 0xde, 0xf8], [0x100, 0x12e, 0x101], [0x131, 0x131, 0x69],
    [0x132, 0x136, 0x133], [0x139, 0x147, 0x13a], [0x14a, 0x176, 0x14b], [0x178, 0x178, 0xff],
    [0x179, 0x17d, 0x17a], [0x18f, 0x18f, 0x259], [0x1a0, 0x1a4, 0x1a1], [0x1af, 0x1af, 0x1b0],
    [0x1cd, 0x1db, 0x1ce], [0x1de, 0x1ee, 0x1df], [0x1f8, 0x21e, 0x1f9], [0x222, 0x232, 0x223],
    [0x386, 0x386, 0x3ac], [0x388, 0x38a, 0x3ad], [0x38c, 0x38c, 0x3cc], [0x38e, 0x38f, 0x3cd],
    [0x391, 0x3a1, 0x3b1], [0x3a3, 0x3ab, 0x3c3], [0x3c2, 0x3c2, 0x3c3], [0x400, 0x40f, 0x450],
    [0x410, 0x42f, 0x430], [0x460, 0x480, 0x461], [0x48a, 0x4be, 0x48b], [0x4c1, 0x4cd, 0x4c2],
    [0x4d0, 0x52e, 0x4d1], [0x531, 0x556, 0x561], [0x1c90, 0x1cba, 0x10d0],
    [0x1e00, 0x1e94, 0x1e01], [0x1ea0, 0x1efe, 0x1ea1], [0xff21, 0xff3a, 0xff41],
];

const fn lower(code: u32) -> u32 {
    each!(run in CAPITALS => {
        let [first, last, small] = *run;
        if first <= code && code <= last && (small != first + 1 || (code - first).is_multiple_of(2)) {
            return small + (code - first);
        }
    });
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How the derive groups names before the checks compare them. The table must not join two
    /// names that this keeps apart.
    fn by_unicode(text: &str) -> String {
        text.to_uppercase().to_lowercase()
    }

    #[test]
    fn the_table_joins_only_what_unicode_does() {
        for letter in ('\0'..=char::MAX).filter(|letter| *letter != 'ẞ').map(String::from) {
            let folded: String = letters(&letter, Likeness::Case).collect();
            assert_eq!(by_unicode(&folded), by_unicode(&letter), "{letter}");
        }
    }

    #[test]
    fn words_of_many_languages_match_their_capitals() {
        for word in [
            "été",
            "straße",
            "żółć",
            "příliš",
            "şığ",
            "științǎ",
            "đường",
            "ὁδός",
            "ёлка",
            "їжак",
            "қазақ",
            "հայ",
            "ქართ",
        ] {
            let is_in_the_table = word != "ὁδός";
            assert_eq!(same_but_for_case(word, &word.to_uppercase()), is_in_the_table, "{word}");
        }
        assert!(same_but_for_case("οδός", "ΟΔΌΣ") && !same_but_for_case("é", "e"));
    }
}
