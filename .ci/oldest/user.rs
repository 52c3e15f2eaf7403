//! A user of all three derives, which the oldest supported compiler must build and run.

use serde::Deserialize;
use structout::api::{self, Api};
use structout::provider::OpenAi;
use structout::{Error, Request, Streamable, StructuredOutput, Tools, stream};

#[derive(Deserialize, StructuredOutput, Streamable)]
struct Report<T> {
    #[structout(length(min = 1), pattern = "^[A-Z]")]
    title: String,
    #[structout(format = "email")]
    author: Option<String>,
    items: Vec<T>,
}

#[derive(Deserialize, StructuredOutput, Streamable)]
#[serde(tag = "kind")]
enum Item {
    Score {
        #[structout(range(min = 1, max = 5))]
        stars: u8,
    },
    Blank,
}

#[derive(Deserialize, Tools)]
enum Desk {
    /// Hand the report to a person.
    Escalate,
}

const SCHEMA: &str = structout::schema::<Report<Item>, OpenAi>().as_str();
const REPORT: &str = r#"{"title":"A","author":null,"items":[{"kind":"Score","stars":4}]}"#;

fn main() -> Result<(), Error> {
    let request = Request::<Report<Item>>::new("model").tools::<Desk>().user("Report.");
    let outgoing = api::OpenAiChat::new("key").encode(&request)?;
    let body = String::from_utf8_lossy(outgoing.body());
    assert!(body.contains(SCHEMA) && body.contains("escalate"));

    let mut parser = stream::Parser::<Report<Item>>::new();
    parser.push(REPORT.as_bytes())?;
    assert!(matches!(parser.finish()?.items[..], [Item::Score { stars: 4 }]));
    assert!(structout::parse::<Report<Item>>(&REPORT.replace('4', "9")).is_err());
    Ok(())
}
