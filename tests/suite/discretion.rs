//! What violations show in a log, and when they are serialized.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use structout::StructuredOutput;

#[derive(Debug, Deserialize, Serialize, StructuredOutput)]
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
