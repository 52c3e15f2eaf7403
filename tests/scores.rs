//! Writes seeded runs with their reports, for `.ci/scores/rescore.py` to score again on its own.

#[expect(dead_code, reason = "the other tests use the rest of it")]
#[path = "noisy/dice.rs"]
mod dice;

use serde::Deserialize;
use serde_json::{Value, json};
use structout::eval::{Eval, FieldScore, Report, Sample};
use structout::testing::Script;
use structout::{Client, Request, StructuredOutput, api};

use crate::dice::Dice;

#[derive(Deserialize, StructuredOutput)]
struct Order {
    kind: Kind,
    vendor: Option<String>,
    tags: Vec<String>,
    lines: Vec<Line>,
}

#[derive(Deserialize, StructuredOutput)]
enum Kind {
    Goods,
    Service,
    Refund,
}

#[derive(Deserialize, StructuredOutput)]
struct Line {
    sku: u8,
    count: u8,
    price: u8,
}

fn order(dice: &mut Dice) -> Value {
    let kind = ["Goods", "Service", "Refund"][dice.below(3)];
    let vendor = [None, Some("Acme"), Some("Bolt"), Some("Corix")][dice.below(4)];
    let tags = Vec::from_iter(["a", "b", "c", "d"].into_iter().filter(|_| dice.below(2) == 0));
    let lines = Vec::from_iter(
        (0..dice.below(9))
            .map(|_| json!({"sku": dice.below(4), "count": dice.below(3), "price": dice.below(3)})),
    );
    json!({"kind": kind, "vendor": vendor, "tags": tags, "lines": lines})
}

/// Null is a refusal.
fn answer(expected: &Value, percent_wrong: usize, dice: &mut Dice) -> Value {
    let mut answer = order(dice);
    for (key, value) in answer.as_object_mut().unwrap() {
        if dice.below(100) >= percent_wrong {
            *value = expected[key].clone();
        }
        if let Some(items) = value.as_array_mut() {
            items.reverse();
        }
    }
    if dice.below(1000) < percent_wrong { Value::Null } else { answer }
}

/// The answers of one run, with 529 where the server fails. It never fails the first, so that two runs
/// share a sample.
fn answers(expected: &[Value], percent_wrong: usize, dice: &mut Dice) -> Vec<Value> {
    let mut answers = Vec::from_iter(expected.iter().map(|it| answer(it, percent_wrong, dice)));
    for answer in &mut answers[1..] {
        if dice.one_in(15) {
            *answer = json!(529);
        }
    }
    answers
}

async fn run(expected: &[Value], answers: &[Value]) -> Report {
    let sample = |(id, expected): (usize, _)| json!({"id": id, "input": id.to_string(), "expected": expected});
    let samples = Value::from_iter(expected.iter().enumerate().map(sample));
    let samples = Sample::<Order>::parse_all(&samples.to_string()).unwrap();
    let answers = answers.to_vec();
    let script = Script::from_fn(move |request| {
        match &answers[request.last_user_text().parse::<usize>().unwrap()] {
            Value::Null => Script::new().refusal("No."),
            Value::Number(_) => Script::new().status(529, "Overloaded."),
            answer => Script::new().answer(answer.to_string()),
        }
    });
    let client = Client::new(api::Anthropic::new("key")).transport(script);
    Eval::new(&client).run(&samples, |input| Request::new("model").user(input)).await.unwrap()
}

/// Two runs and their comparison. The baseline lacks the last tenth of the samples.
async fn case(expected: &[Value], before: &[Value], after: &[Value]) -> Value {
    let shared = expected.len() - expected.len() / 10;
    let baseline = run(&expected[..shared], before).await;
    let report = run(expected, after).await;
    assert_eq!(report.samples.len(), expected.len());
    let comparison = report.compare(&baseline).unwrap();
    let shares =
        Value::from_iter(report.fields.iter().map(|FieldScore { field, counts, .. }| {
            (field.clone(), json!([counts.accuracy(), counts.precision(), counts.recall()]))
        }));
    json!({
        "expected": expected, "answers": after, "baseline_answers": before[..shared],
        "report": report, "baseline": baseline, "shares": shares, "score": report.score(),
        "before": comparison.before, "after": comparison.after, "compared": comparison.compared,
        "better": comparison.better, "worse": comparison.worse, "p_value": comparison.p_value,
    })
}

