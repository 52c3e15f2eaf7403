//! A run-time schema in the prompt, and a long answer to it that is mended.

use serde_json::{Value, json};
use structout::Request;
use structout::testing::Script;

use crate::{all_apis, schema, scripted};

fn rows(extra: Value) -> structout::DynamicSchema {
    let mut row = json!({"type": "object", "required": ["land", "zip"], "properties": {
        "land": {"type": "string", "description": "Its code."}, "zip": {"type": "string", "maxLength": 9},
    }});
    row.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    schema(json!({"type": "array", "items": row}))
}

fn answer(zip: &str) -> Value {
    let mut rows = vec![json!({"land": "US", "zip": "10001"}); 50];
    rows[7]["zip"] = zip.into();
    rows.into()
}

#[test]
fn one_place_is_mended_with_or_without_the_wrapper() {
    for (api, model) in all_apis() {
        let request = Request::dynamic(model, &rows(json!({}))).user("Go.");
        let draft = answer("1000100010001");
        for (request, draft) in
            [(request.clone(), json!({"result": draft})), (request.prompted(), draft)]
        {
            let script =
                Script::new().answer(draft.to_string()).answer(r#"{"/result/7/zip":"10002"}"#);
            assert_eq!(
                scripted(api.clone(), &script).send(&request).unwrap().value,
                answer("10002")
            );
        }
    }
}

#[test]
fn a_condition_can_blame_the_wrong_place_so_the_whole_is_asked_for() {
    let rows = rows(json!({
        "if": {"properties": {"land": {"const": "US"}}}, "then": {"properties": {"zip": {"maxLength": 5}}},
    }));
    let (api, model) = all_apis().next().unwrap();
    let script =
        Script::new().answer(answer("SW1A 1AA").to_string()).answer(answer("1").to_string());
    scripted(api, &script).send(&Request::dynamic(model, &rows).prompted().user("Go.")).unwrap();
    let second = script.requests().remove(1).into_body();
    assert!(second.contains("Give the whole answer"));
    assert!(
        second.contains(r"land: string // Its code.\nzip: string // <= 9 characters"),
        "{second}"
    );
    assert!(second.contains(r#"Must obey the JSON Schema keyword \"then\""#));
}

#[test]
fn a_prompt_marks_what_is_optional_and_names_what_is_repeated() {
    let nullable = json!({"type": ["string", "null"]});
    let note = schema(json!({"type": "object", "required": ["d"], "properties": {
        "a": {"type": "integer"}, "b": nullable, "c": {"type": ["number", "null"]}, "d": nullable,
    }}));
    let (api, model) = all_apis().next().unwrap();
    let script = Script::new().answer(r#"{"b":{"set_to":null},"d":null}"#);
    let reply = scripted(api, &script).send(&Request::dynamic(model, &note).prompted().user("Go."));
    assert_eq!(reply.unwrap().value, json!({"b": null, "d": null}));
    let body: Value = script.requests()[0].body().parse().unwrap();
    let expected = "{a?: integer, b?: string|Part, c?: number|Part, d: string|null}\n\
        type Part = {set_to: null} // This sets it to null. A plain null leaves it out.";
    assert_eq!(body["system"].as_str().unwrap().split_once('\n').unwrap().1, expected);
}
