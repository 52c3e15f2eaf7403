//! From a Chat Completions response to a value. Only structout validates it.

use std::hint::black_box;

use serde::Deserialize;
use serde_json::json;
use structout::Request;
use structout::api::{Api, OpenAiChat};

use crate::encode::MODEL;
use crate::harness::{Contender, compare};
use crate::invoice::{Invoice, samples};

/// The least that leads to the text.
#[derive(Deserialize)]
struct Envelope {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: String,
}

pub fn run() {
    let api = OpenAiChat::new("key");
    let request = Request::<Invoice>::new(MODEL).user("Extract the invoice.");
    for (case, invoice) in samples() {
        let body = &body(&serde_json::to_string(&invoice).unwrap());
        let response = http::Response::new(body.clone().into_bytes());
        let theirs = || {
            let envelope: Envelope = serde_json::from_str(black_box(body)).unwrap();
            serde_json::from_str::<Invoice>(&envelope.choices[0].message.content).unwrap()
        };
        let ours = || api.decode(&request, black_box(&response)).unwrap().value;
        assert!(theirs() == invoice && ours() == invoice);

        let mut faulty = json!(invoice);
        faulty["lines"][41]["quantity"] = 0.into();
        let patch = json!({"/lines/41/quantity": invoice.lines[41].quantity});
        let [faulty, patch] =
            [faulty, patch].map(|it| http::Response::new(self::body(&it.to_string()).into_bytes()));
        let mended = || {
            let error = api.decode(&request, black_box(&faulty)).unwrap_err();
            api.decode(&request.ask_again(&error).unwrap(), &patch).unwrap().value
        };
        assert!(mended() == invoice);
        compare(
            &case,
            vec![
                Contender::new("serde_json", theirs),
                Contender::new("structout", ours),
                Contender::new("structout, a fault and its patch", mended),
            ],
        );
    }
}

fn body(text: &str) -> String {
    let message = json!({"role": "assistant", "content": text, "refusal": null, "annotations": []});
    let body = json!({
        "id": "chatcmpl-0123456789abcdef0123456789abc",
        "object": "chat.completion",
        "created": 1_790_000_000,
        "model": MODEL,
        "choices": [{"index": 0, "message": message, "logprobs": null, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": 2400,
            "completion_tokens": 4000,
            "total_tokens": 6400,
            "prompt_tokens_details": {"cached_tokens": 0},
            "completion_tokens_details": {"reasoning_tokens": 0},
        },
    });
    body.to_string()
}
