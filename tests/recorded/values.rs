use serde::{Deserialize, Serialize};
use serde_json::Value;
use structout::StructuredOutput;

use crate::recording::{Output, Recording};

macro_rules! outputs {
    ($($item:item)*) => { $(#[derive(Debug, Deserialize, Serialize, StructuredOutput)] $item)* };
}

outputs! {
    struct Book { title: String, author: Author, rating: u8 }
    struct Author { first_name: String, last_name: String }
    struct Sum { integer_a: i64, integer_b: i64, answer: i64 }
    pub struct Person { name: String, age: u8 }
    struct Verdict { explanation: String, filter: Option<String>, r#match: bool }
    struct Tree { value: String, children: Vec<Leaf> }
    struct Leaf { value: String }
    struct Owner { pet: Pet }
    struct Pet { pet_type: Species, meow_volume: u8 }
    #[serde(rename_all = "lowercase")]
    enum Species { Cat, Dog }
}

#[test]
fn every_structured_reply_gives_its_value() {
    for recording in Recording::all("structured") {
        const GEMINI: &str = "/candidates/0/content/parts/0/text";
        const CHAT: &str = "/choices/0/message/content";
        let r = &recording;
        match r.name.as_str() {
            "anthropic/structured" => check::<Book>(r, "/content/0/text"),
            "anthropic/structured_thinking" => check::<Sum>(r, "/content/1/text"),
            "openai-chat/structured" => check::<Book>(r, CHAT),
            "openai-chat/structured_nullable" => check::<Verdict>(r, CHAT),
            "openai-responses/structured" => check::<Book>(r, "/output/0/content/0/text"),
            "openai-responses/structured_reasoning" => {
                check::<Person>(r, "/output/1/content/0/text")
            }
            "gemini/structured" | "gemini/structured_thinking" => check::<Person>(r, GEMINI),
            "gemini/structured_recursive" => check::<Tree>(r, GEMINI),
            "gemini/structured_union" => check::<Owner>(r, GEMINI),
            other => panic!("{other} needs a type here"),
        }
    }
}

/// The decoded value must hold exactly the JSON at `answer`, and usage must add up to the total.
fn check<T: Output + Serialize>(recording: &Recording, answer: &str) {
    let (name, body) = (&recording.name, recording.body());
    let reply = recording.decode::<T>().unwrap_or_else(|error| panic!("{name}: {error}"));

    let text = body.pointer(answer).and_then(Value::as_str).unwrap();
    let expected: Value = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_value(&reply.value).unwrap(), expected, "{name}");

    let count = |pointer| body.pointer(pointer).and_then(Value::as_u64);
    let total = count("/usage/total_tokens")
        .or(count("/usageMetadata/totalTokenCount"))
        .or_else(|| Some(count("/usage/input_tokens")? + count("/usage/output_tokens")?));
    assert_eq!(Some(reply.usage.input_tokens + reply.usage.output_tokens), total, "{name}");
    assert!(reply.model.is_some(), "{name}");
}
