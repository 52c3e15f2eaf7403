//! A crate of types that depends on `structout-core` alone, as a user's domain crate can.

use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
pub struct Ticket {
    #[structout(pattern = "^T-[0-9]+$")]
    pub id: String,
    #[structout(quote = "email")]
    pub proof: String,
    pub level: Level,
}

#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
pub enum Level {
    Low,
    High,
}

pub const SCHEMA: &str = structout::schema::<Ticket, structout::provider::OpenAi>().as_str();

#[test]
fn a_type_is_described_and_validated_here() {
    let ticket = Ticket { id: "7".into(), proof: "It burns.".into(), level: Level::High };
    assert!(ticket.validate().unwrap_err().to_string().starts_with("/id: must match"));
    assert!(SCHEMA.contains(r#""enum":["Low","High"]"#));
}

#[test]
fn an_application_asks_for_that_type() {
    let request = application::Request::<Ticket>::new("model").document("email", "Help. It burns.");
    let answer =
        |proof| request.parse(&format!(r#"{{"id":"T-1","proof":"{proof}","level":"High"}}"#));
    assert_eq!(answer("It burns.").unwrap().level, Level::High);
    assert!(answer("It floods.").is_err());
}
