use std::collections::HashMap;

use serde::Deserialize;
use structout::{StructuredOutput, Tools};

#[derive(Deserialize, StructuredOutput)]
struct Shop {
    name: String,
    stock: HashMap<String, u8>,
    at: (f64, f64),
    extra: Option<serde_json::Value>,
}

#[derive(Deserialize, StructuredOutput)]
enum Stroke {
    Dot(u8, u8),
    Line { points: Vec<(u8, u8)> },
}

#[derive(Deserialize, Tools)]
enum Desk {
    /// Tag it.
    Tag { tags: HashMap<String, String> },
    /// Call it.
    Call { body: serde_json::Value },
}

#[derive(Deserialize, StructuredOutput)]
struct Webhook {
    body: serde_json::Value,
}

fn main() {}
