//! What the examples really send to a server on loopback, and what they make of its answer.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use async_openai::config::OpenAIConfig;
use serde_json::{Value, json};
use structout::provider::{Anthropic, OpenAi};
use structout::{ErrorKind, schema};
use structout_interop::{Error, Verdict, with_async_openai, with_reqwest};

const GOOD: &str = r#"{"reasons":"It is praise.","rating":5}"#;
const OUT_OF_RANGE: &str = r#"{"reasons":"It is praise.","rating":9}"#;

/// Answers one request. Gives the server's URL, and a thread that ends with the request's body.
fn serve(reply: Value) -> (String, JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let server = thread::spawn(move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut length = 0;
        for line in (&mut stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()) {
            if let Some(value) = line.strip_prefix("content-length: ") {
                length = value.parse().unwrap();
            }
        }
        let mut body = vec![0; length];
        stream.read_exact(&mut body).unwrap();
        let reply = reply.to_string();
        write!(
            stream.get_mut(),
            "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{reply}",
            reply.len()
        )
        .unwrap();
        String::from_utf8(body).unwrap()
    });
    (url, server)
}

fn http_client() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().unwrap()
}

async fn through_reqwest(text: &str, stop_reason: &str) -> (String, Result<Verdict, Error>) {
    let (url, server) =
        serve(json!({ "content": [{ "type": "text", "text": text }], "stop_reason": stop_reason }));
    let verdict = with_reqwest::judge(&http_client(), &url, "key", "Superb.").await;
    (server.join().unwrap(), verdict)
}

async fn through_async_openai(text: &str, finish_reason: &str) -> (String, Result<Verdict, Error>) {
    let message = json!({ "role": "assistant", "content": text });
    let (url, server) = serve(json!({
        "id": "1", "object": "chat.completion", "created": 0, "model": "gpt-5-mini",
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

fn kind(outcome: Result<Verdict, Error>) -> ErrorKind {
    outcome.unwrap_err().downcast::<structout::Error>().unwrap().kind()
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
