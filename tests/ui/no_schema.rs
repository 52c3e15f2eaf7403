use serde::Deserialize;
use structout::{StructuredOutput, Tools};

#[derive(Deserialize)]
struct Foreign;

#[derive(Deserialize, StructuredOutput)]
struct Fields {
    plain: Foreign,
}

#[derive(Deserialize, StructuredOutput)]
struct Nested {
    list: Option<Vec<Foreign>>,
}

#[derive(Deserialize, StructuredOutput)]
enum Variants {
    Newtype(Foreign),
}

#[derive(Deserialize, StructuredOutput)]
struct Generic<T> {
    known: Foreign,
    unknown: T,
}

#[derive(Deserialize, StructuredOutput)]
struct HoldsThem {
    fields: Fields,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(reshape)]
struct Containers {
    boxed: Box<Foreign>,
    map: std::collections::HashMap<String, Vec<Foreign>>,
    tuple: (u8, Foreign),
    array: [Foreign; 2],
    beside_another: (Fields, Foreign),
}

#[derive(Deserialize, Tools)]
enum Desk {
    /// Send it.
    Send { to: Vec<Foreign> },
}

fn main() {}