#[tokio::test]
async fn export() {
    let counts = [1, 2, 5, 6, 7, 10, 14, 18, 20, 30, 40, 50, 100, 140, 200, 300, 2500];
    let mut lines = String::new();
    for ((_, mut dice), count) in dice::seeds().zip(counts) {
        let dice = &mut dice;
        let expected = Vec::from_iter((0..count).map(|_| order(dice)));
        let before = answers(&expected, 40, dice);
        let after = answers(&expected, 25 + dice.below(30), dice);
        lines += &format!("{}\n", case(&expected, &before, &after).await);
        // With one field, the test is McNemar's, whose exact value is known for any count.
        let kinds = Vec::from_iter(expected.iter().map(|order| json!({"kind": order["kind"]})));
        lines += &format!("{}\n", case(&kinds, &before, &after).await);
    }
    std::fs::write(std::env::var("STRUCTOUT_EXPORT_SCORES").unwrap(), lines).unwrap();
}

/// scikit-learn knows no schema, so this rule is checked here.
#[cfg(feature = "dynamic")]
#[tokio::test]
async fn a_misspelt_null_earns_nothing_where_a_run_time_schema_allows_other_keys() {
    let schema = json!({
        "type": "object",
        "properties": {"vendor": {"type": "string"}, "total": {"type": "integer"}},
        "additionalProperties": {"type": "string"},
    });
    let schema = structout::DynamicSchema::new(schema.to_string()).unwrap();
    let run = async |expected: Value| {
        let line = json!({"id": 0, "input": "Read it.", "expected": expected}).to_string();
        let script = Script::new().answer(r#"{"vendor":"Acme","total":2,"other_properties":[]}"#);
        let client = Client::new(api::Anthropic::new("key")).transport(script);
        let ask = |text: &String| Request::dynamic("model", &schema).user(text);
        Eval::new(&client).run(&Sample::parse_all(&line).unwrap(), ask).await
    };
    for nothing in [json!({}), json!({"vendr": null})] {
        let error = run(nothing).await.unwrap_err();
        assert_eq!(error.problem(), r#"the sample "0" expects no value of any field"#);
    }
    let total = run(json!({"vendr": null, "total": 1})).await.unwrap().total;
    assert_eq!((total.right, total.wrong), (0, 1));
    let total = run(json!({"vendr": "Acme"})).await.unwrap().total;
    assert_eq!((total.right, total.missed), (0, 1));
}

/// Writes runs with confidences, for `.ci/scores/recalibrate.py`.
#[tokio::test]
async fn export_calibrations() {
    let (_, mut dice) = dice::seeds().next().unwrap();
    let mut lines = String::new();
    for case in 0..24 {
        let (count, most_values) = (100 + dice.below(400), [1, 1, 6][case % 3]);
        let mut samples = String::new();
        let mut script = Script::new();
        for id in 0..count {
            let length = 1 + dice.below(most_values);
            let keys = || (0..length).map(|key| key.to_string());
            let expected = Value::from_iter(keys().map(|key| (key, true)));
            samples += &format!("{}\n", json!({"id": id, "input": "Go.", "expected": expected}));
            let mut tokens = vec![(r#"{"result":["#.to_owned(), 1.0)];
            for key in keys() {
                // A coarse scale has ties, as agreement does.
                let steps = [1000, 5][case % 2];
                let confidence =
                    (1 + dice.below(steps).max(dice.below(steps))) as f64 / steps as f64;
                let is_right = dice.below(1000) as f64 >= 600.0 * (1.0 - confidence);
                let comma = if tokens.len() > 1 { "," } else { "" };
                tokens
                    .push((format!(r#"{comma}{{"key":"{key}","value":{is_right}}}"#), confidence));
            }
            tokens.push(("]}".to_owned(), 1.0));
            script = script.answer_in_tokens(tokens);
        }
        let samples =
            Sample::<std::collections::BTreeMap<String, bool>>::parse_all(&samples).unwrap();
        let eval =
            Eval::new(&Client::new(api::OpenAiChat::new("key")).transport(script)).concurrency(1);
        let ask = |text: &String| Request::new("m").user(text).with_confidence();
        let report = eval.run(&samples, ask).await.unwrap();
        let threshold = |max_error| {
            let threshold = report.threshold(max_error).ok();
            json!([max_error, threshold.map(|it| [it.min_confidence, it.coverage])])
        };
        let thresholds = [0.02, 0.05, 0.1, 0.15, 0.3].map(threshold);
        let line =
            json!({"report": report, "auc": report.calibration().auc(), "thresholds": thresholds});
        lines += &format!("{line}\n");
    }
    std::fs::write(std::env::var("STRUCTOUT_EXPORT_SCORES").unwrap() + ".calibrations", lines)
        .unwrap();
}
