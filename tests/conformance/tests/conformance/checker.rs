//! Each of the checker's rules can fail, and each limit holds at its boundary.

use serde_json::{Map, Value, json};
use structout_conformance::checker::{Fault, Rule, anthropic, gemini, openai};

type Checker = fn(&Value) -> Vec<Fault>;

fn object(values: impl IntoIterator<Item = Value>) -> Value {
    let properties: Map<_, _> =
        values.into_iter().enumerate().map(|(index, value)| (format!("p{index}"), value)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn with(mut schema: Value, keyword: &str, value: Value) -> Value {
    schema[keyword] = value;
    schema
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn labels(count: usize, length: usize) -> Value {
    with(text(), "enum", (0..count).map(|index| format!("{index:0length$}")).collect())
}

#[track_caller]
fn breaks(checker: Checker, rule: Rule, schema: Value) {
    let rules: Vec<_> = checker(&schema).iter().map(|fault| fault.rule).collect();
    assert_eq!(rules, [rule]);
}

#[track_caller]
fn allows(checker: Checker, rule: Rule, most: usize, schema: impl Fn(usize) -> Value) {
    let faults = checker(&schema(most));
    assert!(faults.is_empty(), "{faults:?}");
    breaks(checker, rule, schema(most + 1));
}

#[test]
fn every_provider_needs_an_object_of_typed_values() {
    for checker in [anthropic, openai, gemini] {
        breaks(checker, Rule::RootIsObject, text());
        breaks(checker, Rule::Typed, object([json!({})]));
        breaks(checker, Rule::RefResolves, object([json!({ "$ref": "#/$defs/missing" })]));
        breaks(
            checker,
            Rule::Keyword,
            object([json!({ "type": "array", "items": text(), "uniqueItems": true })]),
        );
        breaks(checker, Rule::Format, object([with(text(), "format", json!("phone"))]));
    }
}

#[test]
fn strict_modes_refuse_open_objects_one_of_and_lookaround() {
    for checker in [anthropic, openai] {
        breaks(checker, Rule::Closed, with(object([]), "additionalProperties", text()));
        breaks(checker, Rule::Keyword, object([json!({ "oneOf": [text()] })]));
        breaks(checker, Rule::Pattern, object([with(text(), "pattern", json!(r"^(?!0)\d+$"))]));
        assert!(checker(&object([with(text(), "pattern", json!(r"\(?=[(?!]\\b"))])).is_empty());
    }
}

#[test]
fn a_ref_stands_alone_for_openai_and_gemini() {
    let schema = with(
        object([json!({ "$ref": "#/$defs/a", "description": "A." })]),
        "$defs",
        json!({ "a": text() }),
    );
    breaks(openai, Rule::RefStandsAlone, schema.clone());
    breaks(gemini, Rule::RefStandsAlone, schema);
}

#[test]
fn recursion_differs_by_provider() {
    let required = object([json!({ "anyOf": [{ "$ref": "#" }, { "type": "null" }] })]);
    let optional = with(required.clone(), "required", json!([]));
    assert!(openai(&required).is_empty() && gemini(&optional).is_empty());
    breaks(gemini, Rule::Recursion, required);
    breaks(anthropic, Rule::Recursion, optional);
}

#[test]
fn anthropics_own_rules() {
    for (rule, property) in [
        (Rule::Keyword, json!({ "type": "integer", "minimum": 0 })),
        (Rule::EnumHasOneType, json!({ "type": ["string", "null"], "enum": ["a", null] })),
        (Rule::AnyOfStandsAlone, with(text(), "anyOf", json!([text()]))),
        (Rule::Pattern, with(text(), "pattern", json!(r"\bword"))),
        (Rule::Pattern, with(text(), "pattern", json!(r"(a)\1"))),
    ] {
        breaks(anthropic, rule, object([property]));
    }
}

#[test]
fn anthropics_limits() {
    let unions = |count| object(vec![json!({ "type": ["string", "null"] }); count]);
    let optionals = |count| with(object(vec![text(); count]), "required", json!([]));
    allows(anthropic, Rule::MinItems, 1, |count| {
        object([json!({ "type": "array", "items": text(), "minItems": count })])
    });
    allows(anthropic, Rule::UnionsInOneObject, 15, unions);
    allows(anthropic, Rule::OptionalsInOneObject, 23, optionals);
    allows(anthropic, Rule::Optionals, 24, |count| object(vec![optionals(1); count]));
    allows(anthropic, Rule::Unions, 16, |count| {
        with(
            object(vec![json!({ "$ref": "#/$defs/a" }); count]),
            "$defs",
            json!({ "a": unions(1) }),
        )
    });
}

#[test]
fn openais_own_rules() {
    breaks(openai, Rule::RootIsObject, with(object([]), "anyOf", json!([object([])])));
    breaks(openai, Rule::AllRequired, with(object([text()]), "required", json!([])));
    breaks(openai, Rule::Format, object([with(text(), "format", json!("uri"))]));
    breaks(openai, Rule::EnumLiteral, object([with(text(), "enum", json!(["a\"b"]))]));
    breaks(openai, Rule::EnumLiteral, object([with(text(), "const", json!("a\nb"))]));
}

#[test]
fn openais_limits() {
    allows(openai, Rule::Depth, 10, |depth| (0..depth).fold(text(), |inner, _| object([inner])));
    allows(openai, Rule::Properties, 5_000, |count| object(vec![text(); count]));
    allows(openai, Rule::EnumValues, 1_000, |count| object([labels(count, 4)]));
    allows(openai, Rule::LargeEnumCharacters, 250, |count| object([labels(count, 100)]));
    allows(openai, Rule::LargeEnumCharacters, 50, |length| object([labels(300, length)]));
    allows(openai, Rule::Characters, 120_000, |length| {
        object([with(text(), "const", "é".repeat(length - "p0".len()).into())])
    });
}
