//! Writes request bodies to `STRUCTOUT_EXPORT_BODIES`, as `<protocol>/<host>.<row>.json`, for
//! `.ci/sdk-types/check.py`. The replies here are written from the providers' docs, not recorded.

use std::path::PathBuf;
use std::{env, fs, io};

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{self, Any, Api};
use structout::blocking::Client;
use structout::testing::Script;
use structout::tools::{ToolChoice, ToolError, ToolOutput, Turn};
use structout::{Attachment, Cache, Effort, Error, Request, StructuredOutput, Tools};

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
        ("messages", "foundry", api::Foundry::new("r", "key").into()),
        ("vertex", "vertex", api::Vertex::new("p", "eu", token).unwrap().into()),
        ("chat", "openai", api::OpenAiChat::new("key").into()),
        ("chat", "azure", api::Azure::new(URL, "key").chat().into()),
        ("chat", "compatible", api::Compatible::new(URL, "").into()),
        ("responses", "openai", api::OpenAiResponses::new("key").into()),
        ("responses", "azure", api::Azure::new(URL, "key").into()),
        ("gemini", "gemini", api::Gemini::new("key").into()),
        ("gemini", "vertex_gemini", api::VertexGemini::with_key("key").into()),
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
        ("breakpoints", ask_model("gpt-6-sol").cache(Cache::OneHour).system("Be fair.").cache(Cache::OneHour).assistant("{}").cache(Cache::FiveMinutes).attach(Attachment::image("image/jpg", [0xff])).cache(Cache::FiveMinutes), &[]),
        ("pdf_breakpoint", ask_model("gpt-6-sol").attach(Attachment::pdf("%PDF")).cache(Cache::OneHour), &[]),
        ("temperature", ask_model("gpt-6-sol").temperature(1.5), &["messages", "vertex"]),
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
    ask_model("gpt-6-sol")
        .tools()
        .choices("shelves", [("new", "This year's."), ("old", "The rest.")])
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

/// Writes a body, and returns its text.
fn export(protocol: &str, host: &str, name: &str, outgoing: Outgoing) -> String {
    let folder = env::var_os("STRUCTOUT_EXPORT_BODIES").expect("a folder to write to");
    let folder = PathBuf::from(folder).join(protocol);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(format!("{host}.{name}.json")), outgoing.body()).unwrap();
    String::from_utf8(outgoing.into_body()).unwrap()
}

