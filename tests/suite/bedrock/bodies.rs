use serde_json::{Value, json};
use structout::api::{Ability, Api, Host};
use structout::tools::{History, ToolChoice, ToolOutput, Turn};
use structout::{Attachment, Cache, Effort, ErrorKind, Request, provider};

use super::{Atlas, CLAUDE, LLAMA, NOVA, Place, api, body, call, reply, request};

fn png() -> Attachment {
    Attachment::image("image/png", [1, 2, 3])
}

fn image() -> Value {
    json!({"image": {"format": "png", "source": {"bytes": "AQID"}}})
}

fn document(number: u8) -> Value {
    json!({"document": {"format": "pdf", "name": format!("document-{number}"), "source": {"bytes": "JVBERg=="}}})
}

/// A request in which the model's one call has this outcome.
fn answered(model: &str, outcome: Result<ToolOutput, &str>) -> Request<Place, Atlas> {
    let request = Request::<Place>::new(model).tools::<Atlas>().user("Where?");
    let response = reply(json!([call("t1", "locate", json!({}))]), "tool_use");
    let Turn::Calls(_, mut results) = api().decode(&request, &response).unwrap().value else {
        panic!("not a call");
    };
    match outcome {
        Ok(output) => results.ok("t1", output),
        Err(message) => results.error("t1", message),
    }
    request.with_results(results)
}

fn result(content: Value) -> Value {
    json!({"toolResult": {"toolUseId": "t1", "content": content}})
}

/// The content of each turn after the call.
fn after_call(request: &Request<Place, Atlas>) -> Value {
    let body = body(request);
    let turns = body["messages"].as_array().unwrap();
    assert!(
        turns
            .iter()
            .zip(["user", "assistant"].iter().cycle())
            .all(|(it, role)| it["role"] == *role)
    );
    turns[2..].iter().map(|turn| turn["content"].clone()).collect()
}

#[test]
fn a_request_has_its_schema_as_a_string_and_its_settings_in_their_objects() {
    let request = request()
        .system("Be brief.")
        .max_tokens(99)
        .effort(Effort::Low)
        .field("inferenceConfig.temperature", 0.5)
        .field("additionalModelRequestFields.top_k", 7);
    let schema = structout::schema::<Place, provider::Anthropic>().as_str();
    let expected = json!({
        "system": [{"text": "Be brief."}],
        "messages": [{"role": "user", "content": [{"text": "Where?"}]}],
        "inferenceConfig": {"maxTokens": 99, "temperature": 0.5},
        "outputConfig": {
            "textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"name": "place", "schema": schema}}},
            "effort": "low",
        },
        "additionalModelRequestFields": {"top_k": 7},
    });
    assert_eq!(body(&request), expected);
    assert_eq!(
        api().encode_stream(&request).unwrap().body(),
        api().encode(&request).unwrap().body()
    );
    let bare = body(&Request::text(NOVA).user("Hi."));
    assert_eq!(bare, json!({"messages": [{"role": "user", "content": [{"text": "Hi."}]}]}));
}

#[test]
fn tools_are_strict_and_each_choice_has_its_form() {
    let config =
        |choice| body(&request().tools::<Atlas>().tool_choice(choice))["toolConfig"].take();
    let spec = &config(ToolChoice::Auto)["tools"][0]["toolSpec"];
    assert_eq!((&spec["name"], &spec["strict"]), (&json!("find"), &json!(true)));
    assert_eq!(spec["inputSchema"]["json"]["required"], json!(["river"]));
    assert_eq!(config(ToolChoice::Auto).get("toolChoice"), None);
    assert_eq!(config(ToolChoice::Any)["toolChoice"], json!({"any": {}}));
    assert_eq!(
        config(ToolChoice::Named("find".into()))["toolChoice"],
        json!({"tool": {"name": "find"}})
    );
    assert_eq!(config(ToolChoice::None), Value::Null);
}

#[test]
fn earlier_calls_are_told_as_text_where_calls_are_forbidden() {
    let request = answered(CLAUDE, Ok(ToolOutput::new("Peru"))).tool_choice(ToolChoice::None);
    let text = body(&request).to_string();
    assert!(
        !["toolConfig", "toolUse", "toolResult"].iter().any(|key| text.contains(key)),
        "{text}"
    );
    assert_eq!(after_call(&request), json!([[{"text": "[The tool locate (t1) gave: Peru]"}]]));
}

#[test]
fn a_cache_point_is_a_block_of_its_own() {
    let request = Request::<Place>::new(CLAUDE).system("Rules.").cache(Cache::OneHour);
    let body = body(&request.user("Long.").cache(Cache::FiveMinutes).user("Where?"));
    let short = json!({"cachePoint": {"type": "default"}});
    assert_eq!(
        body["system"],
        json!([{"text": "Rules."}, {"cachePoint": {"type": "default", "ttl": "1h"}}])
    );
    assert_eq!(
        body["messages"][0]["content"],
        json!([{"text": "Long."}, short, {"text": "Where?"}])
    );
    let request = answered(CLAUDE, Ok(ToolOutput::new("Peru"))).cache(Cache::FiveMinutes);
    assert_eq!(after_call(&request), json!([[result(json!([{"text": "Peru"}])), short]]));
}

#[test]
fn nova_is_not_asked_for_an_hours_cache() {
    let request = Request::text(NOVA).system("Rules.").cache(Cache::OneHour).user("Where?");
    assert_eq!(body(&request)["system"][1], json!({"cachePoint": {"type": "default"}}));
}

