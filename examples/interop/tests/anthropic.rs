//! What Anthropic's SDK really sends to a server on loopback, and what the example makes of its answer.

mod common;

use serde_json::json;
use structout::{ErrorKind, provider::Anthropic, schema};
use structout_interop::{CLAUDE, Error, Verdict, with_anthropic};

use crate::common::{http_client, kind, serve};

async fn ask(rating: u8, stop_reason: &str) -> (String, Result<Verdict, Error>) {
    let text = json!({ "reasons": "It is praise.", "rating": rating }).to_string();
    let (url, server) = serve(json!({
        "id": "1", "type": "message", "role": "assistant", "model": CLAUDE,
        "content": [
            { "type": "thinking", "thinking": "A draft: {}", "signature": "s" },
            { "type": "text", "text": text },
        ],
        "stop_reason": stop_reason,
        "usage": { "input_tokens": 7, "output_tokens": 3 },
    }));
    let builder = anthropic::Client::builder().base_url(url).api_key("key");
    let client = builder.http_client(http_client()).build().unwrap();
    let verdict = with_anthropic::ask(&client, "Superb.").await;
    (server.join().unwrap(), verdict)
}

#[tokio::test]
async fn the_schema_is_sent_as_written() {
    let (body, verdict) = ask(5, "end_turn").await;
    let schema = schema::<Verdict, Anthropic>();
    let format =
        format!(r#""output_config":{{"format":{{"type":"json_schema","schema":{schema}}}"#);
    assert!(body.contains(&format), "{body}");
    assert_eq!(verdict.unwrap(), Verdict { reasons: "It is praise.".into(), rating: 5 });
}

#[tokio::test]
async fn a_broken_rule_is_an_error() {
    assert_eq!(kind(ask(9, "end_turn").await.1), ErrorKind::Invalid);
}

#[tokio::test]
async fn a_cut_off_or_a_refusal_is_an_error_even_if_its_text_is_valid() {
    for stop_reason in ["max_tokens", "refusal"] {
        let error = ask(5, stop_reason).await.1.unwrap_err();
        assert!(error.to_string().starts_with("the model did not finish"), "{error}");
    }
}
