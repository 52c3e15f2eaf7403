//! What the examples really send to a server on loopback, and what they make of its answer.

mod common;

use async_openai::config::OpenAIConfig;
use serde_json::json;
use structout::provider::{Anthropic, OpenAi};
use structout::{ErrorKind, schema};
use structout_interop::{Error, Verdict, with_async_openai, with_reqwest};

use crate::common::{http_client, kind, serve};

const GOOD: &str = r#"{"reasons":"It is praise.","rating":5}"#;
const OUT_OF_RANGE: &str = r#"{"reasons":"It is praise.","rating":9}"#;

async fn through_reqwest(text: &str, stop_reason: &str) -> (String, Result<Verdict, Error>) {
    let (url, server) =
        serve(json!({ "content": [{ "type": "text", "text": text }], "stop_reason": stop_reason }));
    let verdict = with_reqwest::judge(&http_client(), &url, "key", "Superb.").await;
    (server.join().unwrap(), verdict)
}

async fn through_async_openai(text: &str, finish_reason: &str) -> (String, Result<Verdict, Error>) {
    let message = json!({ "role": "assistant", "content": text });
    let (url, server) = serve(json!({
        "id": "1", "object": "chat.completion", "created": 0, "model": "gpt-5.6-terra",
        "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
    }));
    let config = OpenAIConfig::new().with_api_base(url).with_api_key("key");
    let client = async_openai::Client::build(http_client(), config);
    let verdict = with_async_openai::judge(&client, "Superb.").await;
    (server.join().unwrap(), verdict)
}

fn assert_in_field_order(body: &str) {
    assert!(body.find(r#""reasons":{"#).unwrap() < body.find(r#""rating":{"#).unwrap(), "{body}");
}

/// With `preserve_order` on, the other tests would pass whatever the examples did.
#[test]
fn a_value_sorts_the_properties_in_this_build() {
    let sorted = json!(schema::<Verdict, OpenAi>()).to_string();
    assert!(sorted.find(r#""rating":{"#).unwrap() < sorted.find(r#""reasons":{"#).unwrap());
}

#[tokio::test]
async fn reqwest_sends_the_schema_as_written() {
    let (body, verdict) = through_reqwest(GOOD, "end_turn").await;
    let schema = schema::<Verdict, Anthropic>();
    let format =
        format!(r#""output_config":{{"format":{{"type":"json_schema","schema":{schema}}}"#);
    assert!(body.contains(&format), "{body}");
    assert_in_field_order(&body);
    assert_eq!(verdict.unwrap(), Verdict { reasons: "It is praise.".into(), rating: 5 });
}

#[tokio::test]
async fn async_openai_sends_the_schema_as_written() {
    let (body, verdict) = through_async_openai(GOOD, "stop").await;
    let schema = schema::<Verdict, OpenAi>();
    let named = format!(r#"{{"name":"verdict","strict":true,"schema":{schema}}}"#);
    let format = format!(r#""response_format":{{"type":"json_schema","json_schema":{named}}}"#);
    assert!(body.contains(&format), "{body}");
    assert_eq!(body.matches("response_format").count(), 1, "{body}");
    assert_in_field_order(&body);
    assert_eq!(verdict.unwrap(), Verdict { reasons: "It is praise.".into(), rating: 5 });
}

#[tokio::test]
async fn a_broken_rule_is_an_error() {
    assert_eq!(kind(through_reqwest(OUT_OF_RANGE, "end_turn").await.1), ErrorKind::Invalid);
    assert_eq!(kind(through_async_openai(OUT_OF_RANGE, "stop").await.1), ErrorKind::Invalid);
}

#[tokio::test]
async fn a_cut_off_is_an_error_even_if_its_text_is_valid() {
    let outcomes =
        [through_reqwest(GOOD, "max_tokens").await.1, through_async_openai(GOOD, "length").await.1];
    for outcome in outcomes {
        assert!(outcome.unwrap_err().to_string().starts_with("the model did not finish"));
    }
}
