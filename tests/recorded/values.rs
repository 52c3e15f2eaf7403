use serde::{Deserialize, Serialize};
use serde_json::Value;
use structout::{Error, Reply, StructuredOutput, api};

use crate::coverage::Outcome;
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
    #[structout(providers(gemini))]
    struct Tree { value: String, #[serde(default, skip_serializing_if = "Vec::is_empty")] children: Vec<Tree> }
    struct Owner { pet: Pet }
    #[serde(tag = "pet_type", rename_all = "lowercase")]
    enum Pet { Dog { bark_volume: u8 }, Cat { meow_volume: u8 } }
    struct Novel { title: String, author: String, pages: u32, publication_year: u16 }
    struct Record { id: String, data: String }
    struct Place { city: String, country: String }
}

#[test]
fn every_structured_reply_gives_its_value() {
    for recording in Recording::all(Outcome::Value) {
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
            "gemini/structured_recursive" => {
                compare(r, r.decode_with::<_, Tree>(api::Gemini::new("key")), GEMINI)
            }
            "gemini/signature_echo_then_structured" => check::<Place>(r, GEMINI),
            "anthropic/tool_result_then_structured" => check::<Sum>(r, "/content/0/text"),
            "openai-chat/tool_result_then_structured" => check::<Novel>(r, CHAT),
            "openai-responses/tool_result_then_structured" => {
                check::<Record>(r, "/output/0/content/0/text")
            }
            "gemini/structured_union" => check::<Owner>(r, GEMINI),
            other => panic!("{other} needs a type here"),
        }
    }
}

fn check<T: Output + Serialize>(recording: &Recording, answer: &str) {
    compare(recording, recording.decode::<T>(), answer);
}

/// The decoded value must hold exactly the JSON at `answer`, and usage must add up to the total.
fn compare<T: Serialize>(recording: &Recording, reply: Result<Reply<T>, Error>, answer: &str) {
    let (name, body) = (&recording.name, recording.body());
    let reply = reply.unwrap_or_else(|error| panic!("{name}: {error}"));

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
