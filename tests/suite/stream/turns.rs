//! A streamed turn goes back as the server would have sent it whole. The streams are written from
//! the SDKs' types, not recorded.

use serde_json::{Value, json};
use structout::api::Api;
use structout::stream::{Decoder, Event};

use super::events::*;
use crate::api::Wire;

const URL: &str = "http://127.0.0.1";

fn decoder(wire: Wire) -> Decoder<Note> {
    Decoder::new(&api(wire, URL), &request(), &http::Response::new(()))
}

/// The turn that is repeated after a stream whose answer is invalid.
fn echoed(wire: Wire, body: &str) -> Value {
    let mut decoder = decoder(wire);
    decoder.push(body.as_bytes());
    let again = request().ask_again(&decoder.finish().unwrap_err()).unwrap();
    let sent = api(wire, URL).encode(&again).unwrap();
    serde_json::from_slice::<Value>(sent.body()).unwrap()["messages"][1].take()
}

fn block(index: u64, start: Value, deltas: &[Value], incomplete: bool) -> String {
    let delta =
        |delta| event(json!({"type": "content_block_delta", "index": index, "delta": delta}));
    event(json!({"type": "content_block_start", "index": index, "content_block": start}))
        + &deltas.iter().map(delta).collect::<String>()
        + &event(json!({"type": "content_block_stop", "index": index, "incomplete": incomplete}))
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn fallback() -> Value {
    json!({"type": "fallback", "from": {"model": "first"}, "to": {"model": "second"}})
}

#[test]
fn a_compaction_keeps_its_content() {
    let delta = json!({"type": "compaction_delta", "content": "So far.", "encrypted_content": "e"});
    let body = block(0, json!({"type": "compaction", "content": null}), &[delta], false)
        + &block(1, text("{}"), &[], false)
        + &closing(Wire::Anthropic, "end_turn");
    let whole = json!({"type": "compaction", "content": "So far.", "encrypted_content": "e"});
    assert_eq!(echoed(Wire::Anthropic, &body)["content"], json!([whole, text("{}")]));
}

#[test]
fn a_compactions_tokens_are_counted() {
    let step = |kind| json!({"type": kind, "input_tokens": 7, "output_tokens": 3});
    let usage = json!({"input_tokens": 7, "iterations": [step("compaction"), step("message")]});
    let mut decoder = decoder(Wire::Anthropic);
    let counts = event(json!({"type": "message_delta", "delta": {}, "usage": usage}));
    decoder.push((begun(Wire::Anthropic) + &counts + &rest(Wire::Anthropic)).as_bytes());
    let usage = decoder.finish().unwrap().usage;
    assert_eq!((usage.input_tokens, usage.output_tokens), (14, 6));
}

#[test]
fn the_calls_and_thinking_of_a_model_that_declined_are_left_out() {
    let call = json!({"type": "tool_use", "id": "c", "name": "file", "input": {}});
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "s"});
    let unanswered = json!({"type": "server_tool_use", "id": "s", "name": "search", "input": {}});
    let blocks = [thinking.clone(), call, unanswered, fallback(), thinking.clone(), text("{}")];
    let body: String = (0..).zip(blocks).map(|(at, start)| block(at, start, &[], false)).collect();
    let turn = echoed(Wire::Anthropic, &(body + &closing(Wire::Anthropic, "end_turn")));
    assert_eq!(turn["content"], json!([fallback(), thinking, text("{}")]));
}

#[test]
fn an_incomplete_block_is_taken_back_and_the_fallback_model_is_named() {
    let body = block(0, text(PIECES[0]), &[], false)
        + &block(1, text("lost"), &[], true)
        + &block(1, fallback(), &[], false)
        + &block(2, text(&PIECES[1..].concat()), &[], false)
        + &closing(Wire::Anthropic, "end_turn");
    let (mut decoder, mut shown) = (decoder(Wire::Anthropic), String::new());
    for event in decoder.push(body.as_bytes()) {
        match event {
            Event::Text(text) => shown.push_str(text),
            Event::Restart => shown.clear(),
            _ => {}
        }
    }
    assert_eq!(shown, PIECES.concat());
    let reply = decoder.finish().unwrap();
    assert_eq!((&*reply.value.text, reply.model.as_deref()), (TEXT, Some("second")));
}

#[test]
fn fragments_of_reasoning_are_joined_under_their_signature() {
    let sealed = json!({"type": "reasoning.encrypted", "data": "d", "index": 0});
    let fragments = [
        json!({"type": "reasoning.text", "text": "One", "signature": "", "index": 0}),
        json!({"type": "reasoning.text", "text": " two", "index": 0}),
        json!({"type": "reasoning.text", "signature": "s", "index": 0}),
        json!({"type": "reasoning.text", "text": "Three", "index": 0}),
        sealed.clone(),
        sealed.clone(),
    ];
    let chunk = |detail| event(json!({"choices": [{"delta": {"reasoning_details": [detail]}}]}));
    let body = fragments.iter().map(chunk).collect::<String>()
        + &piece(Wire::Chat, "{}")
        + &closing(Wire::Chat, "stop");
    let signed = json!({"type": "reasoning.text", "text": "One two", "signature": "s", "index": 0});
    assert_eq!(
        echoed(Wire::Chat, &body)["reasoning_details"],
        json!([signed, fragments[3], sealed, sealed])
    );
}
