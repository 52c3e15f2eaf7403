use serde::Deserialize;
use structout::StructuredOutput;

use std::collections::HashMap;

#[derive(Deserialize, StructuredOutput)]
struct Unreshaped {
    scores: HashMap<String, u8>,
    points: Vec<(f64, f64)>,
    anything: serde_json::Value,
    #[structout(reshape)]
    by_list: HashMap<Vec<u8>, u8>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(gemini))]
struct NumberKeys {
    by_id: HashMap<u32, String>,
}

#[derive(Deserialize, StructuredOutput)]
enum Variants {
    Point(f64, f64),
    #[serde(rename = "6\" nail")]
    Nail,
    Mb,
    MB,
}

#[derive(Deserialize, StructuredOutput)]
struct Keys {
    #[serde(rename = "two\nlines")]
    lines: u8,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(openai))]
struct Narrow {
    a: u8,
}

#[derive(Deserialize, StructuredOutput)]
struct Wide {
    narrow: Vec<Narrow>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(gemini))]
struct Disjoint {
    narrow: Narrow,
}

fn main() {}
