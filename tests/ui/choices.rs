use serde::Deserialize;
use structout::StructuredOutput;
use structout::provider::OpenAi;

#[derive(Deserialize, StructuredOutput)]
struct NotStrings {
    #[structout(choice = "floors")]
    floor: u8,
    #[structout(choice = "labels")]
    labels: Vec<String>,
    #[structout(choice = teams)]
    team: String,
}

#[derive(Deserialize, StructuredOutput)]
struct Route {
    #[structout(choice = "teams")]
    team: String,
}
const _: structout::Schema = structout::schema::<Route, OpenAi>();

#[derive(Deserialize, StructuredOutput)]
struct NotQuotes {
    #[structout(quote = "page")]
    proofs: Vec<String>,
    #[structout(quote = "")]
    proof: String,
}

fn main() {}
