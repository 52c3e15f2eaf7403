use serde::Deserialize;
use structout::StructuredOutput;

use std::collections::HashMap;

#[derive(Deserialize, StructuredOutput)]
struct Base {
    id: u32,
}

#[derive(Deserialize, StructuredOutput)]
struct NotFields {
    #[serde(flatten)]
    maybe: Option<Base>,
    #[serde(flatten)]
    extra: HashMap<String, String>,
    #[serde(flatten)]
    list: Vec<Base>,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(deny_unknown_fields)]
struct Closed {
    #[serde(flatten)]
    base: Base,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(tag = "kind", deny_unknown_fields)]
enum ClosedVariants {
    Circle { radius: f64 },
}

#[derive(Deserialize, StructuredOutput)]
struct HoldsClosed {
    name: String,
    #[serde(flatten)]
    shape: ClosedVariants,
}

#[derive(Deserialize, StructuredOutput)]
struct Collides {
    id: String,
    #[serde(flatten)]
    base: Base,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(tag = "id")]
enum Tagged {
    Text(String),
    Record(Base),
    Huge { count: u128 },
    Table {
        #[structout(reshape)]
        rows: HashMap<u32, String>,
    },
}

#[derive(Deserialize, StructuredOutput)]
#[serde(untagged)]
enum Swallows {
    Short { id: u32 },
    Long { id: u32, name: String },
    Text(String),
    SameText(String),
}

fn main() {}
