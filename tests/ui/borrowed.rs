use std::borrow::Cow;

use serde::Deserialize;
use structout::{StructuredOutput, Tools, parse};

#[derive(Deserialize, StructuredOutput)]
struct Note<'a> {
    title: &'a str,
    bytes: Option<&'a [u8]>,
    #[serde(borrow)]
    body: Cow<'a, str>,
}

#[derive(Deserialize, StructuredOutput)]
struct Label {
    text: &'static str,
}

#[derive(Deserialize, Tools)]
enum Desk<'a> {
    /// Find it.
    Find { name: &'a str },
}

#[derive(Deserialize, Tools)]
enum Fixed {
    /// Find it.
    Find { name: &'static str },
}

fn main() {
    let _ = parse::<Note>("");
    let _ = parse::<Vec<Label>>("");
    let request = structout::Request::<Note>::new("model");
    let _ = structout::api::Api::encode(&structout::api::Anthropic::new("key"), &request);
}
