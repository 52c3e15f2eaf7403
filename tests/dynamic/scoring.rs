//! An evaluation follows a run-time schema, as it does a derived type.

use serde_json::{Value, json};
use structout::eval::{Eval, Report, Sample};
use structout::testing::Script;
use structout::{Client, DynamicSchema, Error, ErrorKind, Request, api};

use super::{holding, schema};

fn sample(id: usize, expected: &Value) -> String {
    format!("{}\n", json!({"id": id, "input": id.to_string(), "expected": expected}))
}

async fn run(schema: &DynamicSchema, expected: Value, script: &Script) -> Result<Report, Error> {
    let samples = Sample::<Value>::parse_all(&sample(0, &expected)).unwrap();
    let client = Client::new(api::Anthropic::new("key")).transport(script.clone());
    Eval::new(&client).run(&samples, |text| Request::dynamic("m", schema).user(text)).await
}

/// The verdicts on what a model has `written`, as `field pointer Verdict` and sorted.
async fn verdicts(schema: &DynamicSchema, expected: Value, written: Value) -> Vec<String> {
    let report = run(schema, expected, &Script::new().answer(written.to_string())).await.unwrap();
    assert_eq!(report.samples[0].failure, None);
    let values = report.samples[0].values.iter();
    let mut verdicts =
        Vec::from_iter(values.map(|it| format!("{} {} {:?}", it.field, it.pointer, it.verdict)));
    verdicts.sort();
    verdicts
}

/// Why a sample is refused, as `pointer: message`.
async fn refusal(schema: &DynamicSchema, expected: Value) -> String {
    let script = Script::new();
    let error = run(schema, expected, &script).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Eval);
    assert!(
        error.to_string().starts_with(r#"the sample "0" expects what does not fit the schema"#)
    );
    assert!(script.requests().is_empty());
    let violations = error.violations().unwrap().iter();
    Vec::from_iter(violations.map(|it| format!("{}: {it}", it.pointer()))).join("; ")
}

fn entries(pairs: &[(&str, u8)]) -> Value {
    pairs.iter().map(|(key, value)| json!({"key": key, "value": value})).collect()
}

fn scores() -> Value {
    json!({"type": "object", "additionalProperties": {"type": "integer"}})
}

fn pet(kind: &str, key: &str, value: Value) -> Value {
    json!({"type": "object", "properties": {"kind": {"const": kind}, key: value}, "required": ["kind", key]})
}

#[tokio::test]
async fn an_invented_key_of_a_map_is_scored() {
    let patterned =
        json!({"type": "object", "patternProperties": {"^[a-z]$": {"type": "integer"}}});
    let nullable = json!({"anyOf": [scores(), {"type": "null"}]});
    for map in [scores(), patterned, nullable, json!({"type": "object"})] {
        let schema = holding(map);
        let written = json!({"x": entries(&[("a", 1), ("c", 3)])});
        assert_eq!(
            verdicts(&schema, json!({"x": {"a": 1, "b": 2}}), written.clone()).await,
            ["/x/* /x/a Right", "/x/* /x/b Missed", "/x/* /x/c Invented"]
        );
        assert_eq!(
            verdicts(&schema, json!({"x": {}}), written).await,
            ["/x/* /x/a Invented", "/x/* /x/c Invented"]
        );
        assert_eq!(
            verdicts(&schema, json!({"x": {"a": 1}}), json!({"x": []})).await,
            ["/x/* /x/a Missed"]
        );
    }
}

#[tokio::test]
async fn a_listed_property_is_scored_only_if_named_and_any_other_always() {
    let listed =
        json!({"a": {"type": "integer"}, "b": {"type": "integer"}, "c": {"type": "integer"}});
    let schema = schema(
        json!({"type": "object", "properties": listed, "additionalProperties": {"type": "integer"}}),
    );
    let written =
        json!({"a": 1, "b": 2, "c": null, "other_properties": entries(&[("y", 1), ("z", 2)])});
    assert_eq!(
        verdicts(&schema, json!({"a": 1, "c": null, "y": 1}), written).await,
        ["/* /y Right", "/* /z Invented", "/a /a Right", "/c /c Right"]
    );
}

