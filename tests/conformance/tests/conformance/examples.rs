//! A few-shot example fits the schema that its own request sends.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::provider::{Anthropic, OpenAi};
use structout::{Request, Targets};

types! {
    struct Order {
        #[serde(rename(serialize = "ID"))]
        id: uuid::Uuid,
        #[serde(flatten)]
        state: State,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<String>,
        due: Option<Option<jiff::civil::Date>>,
        price: rust_decimal::Decimal,
        labels: HashSet<String>,
        #[structout(reshape)]
        sizes: indexmap::IndexMap<u8, (f32, bool)>,
        #[structout(reshape)]
        extra: Value,
        outline: Outline,
    }
    #[serde(tag = "state", content = "by")]
    enum State { Open, Closed(String) }
    #[structout(max_depth = 2)]
    struct Outline { title: String, #[serde(default)] parts: Vec<Outline> }
}

/// Returns the example as it was written.
fn check<T>(value: &T) -> Value
where
    T: Targets<Anthropic> + Targets<OpenAi> + Serialize + DeserializeOwned,
{
    let request = Request::new("m").example("In.", value).user("Go.");
    let bodies = [
        (api::Anthropic::new("key").encode(&request), "/output_config/format/schema", "messages"),
        (api::OpenAiResponses::new("key").encode(&request), "/text/format/schema", "input"),
    ];
    let [first, second] = bodies.map(|(outgoing, schema, turns)| {
        let body: Value = serde_json::from_slice(outgoing.unwrap().body()).unwrap();
        let content = &body[turns][1]["content"];
        let text = content.as_str().or(content[0]["text"].as_str()).unwrap();
        let (example, schema) =
            (serde_json::from_str(text).unwrap(), body.pointer(schema).unwrap());
        jsonschema::draft202012::validate(schema, &example)
            .unwrap_or_else(|error| panic!("{error} in {text}"));
        assert!(!jsonschema::draft202012::is_valid(schema, &serde_json::to_value(value).unwrap()));
        example
    });
    assert_eq!(first, second);
    first
}

#[test]
fn an_example_fits_where_serdes_own_form_does_not() {
    let outline = |parts| Outline { title: "a".into(), parts };
    let day = jiff::civil::Date::constant(2026, 1, 2);
    for (state, due) in [
        (State::Open, None),
        (State::Open, Some(None)),
        (State::Closed("b".into()), Some(Some(day))),
    ] {
        let example = check(&Order {
            id: uuid::Uuid::nil(),
            state,
            note: None,
            due,
            price: rust_decimal::Decimal::new(1990, 2),
            labels: ["x".into(), "y".into()].into(),
            sizes: [(2, (0.1, true)), (1, (2.0, false))].into(),
            extra: json!({"z": [null], "a": 1}),
            outline: outline(vec![outline(Vec::new())]),
        });
        let order = &example["result"];
        assert_eq!((&order["sizes"][0]["key"], &order["price"]), (&json!(2), &json!("19.90")));
    }
    check(&vec![State::Open]);
    check(&HashMap::from([("a".to_owned(), Some(1u8))]));
}
