//! Which failures count against the model.

use serde_json::{Value, json};
use structout::client::Options;
use structout::eval::{Eval, Report};
use structout::testing::Script;
use structout::{Client, Error, ErrorKind, api};

use super::{Bill, request, samples};

const RIGHT: &str = r#"{"vendor":"Acme"}"#;

async fn run(script: Script, count: usize) -> Result<Report, Error> {
    let options = Options::new().retries(0).reasks(1);
    let client = Client::with_options(api::Anthropic::new("key"), options).transport(script);
    let samples = samples::<Bill>(&vec![json!({"vendor": "Acme"}); count]);
    Eval::new(&client).concurrency(1).run(&samples, request).await
}

fn after_an_answer() -> Script {
    Script::new().answer(RIGHT)
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_is_not_the_models_is_not_scored() {
    for (script, kind) in [
        (after_an_answer().status(529, "Overloaded."), "server"),
        (after_an_answer().status(429, "Slow down."), "rate_limited"),
        (after_an_answer().status(400, "No."), "bad_request"),
        (after_an_answer().timeout(), "timeout"),
        (after_an_answer().disconnect(), "transport"),
        (after_an_answer().response(http::Response::new("<html>")), "protocol"),
        // The model was denied its second try.
        (after_an_answer().answer("[]").status(529, "Overloaded."), "server"),
    ] {
        let report = run(script, 2).await.unwrap();
        assert_eq!((report.score(), report.total.unanswered), (1.0, 0), "{report}");
        assert_eq!(Vec::from_iter(report.unscored().map(|sample| &sample.id)), ["1"]);
        assert!(report.samples[1].score().is_nan());
        let headlines = format!(
            "Score: 100.0%, with 1 of 1 samples all right\n\
             Not scored: 1 of 2 samples (1 {kind})\nNo answer: none\n"
        );
        assert!(report.to_string().starts_with(&headlines), "{report}");
        assert!(report.to_html().contains("<bdi>1</bdi></b>: not scored"));
    }
}

#[tokio::test]
async fn a_failure_of_the_model_scores_nothing() {
    let deep = format!(r#"{{"vendor":{}"#, "[".repeat(200) + &"]".repeat(200) + "}");
    for (script, kind) in [
        (after_an_answer().refusal("No."), "refused"),
        (after_an_answer().truncated("{"), "truncated"),
        (after_an_answer().status(413, "Too long."), "too_large"),
        (after_an_answer().answer("[]").answer("[]"), "invalid"),
        (after_an_answer().answer(&deep).answer(&deep), "too_large"),
    ] {
        let report = run(script, 2).await.unwrap();
        assert_eq!((report.score(), report.failures.get(kind)), (0.5, Some(&1)), "{report}");
    }
}

#[tokio::test]
async fn a_run_that_scores_nothing_is_an_error_and_ends_early() {
    for (count, sent) in [(3, 3), (200, 51)] {
        let script = Script::from_fn(|_| Script::new().status(529, "Overloaded."));
        let error = run(script.clone(), count).await.unwrap_err();
        assert_eq!((error.kind(), script.requests().len()), (ErrorKind::Server, sent));
        assert!(error.problem().starts_with(&format!("no sample was scored, and {sent} failed: ")));
    }
    let script = Script::from_fn(|_| Script::new().status(529, "Overloaded.")).answer(RIGHT);
    assert_eq!(run(script, 60).await.unwrap().unscored().count(), 59);
}

#[tokio::test]
async fn a_sample_that_expects_nothing_is_refused_before_anything_is_sent() {
    let script = Script::new().answer(RIGHT);
    let eval = super::eval(script.clone());
    for nothing in [json!({}), json!({"lines": [{}]})] {
        let samples = samples::<Bill>(&[json!({"vendor": "Acme"}), nothing]);
        let error = eval.run(&samples, request).await.unwrap_err();
        assert_eq!(error.problem(), r#"the sample "1" expects no value of any field"#);
    }
    let bills = samples::<Bill>(&[json!({"vendor": "Acme"})]);
    let error = eval.clone().concurrency(0).run(&bills, request).await.unwrap_err();
    assert_eq!((error.problem(), script.requests().len()), ("the concurrency is 0", 0));

    // A comparison of the whole value needs no field.
    let judged = eval.compare_field("", |_: &Value, answer| answer["vendor"] == "Bolt");
    let report = judged.run(&samples::<Bill>(&[json!({})]), request).await.unwrap();
    assert_eq!(report.total.wrong, 1);
}
