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

const FIRST: std::net::Ipv4Addr = std::net::Ipv4Addr::new(10, 0, 0, 1);

#[derive(Deserialize, StructuredOutput)]
struct Parsed {
    #[structout(format = "date", range(min = "2020-01-01", max = "2030-01-01"))]
    quoted: String,
    #[structout(format = "date", range(min = 2020))]
    year: String,
    #[structout(range(min = 10))]
    number: Option<std::net::Ipv4Addr>,
    #[structout(pattern = "^10")]
    items: Vec<std::net::Ipv4Addr>,
}

#[derive(Deserialize, StructuredOutput)]
struct ConstantBound {
    #[structout(range(min = FIRST))]
    address: std::net::Ipv4Addr,
}

fn is_word(_: &str) -> Result<(), String> {
    Ok(())
}

fn main() {}
