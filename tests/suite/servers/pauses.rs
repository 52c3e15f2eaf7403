use structout::ErrorKind;
use structout::client::Options;
use structout::testing::Script;

use super::*;
use crate::client::scripted;

fn script(bodies: impl IntoIterator<Item = Value>) -> Script {
    bodies.into_iter().fold(Script::new(), |script, body| script.response(response(&body)))
}

fn bodies(script: &Script) -> Vec<Value> {
    script.requests().iter().map(|sent| serde_json::from_str(sent.body()).unwrap()).collect()
}

fn search() -> Value {
    json!({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}})
}

fn claude(content: Value, reason: &str) -> Value {
    json!({"content": content, "stop_reason": reason, "usage": {"output_tokens": 3}})
}

fn gemini_paused(text: &str, token: &str) -> Value {
    let mut body = candidate(json!([{"text": text}]), "CONTINUATION");
    body["candidates"][0]["continuationToken"] = json!(token);
    body
}

#[test]
fn claude_gets_its_paused_turn_back_and_goes_on() {
    let found = json!({"type": "web_search_tool_result", "tool_use_id": "s", "content": []});
    let help = json!({"type": "tool_use", "id": "a", "name": "help", "input": {}});
    let script = script([
        claude(json!([text_block("Searching."), search()]), "pause_turn"),
        claude(json!([found, help]), "tool_use"),
        claude(json!([text_block("Hm.")]), "pause_turn"),
        claude(json!([text_block(A)]), "end_turn"),
    ]);
    let client = structout::blocking::Client::with_options(
        host(Wire::Anthropic),
        Options::new().reasks(0).retries(0),
    );
    let reply =
        client.transport(script.clone()).run(&request().tools::<Shop>(), |_| Ok(())).unwrap();
    assert_eq!((reply.value.n, reply.attempts, reply.usage.output_tokens), (5, 4, 12));
    let sent = bodies(&script);
    let turn = |content| json!({"role": "assistant", "content": content});
    assert_eq!(sent[1]["messages"][1], turn(json!([text_block("Searching."), search()])));
    assert_eq!(
        sent[2]["messages"][1],
        turn(json!([text_block("Searching."), search(), found, help]))
    );
    assert_eq!(
        sent.iter().map(|body| body["messages"].as_array().unwrap().len()).collect::<Vec<_>>(),
        [1, 2, 3, 4]
    );
}

#[test]
fn gemini_gets_its_token_and_the_pieces_join() {
    let script = script([
        gemini_paused("{\"n\"", "one"),
        gemini_paused(":-", "two"),
        candidate(json!([{"text": "5}"}]), "STOP"),
        Wire::Gemini.finished(A),
    ]);
    assert_eq!(scripted(host(Wire::Gemini), &script).send(&request()).unwrap().value.n, 5);
    let sent = bodies(&script);
    let tokens: Vec<_> = sent.iter().map(|body| body["continuationToken"].as_str()).collect();
    assert_eq!(tokens, [None, Some("one"), Some("two"), None]);
    assert_eq!(sent[2]["contents"], sent[0]["contents"]);
    assert_eq!(
        sent[3]["contents"][1]["parts"],
        json!([{"text": "{\"n\""}, {"text": ":-"}, {"text": "5}"}])
    );
}

#[test]
fn a_stream_goes_on_after_it_has_shown_text() {
    let script =
        [gemini_paused("{\"text\":\"a", "one"), candidate(json!([{"text": "b\"}"}]), "STOP")]
            .into_iter()
            .fold(Script::new(), |script, body| script.response(http::Response::new(event(body))));
    let mut stream = scripted(host(Wire::Gemini), &script).stream(&events::request());
    assert!(stream.by_ref().take(2).all(|update| update.is_ok()));
    assert_eq!(stream.partial().text.as_deref(), Some("ab"));
    assert_eq!(stream.finish().unwrap().value.text, "ab");
}

#[test]
fn a_turn_that_never_ends_is_an_error() {
    let script = script(vec![claude(json!([search()]), "pause_turn"); 20]);
    let error = scripted(host(Wire::Anthropic), &script).send(&request()).unwrap_err();
    assert_eq!((error.kind(), error.attempts()), (ErrorKind::Truncated, 11));
}

#[test]
fn by_hand_ask_again_goes_on_with_the_api_that_paused() {
    let error = decode(Wire::Gemini, &gemini_paused("{\"n\"", "one")).unwrap_err();
    let next = request().ask_again(&error).unwrap();
    assert_eq!(host(Wire::Anthropic).encode(&next).unwrap_err().kind(), ErrorKind::BadRequest);
    let rest = response(&Wire::Gemini.finished(":5}"));
    assert_eq!(host(Wire::Gemini).decode(&next, &rest).unwrap().value.n, 5);
}
