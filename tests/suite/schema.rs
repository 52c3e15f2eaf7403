//! Order is tested here, in a build where serde_json sorts the keys of a `Value`.

use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{StructuredOutput, schema};

/// A decision.
#[derive(StructuredOutput)]
struct FinalVerdict {
    reasoning: String,
    /// 5 is certain.
    #[structout(range(min = 1, max = 5))]
    confidence: u8,
}

#[test]
fn a_rule_is_a_keyword_where_it_is_enforced_and_a_sentence_where_not() {
    const ANTHROPIC: &str = schema::<FinalVerdict, Anthropic>().as_str();
    let with = |confidence: &str| {
        format!(
            r#"{{"description":"A decision.","type":"object","properties":{{"reasoning":{{"type":"string"}},"confidence":{confidence}}},"required":["reasoning","confidence"],"additionalProperties":false}}"#
        )
    };
    assert_eq!(
        ANTHROPIC,
        with(
            r#"{"description":"5 is certain.\nMust be at least 1. Must be at most 5.","type":"integer"}"#
        )
    );
    let keywords =
        with(r#"{"description":"5 is certain.","type":"integer","minimum":1,"maximum":5}"#);
    assert_eq!(schema::<FinalVerdict, OpenAi>().as_str(), keywords);
    assert_eq!(schema::<FinalVerdict, Gemini>().as_str(), keywords);
}

#[test]
fn a_schema_keeps_its_order_inside_another_librarys_payload() {
    #[derive(serde::Serialize)]
    struct Payload {
        name: &'static str,
        schema: structout::Schema,
    }
    let schema = schema::<FinalVerdict, OpenAi>();
    let payload = serde_json::to_string(&Payload { name: schema.name(), schema }).unwrap();
    assert_eq!(payload, format!(r#"{{"name":"final_verdict","schema":{schema}}}"#));
    let sorted = serde_json::to_value(schema).unwrap().to_string();
    assert_ne!(sorted, schema.as_str(), "`preserve_order` is on, which hides faults of order");
}
