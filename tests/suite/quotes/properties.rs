//! Seeded texts, in which the place of every true quote is known.

use super::{found, places};
use crate::support::Random;

/// A token as a converter wrote it, as a model copies it, and an end of it that is not a token.
const TOKENS: [(&str, &str, &str); 12] = [
    ("termi-\nnation", "termination", "nation"),
    ("non-\nrefundable", "non-refundable", "refundable"),
    ("can’t", "can't", "t"),
    ("AT&amp;T", "AT&T", "T"),
    ("order\\_id", "order_id", "id"),
    ("cafe\u{301}s", "cafés", "és"),
    ("невозможно", "невозможно", "возможно"),
    ("\u{2212}$1,250.00", "-$1,250.00", "$1,250.00"),
    ("$1\u{a0}250.75", "$1 250.75", "250.75"),
    ("١٬٢٥٠٫٥", "١٬٢٥٠٫٥", "٢٥٠٫٥"),
    ("合计三百五十元", "合计三百五十元", "五十元"),
    ("１５\u{b5}g", "15\u{3bc}g", "5\u{3bc}g"),
];
const MARKS: [(&str, &str); 6] =
    [("", ""), ("", ""), ("**", "**"), ("_", "_"), ("[", "](a.example)"), ("<i>", "</i>")];

#[test]
fn every_run_of_tokens_is_found_in_order_and_no_part_of_one_is() {
    let mut random = Random(0x5eed_0024);
    for _ in 0..300 {
        let mut page = String::new();
        let mut tokens = Vec::new();
        let mut spans = Vec::new();
        for _ in 0..12 {
            let (written, copied, part) = random.pick(&TOKENS);
            let (opening, closing) = random.pick(&MARKS);
            page.push_str(opening);
            spans.push(page.len()..page.len() + written.len());
            page.extend([written, closing, random.pick(&[" ", "  ", "\n", "\r\n\r\n"])]);
            tokens.push((copied, part));
        }
        let length = 1 + random.below(3);
        let first = random.below(tokens.len() - length);
        let run = &tokens[first..first + length];
        let starts = (0..=tokens.len() - length).filter(|at| tokens[*at..].starts_with(run));
        let ranges = Vec::from_iter(starts.map(|at| spans[at].start..spans[at + length - 1].end));
        let expected = Vec::from_iter(ranges.iter().map(|range| (range.clone(), ranges.len() > 1)));

        let mut words = Vec::from_iter(run.iter().map(|(copied, _)| *copied));
        assert_eq!(places(&page, &vec![words.join(" "); ranges.len()]), expected, "{page:?}");
        words[0] = run[0].1;
        assert_eq!(found(&page, &words.join(" ")), None, "{page:?}");
    }
}

#[test]
fn any_text_quotes_itself_and_no_part_gets_other_digits() {
    let pieces = "a|b|é|1|250|万|甲|\u{301}|\u{ad}|\u{200d}|\u{fe0f}|ﬁ| | |\n|\n\n|-|−|.|,|$|*|**|_|`|~~|\\|[|]|\
        ](x)|(|)|<b>|</b>|<br>|<s>|</s>|<a@b>|&amp;|&nbsp;|# |> |!";
    let pieces = Vec::from_iter(pieces.split('|'));
    let digits = |text: &str| text.matches(|it: char| it.is_ascii_digit()).collect::<String>();
    let mut random = Random(0x5eed_0025);
    for _ in 0..1_000 {
        let middle = Vec::from_iter((0..random.below(14)).map(|_| random.pick(&pieces)));
        let page = format!("x {} y", middle.concat());
        assert_eq!(found(&page, &page), Some(&*page));

        let start = random.below(middle.len() + 1);
        let part = middle[start..start + random.below(middle.len() - start + 1)].concat();
        if let Some(place) = found(&page, &part) {
            assert_eq!(digits(place), digits(&part), "{part:?} in {page:?}");
        }
    }
}
