//! Writes request bodies to `STRUCTOUT_EXPORT_BODIES`, as `<protocol>/<host>.<row>.json`, for
//! `.ci/sdk-types/check.py`. The replies here are written from the providers' docs, not recorded.

use std::path::PathBuf;
use std::{env, fs, io};

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Any, Api};
use structout::{Attachment, Cache, Request, StructuredOutput};

#[derive(Debug, Deserialize, StructuredOutput)]
struct Review {
    #[structout(range(min = 1, max = 5))]
    stars: u8,
}

const URL: &str = "https://files.test/a";

fn hosts() -> Vec<(&'static str, &'static str, Any)> {
    let token = || io::Result::Ok("token".to_owned());
    vec![
        ("messages", "anthropic", api::Anthropic::new("key").into()),
        ("vertex", "vertex", api::Vertex::new("p", "eu", token).unwrap().into()),
        ("chat", "openai", api::OpenAiChat::new("key").into()),
        ("chat", "azure", api::Azure::new(URL, "key").chat().into()),
        ("chat", "compatible", api::Compatible::new(URL, "").into()),
        ("responses", "openai", api::OpenAiResponses::new("key").into()),
        ("responses", "azure", api::Azure::new(URL, "key").into()),
        ("gemini", "gemini", api::Gemini::new("key").into()),
    ]
}

/// A name, a request, and the protocols that cannot take it.
type Row = (&'static str, Request<Review>, &'static [&'static str]);

#[rustfmt::skip]
fn rows(protocol: &str, api: &Any) -> Vec<Row> {
    vec![
        ("plain", ask(), &[]),
        ("turns", ask().system("Be fair.").assistant("{}").user("Again.").user("Now.").max_tokens(99), &[]),
        ("image", ask().attach(Attachment::image("image/png", [0xfb, 0xff])), &[]),
        ("image_url", ask().attach(Attachment::image_url("image/png", URL)), &["vertex"]),
        ("pdf", ask().attach(Attachment::pdf("%PDF")), &[]),
        ("pdf_url", ask().attach(Attachment::pdf_url(URL)), &["vertex", "chat"]),
        ("cache", ask().system("Be fair.").cache(Cache::OneHour).attach(Attachment::pdf("%PDF")).cache(Cache::FiveMinutes), &[]),
        ("cached_turns", ask().cache(Cache::OneHour).assistant("{}").cache(Cache::FiveMinutes).user("Again."), &[]),
        ("reask", asked_again(protocol, api), &[]),
    ]
}

fn ask() -> Request<Review> {
    Request::new("m").user("Rate it.")
}

fn asked_again(protocol: &str, api: &Any) -> Request<Review> {
    let response = http::Response::new(invalid_reply(protocol).to_string().into_bytes());
    ask().ask_again(&api.decode(&ask(), &response).unwrap_err()).unwrap()
}

fn invalid_reply(protocol: &str) -> Value {
    let text = r#"{"stars":9}"#;
    match protocol {
        "messages" | "vertex" => json!({"stop_reason": "end_turn", "content": [
            {"type": "thinking", "thinking": "", "signature": "c2ln"},
            {"type": "redacted_thinking", "data": "c2ln"},
            {"type": "text", "text": text, "citations": null},
        ]}),
        "chat" => json!({"choices": [{"finish_reason": "stop", "message":
            {"role": "assistant", "content": text, "refusal": null, "annotations": []},
        }]}),
        "responses" => json!({"status": "completed", "output": [
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"},
            {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "phase": "final_answer",
                "content": [{"type": "output_text", "text": text, "annotations": [], "logprobs": []}]},
        ]}),
        _ => json!({"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": [
            {"text": "Hm.", "thought": true},
            {"text": text, "thoughtSignature": "c2ln"},
        ]}}]}),
    }
}

#[test]
fn every_row_encodes_where_it_can() {
    let folder =
        PathBuf::from(env::var_os("STRUCTOUT_EXPORT_BODIES").expect("a folder to write to"));
    for (protocol, host, api) in hosts() {
        fs::create_dir_all(folder.join(protocol)).unwrap();
        for (name, request, refusers) in rows(protocol, &api) {
            let outcome = api.encode(&request);
            assert_eq!(
                outcome.is_err(),
                refusers.contains(&protocol),
                "{host} {name}: {outcome:?}"
            );
            if let Ok(outgoing) = outcome {
                fs::write(folder.join(format!("{protocol}/{host}.{name}.json")), outgoing.body())
                    .unwrap();
            }
        }
    }
}
