use std::panic::catch_unwind;

use serde_json::json;
use structout::ErrorKind;
use structout::eval::{Comparison, Report};

use super::{Bill, report};

/// A sample for each letter, which is right for `+`.
async fn run(marks: &str) -> Report {
    let expected = vec![json!({"vendor": "+"}); marks.len()];
    report::<Bill>(&expected, &Vec::from_iter(marks.chars().map(|it| json!({"vendor": it})))).await
}

async fn compare(before: &str, after: &str) -> Comparison {
    run(after).await.compare(&run(before).await).unwrap()
}

/// Whether each of the two assertions holds.
fn holds(comparison: &Comparison) -> [bool; 2] {
    [Comparison::assert_no_regression, Comparison::assert_no_significant_regression]
        .map(|assertion| catch_unwind(|| assertion(comparison)).is_ok())
}

#[tokio::test]
async fn a_comparison_says_what_was_fixed_and_what_broke() {
    let comparison = compare("+-++-", "++---").await;
    assert_eq!(
        comparison.to_string(),
        "Score: 60.0% before, 40.0% now
Samples: 1 better, 2 worse, which can be chance (sign test, p = 1.000)
1: 0.0% to 100.0%; fixed /vendor
2: 100.0% to 0.0%; broke /vendor
3: 100.0% to 0.0%; broke /vendor",
    );
    assert_eq!(holds(&comparison), [false, true]);
}

#[tokio::test]
async fn only_a_run_that_is_worse_fails_an_assertion() {
    let worse = compare("+++++++++-", "---------+").await;
    assert!((worse.p_value - 22.0 / 1024.0).abs() < 1e-12);
    assert_eq!(holds(&worse), [false, false]);
    let better = compare("------", "++++++").await;
    assert!(better.is_significant());
    assert_eq!(holds(&better), [true, true]);
    let same = compare("+-", "+-").await;
    assert_eq!((holds(&same), same.p_value, same.changes.len()), ([true, true], 1.0, 0));
}

#[tokio::test]
async fn runs_of_other_samples_do_not_compare() {
    let relabelled = report::<Bill>(&[json!({"vendor": "-"})], &[json!({"vendor": "-"})]).await;
    for (one, other) in [(run("+").await, run("++").await), (run("+").await, relabelled)] {
        assert_eq!(one.compare(&other).unwrap_err().kind(), ErrorKind::Eval);
        assert_eq!(other.compare(&one).unwrap_err().kind(), ErrorKind::Eval);
    }
}
