use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use structout::StructuredOutput;

use crate::support::broken;

/// Whether `$value` passes the rules on a field of type `$ty`.
macro_rules! passes {
    ($ty:ty, $($rules:tt)*) => {{
        #[derive(StructuredOutput)]
        struct Holder {
            #[structout($($rules)*)]
            value: $ty,
        }
        |value: $ty| Holder { value }.validate().is_ok()
    }};
}

#[derive(Deserialize, StructuredOutput)]
#[serde(rename_all = "camelCase")]
#[structout(custom = total_is_the_sum)]
struct Invoice {
    items: Vec<Line>,
    #[serde(rename = "a/b~c")]
    #[structout(range(min = 0))]
    total: f64,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(rename_all = "camelCase")]
struct Line {
    #[structout(range(exclusive_min = 0), multiple_of = 0.01)]
    unit_price: f64,
    #[structout(length(min = 2, max = 3), pattern = "^[a-z]+$")]
    code: Option<Box<str>>,
}

fn total_is_the_sum(invoice: &Invoice) -> Result<(), String> {
    let sum: f64 = invoice.items.iter().map(|line| line.unit_price).sum();
    if sum == invoice.total { Ok(()) } else { Err(format!("the total must be {sum}")) }
}

#[test]
fn every_violation_is_reported_with_its_pointer_in_wire_names() {
    let line = |unit_price, code: Option<&str>| Line { unit_price, code: code.map(Into::into) };
    let invoice = Invoice { items: vec![line(1.0, None), line(-0.125, Some("ABCD"))], total: -1.0 };
    assert_eq!(
        broken(&invoice),
        [
            "/items/1/unitPrice range: must be greater than 0",
            "/items/1/unitPrice multiple_of: must be a multiple of 0.01",
            "/items/1/code length: must have at most 3 characters, but has 4",
            "/items/1/code pattern: must match the regular expression ^[a-z]+$",
            "/a~1b~0c range: must be at least 0",
            " custom: the total must be 0.875",
        ]
    );
}

#[test]
fn integers_compare_exactly_at_every_width() {
    let past_doubles = passes!(u64, range(max = 9_007_199_254_740_992));
    assert!(past_doubles(1 << 53) && !past_doubles((1 << 53) + 1));
    let widest = passes!(u128, range(exclusive_min = u128::MAX - 1));
    assert!(widest(u128::MAX) && !widest(u128::MAX - 1));
    let lowest = passes!(i128, range(exclusive_min = i128::MIN), multiple_of = 2);
    assert!(lowest(i128::MIN + 2) && !lowest(i128::MIN) && !lowest(-1));
    let step = passes!(u64, multiple_of = 3);
    assert!(step(u64::MAX) && !step(u64::MAX - 1));
}

