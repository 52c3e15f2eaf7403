use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::mode::Kind;
use structout::testing::Script;
use structout::{ErrorKind, Request, Streamable, StructuredOutput, Tools};

use crate::api::{ANSWER, KEY, request, review};
use crate::client::{apis, scripted};

const TOO_COMPLEX: &str = "Schema is too complex for compilation.";

/// A comment.
#[derive(Debug, Deserialize, StructuredOutput, Streamable)]
#[structout(providers(none))]
struct Comment {
    /// What it says.
    #[structout(length(max = 80))]
    text: String,
    mood: Option<Mood>,
    extra: Value,
    replies: Vec<Comment>,
}

#[derive(Debug, Deserialize, StructuredOutput, Streamable)]
enum Mood {
    /// Polite.
    Calm,
    Angry,
}

#[derive(Deserialize, Tools)]
enum Clock {
    /// Tell the time.
    Now,
}

fn body(request: &http::Request<impl AsRef<[u8]>>) -> Value {
    serde_json::from_slice(request.body().as_ref()).unwrap()
}

#[test]
fn prompted_json_takes_any_type_to_any_api() {
    for api in apis() {
        let script = Script::new()
            .answer("I would rather chat.")
            .answer("```json\n{\"text\":\"a\",\"extra\":[1],\"replies\":[]}\n```");
        let reply = scripted(api, &script)
            .send(&Request::<Comment>::new("m").prompted().user("Read."))
            .unwrap();
        assert_eq!(
            (reply.mode, reply.repairs.len(), reply.value.extra),
            (Kind::Prompted, 1, json!([1]))
        );
        let sent = script.requests().remove(0).into_body();
        assert!(sent.contains("<= 80 characters") && sent.contains("replies: Comment[]"), "{sent}");
        assert!(!sent.contains("json_schema") && !sent.contains("responseJsonSchema"), "{sent}");
    }
}

#[test]
fn a_fenced_stream_still_fills_in() {
    let script =
        Script::new().answer("<think>{\"text\":\"no\"}</think>\n```json\n{\"text\":\"yes\"");
    let mut stream = scripted(api::Anthropic::new(KEY), &script)
        .stream(&Request::<Comment>::new("m").prompted().user("Read."));
    stream.next().unwrap().unwrap();
    assert_eq!(stream.partial().text.as_deref(), Some("yes"));
}

#[test]
fn the_fallback_is_taken_only_if_asked_for_and_only_for_complexity() {
    let client = |message| {
        scripted(api::Anthropic::new(KEY), &Script::new().status(400, message).answer(ANSWER))
    };
    let error = client(TOO_COMPLEX).send(&request()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::SchemaRejected
            && error.to_string().ends_with("Request::prompted")
    );
    assert!(client("Invalid schema.").send(&request().fall_back_to_prompted()).is_err());
    let reply = client(TOO_COMPLEX).send(&request().fall_back_to_prompted()).unwrap();
    assert_eq!((reply.value, reply.mode, reply.attempts), (review(), Kind::Prompted, 2));
}

#[test]
fn a_tool_loop_falls_back_once() {
    let script = Script::new()
        .status(400, TOO_COMPLEX)
        .calls([("now", "{}")])
        .answer(format!("Done: {ANSWER}"));
    let request = request().fall_back_to_prompted().tools::<Clock>();
    let reply = scripted(api::Anthropic::new(KEY), &script)
        .run(&request, |Clock::Now| Ok("Noon."))
        .unwrap();
    let formats: Vec<_> =
        script.requests().iter().map(|sent| body(sent).get("output_config").is_some()).collect();
    assert_eq!((reply.mode, formats), (Kind::Prompted, vec![true, false, false]));
}

#[test]
fn a_compatible_server_is_left_free_to_call_tools() {
    let api = api::Compatible::new("http://127.0.0.1:1/v1", "");
    let sent = body(&api.encode(&request().tools::<Clock>()).unwrap());
    assert!(
        sent.get("response_format").is_none()
            && sent["messages"][0]["content"].as_str().unwrap().contains("stars")
    );
}

#[test]
fn tags_are_asked_for_from_the_type_and_asked_for_again() {
    let script = Script::new()
        .answer("<text>a</text>")
        .answer("Seen.<text>a</text><extra>1</extra><replies/>");
    let reply = scripted(api::Anthropic::new(KEY), &script)
        .send(&Request::<Comment>::new("m").tags().user("Read."))
        .unwrap();
    assert_eq!(
        (reply.mode, reply.prose.as_deref(), reply.value.text),
        (Kind::Tags, Some("Seen."), "a".to_owned())
    );
    assert!(script.requests()[1].body().contains("/replies: is required"));
    let system = body(&script.requests()[0])["system"].as_str().unwrap().to_owned();
    assert_eq!(
        system.split_once("\n\n").unwrap().1,
        "The answer: A comment.
- <text>: What it says. Text. Must have at most 80 characters.
- <mood> (optional): One of:
  - Calm: Polite.
  - Angry
- <extra>: Any JSON value.
- <replies>: Holds an <item> for each entry. Write it empty if there are none.
  - <item>: Holds the same as the answer above."
    );
}

#[test]
fn a_cache_breakpoint_can_follow_tool_results() {
    let (api, request) = (api::Anthropic::new(KEY), request().tools::<Clock>());
    let turn =
        scripted(api.clone(), &Script::new().calls([("now", "{}")])).send(&request).unwrap().value;
    let structout::tools::Turn::Calls(calls, mut results) = turn else { panic!("an answer") };
    results.ok(&calls[0].id, "Noon.");
    let sent = body(
        &api.encode(&request.with_results(results).cache(structout::Cache::FiveMinutes)).unwrap(),
    );
    assert_eq!(sent["messages"][2]["content"][0]["cache_control"], json!({"type": "ephemeral"}));
}
