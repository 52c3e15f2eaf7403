//! Scored runs, on a scripted model.

mod comparing;
mod failures;
mod functions;
mod page;
mod recording;
mod samples;
mod scoring;
mod script;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structout::client::Options;
use structout::eval::{Eval, Report, Sample};
use structout::testing::Script;
use structout::{Client, Request, StructuredOutput, api};

#[derive(Deserialize, StructuredOutput)]
struct Bill {
    vendor: Option<String>,
    #[structout(quote = "page")]
    proof: Option<String>,
    kind: Option<Kind>,
    // The stored recording was made with these words in its requests.
    #[structout(description = "Default: empty.")]
    #[serde(default)]
    lines: Vec<Line>,
}

#[derive(Deserialize, StructuredOutput)]
enum Kind {
    Goods,
    Service,
}

#[derive(Deserialize, StructuredOutput)]
struct Line {
    item: String,
    #[structout(range(min = 0))]
    price: f64,
}

const PAGE: &str = "Acme sells <b>nails</b> & glue.";

fn samples<T: StructuredOutput>(expected: &[Value]) -> Vec<Sample<T>> {
    let line =
        |(id, expected)| format!("{}\n", json!({"id": id, "input": PAGE, "expected": expected}));
    Sample::parse_all(&String::from_iter(expected.iter().enumerate().map(line))).unwrap()
}

fn eval(script: Script) -> Eval<api::Anthropic> {
    let client = Client::with_options(api::Anthropic::new("key"), Options::new().reasks(0));
    Eval::new(&client.transport(script)).concurrency(1)
}

fn answering(answers: &[Value]) -> Eval<api::Anthropic> {
    eval(answers.iter().fold(Script::new(), |script, answer| script.answer(answer.to_string())))
}

fn request<T>(page: &(impl AsRef<str> + ?Sized)) -> Request<T> {
    Request::new("model").user(page.as_ref()).source("page", page.as_ref())
}

async fn report<T: StructuredOutput + DeserializeOwned>(
    expected: &[Value],
    answers: &[Value],
) -> Report {
    answering(answers).run(&samples::<T>(expected), |page| request(page).prompted()).await.unwrap()
}

/// The verdicts of the first sample, as `pointer Verdict`.
fn verdicts(report: &Report) -> Vec<String> {
    assert_eq!(report.samples[0].failure, None);
    report.samples[0].values.iter().map(|it| format!("{} {:?}", it.pointer, it.verdict)).collect()
}
