use serde_json::{Value, json};
use structout::testing::Script;
use structout::{Client, Request, api};

use crate::{events, scripted};

/// The name and the data of each event that a browser gets.
async fn receive(client: &Client<api::Any>) -> Vec<(String, Value)> {
    let body = events(client, &Request::new("local").user("SECRET dish")).into_body();
    let bytes = axum::body::to_bytes(body, usize::MAX).await.unwrap();
    let text = str::from_utf8(&bytes).unwrap();
    let parse = |event: &str| {
        let (name, data) = event.strip_prefix("event: ").unwrap().split_once("\ndata: ").unwrap();
        (name.to_owned(), serde_json::from_str(data).unwrap())
    };
    text.split_terminator("\n\n").map(parse).collect()
}

fn apply(document: &mut Value, operation: &Value) {
    let path = operation["path"].as_str().unwrap();
    let value = operation["value"].clone();
    match (operation["op"].as_str().unwrap(), document.pointer_mut(path)) {
        ("replace", Some(old)) => *old = value,
        ("append", Some(Value::String(text))) => *text += value.as_str().unwrap(),
        ("add", None) => {
            let (parent, key) = path.rsplit_once('/').unwrap();
            match document.pointer_mut(parent).unwrap() {
                Value::Array(items) => items.insert(key.parse().unwrap(), value),
                object => object[key] = value,
            }
        }
        _ => panic!("cannot apply {operation}"),
    }
}

#[tokio::test(start_paused = true)]
async fn the_page_gets_the_draft_then_the_mended_recipe_and_never_the_plan() {
    let mut events = receive(&scripted::client()).await;
    let (name, outcome) = events.pop().unwrap();
    assert_eq!((&*name, &outcome["attempts"]), ("done", &json!(2)));

    let mut shown = Value::Null;
    let mut eggs = Vec::new();
    for (name, patch) in &events {
        assert_eq!(name, "patch");
        assert_ne!(patch, &json!([]));
        for operation in patch.as_array().unwrap() {
            apply(&mut shown, operation);
        }
        assert!(shown.get("plan").is_none() && !shown.to_string().contains("SECRET"), "{shown}");
        eggs.push(shown["ingredients"][1]["amount"].as_u64());
    }
    eggs.dedup();
    // The restart empties the document between the two answers.
    assert_eq!(eggs, [None, Some(3000), None, Some(3)]);

    let mut expected: Value = serde_json::from_str(scripted::DRAFT).unwrap();
    expected.as_object_mut().unwrap().remove("plan");
    expected["ingredients"][1]["amount"] = json!(3);
    assert_eq!(shown, expected);
}

#[tokio::test]
async fn a_failure_gives_only_its_kind_and_its_violations() {
    let last_event = async |script| {
        let client = Client::new(api::Anthropic::new("SECRET").into()).transport(script);
        receive(&client).await.pop().unwrap()
    };

    let (name, failure) = last_event(Script::new().status(400, "SECRET dish is too long")).await;
    assert_eq!((&*name, failure), ("failed", json!({"kind": "bad_request", "faults": null})));

    let stubborn = Script::from_fn(|_| Script::new().answer(scripted::DRAFT));
    let (name, failure) = last_event(stubborn).await;
    assert_eq!((&*name, &failure["kind"]), ("failed", &json!("invalid")));
    assert_eq!(failure["faults"]["violations"][0]["pointer"], "/ingredients/1/amount");
    assert!(!failure.to_string().contains("SECRET"), "{failure}");
}
