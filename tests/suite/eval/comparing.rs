use std::panic::catch_unwind;

use serde_json::{Value, json};
use structout::eval::{Comparison, Eval, Report, Sample};
use structout::testing::Script;
use structout::{ErrorKind, api};

use super::{Bill, answering, eval, report, request, samples};

/// A sample for each letter. The answer is right for `+`, and the server fails for `?`.
async fn run(marks: &str) -> Report {
    let mut script = Script::new();
    for mark in marks.chars() {
        script = match mark {
            '?' => (0..3).fold(script, |script, _| script.status(529, "Overloaded.")),
            _ => script.answer(json!({"vendor": mark}).to_string()),
        };
    }
    let samples = samples::<Bill>(&vec![json!({"vendor": "+"}); marks.len()]);
    eval(script).run(&samples, request).await.unwrap()
}

async fn compare(before: &str, after: &str) -> Comparison {
    run(after).await.compare(&run(before).await).unwrap()
}

/// A sample of ten values for each number, which says how many of them are right.
async fn graded(grades: &[usize]) -> Report {
    let answer = |right: &usize| Value::from_iter((0..10).map(|place| u8::from(place < *right)));
    let answers = Vec::from_iter(grades.iter().map(answer));
    report::<[u8; 10]>(&vec![answer(&10); grades.len()], &answers).await
}

/// The first line of each of the two assertions' panics, or "holds".
fn outcomes(comparison: &Comparison) -> [String; 2] {
    let assertions =
        [Comparison::assert_no_regression, Comparison::assert_no_significant_regression];
    assertions.map(|assertion| match catch_unwind(|| assertion(comparison)) {
        Ok(()) => "holds".to_owned(),
        Err(panic) => panic.downcast_ref::<String>().unwrap().lines().next().unwrap().to_owned(),
    })
}

const FALLEN: &str = "the score has fallen";
const SIGNIFICANT: &str = "the run is worse by more than chance";

fn stored(report: &Report) -> Report {
    serde_json::from_str(&serde_json::to_string(report).unwrap()).unwrap()
}

#[tokio::test]
async fn a_comparison_says_what_was_fixed_what_broke_and_what_is_left_out() {
    assert_eq!(
        compare("+-++-+?", "++---?++").await.to_string(),
        "Score: 60.0% before, 40.0% now
Samples: 5 compared, 1 better, 2 worse
The difference can be chance (permutation test, p = 1.000)
Left out: 2 not scored in both runs (5, 6)
Left out: 1 not in the baseline (7)
1: 0.0% to 100.0%; fixed /vendor
2: 100.0% to 0.0%; broke /vendor
3: 100.0% to 0.0%; broke /vendor",
    );
}

#[tokio::test]
async fn with_enough_samples_only_a_run_that_is_worse_fails() {
    let worse = compare("+++++++++-", "---------+").await;
    assert!((worse.p_value - 22.0 / 1024.0).abs() < 1e-12);
    assert_eq!(outcomes(&worse), [FALLEN, SIGNIFICANT]);
    let better = compare("------", "++++++").await;
    assert!(better.is_significant());
    assert_eq!(outcomes(&better), ["holds"; 2]);
    let same = compare("+-+-+-", "+-+-+-").await;
    assert_eq!(outcomes(&same), ["holds"; 2]);
    assert_eq!((same.p_value, same.changes.len()), (1.0, 0));
    let noise = compare("+++++++++-", "--++++++++").await;
    assert_eq!(outcomes(&noise), [FALLEN, "holds"]);
}

#[tokio::test]
async fn the_test_weighs_how_far_scores_moved() {
    // Seven samples gain a little and thirteen lose nearly all, which a sign test takes for chance.
    let before = [&[9; 7][..], &[10; 13]].concat();
    let after = [&[10; 7][..], &[0; 12], &[1]].concat();
    let comparison = graded(&after).await.compare(&graded(&before).await).unwrap();
    assert!(comparison.to_string().starts_with("Score: 96.5% before, 35.5% now"));
    assert_eq!(outcomes(&comparison), [FALLEN, SIGNIFICANT]);

    // Here most samples are better, and they are too many to count every choice of signs.
    let after = [&[10; 40][..], &[0; 20]].concat();
    let baseline = graded(&[9; 60]).await;
    let mut run = graded(&after).await;
    let comparison = run.compare(&baseline).unwrap();
    assert_eq!(outcomes(&comparison), [FALLEN, SIGNIFICANT]);
    run.samples.reverse();
    assert_eq!(run.compare(&baseline).unwrap().p_value, comparison.p_value);
}

