//! From a type and a prompt to the bytes of a Chat Completions request.
//!
//! The peers stop at the body, and leave the schema as schemars gives it. structout also checks the
//! conversation, and makes the URL and the headers.

use std::hint::black_box;

use async_openai::types::chat::{
    ChatCompletionRequestSystemMessage, ChatCompletionRequestUserMessage,
    CreateChatCompletionRequestArgs, ResponseFormat, ResponseFormatJsonSchema,
};
use schemars::{JsonSchema, schema_for};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use structout::api::{Api, OpenAiChat};
use structout::provider::OpenAi;
use structout::{Request, Targets};

use crate::harness::{Contender, compare};
use crate::invoice::{Invoice, Ledger};

pub const MODEL: &str = "gpt-5";
const SYSTEM: &str = "Extract the invoice. Copy codes and amounts exactly as they are printed.";
const PRINTED_LINE: &str = "BLT-0017  Stainless steel hex bolt, M8 x 40 mm, box of 50  12 x 7.28\n";

pub fn run() {
    case::<Invoice>("12 fields, 1 KB prompt", "invoice", &PRINTED_LINE.repeat(15));
    case::<Ledger>("130 fields, 10 KB prompt", "ledger", &PRINTED_LINE.repeat(150));
}

fn case<T: JsonSchema + Targets<OpenAi> + DeserializeOwned>(case: &str, name: &str, prompt: &str) {
    let api = OpenAiChat::new("sk-0123456789abcdef0123456789abcdef");
    let ours = || {
        let request = Request::<T>::new(MODEL).system(SYSTEM).user(black_box(prompt));
        api.encode(&request.max_tokens(4096)).unwrap()
    };
    let prompted = || {
        let request = Request::<T>::new(MODEL).prompted().system(SYSTEM).user(black_box(prompt));
        api.encode(&request.max_tokens(4096)).unwrap()
    };
    let by_hand = || with_json_macro(name, schema_for!(T).to_value(), black_box(prompt));
    let typed = || with_async_openai(name, schema_for!(T).to_value(), black_box(prompt));
    for theirs in [by_hand(), typed()] {
        assert_eq!(without_schema(&theirs), without_schema(ours().body()));
    }
    compare(
        case,
        vec![
            Contender::new("schemars, async-openai", typed),
            Contender::new("schemars, json!", by_hand),
            Contender::new("structout", ours),
            Contender::new("structout, prompted", prompted),
        ],
    );
}

fn with_json_macro(name: &str, schema: Value, prompt: &str) -> Vec<u8> {
    let mut body = json!({
        "model": MODEL,
        "messages": [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}],
        "max_completion_tokens": 4096,
        "response_format": {"type": "json_schema", "json_schema": {"name": name, "strict": true}},
    });
    // Inside the macro it would be copied.
    body["response_format"]["json_schema"]["schema"] = schema;
    serde_json::to_vec(&body).unwrap()
}

fn with_async_openai(name: &str, schema: Value, prompt: &str) -> Vec<u8> {
    let json_schema = ResponseFormatJsonSchema {
        name: name.into(),
        description: None,
        schema,
        strict: Some(true),
    };
    let request = CreateChatCompletionRequestArgs::default()
        .model(MODEL)
        .messages([
            ChatCompletionRequestSystemMessage::from(SYSTEM).into(),
            ChatCompletionRequestUserMessage::from(prompt).into(),
        ])
        .max_completion_tokens(4096u32)
        .response_format(ResponseFormat::JsonSchema { json_schema })
        .build();
    serde_json::to_vec(&request.unwrap()).unwrap()
}

/// schemars does not write OpenAI's dialect, so only the rest of two bodies can be equal.
fn without_schema(body: &[u8]) -> Value {
    let mut body: Value = serde_json::from_slice(body).unwrap();
    assert!(body["response_format"]["json_schema"]["schema"].take().is_object());
    body
}
