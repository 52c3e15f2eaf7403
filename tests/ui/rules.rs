use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Deserialize, StructuredOutput)]
struct DoesNotApply {
    #[structout(range(min = 1))]
    a: String,
    #[structout(multiple_of = 5)]
    b: bool,
    #[structout(length(max = 5))]
    c: u8,
    #[structout(pattern = "^a$")]
    d: Vec<String>,
    #[structout(format = "email")]
    e: u8,
    #[structout(unique)]
    f: String,
    #[structout(inner(length(min = 1)))]
    g: String,
    #[structout(inner(range(min = 1)))]
    h: Vec<String>,
}

#[derive(Deserialize, StructuredOutput)]
struct BadValues {
    #[structout(multiple_of = 0)]
    a: u8,
    #[structout(length(min = -1))]
    b: String,
    #[structout(format = "e-mail")]
    c: String,
    #[structout(range(max = f64::INFINITY))]
    d: f64,
    #[structout(range(min = 0.5))]
    e: u8,
    #[structout(range(max = 300))]
    f: u8,
    #[structout(range(max = 1e300))]
    g: f32,
}

#[derive(Deserialize, StructuredOutput)]
struct CannotHold {
    #[structout(range(min = 5, max = 1))]
    a: u8,
    #[structout(length(min = 5, max = 1))]
    b: String,
    #[structout(range(min = 1, max = 4), multiple_of = 5)]
    c: u8,
    #[structout(range(exclusive_min = 1, exclusive_max = 2))]
    d: u8,
}

#[derive(Deserialize, StructuredOutput)]
struct Enforced {
    #[structout(enforced, range(min = 1, max = 5))]
    a: u8,
    #[structout(enforced, unique)]
    b: Vec<u8>,
}

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(gemini))]
struct LongLists {
    #[structout(enforced, length(max = 500))]
    a: Vec<u8>,
    #[structout(length(max = 401))]
    b: Vec<u8>,
}

fn main() {}
