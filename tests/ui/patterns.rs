use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Deserialize, StructuredOutput)]
struct Patterns {
    #[structout(pattern = r"^(a$")]
    p1: String,
    #[structout(pattern = r"^(?=a)")]
    p2: String,
    #[structout(pattern = r"(a)\1")]
    p3: String,
    #[structout(pattern = r"(?i)a")]
    p4: String,
    #[structout(pattern = r"\p{L}")]
    p5: String,
    #[structout(pattern = r"\Aa")]
    p6: String,
    #[structout(pattern = r"[a&&b]")]
    p7: String,
    #[structout(pattern = r"a**")]
    p8: String,
    #[structout(pattern = r"[[:alpha:]]")]
    p9: String,
    #[structout(pattern = r"[a[b]]")]
    p10: String,
    #[structout(pattern = r"[]a]")]
    p11: String,
    #[structout(pattern = r"\x{41}")]
    p12: String,
    #[structout(pattern = r"(a{1000}){1000}")]
    p13: String,
}

const UNCLOSED: &str = "^é(a$";
const LOOKAHEAD: &str = "^(?=a)";
const NUMBER: u8 = 5;

#[derive(Deserialize, StructuredOutput)]
struct Constants {
    #[structout(pattern = UNCLOSED)]
    one: String,
    #[structout(inner(pattern = crate::LOOKAHEAD))]
    many: Vec<String>,
}

#[derive(Deserialize, StructuredOutput)]
struct NotText(#[structout(pattern = NUMBER)] String);

trait Coded {
    const PATTERN: &str;
}

#[derive(Deserialize, StructuredOutput)]
struct Generic<T: Coded> {
    #[structout(pattern = T::PATTERN)]
    code: String,
    value: T,
}

fn main() {}
