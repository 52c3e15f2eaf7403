use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Deserialize, StructuredOutput)]
struct Customs {
    #[structout(custom = is_word)]
    number: u8,
    #[structout(inner(custom = is_word))]
    text: String,
}

#[derive(Deserialize, StructuredOutput)]
struct NotANumber {
    #[structout(range(min = "1"))]
    a: u8,
}

fn is_word(_: &str) -> Result<(), String> {
    Ok(())
}

fn main() {}
