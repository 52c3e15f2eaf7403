use serde::Deserialize;
use structout::StructuredOutput;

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

fn main() {}
