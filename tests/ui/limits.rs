use structout::StructuredOutput;

include!("../suite/limits/large_types.rs");

#[derive(StructuredOutput)]
struct Depth11 {
    a: Depth10,
}

#[derive(StructuredOutput)]
struct HoldsDepth11 {
    a: Depth11,
}

#[derive(StructuredOutput)]
#[structout(providers(anthropic, gemini))]
struct Depth51 {
    a: Depth50,
}

#[derive(StructuredOutput)]
struct Properties5001 {
    #[serde(flatten)]
    all: Properties5000,
    z: bool,
}

labels!(Values1: A);

#[derive(StructuredOutput)]
struct Values1001 {
    all: Values1000,
    z: Values1,
}

#[derive(StructuredOutput)]
struct Characters120001 {
    #[serde(flatten)]
    all: Characters120000,
    z: bool,
}

#[derive(StructuredOutput)]
struct Unions16InOneObject {
    #[serde(flatten)]
    all: Unions15InOneObject,
    z: Option<bool>,
}

#[derive(StructuredOutput)]
struct Unions17 {
    all: Unions16,
    z: Option<bool>,
}

fn main() {}