#[tokio::test]
async fn too_few_samples_to_decide_is_a_failure() {
    let five = "too few samples to decide: no fall is significant on 5, and at least 6 are needed";
    assert_eq!(outcomes(&compare("+++++", "-----").await), [FALLEN, five]);
    assert_eq!(outcomes(&compare("+++++", "+++++").await), ["holds", five]);
    assert_eq!(outcomes(&compare("++++++", "------").await), [FALLEN, SIGNIFICANT]);
    assert_eq!(
        outcomes(&compare("++++++++++", "-----+++++").await)[1],
        "too few samples to decide: a fall of 50.0 points can be chance on 10, and about 16 are needed",
    );
}

#[tokio::test]
async fn a_baseline_that_the_server_failed_hides_no_regression() {
    let baseline = "+++++++++???".repeat(3);
    let comparison = compare(&baseline, &"+++++----+++".repeat(3)).await;
    assert_eq!((comparison.before, comparison.left_out.unscored.len()), (1.0, 9));
    assert_eq!(outcomes(&comparison), [FALLEN, SIGNIFICANT]);
}

#[tokio::test]
async fn no_assertion_holds_if_many_samples_are_not_scored() {
    let whole = "+".repeat(20);
    let mostly_failed = "+".repeat(8) + &"?".repeat(12);
    let message =
        "too few samples to decide: only 8 of 20 are compared, and at least 15 are needed";
    assert_eq!(outcomes(&compare(&whole, &mostly_failed).await), [message; 2]);
    assert_eq!(outcomes(&compare(&mostly_failed, &whole).await), [message; 2]);
    assert_eq!(outcomes(&compare("++++++++", "++++++??").await), ["holds"; 2]);

    let error = run("+?").await.compare(&run("?+").await).unwrap_err();
    assert_eq!(error.problem(), "the runs share no scored sample (2 not scored in both runs)");
}

#[tokio::test]
async fn runs_compare_on_the_samples_that_they_share() {
    let added = compare("++++++", "++++++-").await;
    assert_eq!((added.compared, added.after), (6, 1.0));
    assert_eq!(added.left_out.added, ["6"]);
    assert_eq!(outcomes(&added), ["holds"; 2]);
    // Dropping the samples that went wrong does not make up for one that broke.
    let removed = compare("++++----", "+++-").await;
    assert_eq!(removed.left_out.removed, ["4", "5", "6", "7"]);
    assert_eq!(outcomes(&removed)[0], FALLEN);

    let vendors = [json!({"vendor": "+"}), json!({"vendor": "-"})];
    let edited = report::<Bill>(&vendors, &vendors).await.compare(&run("++").await).unwrap();
    assert_eq!(edited.left_out.edited, ["1"]);
    assert!(outcomes(&edited)[0].contains("only 1 of 2 are compared"));
    let other = report::<Bill>(&vendors[1..], &vendors[1..]).await;
    assert_eq!(other.compare(&run("+").await).unwrap_err().kind(), ErrorKind::Eval);
}

#[tokio::test]
async fn a_new_sample_does_not_turn_the_same_answer_into_a_regression() {
    let expected =
        [json!({"vendor": null, "lines": []}), json!({"lines": [{"item": "a", "price": 1}]})];
    let answers = vec![json!({"lines": [{"item": "a", "price": 1}]}); 2];
    let baseline = report::<Bill>(&expected[..1], &answers).await;
    let run = report::<Bill>(&expected, &answers).await;
    assert!(run.samples[0].score() < baseline.samples[0].score());
    let comparison = run.compare(&baseline).unwrap();
    assert_eq!((comparison.changes.len(), &*outcomes(&comparison)[0]), (0, "holds"));
}

#[tokio::test]
async fn runs_that_were_scored_by_different_rules_do_not_compare() {
    let samples: Vec<Sample<Bill>> = samples(&[json!({"vendor": "Acme"})]);
    let said = |vendor: &str| answering(&[json!({"vendor": vendor})]);
    let score = async |eval: Eval<api::Anthropic>| eval.run(&samples, request).await.unwrap();
    let any_case = |expected: &String, answer: &String| expected.eq_ignore_ascii_case(answer);
    let anything = |_: &String, _: &String| true;

    let exact = score(said("Bolt")).await;
    let caseless = score(said("Bolt").compare_field("/vendor", any_case)).await;
    let lax = score(said("Bolt").compare_field("/vendor", anything)).await;
    let lax_and_other = score(said("Corix").compare_field("/vendor", anything)).await;
    for (run, baseline, evidence) in [
        (&caseless, &exact, r#"only one has a `compare_field` for "/vendor""#),
        (&exact, &caseless, r#"only one has a `compare_field` for "/vendor""#),
        (&lax_and_other, &caseless, r#"they judge "/vendor" of the sample "0" apart"#),
        (&stored(&lax), &caseless, r#"one answer to the sample "0" has two scores"#),
    ] {
        let error = run.compare(&stored(baseline)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Eval);
        assert!(error.problem().ends_with(evidence), "{error}");
    }
    let fixed = score(said("ACME").compare_field("/vendor", any_case)).await;
    assert_eq!(fixed.compare(&stored(&caseless)).unwrap().better, 1);
}
