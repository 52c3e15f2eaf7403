//! A quote is whole words and whole numbers.

use serde_json::json;

use super::{Claim, about, decode, found};
use crate::support::lines;

/// Checks that `token` is found, and that no shorter run of its characters is.
fn assert_indivisible(token: &str) {
    let page = format!("« {token} »");
    assert_eq!(found(&page, token), Some(token));
    for (at, _) in token.char_indices().skip(1) {
        for part in [format!("« {}", &token[..at]), format!("{} »", &token[at..])] {
            assert_eq!(found(&page, &part), None, "{part} of {token}");
        }
    }
}

#[test]
fn a_word_is_not_divided() {
    let words = "nonrefundable non-refundable non‑refundable can't can’t order_id R&D COVID-19 \
        невозвратный αδύνατο غيرقابل می\u{200c}خواهم अस्वीकार्य אי־אפשר 불가능 termi-\nnation \
        inter\u{ad}\nnational oﬃce m² 15mg 👩\u{200d}🔬";
    for word in words.split(' ') {
        assert_indivisible(word);
    }
}

#[test]
fn a_number_is_not_divided() {
    let numbers = "15|1,250,000.00|1.250.000,00|1 250|1\u{202f}250\u{a0}000,5|1'250|1’250|12,50,000|\
        3.141 592|.5|१२,५०,०००|١٬٢٥٠٫٥|۱۲۵۰|１，２５０．５|๑,๒๕๐|-5|−5.2|–5|+5|±0.5|-.5|-$5|−€ 5|-R$ 5|\
        -USD 5|1,250.00-|▲500|1/2|1⁄2|1 1/2|1½|1 ½|1e5|1.5e-3|1.5E+3|10²|10⁻³|10^-3|1.5 × 10³|10:30:15|\
        2030-01-05|10-20|三百五十|二〇三〇|1万5000|3.5亿|负五|三点五|百分之五|\
        1만 5000|1억 2000만|1万 5000|-Rs. 500|-kr 500|-zł500|− 5|10~20|10～20|10—20|,5|·5|1{,}250|1,250,\n000";
    for number in numbers.split('|') {
        assert_indivisible(number);
    }
}

#[test]
fn what_may_be_a_sign_is_not_left_out() {
    let amounts = "(1,250)|($1,250.00)|(1,250 )|(USD 5)|(USD500)|(1 250 €)|(5%)|（５００）|($1.2 million)|\
        (500 zł)|(1 250 руб.)|（1,250万円）|(1,250*)|(1,250\t)";
    amounts.split('|').for_each(assert_indivisible);
    let signs = "- |– |- $|- USD |-USD $|-руб. |-S/ |-   |(-) |(-)|EUR- |▲ |▼|± |残高ー|minus |Minus $|\
        negative\n|moins |Минус |ΜΕΙΟΝ |EKSİ |وسالب |零下|氷点下|マイナス|영하 ";
    for sign in signs.split('|') {
        let (page, amount) = (format!("« {sign}500 »"), format!("{sign}500"));
        assert_eq!((found(&page, "500"), found(&page, &amount)), (None, Some(&*amount)), "{page}");
    }
    for (page, quote) in [
        ("Balance - $500", "$500"),
        ("零下五度", "五度"),
        ("| 500 - |", "500"),
        ("500,00 €-", "500,00 €"),
        ("Balance     - 500", "500"),
        ("Balance\n– 500", "500"),
        ("Loss $(1,250)", "1,250"),
        ("Loss **(1,250)**", "1,250"),
        ("Loss (**1,250**)", "1,250"),
        ("Fee 500 −\nTax 3", "Fee 500"),
    ] {
        assert_eq!(found(page, quote), None, "{page}");
    }
}

#[test]
fn markup_and_scripts_without_spaces_hide_no_part() {
    for (page, quote) in [
        ("**non**refundable", "refundable"),
        ("non&shy;refundable", "refundable"),
        (r"order\_id", "id"),
        ("&minus;5", "5"),
        (r"\-5", "5"),
        ("-**5**", "5"),
        ("1&nbsp;250", "250"),
        ("**1**,250", "250"),
        ("<b>1</b>5 mg", "5 mg"),
        ("1<!-- -->5 mg", "5 mg"),
        ("10<sup>3</sup>", "10"),
        ("-\u{200e}5", "5"),
        ("-$5", "5"),
        ("Balance: − $5", "$5"),
        ("合计1250元", "250元"),
        ("合计三百\n五十元", "五十元"),
        ("合计100万元", "合计100"),
        ("温度-5度", "5度"),
        ("使用iPhone手机", "Phone手机"),
        ("ราคา๑๒๕บาท", "๒๕บาท"),
    ] {
        assert_eq!(found(page, quote), None, "{page}");
    }
}

#[test]
fn what_stands_beside_a_quote_is_no_part_of_it() {
    for (page, quote) in [
        ("It is 5.", "It is 5"),
        ("5, 6 and 7", "6"),
        ("Pay $5 (5%)", "5"),
        ("No.5", "5"),
        ("It is 500.¹ Next", "It is 500."),
        ("a,,5", "5"),
        ("Total.....5", "5"),
        ("Buy:\n- 5 apples", "5 apples"),
        ("Buy:\r\n  - $5 apples", "$5 apples"),
        ("> - 5 apples", "5 apples"),
        ("---\n5 apples", "5 apples"),
        ("One tablet (5 mg) daily", "5 mg"),
        ("thirty (30) days", "(30) days"),
        ("Terminus 5", "5"),
        ("-\t5 apples", "5 apples"),
        ("\u{feff}- 5 apples", "5 apples"),
        ("1. HIV: negative\n2. HBV: positive", "HIV: negative"),
        ("HIV: negative\n\n45 patients came.", "45 patients came."),
        ("HIV\tnegative\t2030-01-05", "2030-01-05"),
        ("See (RFC 822).", "RFC 822"),
        ("Plan - A 5 year term", "A 5 year term"),
        ("说明 - 一般情况", "一般情况"),
        ("コーヒー500円", "500円"),
        ("500 - paid", "500"),
        ("a | - | b", "-"),
        ("'due' now", "due"),
        ("due—now", "now"),
        ("in 2030 250 came", "250 came"),
        ("2030-01-05 100.00", "100.00"),
        ("62.50 158.00", "158.00"),
        ("1,250 3,000", "3,000"),
        ("5  100", "100"),
        ("5\n100", "100"),
        ("Fee 12.50-\nTax 3", "Fee 12.50-"),
        ("１２\n５０", "５０"),
        ("甲方应支付100元违约金", "支付100元"),
        ("温度-5度", "-5"),
        ("金额100\n二、付款", "金额100"),
        ("使用iPhone手机", "iPhone"),
        ("コンピューターシステムを使う", "システム"),
        ("ราคาสินค้า125บาท", "สินค้า125"),
        ("ကျေးဇူးတင်ပါတယ်", "ဇူးတင်"),
    ] {
        assert_eq!(found(page, quote), Some(quote), "{page}");
    }
}

#[test]
fn the_model_is_told_that_it_quoted_a_part() {
    let request = about::<Claim>("Take 15 mg of the well-known café blend.");
    let fault = |quote| {
        let error = decode(&request, json!({"proof": quote})).unwrap_err();
        lines(error.violations().unwrap()).concat()
    };
    for part in ["5 mg", "the well-", "-known", "ake"] {
        assert!(fault(part).contains("but begins or ends inside a word, a number"), "{part}");
    }
    for absent in ["-15 mg", "cafe"] {
        assert!(fault(absent).ends_with("but is not in it"), "{absent}");
    }
}
