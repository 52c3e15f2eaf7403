//! The first line is a JSON Schema. Each later one is tried as a model's reply, and as an example.

#![no_main]

use jsonschema::{Draft, PatternOptions, Validator};
use serde_json::{Value, json};
use structout::api::{self, Any, Api};
use structout::provider::{Anthropic, Compatible, Gemini, OpenAi, Provider, Standard};
use structout::{DynamicSchema, Request};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (text, rest) = input.split_once('\n').unwrap_or((input, ""));
    let Ok(schema) = DynamicSchema::new(text) else { return };
    let Some(original) = validator(text) else { return };
    let lines: Vec<_> = rest.lines().take(4).collect();
    read::<Anthropic>(&schema, &original, &lines);
    read::<Compatible>(&schema, &original, &lines);
    read::<Gemini>(&schema, &original, &lines);
    read::<OpenAi>(&schema, &original, &lines);
    read::<Standard>(&schema, &original, &lines);
    for value in lines.iter().filter_map(|line| serde_json::from_str(line).ok()) {
        round_trip(&schema, &original, &value);
    }
});

/// A schema that names no draft has the latest in which it is valid. There is no validator for a
/// pattern that needs backtracking, or that is not strict ECMA-262.
fn validator(text: &str) -> Option<Validator> {
    let schema: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
    let build = |draft: Draft| {
        let options = jsonschema::options().offline().with_draft(draft.detect(&schema));
        let options = options.with_pattern_options(PatternOptions::regex());
        options.should_validate_formats(true).build(&schema).ok()
    };
    [Draft::Draft202012, Draft::Draft7, Draft::Draft4].into_iter().find_map(build)
}

fn read<P: Provider>(schema: &DynamicSchema, original: &Validator, replies: &[&str]) {
    let sent = schema.as_sent::<P>();
    serde_json::from_str::<serde::de::IgnoredAny>(&sent).expect(&sent);
    schema.unenforced::<P>();
    for value in replies.iter().filter_map(|reply| schema.parse::<P>(reply).ok()) {
        assert!(original.is_valid(&value), "{value} is not valid, but was returned");
    }
}

/// The model answers with the very text that the example showed it.
fn round_trip(schema: &DynamicSchema, original: &Validator, value: &Value) {
    let apis: [(Any, _, _); 3] = [
        (api::Anthropic::new("key").into(), "claude-opus-5", "/messages/1/content"),
        (api::Gemini::new("key").into(), "gemini-3.8-flash", "/contents/1/parts"),
        (api::OpenAiChat::new("key").into(), "gpt-5.6-terra", "/messages/1/content"),
    ];
    for (api, model, turn) in apis {
        let request = Request::dynamic(model, schema).example("First.", value).user("Next.");
        let Ok(encoded) = api.encode(&request) else { continue };
        assert!(original.is_valid(value), "{value} is not valid, but was shown to {model}");
        let body: Value = serde_json::from_slice(encoded.body()).unwrap();
        let turn = body.pointer(turn).unwrap();
        let text = turn.as_str().or(turn[0]["text"].as_str()).unwrap();
        // Each API finds its own part of this body.
        let body = json!({
            "content": [{"type": "text", "text": text}], "stop_reason": "end_turn",
            "candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}],
            "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
        });
        let response = http::Response::new(body.to_string().into_bytes());
        let back = api.decode(&request, &response).expect(text).value;
        // To JSON Schema, `1.0` and `1` are one number.
        let is_same = back == *value || jsonschema::is_valid(&json!({"const": value}), &back);
        assert!(is_same, "{value} went to {model} as {text}, and came back as {back}");
    }
}
