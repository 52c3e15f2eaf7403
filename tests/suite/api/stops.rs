use serde_json::json;
use structout::ErrorKind::{BadRequest, Invalid, Protocol, Refused, Server, Timeout, Truncated};

use super::{ANSWER, Wire};

#[test]
fn an_early_stop_is_an_error_even_when_the_text_parses() {
    let cases = [
        (Wire::Anthropic, Refused, "refusal"),
        (
            Wire::Anthropic,
            Truncated,
            "max_tokens model_context_window_exceeded pause_turn compaction",
        ),
        (Wire::Anthropic, Server, "schema_enforcement_failed"),
        (Wire::Anthropic, Timeout, "server_timeout"),
        (Wire::Anthropic, Protocol, "tool_use novel"),
        (Wire::Chat, Refused, "content_filter"),
        (Wire::Chat, Truncated, "length"),
        (Wire::Chat, Server, "error"),
        (Wire::Chat, Protocol, "tool_calls function_call novel"),
        (Wire::Responses, Refused, "incomplete:content_filter"),
        (
            Wire::Responses,
            Truncated,
            "incomplete:max_output_tokens incomplete:steered incomplete cancelled",
        ),
        (
            Wire::Responses,
            Truncated,
            "incomplete:max_messages incomplete:reasoning_deadline_exceeded",
        ),
        (Wire::Responses, Server, "failed"),
        (Wire::Responses, Protocol, "queued in_progress novel"),
        (
            Wire::Gemini,
            Refused,
            "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII MODEL_ARMOR",
        ),
        (Wire::Gemini, Refused, "ESCALATION PUP_LIMITED_DISABLED"),
        (Wire::Gemini, Refused, "IMAGE_SAFETY IMAGE_PROHIBITED_CONTENT IMAGE_RECITATION"),
        (Wire::Gemini, Invalid, "TOO_MANY_TOOL_CALLS NO_IMAGE"),
        (Wire::Gemini, Truncated, "MAX_TOKENS CONTINUATION"),
        (Wire::Gemini, Invalid, "MALFORMED_RESPONSE MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL"),
        (Wire::Gemini, BadRequest, "MISSING_THOUGHT_SIGNATURE"),
        (Wire::Gemini, Protocol, "OTHER IMAGE_OTHER FINISH_REASON_UNSPECIFIED NOVEL"),
    ];
    for (wire, kind, reasons) in cases {
        for reason in reasons.split(' ') {
            let error = wire.decode(200, wire.reply(ANSWER, reason)).expect_err(reason);
            assert_eq!(error.kind(), kind, "{wire:?} {reason}");
            assert_eq!(error.stop_reason(), reason.rsplit(':').next());
            assert_eq!(error.raw_output(), Some(ANSWER));
            assert_eq!(error.usage().unwrap().input_tokens, 7);
            assert_eq!(error.request_id(), Some("req_1"));
        }
    }
}

#[test]
fn a_stop_sequence_ends_a_whole_answer() {
    let reply = Wire::Anthropic.decode(200, Wire::Anthropic.reply(ANSWER, "stop_sequence"));
    assert_eq!(reply.unwrap().value, super::review());
}

#[test]
fn a_reply_with_no_stop_reason_is_not_a_value() {
    let places =
        ["/stop_reason", "/choices/0/finish_reason", "/status", "/candidates/0/finishReason"];
    for (wire, place) in Wire::ALL.into_iter().zip(places) {
        let mut body = wire.finished(ANSWER);
        body.pointer_mut(place).unwrap().take();
        assert_eq!(wire.decode(200, body).unwrap_err().kind(), Protocol, "{wire:?}");
    }
}

#[test]
fn a_cut_off_names_the_open_field() {
    let error = Wire::Chat.decode(200, Wire::Chat.reply(r#"{"title":"Lo"#, "length")).unwrap_err();
    assert_eq!(error.open_path(), Some("/title"));
    assert_eq!(
        error.to_string(),
        "the reply was cut off by the token limit (length) at /title; raise max_tokens or ask for less"
    );
}

#[test]
fn broken_json_that_spent_the_limit_is_a_cut_off_whatever_the_status() {
    let mut body = Wire::Responses.finished(r#"{"title":"Lo"#);
    assert_eq!(Wire::Responses.decode(200, &body).unwrap_err().kind(), Invalid);
    body["usage"]["output_tokens"] = json!(50);
    assert_eq!(Wire::Responses.decode(200, &body).unwrap_err().kind(), Truncated);
}

#[test]
fn a_refusal_keeps_its_text() {
    let mut chat = Wire::Chat.finished(ANSWER);
    chat["choices"][0]["message"]["refusal"] = json!("No.");
    let mut responses = Wire::Responses.finished(ANSWER);
    responses["output"][0]["content"][0] = json!({"type": "refusal", "refusal": "No."});
    let gemini = json!({"promptFeedback": {"blockReason": "SAFETY", "blockReasonMessage": "No."}});
    let bodies = [Wire::Anthropic.reply("No.", "refusal"), chat, responses, gemini];
    for (wire, body) in Wire::ALL.into_iter().zip(bodies) {
        let error = wire.decode(200, body).unwrap_err();
        assert_eq!((error.kind(), error.refusal()), (Refused, Some("No.")), "{wire:?}");
    }
}

#[test]
fn anthropics_stop_details_are_kept() {
    let details = json!({"type": "refusal", "category": "other", "explanation": "No."});
    let body = json!({"content": [], "stop_reason": "refusal", "stop_details": details});
    let error = Wire::Anthropic.decode(200, body).unwrap_err();
    assert_eq!(error.stop_details(), Some(details.to_string().as_str()));
    assert_eq!(error.refusal(), Some("No."));
}
