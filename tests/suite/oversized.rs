//! Types and tools that are past Anthropic's budgets.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Any, Host};
use structout::batch::Reader;
use structout::mode::Kind;
use structout::testing::Script;
use structout::{ErrorKind, Request, StructuredOutput, Tools};

use crate::api::KEY;
use crate::client::{apis, scripted};

macro_rules! options {
    ($(#[$attribute:meta])* $name:ident: $($field:ident)*) => {
        #[derive(Debug, Deserialize, StructuredOutput)]
        $(#[$attribute])*
        struct $name { $(#[structout(range(max = 9))] $field: Option<u8>),* }
    };
}

options!(#[structout(oversized)] Invoice: a b c d e f g h i j k l m n o p q r s t u);
options!(#[structout(oversized)] Small: a);
options!(Six: a b c d e f);

#[derive(Deserialize, StructuredOutput)]
struct Holder {
    invoices: Vec<Invoice>,
}

#[derive(Deserialize, Tools)]
#[structout(oversized)]
enum Desk {
    /// One.
    One(Six),
    /// Two.
    Two(Six),
    /// Three.
    Three(Six),
    /// Four.
    Four,
}

fn body(script: &Script, index: usize) -> Value {
    serde_json::from_str(script.requests()[index].body()).unwrap()
}

fn mode(api: impl Into<Any>, model: &str) -> Kind {
    let script = Script::new().answer(r#"{"a":10}"#).answer(r#"{"a":1}"#);
    let reply =
        scripted(api, &script).send(&Request::<Invoice>::new(model).user("Read it.")).unwrap();
    assert_eq!((reply.value.a, reply.attempts), (Some(1), 2));
    let is_prompted = script.requests()[0].body().contains("Its type:");
    assert_eq!(is_prompted, reply.mode == Kind::Prompted);
    assert!(!is_prompted || body(&script, 0).get("output_config").is_none());
    reply.mode
}

#[test]
fn it_is_enforced_wherever_the_model_takes_it() {
    assert_eq!(
        apis().map(|api| mode(api, "m")),
        [Kind::Prompted, Kind::Strict, Kind::Strict, Kind::Strict]
    );
    for later in
        ["claude-opus-5-6", "claude-sonnet-5-6-20261201", "claude-haiku-6", "claude-opus-5.10"]
    {
        assert_eq!(mode(api::Anthropic::new(KEY), later), Kind::Strict, "{later}");
        assert_eq!(mode(api::Foundry::new("a", KEY), later), Kind::Prompted, "{later}");
        assert_eq!(mode(api::Bedrock::new("a", KEY), later), Kind::Prompted, "{later}");
        assert_eq!(
            mode(Host::messages("other", "https://a.example"), later),
            Kind::Prompted,
            "{later}"
        );
    }
    let earlier = [
        "claude-opus-5-5",
        "claude-opus-5",
        "claude-opus-5-20260701",
        "claude-fable-5-2",
        "claude-3-7-sonnet",
        "claude-next",
        "opus-9",
        "claude-sonnet-45",
        "claude-37-sonnet",
    ];
    for model in earlier {
        assert_eq!(mode(api::Anthropic::new(KEY), model), Kind::Prompted, "{model}");
    }
}

#[test]
fn a_type_that_holds_one_is_oversized_too() {
    let client = scripted(api::Anthropic::new(KEY), &Script::new().answer(r#"{"invoices":[]}"#));
    assert_eq!(client.send(&Request::<Holder>::new("m").user("Go.")).unwrap().mode, Kind::Prompted);
}

#[test]
fn only_the_tools_over_the_budget_go_without_strict() {
    let unenforced = |api: Any, model| {
        let script = Script::new().calls([("two", r#"{"a":10}"#)]).answer("{}");
        let request = Request::<Six>::new(model).tools::<Desk>().user("Go.");
        let reply = scripted(api, &script)
            .run(&request, |_| -> Result<(), _> { panic!("invalid arguments") })
            .unwrap();
        assert_eq!(reply.mode, Kind::Strict);
        (
            reply.unenforced_tools.join(" "),
            script.requests()[0].body().matches(r#""strict":true"#).count(),
        )
    };
    assert_eq!(
        unenforced(api::Anthropic::new(KEY).into(), "claude-opus-5"),
        ("two three".into(), 2)
    );
    assert_eq!(unenforced(api::Anthropic::new(KEY).into(), "claude-opus-5-6"), (String::new(), 4));
    assert_eq!(unenforced(api::Bedrock::new("a", KEY).into(), "m"), ("two three".into(), 2));
    assert_eq!(unenforced(api::OpenAiChat::new(KEY).into(), "m"), (String::new(), 5));
}

#[test]
fn a_refusal_that_could_not_be_known_gets_the_cautious_form() {
    let refusals = [
        ("claude-opus-5-6", "Schemas contains too many parameters with union types (21)."),
        ("claude-opus-5", "Schema is too complex for compilation."),
    ];
    for (model, message) in refusals {
        let script = Script::new().status(400, message).answer("{}");
        let client = scripted(api::Anthropic::new(KEY), &script);
        let mode = if model == "claude-opus-5" {
            client.send(&Request::<Small>::new(model).user("Go.")).unwrap().mode
        } else {
            client.send(&Request::<Invoice>::new(model).user("Go.")).unwrap().mode
        };
        assert_eq!(mode, Kind::Prompted);

        let client = scripted(api::Anthropic::new(KEY), &Script::new().status(400, message));
        let error = client.send(&Request::<Six>::new(model).user("Go.")).unwrap_err();
        assert_eq!((error.kind(), error.attempts()), (ErrorKind::SchemaRejected, 1));
    }
}

fn result_line(model: Option<&str>, text: &str) -> String {
    let content = json!([{"type": "text", "text": text}]);
    let message = json!({"model": model, "content": content, "stop_reason": "end_turn"});
    json!({"custom_id": "a", "result": {"type": "succeeded", "message": message}}).to_string()
}

const BARE: &str = r#"{"a":1}"#;
const FENCED: &str = "```json\n{\"a\":1}\n```";

fn mode_of_result(reader: &Reader<Invoice>, model: Option<&str>, text: &str) -> Kind {
    let reply = reader.read_line(1, result_line(model, text)).unwrap().result.unwrap();
    assert_eq!(reply.value.a, Some(1));
    reply.mode
}

#[test]
fn a_batch_result_is_read_as_its_own_model_was_asked() {
    let like = |model| Reader::like(&api::Anthropic::new(KEY), &Request::<Invoice>::new(model));
    for reader in [like("claude-opus-5"), like("claude-opus-5-6")] {
        assert_eq!(mode_of_result(&reader, Some("claude-opus-5-6"), BARE), Kind::Strict);
        assert_eq!(mode_of_result(&reader, Some("claude-opus-5"), BARE), Kind::Prompted);
        assert_eq!(mode_of_result(&reader, Some("claude-opus-5"), FENCED), Kind::Prompted);
    }
    for alias in ["claude-next", "claude-opus-5-latest"] {
        assert_eq!(mode_of_result(&like(alias), Some("claude-opus-6"), BARE), Kind::Prompted);
        assert_eq!(mode_of_result(&like(alias), Some("claude-opus-6"), FENCED), Kind::Prompted);
    }
}

#[test]
fn a_reader_with_no_request_reports_only_a_mode_that_an_alias_would_have_too() {
    let api = api::Anthropic::new(KEY);
    let reader = Reader::new(&api);
    for text in [BARE, FENCED] {
        assert_eq!(mode_of_result(&reader, Some("claude-opus-6"), text), Kind::Unknown);
        assert_eq!(mode_of_result(&reader, None, text), Kind::Unknown);
        assert_eq!(mode_of_result(&reader, Some("claude-opus-5"), text), Kind::Prompted);
    }
    let within_budget = Reader::<Small>::new(&api);
    let outcome = within_budget.read_line(1, result_line(Some("claude-opus-6"), BARE)).unwrap();
    assert_eq!(outcome.result.unwrap().mode, Kind::Strict);
}

#[test]
fn a_batch_result_that_fails_is_checked_once() {
    for model in ["", "claude-opus-5"] {
        let runs = Arc::new(AtomicUsize::new(0));
        let counted = Arc::clone(&runs);
        let request = Request::<Invoice>::new(model).check(move |_| {
            counted.fetch_add(1, Ordering::Relaxed);
            Err("must be paid")
        });
        let reader = Reader::like(&api::Anthropic::new(KEY), &request);
        let outcome = reader.read_line(1, result_line(Some("claude-opus-6"), BARE)).unwrap();
        assert_eq!(outcome.result.unwrap_err().kind(), ErrorKind::Invalid);
        assert_eq!(runs.load(Ordering::Relaxed), 1, "{model}");
    }
}
