//! What violations show in a log, and when they are serialized.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use structout::stream::Parser;
use structout::testing::Script;
use structout::{Request, Streamable, StructuredOutput, api, blocking};

#[derive(Debug, Deserialize, Serialize, Streamable, StructuredOutput)]
struct Review {
    #[structout(reshape, inner(range(max = 5)))]
    stars: BTreeMap<String, u8>,
    #[serde(skip_serializing)]
    #[structout(reshape, inner(range(max = 7)))]
    risks: BTreeMap<String, u8>,
}

#[test]
fn a_field_that_is_never_serialized_is_not_named_in_serialized_violations() {
    let review = Review { stars: [("food".into(), 9)].into(), risks: [("fraud".into(), 9)].into() };
    let violations = vec![review].validate().unwrap_err();
    assert_eq!(violations.iter().last().unwrap().pointer(), "/0/risks/fraud");
    let expected = json!([
        {"pointer": "/0/stars/food", "rule": "range", "message": "must be at most 5"},
        {"pointer": "/0", "rule": "range", "message": "has a private field that is not valid"},
    ]);
    assert_eq!(json!(violations)["violations"], expected);
}

#[test]
fn an_error_prints_no_key_that_the_model_wrote() {
    let error =
        structout::parse::<Review>(r#"{"stars":{"Jane":9},"risks":{"fraud":9}}"#).unwrap_err();
    let printed = format!("{error} {error:?}");
    assert!(
        printed.contains("/stars/*: must be at most 5") && !printed.contains("Jane"),
        "{printed}"
    );
    assert!(!json!(error.violations()).to_string().contains("fraud"));
}

#[derive(Debug, Deserialize, StructuredOutput)]
#[serde(deny_unknown_fields)]
#[structout(reshape)]
struct Ledger {
    pages: Vec<Page>,
}

#[derive(Debug, Deserialize, StructuredOutput)]
#[serde(tag = "kind")]
#[structout(reshape)]
enum Page {
    Accounts { owners: BTreeMap<String, Vec<Review>> },
}

#[test]
fn a_key_is_not_printed_for_looking_like_an_index_or_a_field() {
    for key in ["4711", "stars"] {
        let owners = json!({key: [{"stars": {key: 9}, "risks": {}}]});
        let text = json!({"pages": [{"kind": "Accounts", "owners": owners}]}).to_string();
        let printed = structout::parse::<Ledger>(&text).unwrap_err().to_string();
        assert!(printed.contains(": /pages/0/owners/*/0/stars/*: must be"), "{printed}");
    }
}

#[test]
fn a_key_that_the_type_lacks_is_only_in_the_violations() {
    let error = structout::parse::<Ledger>(r#"{"pages":[],"Jane":1}"#).unwrap_err();
    assert!(error.to_string().contains("must not have the key *;"), "{error}");
    assert_eq!(error.violations().unwrap().to_string(), r#"must not have the key "Jane""#);
}

#[test]
fn where_an_answer_broke_off_is_printed_with_no_key_of_a_map() {
    let text = r#"{"stars":{"Jane":"#;
    let script = Script::new().truncated(text);
    let client = blocking::Client::new(api::Anthropic::new("key")).transport(script);
    let error = client.send(&Request::<Review>::new("m").prompted().user("Go.")).unwrap_err();
    assert_eq!(error.open_path(), Some("/stars/Jane"));
    assert!(error.to_string().contains(" at /stars/*;"), "{error}");

    let error = Parser::<Review>::new().push(format!("{text}?").as_bytes()).unwrap_err();
    assert!(error.to_string().contains("/stars/*: "), "{error}");
}

#[test]
fn a_broken_text_shows_its_indices_and_no_key_in_their_place() {
    let printed = |text| structout::parse::<Ledger>(text).unwrap_err().to_string();
    assert!(printed(r#"{"pages":{"4711":{"kind":"#).contains(" /pages/*/kind: "));
    assert!(printed(r#"{"pages":[{"kind":"#).contains(" /pages/0/kind: "));
    let entries = r#"{"pages":[{"owners":[{"key":"Jane","value":[{"stars":"#;
    assert!(printed(entries).contains("/owners/*/value/0/stars: "), "{}", printed(entries));
}
