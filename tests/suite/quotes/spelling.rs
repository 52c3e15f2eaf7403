//! Which differences between a quote and its source are forgiven.

use super::found;

#[test]
fn what_changes_in_copying_is_forgiven() {
    for (original, quote) in [
        ("Total: \r\n\t 12.50", "Total: 12.50"),
        ("Total: 12.50", "  Total:\n12.50\n"),
        ("12\u{a0}500\u{202f}€", "12 500 €"),
        ("“it’s due”", "\"it's due\""),
        ("\"it's due\"", "„it’s due“"),
        ("caf\u{e9} Å", "cafe\u{301} A\u{30a}"),
        ("cafe\u{301}", "caf\u{e9}"),
        ("q\u{307}\u{323}", "q\u{323}\u{307}"),
        ("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", "한글"),
        ("ofﬁce", "office"),
        ("inter\u{ad}\nnational zero\u{200b}width", "international zerowidth"),
        ("well-\nknown", "well-known"),
        ("well-\nknown", "well- known"),
        ("INV-\r\n2041, 10\u{2010}\nyear", "INV-2041, 10-year"),
        ("他说\n“合计\n100元”", "他说“合计100元”"),
        ("甲\n乙", "甲 乙"),
        ("שלום\u{200f} 12", "שלום 12"),
        ("ﻻ １２．５％", "لا 12.5%"),
        ("termi-\nnation", "termination"),
        ("termi¬\nnation", "termination"),
        ("termi\u{2}nation", "termination"),
        ("مـــرحبا", "مرحبا"),
        ("10 \u{2212} 5", "10 - 5"),
        ("пере- \r\n  вод", "перевод"),
        ("well-\nknown termi-\nnation", "well-known termination"),
        ("10 \u{b5}g", "10 \u{3bc}g"),
        ("10 \u{3bc}g", "10 \u{b5}g"),
        ("5 \u{2126}, 20 ℃", "5 \u{3a9}, 20 °C"),
        ("\u{2212}5.2", "-5.2"),
        ("10–20", "10-20"),
        ("1⁄2", "1/2"),
        ("\u{2f08}\u{2f1d}", "人口"),
        ("（注）\n（甲）", "(注)(甲)"),
        ("合計\n金額は１２円", "合計金額は12円"),
    ] {
        for (before, after) in [("", ""), ("“É”  ", "  …"), ("\u{feff}x\r\n", "\r\n")] {
            assert_eq!(
                found(&[before, original, after].concat(), quote),
                Some(original),
                "{quote}"
            );
        }
    }
}

#[test]
fn what_changes_the_meaning_is_not() {
    for (page, quote) in [
        ("Total 12.50", "total 12.50"),
        ("Total 12.50", "Total 12,50"),
        ("Total 12.50", "Total 12.50."),
        ("12 50", "1250"),
        ("1250", "12 50"),
        ("the rapist", "therapist"),
        ("10² m", "102 m"),
        ("1½", "11⁄2"),
        ("5 - 3", "5 -3"),
        ("re-sign", "resign"),
        ("resign", "re-sign"),
        ("re- sign", "resign"),
        ("10-\n20", "1020"),
        ("INV-\n2041", "INV2041"),
        ("１２\n５０", "1250"),
        ("5", "-5"),
        ("yes—no", "yes-no"),
        ("10 mg", "10 µg"),
        ("caf\u{e9}", "cafe"),
        ("cafe\u{301}", "cafe"),
        ("cafe\u{301}", "\u{301}"),
        ("한", "하"),
        ("6′ tall", "6″ tall"),
        ("it is not due", "it is … due"),
        ("pre- and post-war", "pre-and post-war"),
        ("re-sign", "re- sign"),
        ("二 十", "二十"),
        ("5 -\n3", "5 -3"),
        ("a\u{200d}b", "\u{200d}"),
        ("a b", ""),
        ("a b", " \n"),
        ("a\u{200b}b", "\u{200b}"),
        ("", "a"),
    ] {
        assert_eq!(found(page, quote), None, "{quote}");
    }
}

