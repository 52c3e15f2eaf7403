//! An answer with 1,000 quotes from all over a long source.

use serde::Deserialize;
use structout::{Request, StructuredOutput};

use crate::harness::{Contender, compare};

#[derive(Deserialize, StructuredOutput)]
struct Evidence {
    #[structout(inner(quote = "page"))]
    quotes: Vec<String>,
}

/// Its line break and its curly quotes are what a model changes in copying.
fn sentence(number: usize) -> String {
    format!(
        "Under clause {number}, the “Café” pays  {} euros\r\nwithin thirty days. ",
        number * 7 % 1000
    )
}

pub fn run() {
    let contender = |label, bytes: usize| {
        let count = bytes / sentence(10_000).len();
        let page = String::from_iter((0..count).map(sentence));
        let copy = |index: usize| {
            sentence(index * 7919 % count).replace(['“', '”'], "\"").replace("\r\n", " ")
        };
        let answer = serde_json::json!({"quotes": Vec::from_iter((0..1000).map(copy))}).to_string();
        Contender::new(label, move || {
            let request = Request::<Evidence>::new("model").source("page", &page);
            request.parse(&answer).expect("each quote is in the page")
        })
    };
    compare("1,000 quotes", vec![contender("100 KB", 100_000), contender("1 MB", 1_000_000)]);
}