#[tokio::test]
async fn a_map_is_known_under_a_union_and_in_a_part_that_travels_as_text() {
    let pets = holding(
        json!({"anyOf": [pet("cat", "lives", json!({"type": "integer"})), pet("dog", "tricks", scores())]}),
    );
    let written = json!({"x": {"kind": "dog", "tricks": entries(&[("sit", 1), ("fly", 2)])}});
    assert_eq!(
        verdicts(&pets, json!({"x": {"tricks": {"sit": 1}}}), written).await,
        ["/x/tricks/* /x/tricks/fly Invented", "/x/tricks/* /x/tricks/sit Right"]
    );

    let chain =
        schema(json!({"type": "object", "properties": {"m": scores(), "next": {"$ref": "#"}}}));
    let written = json!({"m": null, "next": r#"{"m":{"a":1,"b":2}}"#});
    assert_eq!(
        verdicts(&chain, json!({"next": {"m": {"a": 1}}}), written).await,
        ["/next/m/* /next/m/a Right", "/next/m/* /next/m/b Invented"]
    );
}

#[tokio::test]
async fn a_tuple_is_scored_by_place_and_a_free_value_by_its_named_keys() {
    let pair = holding(
        json!({"type": "array", "prefixItems": [{"type": "integer"}, {"type": "integer"}]}),
    );
    assert_eq!(
        verdicts(&pair, json!({"x": [1, 2]}), json!({"x": {"0": 2, "1": 1}})).await,
        ["/x/0 /x/0 Wrong", "/x/1 /x/1 Wrong"]
    );
    let either = holding(json!({"anyOf": [
        {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "integer"}], "items": false, "minItems": 2},
        {"type": "array", "items": {"type": "string"}},
    ]}));
    assert_eq!(
        verdicts(&either, json!({"x": [1, 2]}), json!({"x": {"0": 2, "1": 1}})).await,
        ["/x/0 /x/0 Wrong", "/x/1 /x/1 Wrong"]
    );
    assert_eq!(
        refusal(&pair, json!({"x": [1]})).await,
        "/x: must have as many items as the schema lists"
    );

    let written = json!({"x": {"other_properties": entries(&[("a", 1), ("b", 2)])}});
    assert_eq!(
        verdicts(&holding(json!({})), json!({"x": {"a": 1}}), written).await,
        ["/x/a /x/a Right"]
    );
}

#[tokio::test]
async fn an_enum_has_a_confusion_table() {
    let schema = holding(json!({"enum": ["low", "high"]}));
    let script = Script::new().answer(r#"{"x":"high"}"#);
    let report = run(&schema, json!({"x": "low"}), &script).await.unwrap();
    assert_eq!(report.field("/x").unwrap().confusion["low"]["high"], 1);
}

#[tokio::test]
async fn a_sample_that_does_not_fit_is_refused_before_anything_is_sent() {
    let cases = [pet("cat", "lives", json!({"type": "integer"})), pet("dog", "tricks", scores())];
    let pets = holding(json!({"type": "array", "items": {"oneOf": cases}}));
    for (expected, fault) in [
        (json!({"y": []}), r#": must not have the key "y""#),
        (json!({"x": [{"livs": 9}]}), r#"/x/0: must not have the key "livs""#),
        (json!({"x": [{"lives": "9"}]}), "/x/0/lives: must not be a string"),
        (json!({"x": [{"tricks": {"sit": true}}]}), "/x/0/tricks/sit: must not be a boolean"),
        (json!({"x": null}), "/x: must not be null"),
        (json!({"x": [{"kind": "cow"}]}), "/x/0/kind: must be one of the values in the schema"),
        (
            json!({"x": [{"kind": "dog", "lives": 9}]}),
            "/x/0: must have one of the forms in the schema",
        ),
    ] {
        assert_eq!(refusal(&pets, expected).await, fault);
    }
}

#[tokio::test]
async fn each_sample_follows_the_schema_of_its_own_request() {
    let fields = json!({"a": {"type": "integer"}, "b": {"type": "integer"}});
    let schemas = [holding(scores()), holding(json!({"type": "object", "properties": fields}))];
    let expected = json!({"x": {"a": 1}});
    let samples = Sample::<Value>::parse_all(&(sample(0, &expected) + &sample(1, &expected)));
    let script = Script::new()
        .answer(json!({"x": entries(&[("a", 1), ("b", 2)])}).to_string())
        .answer(r#"{"x":{"a":1,"b":2}}"#);
    let client = Client::new(api::Anthropic::new("key")).transport(script);
    let ask = |id: &String| Request::dynamic("m", &schemas[id.parse::<usize>().unwrap()]).user(id);
    let report = Eval::new(&client).concurrency(1).run(&samples.unwrap(), ask).await.unwrap();
    assert_eq!(Vec::from_iter(report.samples.iter().map(|it| it.counts.invented)), [1, 0]);
}

#[tokio::test]
async fn a_deep_value_under_a_recursive_union_takes_linear_time() {
    let next = || json!({"$ref": "#"});
    let schema = schema(
        json!({"anyOf": [pet("a", "next", next()), pet("b", "next", next()), {"type": "null"}]}),
    );
    let mut expected = json!({"nxet": null});
    for _ in 0..100 {
        expected = json!({"next": expected});
    }
    assert!(refusal(&schema, expected).await.ends_with(r#"must not have the key "nxet""#));
}
