//! Values that would be written alike stay apart.

use serde_json::{Value, json};
use structout::provider::OpenAi;
use structout::stream::Parser;
use structout::testing::Script;
use structout::tools::{DynamicCall, DynamicTool};
use structout::{DynamicSchema, Request};

use crate::{apis, assert_round_trips, faults, holding, schema, scripted};

fn optional(a: Value) -> Value {
    json!({"properties": {"a": a}})
}

fn required(a: Value) -> Value {
    json!({"properties": {"a": a}, "required": ["a"]})
}

/// An object that is written as the null of an optional property is.
fn like_null() -> Value {
    json!({"properties": {"set_to": {"type": "null"}}, "required": ["set_to"]})
}

/// Only a number tells its cases apart, and an empty map is written as an empty list is.
fn versions() -> Value {
    let case = |v, data| json!({"properties": {"v": {"const": v}, "data": data}, "required": ["v", "data"]});
    let small = json!({"type": "integer", "maximum": 9});
    json!({"oneOf": [case(1, json!({"additionalProperties": small})), case(2, json!({"items": small}))]})
}

#[test]
fn each_case_of_a_union_comes_back_as_itself() {
    let [text, null, list, map] =
        ["string", "null", "array", "object"].map(|it| json!({"type": it}));
    let unions = [
        (optional(text.clone()), required(null.clone()), json!({}), json!({"a": null})),
        (
            json!({"properties": {"a": text, "b": text}}),
            required(null),
            json!({}),
            json!({"a": null}),
        ),
        (
            required(like_null()),
            optional(json!({})),
            json!({"a": {"set_to": null}}),
            json!({"a": null}),
        ),
        (json!({"items": map}), json!({"items": list}), json!([{}]), json!([[]])),
        (json!({"const": "a"}), optional(text.clone()), json!("a"), json!({})),
        (
            required(json!({"$ref": "#"})),
            required(text.clone()),
            json!({"a": {"a": "1"}}),
            json!({"a": "1"}),
        ),
        (
            json!({"prefixItems": [text, text]}),
            json!({"properties": {"0": text, "1": text}}),
            json!(["a", "b"]),
            json!({"0": "a", "1": "b"}),
        ),
    ];
    for (first, second, a, b) in unions {
        assert_round_trips(&schema(json!({"anyOf": [first, second]})), &[a, b]);
    }
    assert_round_trips(
        &schema(versions()),
        &[json!({"v": 1, "data": {}}), json!({"v": 2, "data": []})],
    );
}

#[test]
fn only_cases_that_look_alike_are_numbered() {
    let tagged = |tag, data| json!({"properties": {"tag": {"const": tag}, "data": {"type": data}}, "required": ["tag"]});
    let is_numbered = |form: DynamicSchema| form.as_sent::<OpenAi>().contains("case_");
    assert!(!is_numbered(schema(json!({"anyOf": [tagged("a", "array"), tagged("b", "object")]}))));
    assert!(!is_numbered(holding(json!({}))));
    assert!(is_numbered(schema(versions())));
}

#[test]
fn a_numbered_case_works_in_faults_streams_and_tools() {
    let form = schema(versions());
    let written = |item| json!({"result": {"case_2": {"v": 2, "data": [item]}}});
    assert_eq!(faults::<OpenAi>(&form, written(10)), ["/result/case_2/data/0: must be at most 9"]);

    let (text, value) = (written(1).to_string(), json!({"v": 2, "data": [1]}));
    let mut parser = Parser::for_request(&Request::dynamic("any", &form));
    let mut pointers = Vec::new();
    for byte in text.bytes() {
        parser.push(&[byte]).unwrap();
        pointers.extend(parser.changes().map(|change| change.pointer()));
    }
    assert!(pointers.iter().any(|it| it.ends_with("/case_2/data/0")), "{pointers:?}");
    assert_eq!(parser.finish().unwrap(), value);

    let tools = [DynamicTool::new("save", "", versions().to_string()).unwrap()];
    for (api, model) in apis() {
        let script = Script::new().calls([("save", &*text)]).answer("Done.");
        let (request, mut seen) = (Request::text(model).dynamic_tools(&tools).user("Go."), None);
        let handler = |call: DynamicCall| {
            seen = Some(Value::Object(call.arguments));
            Ok("ok")
        };
        scripted(api, &script).run(&request, handler).unwrap();
        assert_eq!(seen.as_ref(), Some(&value));
    }
}

#[test]
fn no_value_of_an_optional_property_is_taken_for_its_null() {
    let nothing = json!({"type": "null"});
    for (property, values) in [
        (json!({"type": ["string", "null"]}), json!(["(null)", "null", r#"{"set_to":null}"#])),
        (json!({"enum": ["(null)", null]}), json!(["(null)"])),
        (json!({"type": ["integer", "null"]}), json!([0])),
        (json!({"anyOf": [nothing, {"const": null}]}), json!([])),
        (json!({"anyOf": [nothing, like_null()]}), json!([{"set_to": null}])),
        (json!({"anyOf": [optional(json!({})), nothing]}), json!([{}, {"a": null}])),
        (
            json!({"anyOf": [{"properties": {"set_to": {}}}, nothing]}),
            json!([{}, {"set_to": null}]),
        ),
        (json!({"anyOf": [{"$ref": "#"}, nothing]}), json!([{}, {"a": null}, {"a": {"a": null}}])),
        (json!({}), json!(["(null)", {"set_to": null}, [], {}])),
    ] {
        let values = values.as_array().unwrap().iter().chain([&Value::Null]);
        let objects = Vec::from_iter(values.map(|a| json!({"a": a})).chain([json!({})]));
        assert_round_trips(&schema(optional(property)), &objects);
    }
    let form = schema(optional(json!({"type": ["string", "null"]})));
    let read = |text| form.parse::<OpenAi>(text).unwrap();
    assert_eq!(read(r#"{"a":"(null)"}"#), json!({"a": "(null)"}));
    assert_eq!(read(r#"{"a":{"set_to":null}}"#), json!({"a": null}));
}

#[test]
fn a_fault_in_an_optional_and_nullable_property_is_about_its_value() {
    let fault = |property, a| faults::<OpenAi>(&schema(optional(property)), json!({"a": a}));
    assert_eq!(fault(json!({"enum": ["x", null]}), json!("y")), [r#"/a: must be one of "x""#]);
    let text = json!({"type": ["string", "null"]});
    assert_eq!(fault(text, json!({})), ["/a: must be a string, but is an object"]);
    let pair = json!({"type": ["object", "null"], "properties": {"b": {}, "c": {}}, "required": ["b", "c"]});
    assert_eq!(fault(pair, json!({})), ["/a/b: is required", "/a/c: is required"]);
}
