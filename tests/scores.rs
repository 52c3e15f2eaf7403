//! Writes seeded runs with their reports, for `.ci/scores/rescore.py` to score again on its own.

#[expect(dead_code, reason = "the other tests use the rest of it")]
#[path = "noisy/dice.rs"]
mod dice;

use serde::Deserialize;
use serde_json::{Value, json};
use structout::client::Options;
use structout::eval::{Eval, Report, Sample};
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
        value.as_array_mut().into_iter().for_each(|items| items.reverse());
    }
    if dice.below(1000) < percent_wrong { Value::Null } else { answer }
}

async fn run(expected: &[Value], answers: &[Value]) -> Report {
    let line = |(id, expected)| {
        format!("{}\n", json!({"id": id, "input": "Read it.", "expected": expected}))
    };
    let samples =
        Sample::<Order>::parse_all(&String::from_iter(expected.iter().enumerate().map(line)));
    let script = answers.iter().fold(Script::new(), |script, answer| match answer {
        Value::Null => script.refusal("No."),
        answer => script.answer(answer.to_string()),
    });
    let client = Client::with_options(api::Anthropic::new("key"), Options::new()).transport(script);
    let eval = Eval::new(&client).concurrency(1);
    eval.run(&samples.unwrap(), |input| Request::new("model").user(input)).await.unwrap()
}

#[tokio::test]
async fn export() {
    let mut lines = String::new();
    for ((_, mut dice), count) in
        dice::seeds().zip([1, 2, 5, 6, 7, 10, 20, 30, 50, 100, 200, 300, 2500])
    {
        let dice = &mut dice;
        let expected = Vec::from_iter((0..count).map(|_| order(dice)));
        let [before, after] = [40, 25 + dice.below(30)]
            .map(|percent| Vec::from_iter(expected.iter().map(|it| answer(it, percent, dice))));
        let (baseline, report) = (run(&expected, &before).await, run(&expected, &after).await);
        let comparison = report.compare(&baseline).unwrap();
        let shares = Value::from_iter(report.fields.iter().map(|it| {
            (
                it.field.clone(),
                json!([it.counts.accuracy(), it.counts.precision(), it.counts.recall()]),
            )
        }));
        let case = json!({
            "expected": expected, "answers": after, "report": report, "baseline": baseline, "shares": shares,
            "score": report.score(), "better": comparison.better, "worse": comparison.worse,
            "p_value": comparison.p_value,
        });
        lines += &format!("{case}\n");
        assert_eq!(report.samples.len(), count);
    }
    std::fs::write(std::env::var("STRUCTOUT_EXPORT_SCORES").unwrap(), lines).unwrap();
}