#[test]
fn bounds_can_be_named_constants_of_any_type() {
    const LOW: i8 = -3;
    const HIGH: f32 = 0.1;
    const LONGEST: u16 = 2;
    let within = passes!(f64, range(min = LOW, max = HIGH));
    assert!(within(-3.0) && within(0.1) && !within(0.100_000_001));
    let short = passes!(&'static str, length(max = LONGEST * 2));
    assert!(short("abcd") && !short("abcde"));
}

#[test]
fn decimal_steps_hold_for_every_cent() {
    let (double, single) = (passes!(f64, multiple_of = 0.01), passes!(f32, multiple_of = 0.01));
    for cents in (0..20_000).chain(99_999_999_000..99_999_999_100u64) {
        let text = format!("-{}.{:02}", cents / 100, cents % 100);
        assert!(double(text.parse().unwrap()), "{text}");
        assert!(!double(format!("{text}5").parse().unwrap()), "{text}5");
        assert!(cents > 20_000 || single(text.parse().unwrap()), "{text}");
    }
    assert!(double(1e300) && !double(1e-300) && !double(0.1 + 0.2) && !single(0.015));
}

#[test]
fn an_f32_meets_a_bound_that_is_written_the_same() {
    assert!(passes!(f32, range(min = 0.1, max = 0.1))(0.1));
    assert!(!passes!(f32, range(exclusive_min = 0.1))(0.1));
}

#[test]
fn nan_passes_no_numeric_rule() {
    assert!(!passes!(f64, range(min = 0))(f64::NAN));
    assert!(!passes!(f32, range(exclusive_max = 0))(f32::NAN));
    assert!(!passes!(f64, multiple_of = 1)(f64::NAN));
    assert!(!passes!(f64, multiple_of = 1)(f64::INFINITY));
}

#[test]
fn length_counts_code_points() {
    let two = passes!(&'static str, length(min = 2, max = 2));
    assert!(two("ab") && two("🦀🦀") && two("e\u{301}"));
    assert!(!two("🦀") && !two("abc") && !two(""));
}

#[test]
fn patterns_mean_what_they_do_in_json_schema() {
    let digits = passes!(&'static str, pattern = r"^\d+$");
    assert!(digits("123") && !digits("١٢٣") && !digits("123\n"));
    assert!(!passes!(&'static str, pattern = r"^\w+$")("é"));
    assert!(passes!(&'static str, pattern = "b")("abc"));
    let any = passes!(&'static str, pattern = "^.$");
    assert!(any("🦀") && !any("\r") && !any("\u{2028}"));
    let space = passes!(&'static str, pattern = r"^\s$");
    assert!(space("\u{feff}") && !space("\u{85}"));
    assert!(passes!(&'static str, pattern = r"\bcat\b")("écat"));
    let dashed = passes!(&'static str, pattern = r"^[\w.-]+$");
    assert!(dashed("a-b.c") && !dashed("a/b"));
    let from_dash = passes!(&'static str, pattern = r"^[--9][^--/]\[--$");
    assert!(from_dash("5a[--") && from_dash("-0[--") && !from_dash("aa[--") && !from_dash("5.[--"));
}

#[test]
fn a_pattern_too_large_for_a_table_is_still_checked() {
    let passes = passes!(String, pattern = "a[ab]{24}$");
    assert!(passes(format!("bba{}", "b".repeat(24))) && !passes("b".repeat(30)));
}

#[test]
fn formats_take_their_standard_and_nothing_else() {
    macro_rules! format_takes {
        ($name:literal, $good:expr, $bad:expr) => {
            let passes = passes!(&'static str, format = $name);
            $good.into_iter().for_each(|text| assert!(passes(text), "{text} is a {}", $name));
            $bad.into_iter()
                .chain(["", "é"])
                .for_each(|text| assert!(!passes(text), "{text} is no {}", $name));
        };
    }
    format_takes!(
        "date",
        ["2024-02-29", "2000-02-29"],
        ["2023-02-29", "1900-02-29", "2024-13-01", "2024-1-01", "2024-04-31", "+024-01-01"]
    );
    format_takes!(
        "time",
        ["09:30:00Z", "09:30:00.125-08:00", "15:59:60-08:00"],
        ["09:30:00", "24:00:00Z", "09:30Z", "12:00:60Z", "09:30:00.Z", "09:30:00+24:00"]
    );
    format_takes!(
        "date-time",
        ["2025-03-14T09:30:00Z", "2025-03-14t09:30:00z"],
        ["2025-03-14 09:30:00Z", "2025-03-14T09:30:00", "2025-03-14"]
    );
    format_takes!(
        "duration",
        ["P3DT4H", "PT1M", "P2W", "P1Y2M3D"],
        ["P", "PT", "P1H", "P1D2Y", "P1W1D", "3D", "P1"]
    );
    format_takes!(
        "email",
        ["a@example.com", "a.b+c@example.co.uk"],
        ["a", "a@", "a b@example.com", "A <a@example.com>"]
    );
    format_takes!("hostname", ["example.com", "a-1"], ["-a.com", "a..com", "a_b.com"]);
    format_takes!(
        "uri",
        ["https://example.com/a?b#c", "urn:isbn:1"],
        ["/relative", "https://example.com/a b"]
    );
    format_takes!("ipv4", ["192.0.2.1"], ["192.0.2", "192.0.2.256", "192.0.2.01"]);
    format_takes!("ipv6", ["2001:db8::1"], ["2001:db8:::1", "192.0.2.1"]);
    format_takes!(
        "uuid",
        ["123e4567-E89B-12d3-a456-426614174000"],
        ["123e4567e89b12d3a456426614174000"]
    );
}

#[test]
fn unique_compares_as_json_does_and_needs_no_other_trait() {
    #[derive(StructuredOutput)]
    enum Part {
        Empty,
        Size(f64),
        Pair { left: Option<String>, right: Option<String> },
    }
    #[derive(StructuredOutput)]
    struct Parts {
        #[structout(unique)]
        parts: Vec<Part>,
    }
    let text = || Some("a".to_owned());
    let mut parts = vec![
        Part::Empty,
        Part::Size(0.0),
        Part::Pair { left: text(), right: None },
        Part::Pair { left: None, right: text() },
    ];
    parts.push(Part::Size(-0.0));
    assert_eq!(
        broken(&Parts { parts }),
        ["/parts unique: must have unique items, but item 4 repeats item 1"]
    );
}

#[test]
fn inner_rules_nest_and_see_through_options() {
    fn is_even(value: &u8) -> Result<(), &'static str> {
        if value.is_multiple_of(2) { Ok(()) } else { Err("must be even") }
    }
    #[derive(StructuredOutput)]
    struct Grid {
        #[structout(length(max = 1), inner(length(min = 1), inner(range(max = 9), custom = is_even)))]
        rows: Option<Vec<Vec<Option<u8>>>>,
    }
    assert_eq!(
        broken(&Grid { rows: Some(vec![vec![], vec![None, Some(11)]]) }),
        [
            "/rows length: must have at most 1 item, but has 2",
            "/rows/0 length: must have at least 1 item, but has 0",
            "/rows/1/1 range: must be at most 9",
            "/rows/1/1 custom: must be even",
        ]
    );
}

#[test]
fn a_custom_function_takes_the_field_or_what_it_holds() {
    fn is_given(value: &Option<String>) -> Result<(), &'static str> {
        value.as_ref().map(drop).ok_or("must be given")
    }
    fn is_lowercase(value: &str) -> Result<(), &'static str> {
        if value == value.to_lowercase() { Ok(()) } else { Err("must be lowercase") }
    }
    #[derive(StructuredOutput)]
    struct User {
        #[structout(custom = is_given, custom = is_lowercase)]
        name: Option<String>,
    }
    assert_eq!(broken(&User { name: None }), ["/name custom: must be given"]);
    assert_eq!(broken(&User { name: Some("A".into()) }), ["/name custom: must be lowercase"]);
}

#[derive(StructuredOutput)]
struct Percent(#[structout(range(max = 100))] u8);

#[test]
fn a_newtype_has_its_own_rules_and_those_of_its_field() {
    #[derive(StructuredOutput)]
    struct Discount {
        #[structout(multiple_of = 5)]
        rate: Percent,
    }
    assert_eq!(
        broken(&Discount { rate: Percent(101) }),
        ["/rate range: must be at most 100", "/rate multiple_of: must be a multiple of 5"]
    );
}

#[test]
fn pointers_follow_each_kind_of_tag() {
    #[derive(StructuredOutput)]
    enum External {
        Rate(Percent),
    }
    #[derive(StructuredOutput)]
    #[serde(tag = "kind")]
    enum Internal {
        Rate { of: Percent },
    }
    #[derive(StructuredOutput)]
    #[serde(tag = "kind", content = "body")]
    enum Adjacent {
        #[structout(reshape)]
        Rate(bool, Percent),
    }
    #[derive(StructuredOutput)]
    struct All {
        external: External,
        #[serde(flatten)]
        internal: Internal,
        adjacent: Adjacent,
    }
    let all = All {
        external: External::Rate(Percent(101)),
        internal: Internal::Rate { of: Percent(101) },
        adjacent: Adjacent::Rate(true, Percent(101)),
    };
    let violations = all.validate().unwrap_err();
    let pointers: Vec<_> = violations.iter().map(|violation| violation.pointer()).collect();
    assert_eq!(pointers, ["/external/Rate", "/of", "/adjacent/body/1"]);
}

#[test]
fn a_maps_violations_are_under_its_keys_in_a_fixed_order() {
    #[derive(StructuredOutput)]
    struct Scores {
        #[structout(reshape, inner(range(max = 5)))]
        by_name: HashMap<String, u8>,
        #[structout(reshape)]
        by_year: BTreeMap<u16, Percent>,
    }
    let scores = Scores {
        by_name: ["c", "a", "b"].map(|name| (name.to_owned(), 6)).into(),
        by_year: [(2020, Percent(101))].into(),
    };
    let violations = scores.validate().unwrap_err();
    let pointers: Vec<_> = violations.iter().map(|violation| violation.pointer()).collect();
    assert_eq!(pointers, ["/by_name/a", "/by_name/b", "/by_name/c", "/by_year/2020"]);
}
