use serde::Deserialize;
use structout::{Streamable, StructuredOutput, api, batch, lenient, parse, stream, tags};

#[derive(Deserialize, StructuredOutput, Streamable)]
struct Total {
    #[structout(quote = "page")]
    proof: String,
}

#[derive(Deserialize, StructuredOutput)]
enum Finding {
    Totals { all: Vec<Total> },
}

#[derive(Deserialize, StructuredOutput)]
#[structout(max_depth = 2)]
struct Route {
    #[structout(inner(choice = "teams"))]
    teams: Vec<String>,
    next: Option<Box<Route>>,
}

fn inferred() -> Result<Vec<Finding>, structout::Error> {
    parse("")
}

fn main() {
    let _ = parse::<Total>("");
    let _ = lenient::parse::<Route>("");
    let _ = tags::parse::<Total>("");
    let _ = stream::Parser::<Total>::new();
    let _ = batch::Reader::<Total>::new(&api::Anthropic::new("key"));
}
