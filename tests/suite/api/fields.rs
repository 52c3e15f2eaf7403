use std::collections::BTreeMap;

use serde_json::json;
use serde_json::value::RawValue;
use structout::ErrorKind;

use super::payloads::outline;
use super::{Wire, request};

#[test]
fn nested_fields_merge_with_ours_by_dots_or_by_objects() {
    let cases = [
        (Wire::Anthropic, "output_config", "effort", r#"SCHEMA},"effort":"low"}}"#),
        (Wire::Responses, "text", "verbosity", r#"SCHEMA},"verbosity":"low"}}"#),
        (
            Wire::Gemini,
            "generationConfig",
            "mediaResolution",
            r#"SCHEMA,"mediaResolution":"low"}}"#,
        ),
    ];
    for (wire, outer, inner, end) in cases {
        let dotted = outline(wire, &request().field(&format!("{outer}.{inner}"), "low"));
        assert!(dotted.ends_with(end), "{dotted}");
        assert_eq!(dotted.matches(outer).count(), 1);
        assert_eq!(outline(wire, &request().field(outer, json!({inner: "low"}))), dotted);
    }
}

#[test]
fn later_fields_merge_with_or_replace_earlier_ones() {
    let request =
        request().field("a.x", 1).field("b", [1]).field("a", json!({"y": 2})).field("a.x", 3);
    let body = Wire::Chat.body(&request.field("b", ()));
    assert!(body.ends_with(r#","a":{"x":3,"y":2},"b":null}"#), "{body}");
}

#[test]
fn a_field_keeps_its_key_order_digits_and_escapes() {
    let json = r#"{"z":{"y.\"":1.10,"b":{}},"a":[{"z":1,"a":123456789012345678901234567890}]}"#;
    let value = RawValue::from_string(json.to_owned()).unwrap();
    assert!(Wire::Chat.body(&request().field("x", value)).ends_with(&format!(r#""x":{json}}}"#)));
}

#[test]
fn a_very_deep_field_is_sent_whole() {
    let json = format!("{}1{}", r#"{"a":"#.repeat(20_000), "}".repeat(20_000));
    let value = RawValue::from_string(json.clone()).unwrap();
    assert!(Wire::Chat.body(&request().field("x", value)).contains(&json));
}

#[test]
fn a_field_replaces_a_default() {
    for (wire, key, value) in
        [(Wire::Responses, "store", json!(true)), (Wire::Anthropic, "max_tokens", json!(5))]
    {
        let body = wire.body(&request().field(key, &value));
        assert_eq!(body.matches(key).count(), 1);
        assert!(body.ends_with(&format!(r#""{key}":{value}}}"#)), "{body}");
    }
}

#[test]
fn a_field_may_not_replace_the_format_or_the_conversation() {
    let cases = [
        (Wire::Anthropic, "output_config"),
        (Wire::Anthropic, "output_config.format"),
        (Wire::Anthropic, "output_config.format.schema"),
        (Wire::Anthropic, "output_format"),
        (Wire::Anthropic, "messages"),
        (Wire::Anthropic, "max_tokens"),
        (Wire::Chat, "model"),
        (Wire::Chat, "response_format.json_schema.strict"),
        (Wire::Responses, "text.format.type"),
        (Wire::Gemini, "generationConfig.responseJsonSchema"),
        (Wire::Gemini, "generationConfig.responseSchema"),
        (Wire::Gemini, "generation_config"),
    ];
    for (wire, name) in cases {
        let error = wire.encode(&request().max_tokens(9).field(name, 1)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadRequest);
        assert!(error.to_string().contains(&format!("`{name}` clashes")), "{error}");
    }
}

#[test]
fn a_field_that_is_not_json_or_has_no_name_is_an_error() {
    let tuple_keys = BTreeMap::from([((1, 2), 3)]);
    for request in
        [request().field("x", tuple_keys), request().field("", 1), request().field("a..b", 1)]
    {
        assert_eq!(Wire::Chat.encode(&request).unwrap_err().kind(), ErrorKind::BadRequest);
    }
}
