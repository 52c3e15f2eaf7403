//! `Decoder` on streams that are written from the standard and the providers' docs, not recorded.

use serde_json::{Value, json};
use structout::ErrorKind::{
    self, Protocol, RateLimited, Refused, Server, TooLarge, Transport, Truncated,
};
use structout::api::Api;
use structout::stream::{Decoder, Event};
use structout::tools::Turn;
use structout::{Error, Reply};

use super::events::*;
use crate::api::Wire;

const URL: &str = "http://127.0.0.1";

fn decoder(wire: Wire, status: u16, content_type: &str) -> Decoder<Note> {
    let head = http::Response::builder().status(status).header("content-type", content_type);
    Decoder::new(
        &api(wire, URL),
        &request(),
        &head.header("x-request-id", "req_1").body(()).unwrap(),
    )
}

fn streaming(wire: Wire) -> Decoder<Note> {
    decoder(wire, 200, "Text/Event-Stream; charset=utf-8")
}

/// Decodes the body whole and byte by byte, which must agree.
#[track_caller]
fn decode(new: impl Fn() -> Decoder<Note>, body: &str) -> (Vec<Event>, Result<Reply<Note>, Error>) {
    let [whole, split] = [usize::MAX, 1].map(|size| {
        let mut decoder = new();
        let events: Vec<_> =
            body.as_bytes().chunks(size).flat_map(|chunk| decoder.push(chunk).to_vec()).collect();
        (events, decoder.finish())
    });
    assert_eq!(format!("{whole:?}"), format!("{split:?}"));
    whole
}

#[track_caller]
fn assert_reads(wire: Wire, body: &str) {
    let (mut events, outcome) = decode(|| streaming(wire), body);
    let Reply { value, usage, .. } = outcome.unwrap_or_else(|error| panic!("{error}\n{body}"));
    assert_eq!((&*value.text, usage.input_tokens, usage.output_tokens), (TEXT, 7, 3), "{body}");
    events.retain(|event| !matches!(event, Event::Usage(_)));
    assert_eq!(events, PIECES.map(|text| Event::Text(text.into())), "{body}");
}

#[track_caller]
fn failure(wire: Wire, body: &str, kind: ErrorKind) -> Error {
    let error = decode(|| streaming(wire), body).1.expect_err(body);
    assert_eq!((error.kind(), error.request_id()), (kind, Some("req_1")), "{error}\n{body}");
    error
}

#[test]
fn every_spelling_that_the_standard_allows_is_read() {
    for wire in Wire::ALL {
        let plain = whole(wire);
        for body in [
            plain.clone(),
            format!("\u{feff}{plain}"),
            plain.replace("data: ", "data:").replace("event: ", "event:"),
            plain.replace("data: {", "data: {\ndata\ndata: "),
            plain.replace("data: ", ": data: {\n:\nid: 1\nretry: 5\nnovel: x\ndata: "),
            plain.replace("\n\n", "\n\n\n\nevent: error\n\ndata:\n\n"),
        ] {
            for ending in ["\n", "\r\n", "\r"] {
                assert_reads(wire, &body.replace('\n', ending));
            }
        }
    }
}

#[test]
fn unknown_events_are_passed_over_even_if_they_are_not_json() {
    for wire in Wire::ALL {
        for name in ["ping", "message_novel", "content_block_novel", "response.novel"] {
            for data in ["not JSON", r#"{"type":"novel","index":"first","output_index":"first"}"#] {
                assert_reads(
                    wire,
                    &format!("{}event: {name}\ndata: {data}\n\n{}", begun(wire), rest(wire)),
                );
            }
        }
        assert_reads(
            wire,
            &format!("{}data: {{\"type\":\"novel\"}}\n\n{}", begun(wire), rest(wire)),
        );
    }
}

#[test]
fn an_unknown_delta_adds_nothing_to_the_answer() {
    let wire = Wire::Anthropic;
    for text in [json!("noise"), json!({"nested": true})] {
        let delta = json!({"type": "novel_delta", "text": text});
        let delta = event(json!({"type": "content_block_delta", "index": 0, "delta": delta}));
        assert_reads(wire, &(begun(wire) + &delta + &rest(wire)));
    }
}

