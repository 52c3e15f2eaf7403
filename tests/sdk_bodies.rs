//! Writes request bodies to `STRUCTOUT_EXPORT_BODIES`, as `<protocol>/<host>.<row>.json`, for
//! `.ci/sdk-types/check.py`. The replies here are written from the providers' docs, not recorded.

use std::path::PathBuf;
use std::{env, fs, io};

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Any, Api};
use structout::tools::{ToolChoice, Turn};
use structout::{Attachment, Cache, Error, Request, StructuredOutput, Tools};

#[derive(Debug, Deserialize, StructuredOutput)]
struct Review {
    #[structout(range(min = 1, max = 5))]
    stars: u8,
}

#[derive(Deserialize, Tools)]
enum Shelf {
    /// Find a book.
    Find {
        #[structout(choice = "shelves")]
        shelf: String,
    },
    /// Ask for help.
    Help,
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
        ("breakpoints", ask_model("gpt-6").cache(Cache::OneHour).system("Be fair.").cache(Cache::OneHour).assistant("{}").cache(Cache::FiveMinutes).attach(Attachment::image("image/jpg", [0xff])).cache(Cache::FiveMinutes), &[]),
        ("pdf_breakpoint", ask_model("gpt-6").attach(Attachment::pdf("%PDF")).cache(Cache::OneHour), &[]),
        ("reask", asked_again(protocol, api), &[]),
    ]
}

/// Every protocol takes these.
#[rustfmt::skip]
fn tool_rows(protocol: &str, api: &Any) -> Vec<(&'static str, Result<Outgoing, Error>)> {
    let choose = |choice| api.encode(&with_tools().tool_choice(choice));
    vec![
        ("tools", api.encode(&with_tools())),
        ("tools_alone", api.encode(&Request::text("m").tools::<Shelf>().choices("shelves", ["new"]).user("Find it."))),
        ("tools_none", choose(ToolChoice::None)),
        ("tools_any", choose(ToolChoice::Any)),
        ("tools_named", choose(ToolChoice::Named("help".into()))),
        ("streamed", api.encode_stream(&ask())),
        ("streamed_text", api.encode_stream(&Request::text("m").user("Hello."))),
        ("streamed_results", api.encode_stream(&answered(protocol, api))),
        ("results", api.encode(&answered(protocol, api))),
        ("cached_results", api.encode(&answered(protocol, api).cache(Cache::OneHour))),
        ("results_and_text", api.encode(&answered(protocol, api).user("Go on.").cache(Cache::OneHour))),
    ]
}

type Outgoing = http::Request<Vec<u8>>;

fn with_tools() -> Request<Review, Shelf> {
    ask_model("gpt-6").tools().choices("shelves", [("new", "This year's."), ("old", "The rest.")])
}

fn answered(protocol: &str, api: &Any) -> Request<Review, Shelf> {
    let response = http::Response::new(calling_reply(protocol).to_string().into_bytes());
    let Turn::Calls(calls, mut results) = api.decode(&with_tools(), &response).unwrap().value
    else {
        panic!("expected calls");
    };
    let [text, object, failure] = &calls[..] else { panic!("expected three valid calls") };
    assert!(matches!(&text.tool, Shelf::Find { shelf } if shelf == "new"));
    results.ok(&text.id, "Dune");
    results.ok(&object.id, json!({"found": 1}));
    results.error(&failure.id, "Nobody is in.");
    with_tools().with_results(results)
}

fn calling_reply(protocol: &str) -> Value {
    let calls = [
        ("a", "find", json!({"shelf": "new"})),
        ("b", "find", json!({"shelf": "old"})),
        ("c", "help", json!({})),
        ("d", "unknown", json!({})),
    ];
    match protocol {
        "messages" | "vertex" => {
            json!({"stop_reason": "tool_use", "content": calls.map(|(id, name, input)|
                json!({"type": "tool_use", "id": id, "name": name, "input": input, "caller": {"type": "direct"}})
            )})
        }
        "chat" => json!({"choices": [{"finish_reason": "tool_calls", "message": {
            "role": "assistant", "content": null, "refusal": null, "annotations": [],
            "tool_calls": calls.map(|(id, name, input)|
                json!({"type": "function", "id": id, "function": {"name": name, "arguments": input.to_string()}})
            ),
        }}]}),
        "responses" => json!({"status": "completed", "output": calls.map(|(id, name, input)|
            json!({"type": "function_call", "id": "fc_1", "status": "completed", "call_id": id, "name": name, "arguments": input.to_string()})
        )}),
        _ => {
            json!({"candidates": [{"finishReason": "STOP", "content": {"role": "model", "parts": calls.map(|(id, name, input)|
                json!({"functionCall": {"id": id, "name": name, "args": input}, "thoughtSignature": "c2ln"})
            )}}]})
        }
    }
}

fn ask() -> Request<Review> {
    ask_model("m")
}

fn ask_model(model: &str) -> Request<Review> {
    Request::new(model).user("Rate it.")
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
        let write = |name: &str, outgoing: Outgoing| {
            fs::write(folder.join(format!("{protocol}/{host}.{name}.json")), outgoing.body())
                .unwrap();
        };
        for (name, outcome) in tool_rows(protocol, &api) {
            write(name, outcome.unwrap_or_else(|error| panic!("{host} {name}: {error}")));
        }
        for (name, request, refusers) in rows(protocol, &api) {
            let outcome = api.encode(&request);
            assert_eq!(
                outcome.is_err(),
                refusers.contains(&protocol),
                "{host} {name}: {outcome:?}"
            );
            if let Ok(outgoing) = outcome {
                write(name, outgoing);
            }
        }
    }
}
