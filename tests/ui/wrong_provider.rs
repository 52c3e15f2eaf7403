use serde::Deserialize;
use structout::api::{self, Api};
use structout::{Request, StructuredOutput, Tools};

#[derive(Deserialize, StructuredOutput)]
#[structout(providers(openai))]
struct Summary {
    text: String,
}

#[derive(Deserialize, Tools)]
#[structout(providers(openai))]
enum Desk {
    /// Ask for help.
    Escalate,
}

fn main() {
    let api = api::Anthropic::new("key");
    let _ = api.encode(&Request::<Summary>::new("model"));
    let _ = api.encode(&Request::text("model").tools::<Desk>());
    let _ = Request::text("model").tools::<Summary>();
}