#[test]
fn only_claude_gets_a_first_turn_that_is_the_models() {
    let turns = |model| body(&Request::text(model).assistant("Hi.").user("Yo."))["messages"].take();
    let turn = |role, text| json!({"role": role, "content": [{"text": text}]});
    let (greeting, answer) = (turn("assistant", "Hi."), turn("user", "Yo."));
    assert_eq!(turns(CLAUDE), json!([greeting, answer]));
    let opened = json!([turn("user", "[The conversation begins.]"), greeting, answer]);
    assert_eq!([turns(NOVA), turns(LLAMA)], [opened.clone(), opened]);
}

#[test]
fn documents_have_distinct_names_and_text_beside_them() {
    let pdf = || Attachment::pdf("%PDF");
    let first = Request::<Place>::new(CLAUDE).attach(pdf()).attach(png()).assistant("Seen.");
    let body = body(&first.attach(pdf()).user("Where?"));
    let note = json!({"text": "[A document is attached.]"});
    assert_eq!(body["messages"][0]["content"], json!([note, document(1), image()]));
    assert_eq!(body["messages"][2]["content"], json!([document(2), {"text": "Where?"}]));
    let request = answered(CLAUDE, Ok(pdf().into())).attach(pdf());
    let expected = json!([
        [result(json!([note, document(1)]))],
        [{"text": "[Received the results.]"}],
        [note, document(2)],
    ]);
    assert_eq!(after_call(&request), expected);
}

#[test]
fn a_tools_image_goes_in_its_result_only_where_the_model_takes_it() {
    let turns = |model| after_call(&answered(model, Ok(ToolOutput::new("Map").attach(png()))));
    for model in [CLAUDE, NOVA] {
        assert_eq!(turns(model), json!([[result(json!([{"text": "Map"}, image()]))]]));
    }
    let expected = json!([
        [result(json!([{"text": "Map"}]))],
        [{"text": "[Received the results.]"}],
        [{"text": "From the tool locate (t1):"}, image()],
    ]);
    assert_eq!(turns(LLAMA), expected);
}

#[test]
fn only_claude_has_the_users_text_in_the_turn_of_the_results() {
    let turns = |model| after_call(&answered(model, Ok(ToolOutput::new("Peru"))).user("Go on."));
    let (result, text) = (result(json!([{"text": "Peru"}])), json!({"text": "Go on."}));
    assert_eq!(turns(CLAUDE), json!([[result, text]]));
    assert_eq!(turns(LLAMA), json!([[result], [{"text": "[Received the results.]"}], [text]]));
}

#[test]
fn no_result_is_blank_and_a_status_goes_only_to_models_that_take_one() {
    let result_of =
        |model, outcome| after_call(&answered(model, outcome))[0][0]["toolResult"].take();
    assert_eq!(
        result_of(CLAUDE, Ok(ToolOutput::new(" ")))["content"],
        json!([{"text": "[No output.]"}])
    );
    assert_eq!(result_of(CLAUDE, Ok(png().into()))["content"], json!([image()]));
    for (model, status) in [(CLAUDE, json!("error")), (NOVA, json!("error")), (LLAMA, Value::Null)]
    {
        let result = result_of(model, Err("Lost."));
        assert_eq!(
            (&result["content"], &result["status"]),
            (&json!([{"text": "Error: Lost."}]), &status)
        );
    }
}

#[test]
fn turns_of_one_role_in_a_row_become_one() {
    let answer =
        api().decode(&Request::text(CLAUDE).user("A"), &reply(json!([{"text": "B"}]), "end_turn"));
    let mut saved = serde_json::to_value(answer.unwrap().history()).unwrap();
    let turns = saved["turns"].as_array_mut().unwrap();
    turns.insert(0, turns[0].clone());
    let history: History = serde_json::from_value(saved).unwrap();
    let body = body(&Request::text(CLAUDE).resume(&history).assistant("C").user("D"));
    let expected = json!([
        {"role": "user", "content": [{"text": "A"}, {"text": "A"}]},
        {"role": "assistant", "content": [{"text": "B"}, {"text": "C"}]},
        {"role": "user", "content": [{"text": "D"}]},
    ]);
    assert_eq!(body["messages"], expected);
}

#[test]
fn what_the_api_cannot_take_is_an_error_before_anything_is_sent() {
    let cached =
        (0..5).fold(request(), |request, _| request.user("More.").cache(Cache::FiveMinutes));
    for (request, words) in [
        (request().attach(Attachment::pdf_url("https://example.com/a.pdf")), "URL"),
        (request().attach(Attachment::image("image/tiff", [1])), "JPEG, PNG"),
        (request().user(" "), "blank"),
        (request().field("messages", [0; 0]), "`messages` clashes"),
        (request().max_tokens(9).field("inferenceConfig.maxTokens", 8), "maxTokens` clashes"),
        (cached, "four cache breakpoints"),
    ] {
        let error = api().encode(&request).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadRequest);
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn a_host_of_converse_can_lack_schemas_and_strict_tools() {
    let host = Host::converse("gateway", "https://llm.example.com/aws");
    let host = host.without(Ability::Schemas).without(Ability::StrictTools);
    let outgoing =
        host.encode(&Request::<Place>::new("m").tools::<Atlas>().user("Where?")).unwrap();
    assert_eq!(outgoing.uri(), "https://llm.example.com/aws/model/m/converse");
    let body: Value = serde_json::from_slice(outgoing.body()).unwrap();
    assert!(body["system"][0]["text"].as_str().unwrap().contains("city: string"));
    assert_eq!(body.get("outputConfig"), None);
    assert_eq!(body["toolConfig"]["tools"][0]["toolSpec"].get("strict"), None);
}