#[test]
fn a_quote_may_keep_or_drop_markup() {
    for (original, quote) in [
        ("Total: **$1,200** due", "Total: $1,200 due"),
        ("a *b* _c_ __d__ ***e*** f", "a b c d e f"),
        ("a ***b** c* **d *e*** f", "a b c d e f"),
        ("is **non**refundable", "is nonrefundable"),
        ("请**注意：**付款", "请注意：付款"),
        ("a **b\nc** d", "a b c d"),
        ("call `a*b*c` or ``x`y`` now", "call a*b*c or x`y now"),
        ("call `__init__` now", "call __init__ now"),
        ("see [the *terms*](https://a.example/b_(c) \"Terms\") now", "see the terms now"),
        ("a ![logo](logo.png) b", "a logo b"),
        ("at <https://a.example> now", "at https://a.example now"),
        (r"order\_id is 1\.5 \*a\* b", "order_id is 1.5 *a* b"),
        ("a\\\nb", "a b"),
        ("AT&amp;T", "AT&T"),
        ("caf&eacute; &#8364;&nbsp;5 &#x3c;b&gt; x", "café € 5 <b> x"),
        ("a &amp;lt; b", "a &lt; b"),
        ("a <b>b</b><br/>c <a href=\"x\">d</a> e", "a b c d e"),
        ("a\n\n## Fees\nb", "a Fees b"),
        ("a **b** AT&amp;T", "a **b** AT&T"),
    ] {
        let page = format!("Before. {original} After.");
        assert_eq!(found(&page, quote), Some(original), "{quote}");
        assert_eq!(found(&page, original), Some(original));
    }
    assert_eq!(found("> a\n> b", "a b"), Some("a\n> b"));
    assert_eq!(found("a [b][1] c\n\n[1]: https://a.example", "a b c"), Some("a [b][1] c"));
    assert_eq!(found("Total: **$1,200** due", "$1,200"), Some("$1,200"));
    assert_eq!(found("[b](https://a.example)", "https://a.example"), Some("https://a.example"));
    assert_eq!(found("Pay ~~$5~~ $4", "~~$5~~ $4"), Some("~~$5~~ $4"));
    assert_eq!(found("Pay ~~$5~~ $4", "$4"), Some("$4"));
}

#[test]
fn what_only_looks_like_markup_stays() {
    for (page, quote) in [
        ("2*3", "23"),
        ("2*3*4", "234"),
        ("**2**3", "23"),
        ("a*b*c", "abc"),
        ("长*宽*高", "长宽高"),
        ("2 * 3 * 4", "2 3 4"),
        ("(a)*(b)*(c)", "(a)(b)(c)"),
        ("x**2 + y**2", "x2 + y2"),
        ("f(*a, **b)", "f(a, b)"),
        ("snake_case_name", "snakecasename"),
        ("*a\n\nb* c", "a b c"),
        ("****1234 5678****x", "1234 5678x"),
        ("1`250`000", "1250000"),
        ("rows[0](x)", "rows0"),
        ("5[1](#note)", "51"),
        ("5.[1](#note)", "5.1"),
        ("a [1][2] b", "a 1 b"),
        ("a [fee](not included) b", "a fee b"),
        ("10<sup>2</sup>", "102"),
        ("x<a and y>5", "x5"),
        ("dose\n> 5 mg", "dose 5 mg"),
        (r"C:\new", "C:new"),
        ("a &amp; b", "amp"),
        ("a &amp;lt; b", "a < b"),
        ("see the terms", "see [the terms](https://made-up.example)"),
        ("is ~~not~~ due", "is not due"),
        ("is ~~not~~ due", "is due"),
        ("Pay ~~$5 now~~ $4", "$5"),
        ("Pay <del>5 &amp; 6</del> 4", "6"),
        ("is <s>not</s> due", "is not due"),
        ("is <span style=\"text-decoration: line-through\">not</span> due", "is not due"),
    ] {
        assert_eq!(found(page, quote), None, "{page}");
        assert_eq!(found(page, page), Some(page));
    }
}