#[test]
fn a_damaged_event_fails_the_stream_as_it_may_have_held_text() {
    for wire in Wire::ALL {
        let damaged = piece(wire, "lost").replace("}\n", "\n");
        let error = failure(wire, &(begun(wire) + &damaged + &rest(wire)), Protocol);
        assert_eq!(error.raw_output(), Some(PIECES[0]));
    }
    let orphan = piece(Wire::Anthropic, "lost").replace(r#""index":0"#, r#""index":1"#);
    failure(
        Wire::Anthropic,
        &(begun(Wire::Anthropic) + &orphan + &rest(Wire::Anthropic)),
        Protocol,
    );
}

#[test]
fn a_last_event_with_no_stop_reason_is_not_a_value() {
    for (wire, last) in [
        (Wire::Chat, "data: [DONE]\n\n".into()),
        (Wire::Anthropic, event(json!({"type": "message_stop"}))),
    ] {
        let text = PIECES.concat();
        let error = failure(wire, &(opening(wire) + &piece(wire, &text) + &last), Transport);
        assert_eq!(error.raw_output(), Some(&*text));
    }
}

#[test]
fn nothing_after_the_last_event_is_read() {
    for wire in [Wire::Anthropic, Wire::Chat, Wire::Responses] {
        assert_reads(wire, &(whole(wire) + &piece(wire, "late") + "data: {\n\n"));
    }
}

#[test]
fn an_error_in_the_stream_keeps_its_kind_its_message_and_the_text() {
    let google = json!({"error": {"code": 429, "message": "Oh.", "status": "RESOURCE_EXHAUSTED"}});
    let limited = json!({"code": "rate_limit_exceeded", "message": "Oh."});
    #[rustfmt::skip]
    let cases = [
        (Wire::Anthropic, event(json!({"type": "error", "error": {"type": "overloaded_error", "message": "Oh."}})), Server),
        (Wire::Anthropic, "event: error\ndata: Oh.\n\n".into(), Server),
        (Wire::Chat, event(json!({"error": {"type": "server_error", "code": null, "message": "Oh."}})), Server),
        (Wire::Chat, event(json!({"error": "Oh."})), Server),
        (Wire::Chat, event(json!({"error": {"code": 429, "message": "Oh."}, "choices": [{"delta": {}, "finish_reason": "error"}]})), RateLimited),
        (Wire::Chat, format!("event: error\ndata: {limited}\n\n"), RateLimited),
        (Wire::Responses, event(json!({"type": "error", "code": "rate_limit_exceeded", "message": "Oh."})), RateLimited),
        (Wire::Responses, event(json!({"type": "error", "error": limited})), RateLimited),
        (Wire::Responses, event(json!({"type": "response.failed", "response": {"status": "failed", "error": limited, "output": []}})), RateLimited),
        (Wire::Gemini, event(google.clone()), RateLimited),
    ];
    let followed = cases.map(|(wire, error, kind)| (wire, error + &rest(wire), kind));
    let bare = [format!("{google}"), format!("{google:#}\n"), format!("[{google:#}]\n\n")];
    for (wire, tail, kind) in
        followed.into_iter().chain(bare.map(|tail| (Wire::Gemini, tail, RateLimited)))
    {
        let error = failure(wire, &(begun(wire) + &tail), kind);
        assert_eq!(
            (error.provider_message(), error.raw_output()),
            (Some("Oh."), Some(PIECES[0])),
            "{tail}"
        );
        if let Wire::Anthropic = wire {
            assert_eq!(error.usage().unwrap().input_tokens, 7);
        }
    }
}

#[test]
fn an_error_in_the_stream_has_the_kind_that_it_would_have_as_a_response() {
    let anthropic = |kind: &str, message: &str| json!({"type": "error", "error": {"type": kind, "message": message}});
    let openai =
        json!({"error": {"type": "invalid_request_error", "code": "novel", "message": "No."}});
    for (wire, status, body) in [
        (Wire::Anthropic, 400, anthropic("invalid_request_error", "No.")),
        (Wire::Anthropic, 400, anthropic("invalid_request_error", "The schema is too complex.")),
        (Wire::Anthropic, 401, anthropic("authentication_error", "No.")),
        (Wire::Anthropic, 402, anthropic("billing_error", "No.")),
        (Wire::Anthropic, 403, anthropic("permission_error", "No.")),
        (Wire::Anthropic, 404, anthropic("not_found_error", "No.")),
        (Wire::Anthropic, 413, anthropic("request_too_large", "No.")),
        (Wire::Anthropic, 429, anthropic("rate_limit_error", "No.")),
        (Wire::Anthropic, 500, anthropic("api_error", "No.")),
        (Wire::Anthropic, 504, anthropic("timeout_error", "No.")),
        (Wire::Chat, 400, openai),
    ] {
        let response = decode(|| decoder(wire, status, "application/json"), &body.to_string());
        failure(wire, &(opening(wire) + &event(body)), response.1.unwrap_err().kind());
    }
}

#[test]
fn a_refusal_or_a_cut_is_never_a_value_though_the_text_is_whole() {
    for (wire, refused, cut) in [
        (Wire::Anthropic, "refusal", "max_tokens"),
        (Wire::Chat, "content_filter", "length"),
        (Wire::Responses, "incomplete:content_filter", "incomplete:max_output_tokens"),
        (Wire::Gemini, "SAFETY", "MAX_TOKENS"),
    ] {
        for (reason, kind) in [(refused, Refused), (cut, Truncated)] {
            let body = opening(wire) + &piece(wire, &PIECES.concat()) + &closing(wire, reason);
            assert_eq!(failure(wire, &body, kind).usage().unwrap().output_tokens, 3);
        }
    }
    failure(Wire::Gemini, &event(json!({"promptFeedback": {"blockReason": "SAFETY"}})), Refused);
}

#[test]
fn a_whole_response_can_answer_a_request_for_a_stream() {
    for wire in Wire::ALL {
        for content_type in ["application/json", "text/event-stream"] {
            let (events, outcome) =
                decode(|| decoder(wire, 429, content_type), r#"{"error":{"message":"Oh."}}"#);
            let error = outcome.unwrap_err();
            assert_eq!(
                (events.len(), error.kind(), error.provider_message()),
                (0, RateLimited, Some("Oh."))
            );
        }
        let body = wire.finished(&PIECES.concat()).to_string();
        assert_eq!(
            decode(|| decoder(wire, 200, "application/json"), &body).1.unwrap().value.text,
            TEXT
        );
    }
}

#[test]
fn a_stream_may_be_as_large_as_the_cap() {
    for wire in Wire::ALL {
        let body = whole(wire);
        assert_eq!(
            decode(|| streaming(wire).max_bytes(body.len()), &body).1.unwrap().value.text,
            TEXT
        );
        let error = decode(|| streaming(wire).max_bytes(body.len() - 1), &body).1.unwrap_err();
        assert_eq!((error.kind(), error.raw_output()), (TooLarge, Some(&*PIECES.concat())));

        let mut endless_line = streaming(wire).max_bytes(100);
        endless_line.push(&[b'x'; 101]);
        assert!(endless_line.is_over());
    }
}

#[test]
fn text_before_a_hosted_tool_is_withdrawn() {
    let wire = Wire::Anthropic;
    let start = |index: u8, block: Value| {
        event(json!({"type": "content_block_start", "index": index, "content_block": block}))
    };
    let body = opening(wire)
        + &piece(wire, "Let me look.")
        + &start(
            1,
            json!({"type": "server_tool_use", "id": "a", "name": "web_search", "input": {}}),
        )
        + &start(2, json!({"type": "web_search_tool_result", "tool_use_id": "a", "content": []}))
        + &start(3, json!({"type": "text", "text": PIECES.concat()}))
        + &closing(wire, "end_turn");
    let (events, outcome) = decode(|| streaming(wire), &body);
    assert_eq!(events[2..4], [Event::Restart, Event::Text(PIECES.concat())]);
    assert_eq!(outcome.unwrap().value.text, TEXT);
}

#[test]
fn chat_calls_are_told_apart_by_index_or_else_by_id() {
    let start = |index: Value, id: &str| json!({"index": index, "id": id, "function": {"name": "file", "arguments": r#"{"text":"#}});
    let end = |index: Value, text: &str| json!({"index": index, "function": {"arguments": format!("{text:?}}}")}});
    let in_turn = |index: Value| {
        [
            start(index.clone(), "a"),
            end(index.clone(), "a"),
            start(index.clone(), "b"),
            end(index, "b"),
        ]
    };
    let interleaved =
        [start(0.into(), "a"), start(1.into(), "b"), end(1.into(), "b"), end(0.into(), "a")];
    for deltas in [interleaved, in_turn(0.into()), in_turn(Value::Null)] {
        let (api, request) = (api(Wire::Chat, URL), request().tools::<Tool>());
        let mut decoder = Decoder::new(&api, &request, &http::Response::new(()));
        for delta in deltas {
            decoder
                .push(event(json!({"choices": [{"delta": {"tool_calls": [delta]}}]})).as_bytes());
        }
        decoder.push(closing(Wire::Chat, "tool_calls").as_bytes());
        let Turn::Calls(calls, mut results) = decoder.finish().unwrap().value else {
            panic!("expected calls")
        };
        assert_eq!(calls.len(), 2);
        for call in calls {
            results.ok(&call.id, "done");
            assert_eq!(call.tool, Tool::File { text: call.id });
        }
        api.encode(&request.with_results(results)).unwrap();
    }
}
