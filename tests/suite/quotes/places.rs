//! Which occurrence a quote gets, and what that costs.

use serde_json::json;

use super::{Claims, about, decode, found, places};

#[test]
fn equal_quotes_take_their_occurrences_in_order() {
    let page = "A pays. B waits. A pays.";
    assert_eq!(
        places(page, &["A pays.", "B waits.", "A  pays."]),
        [(0..7, true), (8..16, false), (17..24, true)]
    );
    assert_eq!(places(page, &["A pays."]), [(0..7, true)]);
    assert_eq!(places(page, &["A pays."; 3]), [(0..7, true), (17..24, true), (17..24, true)]);
    assert_eq!(places(page, &["B waits."; 2]), [(8..16, false), (8..16, false)]);
}

#[test]
fn occurrences_count_however_they_are_spelled() {
    let page = "A **pay**s. A pa-\nys. A pays.";
    assert_eq!(places(page, &["A pays."; 3]), [(0..11, true), (12..21, true), (22..29, true)]);
    assert_eq!(places("A **pays** now", &["**pays**", "now"]), [(2..10, false), (11..14, false)]);
}

#[test]
fn a_part_of_a_word_is_no_occurrence() {
    assert_eq!(places("1000, then 100", &["100"]), [(11..14, false)]);
    assert_eq!(places("1,250 or 250.5 or 250.", &["250"]), [(18..21, false)]);
    assert_eq!(places("caf\u{e9} or cafe", &["cafe"]), [(9..13, false)]);
}

#[test]
fn quotes_that_hold_each_other_are_all_found() {
    let phrases = Vec::from_iter((1..200).map(|count| "a ".repeat(count)).chain(["b".into()]));
    let found = places(&("a ".repeat(20_000) + "b"), &phrases);
    assert_eq!(found[198..], [(0..397, true), (40_000..40_001, false)]);

    let words = Vec::from_iter((1..200).map(|length| "a".repeat(length)));
    let found = places(&format!("{} {}", "a".repeat(20_000), words.join(" ")), &words);
    assert_eq!(found[..2], [(20_001..20_002, false), (20_003..20_005, false)]);
}

#[test]
fn a_search_that_would_take_quadratic_time_gives_up_on_the_safe_side() {
    // Each `a` after the 2,000th ends a candidate that differs only in its first joint.
    let near_miss = format!("a-{}", "a ".repeat(2_000));
    let page = format!("{near_miss}b {}", "a ".repeat(20_000));
    assert_eq!(places(&page, &[&near_miss]), [(0..4_001, true)]);

    let request = about::<Claims>(&"a ".repeat(20_000));
    assert!(decode(&request, json!({"proofs": [near_miss]})).is_err());
}

#[test]
fn long_runs_of_marks_are_read_once() {
    for unit in ["[a](", "<a ", "&a", " `a ``", " *a", "~~a", "1,", "-$", "\u{301}", "a-\n", "1 "] {
        assert_eq!(found(&(unit.repeat(20_000) + "\n\n. end"), "end"), Some("end"), "{unit}");
    }
}
