use serde_json::Value;
use structout::api;
use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{ErrorKind, Request, schema};

use super::{Review, Wire, request};

/// The body with `SCHEMA` in place of the schema, which must be there byte for byte.
pub fn outline(wire: Wire, request: &Request<Review>) -> String {
    let schema = match wire {
        Wire::Anthropic => schema::<Review, Anthropic>(),
        Wire::Chat | Wire::Responses => schema::<Review, OpenAi>(),
        Wire::Gemini => schema::<Review, Gemini>(),
    };
    wire.body(request).replace(schema.as_str(), "SCHEMA")
}

#[test]
fn the_smallest_requests_carry_only_the_defaults() {
    let expected = [
        r#"{"model":"m","max_tokens":16000,"messages":[{"role":"user","content":"Rate it."}],"output_config":{"format":{"type":"json_schema","schema":SCHEMA}}}"#,
        r#"{"model":"m","messages":[{"role":"user","content":"Rate it."}],"response_format":{"type":"json_schema","json_schema":{"name":"review","strict":true,"schema":SCHEMA}}}"#,
        r#"{"model":"m","input":[{"type":"message","role":"user","content":"Rate it."}],"store":false,"text":{"format":{"type":"json_schema","name":"review","strict":true,"schema":SCHEMA}}}"#,
        r#"{"contents":[{"role":"user","parts":[{"text":"Rate it."}]}],"generationConfig":{"responseMimeType":"application/json","responseJsonSchema":SCHEMA}}"#,
    ];
    assert_eq!(Wire::ALL.map(|wire| outline(wire, &request())), expected);
}

#[test]
fn system_text_turns_and_a_limit_take_each_apis_form() {
    let request = Request::new("m")
        .system("S")
        .system("T")
        .user("A")
        .assistant("B")
        .user("C")
        .user("D")
        .max_tokens(9);
    let starts = [
        r#"{"model":"m","max_tokens":9,"system":"S\n\nT","messages":[{"role":"user","content":"A"},{"role":"assistant","content":"B"},{"role":"user","content":[{"type":"text","text":"C"},{"type":"text","text":"D"}]}],"output_config""#,
        r#"{"model":"m","messages":[{"role":"system","content":"S\n\nT"},{"role":"user","content":"A"},{"role":"assistant","content":"B"},{"role":"user","content":[{"type":"text","text":"C"},{"type":"text","text":"D"}]}],"max_completion_tokens":9,"response_format""#,
        r#"{"model":"m","input":[{"type":"message","role":"system","content":"S\n\nT"},{"type":"message","role":"user","content":"A"},{"type":"message","role":"assistant","content":"B"},{"type":"message","role":"user","content":[{"type":"input_text","text":"C"},{"type":"input_text","text":"D"}]}],"max_output_tokens":9,"store""#,
        r#"{"systemInstruction":{"parts":[{"text":"S\n\nT"}]},"contents":[{"role":"user","parts":[{"text":"A"}]},{"role":"model","parts":[{"text":"B"}]},{"role":"user","parts":[{"text":"C"},{"text":"D"}]}],"generationConfig":{"maxOutputTokens":9,"#,
    ];
    for (wire, start) in Wire::ALL.into_iter().zip(starts) {
        assert_eq!(&wire.body(&request)[..start.len()], start);
    }
}

#[test]
fn any_text_survives_encoding() {
    let text = "\"quoted\" \\ \n\t\0 é 🦀 {[";
    let places = [
        "/messages/0/content",
        "/messages/0/content",
        "/input/0/content",
        "/contents/0/parts/0/text",
    ];
    for (wire, place) in Wire::ALL.into_iter().zip(places) {
        let body: Value = serde_json::from_str(&wire.body(&Request::new("m").user(text))).unwrap();
        assert_eq!(body.pointer(place).unwrap(), text);
    }
}

#[test]
fn the_format_fragment_is_what_encode_sends() {
    let fragments = [
        ("format", api::Anthropic::format::<Review>()),
        ("response_format", api::OpenAiChat::format::<Review>()),
        ("format", api::OpenAiResponses::format::<Review>()),
        ("generationConfig", api::Gemini::format::<Review>()),
    ];
    for (wire, (key, fragment)) in Wire::ALL.into_iter().zip(fragments) {
        assert!(wire.body(&request()).contains(&format!(r#""{key}":{fragment}"#)), "{wire:?}");
    }
}

#[test]
fn a_request_that_no_provider_answers_is_not_encoded() {
    let cases = [
        (Request::new("m"), "no turns"),
        (Request::new("m").system("S"), "no turns"),
        (request().assistant("{"), "prefill"),
        (Request::new("m").user(" \n"), "blank"),
        (Request::new(" ").user("A"), "name is empty"),
        (Request::new("m\n").user("A"), "control character"),
        (request().max_tokens(0), "max_tokens"),
        (request().header("a b", "c"), "header's name"),
        (request().header("x-a", "b\nc"), "header `x-a`"),
    ];
    for (request, complaint) in &cases {
        for wire in Wire::ALL {
            let error = wire.encode(request).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::BadRequest);
            assert!(error.to_string().contains(complaint), "{error}");
        }
    }
}

#[test]
fn a_request_is_shareable_and_discreet_whatever_its_output() {
    fn shareable<T: Clone + Send + Sync>(value: &T) -> T {
        value.clone()
    }
    let request = Request::<*mut u8>::new("m").system("private").user("private");
    let request = request.field("user", "private").header("x-token", "private");
    assert!(!format!("{:?}", shareable(&request)).contains("private"));
}