#[test]
fn every_row_encodes_where_it_can() {
    for (protocol, host, api) in hosts() {
        let write = |name: &str, outgoing| export(protocol, host, name, outgoing);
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

/// Gemini's bodies differ between these two.
const GEMINI_2: &str = "gemini-2.5-flash";
const GEMINI_3: &str = "gemini-3-flash";

/// Each host, once for each model that changes its bodies.
fn targets() -> impl Iterator<Item = (&'static str, &'static str, Any, &'static str)> {
    hosts().into_iter().flat_map(|(protocol, host, api)| {
        let models: &[_] =
            if protocol == "gemini" { &[GEMINI_2, GEMINI_3] } else { &["gpt-6-sol"] };
        models.iter().map(move |model| (protocol, host, api.clone(), *model))
    })
}

fn offering_tools(model: &str) -> Request<Review, Shelf> {
    Request::new(model).tools().choices("shelves", ["new", "old"])
}

#[test]
fn effort_goes_where_each_api_reads_it() {
    let efforts = [
        (Effort::Low, "low", 1024),
        (Effort::Medium, "medium", 8192),
        (Effort::High, "high", 24576),
    ];
    for (protocol, host, api, model) in targets() {
        for (effort, word, budget) in efforts {
            let outgoing = api.encode(&ask_model(model).effort(effort)).unwrap();
            let body = export(protocol, host, &format!("effort.{word}.{model}"), outgoing);
            let thinking = "/generationConfig/thinkingConfig";
            let (place, expected) = match (protocol, model) {
                (_, GEMINI_2) => (thinking, json!({"thinkingBudget": budget})),
                (_, GEMINI_3) => (thinking, json!({"thinkingLevel": word.to_uppercase()})),
                ("chat", _) => ("/reasoning_effort", json!(word)),
                ("responses", _) => ("/reasoning/effort", json!(word)),
                _ => ("/output_config/effort", json!(word)),
            };
            let body: Value = serde_json::from_str(&body).unwrap();
            assert_eq!(body.pointer(place), Some(&expected), "{host} {model}");
        }
    }
}

/// A reply after a turn with thinking, a turn of four parallel calls, and a turn of one call.
/// Each call of `Find` gets the next of `outputs`, and the other calls fail.
fn conversation(protocol: &str, api: &Any, outputs: [ToolOutput; 3]) -> structout::Reply<Review> {
    let script = Script::new()
        .response(http::Response::new(calling_reply(protocol).to_string()))
        .calls([("find", r#"{"shelf":"old"}"#)])
        .answer(r#"{"stars":4}"#);
    let request = asked_again(protocol, api).system("Be fair.").tools();
    let mut outputs = outputs.into_iter();
    let handler = |tool| match tool {
        Shelf::Find { .. } => Ok(outputs.next().unwrap()),
        Shelf::Help => Err(ToolError::tell("Nobody is in.")),
    };
    let client = Client::new(api.clone()).transport(script);
    client.run(&request.choices("shelves", ["new", "old"]), handler).unwrap()
}

#[test]
fn a_history_moves_from_each_api_to_each() {
    let said = ["Be fair.", "Rate it.", "Dune", "in_stock", "Emma", "Nobody is in.", "And now?"];
    for (from_protocol, from_host, from) in hosts() {
        let outputs = [json!("Dune"), json!({"in_stock": 1}), json!("Emma")].map(ToolOutput::new);
        let reply = conversation(from_protocol, &from, outputs);
        for (protocol, host, api, model) in targets() {
            let with_tools = offering_tools(model).resume(reply.history()).user("And now?");
            let without = Request::<Review>::new(model).resume(reply.history()).user("And now?");
            for (row, outgoing) in
                [("moved", api.encode(&with_tools)), ("moved_no_tools", api.encode(&without))]
            {
                let name = format!("{row}.{from_protocol}.{from_host}.{model}");
                let body = export(protocol, host, &name, outgoing.unwrap());
                for words in said {
                    assert_eq!(body.matches(words).count(), 1, "{host} {name}: {words}");
                }
                // Claude alone reads a signature that another host gave.
                let is_claude = |protocol| matches!(protocol, "messages" | "vertex");
                let keeps_signature = (protocol, host) == (from_protocol, from_host)
                    && protocol != "chat"
                    || is_claude(protocol) && is_claude(from_protocol);
                assert_eq!(body.contains(r#""c2ln""#), keeps_signature, "{host} {name}");
            }
        }
    }
}

#[test]
fn files_in_results_go_where_each_api_takes_them() {
    let (image, pdf) =
        (|| Attachment::image("image/png", *b"image!"), || Attachment::pdf("%PDF-1"));
    let [image_data, pdf_data] = ["aW1hZ2Uh", "JVBERi0x"];
    for (from_protocol, from_host, from) in hosts() {
        let both = ToolOutput::new("A cover and a review.").attach(image()).attach(pdf());
        let json = ToolOutput::new(json!({"pages": 1})).attach(pdf());
        let reply = conversation(from_protocol, &from, [both, image().into(), json]);
        for (protocol, host, api, model) in targets() {
            let request = offering_tools(model).resume(reply.history()).user("And now?");
            let name = format!("files.{from_protocol}.{from_host}.{model}");
            let body = export(protocol, host, &name, api.encode(&request).unwrap());
            let count = |text: &str| [image_data, pdf_data].map(|data| text.matches(data).count());
            assert_eq!(count(&body), [2, 2], "{host} {name}");
            let in_results = results(&serde_json::from_str(&body).unwrap());
            let expected = if protocol == "chat" || model == GEMINI_2 { [0, 0] } else { [2, 2] };
            assert_eq!(count(&in_results), expected, "{host} {name}");
        }
    }
}

/// The JSON of every tool result in a body.
fn results(value: &Value) -> String {
    let is_result = value["role"] == "tool"
        || matches!(value["type"].as_str(), Some("tool_result" | "function_call_output"))
        || value.get("functionResponse").is_some();
    match value {
        _ if is_result => value.to_string(),
        Value::Object(members) => members.values().map(results).collect(),
        Value::Array(items) => items.iter().map(results).collect(),
        _ => String::new(),
    }
}

#[test]
fn a_host_that_lacks_abilities_gets_bodies_that_fit() {
    use api::Ability::{Breakpoints, Schemas, Streams, StrictTools};
    macro_rules! lacking {
        ($host:ident) => {
            [Schemas, StrictTools, Streams, Breakpoints]
                .into_iter()
                .fold(api::Host::$host("gateway", URL), api::Host::without)
                .into()
        };
    }
    let hosts: [(_, Any); 4] = [
        ("messages", lacking!(messages)),
        ("chat", lacking!(chat)),
        ("responses", lacking!(responses)),
        ("gemini", lacking!(generate_content)),
    ];
    for (protocol, api) in hosts {
        let outgoing = api.encode_stream(&with_tools().cache(Cache::OneHour)).unwrap();
        let body = export(protocol, "gateway", "lacking", outgoing);
        assert!(body.contains("stars") && !body.contains(r#""stream""#), "{body}");
    }
}

#[test]
fn confidence_is_asked_for_where_each_api_reads_it() {
    for (protocol, host, api) in hosts() {
        match api.encode(&ask().with_confidence()) {
            Ok(outgoing) => {
                assert!(export(protocol, host, "confidence", outgoing).contains("ogprobs"))
            }
            Err(_) => assert!(matches!(protocol, "messages" | "vertex"), "{host}"),
        }
    }
}

#[test]
fn each_kind_of_question_and_of_input_is_written_for_both_decision_apis() {
    #[derive(Deserialize, serde::Serialize, StructuredOutput)]
    struct Triage {
        urgent: bool,
        #[structout(choice = "teams")]
        team: Option<String>,
        #[structout(range(min = 1, max = 5))]
        severity: u8,
    }
    let start = Request::<Triage>::new("gpt-6-luna")
        .system("Sort it.")
        .cache(Cache::OneHour)
        .choices("teams", [("web", "The site."), ("ops", "")]);
    let with_images = start
        .clone()
        .attach(Attachment::image("image/png", b"png"))
        .attach(Attachment::image_url("image/png", "https://example.com/a.png"))
        .user("Down!");
    let example = Triage { urgent: true, team: None, severity: 5 };
    let with_example = start.clone().example("Fire!", &example).user("Down!");
    let with_pdf = start.attach(Attachment::pdf(b"%PDF-1.7")).user("Down!");
    for (protocol, api, own) in [
        ("openai_decisions", Any::from(api::OpenAiDecisions::new("key")), &with_example),
        ("gemini_decisions", api::GeminiDecisions::new("key").into(), &with_pdf),
    ] {
        export(protocol, "own", "images", api.encode(&with_images).unwrap());
        export(protocol, "own", "more", api.encode(own).unwrap());
    }
}
