//! A run-time schema in each way of asking.

use serde_json::{Map, Value, json};
use structout::api::{self, Api};
use structout::batch::{Batch, Reader};
use structout::mode::Kind;
use structout::stream::{ChangeKind, Parser, Update};
use structout::testing::Script;
use structout::{DynamicSchema, ErrorKind, Request};

use crate::{apis, holding, schema, scripted};

fn form() -> DynamicSchema {
    schema(json!({"required": ["name"], "properties": {
        "name": {"type": "string", "minLength": 2}, "age": {"type": "integer"},
    }}))
}

fn options(count: usize) -> DynamicSchema {
    let properties: Map<_, _> =
        (0..count).map(|it| (format!("p{it}"), json!({"type": "integer"}))).collect();
    schema(json!({"properties": properties}))
}

#[test]
fn an_invalid_answer_is_asked_for_again_on_every_api() {
    for (api, model) in apis() {
        let script = Script::new()
            .answer(r#"{"name":"A","age":null}"#)
            .answer(r#"{"name":"Al","age":null}"#);
        let reply =
            scripted(api, &script).send(&Request::dynamic(model, &form()).user("Go.")).unwrap();
        assert_eq!((reply.value, reply.mode), (json!({"name": "Al"}), Kind::Strict));
        assert!(script.requests()[1].body().contains("/name: must have at least 2 characters"));
    }
}

#[test]
fn what_a_model_cannot_take_is_prompted_with_no_wasted_request() {
    let mode = |api: api::Any, model, schema: &DynamicSchema| {
        let script = Script::new().answer(r#"{"p1":1}"#);
        let reply =
            scripted(api, &script).send(&Request::dynamic(model, schema).user("Go.")).unwrap();
        assert_eq!((&reply.value, reply.attempts), (&json!({"p1": 1}), 1));
        assert_eq!(script.requests()[0].body().contains("json_schema"), reply.mode == Kind::Strict);
        reply.mode
    };
    let (claude, gateway) =
        (api::Anthropic::new("key"), api::Compatible::new("http://127.0.0.1:9/v1", "key"));
    assert_eq!(mode(claude.clone().into(), "claude-opus-5", &options(17)), Kind::Prompted);
    assert_eq!(mode(claude.into(), "claude-opus-5-6", &options(17)), Kind::Strict);
    assert_eq!(
        mode(gateway.clone().into(), "anthropic/claude-opus-5", &options(17)),
        Kind::Prompted
    );
    assert_eq!(mode(gateway.into(), "qwen3", &options(17)), Kind::Strict);
    let huge = options(5001);
    assert_eq!(mode(api::OpenAiChat::new("key").into(), "gpt-5.6-terra", &huge), Kind::Prompted);
    assert_eq!(huge.unenforced::<structout::provider::OpenAi>(), [""]);
}

#[test]
fn a_schema_that_a_server_refuses_is_prompted() {
    let script =
        Script::new().status(400, "The compiled grammar is too large.").answer(r#"{"name":"Al"}"#);
    let request = Request::dynamic("claude-opus-5", &form()).user("Go.");
    assert_eq!(
        scripted(api::Anthropic::new("key"), &script).send(&request).unwrap().mode,
        Kind::Prompted
    );
}

#[test]
fn a_prompted_answer_is_read_leniently_and_in_its_plain_form_too() {
    let free = holding(json!({"type": "object"}));
    let script = Script::new().answer("Here it is:\n```json\n{\"x\": {\"a\": {\"b\": [1,]}}}\n```");
    let request = Request::dynamic("gpt-5.6-terra", &free)
        .example("Ex.", &json!({"x": {"k": 1}}))
        .prompted()
        .user("Go.");
    let reply = scripted(api::OpenAiChat::new("key"), &script).send(&request).unwrap();
    assert_eq!((reply.value, reply.mode), (json!({"x": {"a": {"b": [1]}}}), Kind::Prompted));
    let body: Value = serde_json::from_str(script.requests()[0].body()).unwrap();
    assert_eq!(
        (&body["response_format"], &body["messages"][2]["content"]),
        (&Value::Null, &json!(r#"{"x":[{"key":"k","value":1}]}"#))
    );
}

#[test]
fn an_example_that_cannot_be_written_is_an_error() {
    for (value, problem) in [
        (json!({"name": "A"}), "/name must have at least 2"),
        (json!({"name": "Al", "pet": 1}), "has a key that the schema does not list"),
    ] {
        let request = Request::dynamic("claude-opus-5", &form()).example("Ex.", &value).user("Go.");
        let error = api::Anthropic::new("key").encode(&request).unwrap_err();
        assert!(
            error.kind() == ErrorKind::BadRequest && error.to_string().contains(problem),
            "{error}"
        );
    }
}

#[test]
fn a_fallback_gets_its_own_form_of_the_schema_and_of_the_examples() {
    let chain = schema(json!({"properties": {"next": {"$ref": "#"}}}));
    let script = Script::new().status(401, "Bad key.").answer(r#"{"next":"{}"}"#);
    let client = scripted(api::OpenAiChat::new("key"), &script)
        .fall_back_to(api::Anthropic::new("key"), "claude-opus-5");
    let request =
        Request::dynamic("gpt-5.6-terra", &chain).example("Ex.", &json!({"next": {}})).user("Go.");
    assert_eq!(client.send(&request).unwrap().value, json!({"next": {}}));
    let [first, second] = &*script.requests() else { panic!("two requests") };
    assert!(
        first.body().contains(r#"{\"next\":{\"next\":null}}"#)
            && second.body().contains(r#"{\"next\":\"{}\"}"#)
    );
}

#[test]
fn a_stream_gives_changes_by_pointer_and_outlives_its_schema() {
    let script = Script::new().answer_in_pieces([r#"{"name":"A"#, r#"da","age":3"#, "6}"]);
    let request = Request::dynamic("claude-opus-5", &form()).user("Go.");
    let mut stream = scripted(api::Anthropic::new("key"), &script).stream(&request);
    drop(request);
    let (mut seen, mut value) = (Vec::new(), None);
    while let Some(update) = stream.next() {
        if let Update::Done(reply) = update.unwrap() {
            value = Some(reply.value);
        }
        for change in stream.parser().changes() {
            if let ChangeKind::Appended(text) | ChangeKind::Completed(text) = change.kind() {
                seen.push(format!("{} {text}", change.pointer()));
            }
        }
    }
    assert_eq!(
        seen,
        ["/name A", "/name da", "/name \"Ada\"", "/age 36", r#" {"name":"Ada","age":36}"#]
    );
    assert_eq!(value, Some(json!({"name": "Ada", "age": 36})));
}

#[test]
fn a_request_and_its_parser_return_no_invalid_value() {
    let request = Request::dynamic("claude-opus-5", &form());
    assert!(request.parse(r#"{"name":"A"}"#).is_err());
    let mut parser = Parser::for_request(&request);
    parser.push(br#"{"name":"A"}"#).unwrap();
    assert!(parser.finish().is_err());
    // OpenAI would mean a string by this, and Claude a list.
    let nested =
        schema(json!({"anyOf": [{"type": "string"}, {"type": "array", "items": {"$ref": "#"}}]}));
    assert!(Request::dynamic("any", &nested).parse(r#"{"result":["[]"]}"#).is_err());
}

#[test]
fn a_batch_is_written_and_read() {
    let (api, request) =
        (api::Anthropic::new("key"), Request::dynamic("claude-opus-5", &form()).user("Go."));
    let mut batch = Batch::new(&api);
    batch.push("one", &request).unwrap();
    let reader = Reader::like(&api, &request);
    drop(request);
    let line = |text: &str| {
        let message =
            json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
        json!({"custom_id": "one", "result": {"type": "succeeded", "message": message}}).to_string()
    };
    let read = |text| reader.read_line(1, line(text)).unwrap().result;
    assert_eq!(read(r#"{"name":"Al","age":null}"#).unwrap().value, json!({"name": "Al"}));
    assert_eq!(read(r#"{"name":"A","age":null}"#).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_snapshot_shows_a_change() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("dynamic-snapshots");
    std::fs::create_dir_all(&folder).unwrap();
    let stored = form().as_sent::<structout::provider::OpenAi>();
    let files = [
        ("anthropic", form().as_sent::<structout::provider::Anthropic>()),
        ("gemini", form().as_sent::<structout::provider::Gemini>()),
        ("openai", stored),
    ];
    for (provider, text) in files {
        std::fs::write(folder.join(format!("same.{provider}.json")), &text).unwrap();
        std::fs::write(
            folder.join(format!("changed.{provider}.json")),
            text.replace("age", "years"),
        )
        .unwrap();
    }
    structout::snapshot::assert_dynamic(&folder, "same", &form());
    structout::snapshot::assert_dynamic(&folder, "same", &form());
    let changed = std::panic::catch_unwind(|| {
        structout::snapshot::assert_dynamic(&folder, "changed", &form())
    });
    assert!(
        changed.unwrap_err().downcast_ref::<String>().unwrap().contains("differs in structure")
    );
}
