//! A check gets the value that the caller will get.

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use structout::testing::Script;
use structout::{Client, ErrorKind, Request, StructuredOutput, api};

thread_local!(static READS: Cell<u32> = const { Cell::new(0) });

fn next_id() -> u32 {
    READS.replace(READS.get() + 1) + 1
}

#[derive(Clone, Debug, PartialEq, Deserialize, StructuredOutput)]
struct Order {
    #[serde(skip, default = "next_id")]
    id: u32,
    #[structout(quote = "page")]
    proof: String,
}

const ANSWER: &str = r#"{"proof":"Tea"}"#;

fn client(answer: &str) -> Client<api::Anthropic> {
    Client::new(api::Anthropic::new("key")).transport(Script::new().answer(answer))
}

#[tokio::test]
async fn the_answer_is_read_once_for_all_checks() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let note = {
        let seen = seen.clone();
        move |orders: &Vec<Order>| {
            seen.lock().unwrap().push(orders.clone());
            Ok::<(), String>(())
        }
    };
    let request = Request::new("model").document("page", "Tea").check(note.clone());
    let awaiting = request.clone().prompted().check_async(async move |it: Vec<Order>| note(&it));
    let text = format!(r#"{{"result":[{ANSWER}]}}"#);

    let parsed = request.parse(&text).unwrap();
    let sent = client(&text).send(&request).await.unwrap().value;
    let reply = client(&format!("```json\n{text}\n```")).send(&awaiting).await.unwrap();
    assert_eq!((reply.quotes.len(), reply.repairs.len(), READS.get()), (1, 1, 3));
    assert_eq!(*seen.lock().unwrap(), [parsed, sent, reply.value.clone(), reply.value]);
}

#[tokio::test]
async fn an_async_check_needs_clone_where_two_readings_differ() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Skipped {
        #[serde(skip, default = "next_id")]
        _id: u32,
    }
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Defaulted {
        #[serde(default = "next_id")]
        id: u32,
    }
    let skipped = Request::new("model").user("Go.").check_async(async |_: Skipped| Ok(()));
    let error = client("{}").send(&skipped).await.unwrap_err();
    assert!(error.kind() == ErrorKind::BadRequest && error.to_string().contains("`Clone`"));

    let defaulted = Request::new("model").user("Go.").check_async(async |_: Defaulted| Ok(()));
    assert_eq!(client(r#"{"id":7}"#).send(&defaulted).await.unwrap().value.id, 7);
    assert_eq!(client("{}").send(&defaulted).await.unwrap_err().kind(), ErrorKind::Check);
}
