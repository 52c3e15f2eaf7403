use serde::Deserialize;
use structout::{StructuredOutput, Tools};

#[derive(Deserialize, StructuredOutput)]
#[structout(rename_all = "camelCase", deny_unknown_fields)]
struct Fields {
    #[structout(rename = "full-name", length(min = 1))]
    name: String,
    #[structout(default)]
    tags: Vec<String>,
    #[structout(default = 10)]
    limit: u8,
    #[structout(default = first_page)]
    page: u8,
    #[structout(name = "type", alias = "sort")]
    kind: String,
    #[structout(deserialize_with = "trimmed")]
    note: String,
    #[structout(flatten)]
    rest: Converted,
    #[structout(rename_all_fields = "camelCase")]
    misplaced: u8,
    #[structout(default = "unknown")]
    city: Option<String>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(tag = "t", content = "c")]
enum Variants {
    #[structout(rename(deserialize = "one"))]
    First(u8),
    #[structout(skip)]
    Second,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(from = std::collections::BTreeMap<String, u8>)]
struct Converted {
    total: u8,
}

#[derive(Deserialize, Tools)]
enum Desk {
    /// Find it.
    #[structout(rename = "find")]
    Search,
}

#[derive(Deserialize, StructuredOutput)]
#[schemars(transparent)]
struct NotTransparentForSerde {
    value: u8,
}

fn main() {}
