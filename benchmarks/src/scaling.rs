//! Answers that could make streaming quadratic. Ten times the text should cost ten times as much.

#![allow(dead_code, reason = "the values are only made")]

use serde::Deserialize;
use structout::{Streamable, StructuredOutput};

use crate::harness::{Contender, compare};
use crate::streaming::stream;

#[derive(Deserialize, StructuredOutput, Streamable)]
#[serde(tag = "kind")]
enum Step {
    Write { lines: Vec<Line> },
    Wait { seconds: f64 },
}

#[derive(Deserialize, StructuredOutput, Streamable)]
#[serde(untagged)]
enum Line {
    Text(String),
    Numbers(Vec<u8>),
}

/// A name, and a step as its start, a part that repeats, and its end.
const CASES: [[&str; 4]; 8] = [
    ["A late tag", r#"{"lines":["#, r#""some text","#, r#"""],"kind":"Write"}"#],
    ["Many late tags", "", r#"{"seconds":1,"kind":"Wait"},"#, r#"{"seconds":1,"kind":"Wait"}"#],
    ["An untagged list", r#"{"kind":"Write","lines":[["#, "12,", "3]]}"],
    ["An untagged string", r#"{"kind":"Write","lines":[""#, r"text\n", r#""]}"#],
    ["A long key", r#"{"kind":"Wait","seconds":1,""#, "key", r#"":0}"#],
    ["Many unknown keys", "{", r#""Minutes":0,"#, r#""kind":"Wait","seconds":1}"#],
    ["White space", r#"{"kind":"Wait","#, " \n", r#""seconds":1}"#],
    ["Digits", r#"{"kind":"Wait","seconds":0."#, "123", "}"],
];

pub fn run() {
    for [name, start, part, end] in CASES {
        let contender = |label, bytes: usize| {
            let text = format!("[{start}{}{end}]", part.repeat(bytes / part.len()));
            Contender::new(label, move || stream::<Vec<Step>>(&text))
        };
        compare(name, vec![contender("100 KB", 100_000), contender("1 MB", 1_000_000)]);
    }
}
