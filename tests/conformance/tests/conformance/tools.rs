//! Tools' parameters, as a request sends them, keep their provider's rules.

use serde_json::Value;
use structout::api::{self, Any, Api};
use structout::{Request, Tools};
use structout_conformance::checker::{self, Fault};

types! {
    struct Order { id: u64, lines: Vec<Line>, gift: Option<Line> }
    struct Line { #[structout(length(min = 1, max = 9))] sku: String, count: u8 }
    enum Refund { Full, Part { cents: u32 } }
}

#[derive(serde::Deserialize, Tools)]
enum Shop {
    /// Place an order.
    Place(Order),
    /// Refund an order.
    Refund {
        how: Refund,
        #[structout(format = "email")]
        notify: Option<String>,
    },
    /// Route a question.
    Route {
        /// Who gets it.
        #[structout(choice = "teams")]
        team: Option<String>,
        #[structout(inner(choice = "teams"))]
        copies: Vec<String>,
    },
    /// Ask for help.
    Help,
}

#[test]
fn every_form_of_tool_keeps_its_providers_rules() {
    check(api::Anthropic::new("key"), "/tools/#/input_schema", checker::anthropic);
    check(api::OpenAiResponses::new("key"), "/tools/#/parameters", checker::openai);
    check(
        api::Gemini::new("key"),
        "/tools/0/functionDeclarations/#/parametersJsonSchema",
        checker::gemini,
    );
    check(
        api::Compatible::new("http://localhost", ""),
        "/tools/#/function/parameters",
        checker::compatible,
    );
}

fn check(api: impl Into<Any>, pointer: &str, checker: fn(&Value) -> Vec<Fault>) {
    let teams = [("web", "The \"site\".\n"), ("café", "")];
    let request = Request::text("model").tools::<Shop>().choices("teams", teams).user("Go.");
    let body: Value = serde_json::from_slice(api.into().encode(&request).unwrap().body()).unwrap();
    for index in 0..Shop::NAMES.len() {
        let schema = body.pointer(&pointer.replace('#', &index.to_string())).unwrap();
        let faults = checker(schema);
        assert!(faults.is_empty(), "{faults:?} in {schema}");
    }
}
