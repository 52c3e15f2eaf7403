//! Every result line here is written by hand from the providers' formats. None is recorded.

use std::io::{self, BufReader, Read};

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{Anthropic, Api, OpenAiChat, OpenAiResponses};
use structout::batch::{Batch, BatchApi, Outcome, Reader};
use structout::{ErrorKind, Request, StructuredOutput, Targets};

#[derive(Debug, Deserialize, StructuredOutput)]
struct Review {
    #[structout(range(max = 5))]
    stars: u8,
}

fn request() -> Request<Review> {
    Request::new("model").user("Secret\nprompt")
}

fn live_body(api: &impl Api<Provider = structout::provider::OpenAi>) -> Value {
    serde_json::from_slice(api.encode(&request()).unwrap().body()).unwrap()
}

fn written_message(id: &str, text: &str, stop: &str) -> String {
    let message = json!({"content": [{"type": "text", "text": text}], "stop_reason": stop,
        "usage": {"input_tokens": 7, "output_tokens": 3}});
    json!({"custom_id": id, "result": {"type": "succeeded", "message": message}}).to_string()
}

fn read_one<A: BatchApi>(api: &A, line: impl ToString) -> Outcome<Review>
where
    Review: Targets<A::Provider>,
{
    Reader::new(api).read_line(1, line.to_string()).unwrap()
}

#[test]
fn anthropic_gets_the_live_bodies_in_one_request() {
    let api = Anthropic::new("key").base_url("http://localhost/proxy?a=b");
    let mut batch = Batch::new(&api);
    batch.push("a", &request().header("anthropic-beta", "one, two")).unwrap();
    batch.push("b", &request().header("anthropic-beta", "two,zero")).unwrap();
    batch.push("c", &request()).unwrap();
    let outgoing = batch.encode().unwrap();
    assert_eq!(outgoing.method(), "POST");
    assert_eq!(outgoing.uri(), "http://localhost/proxy/v1/messages/batches?a=b");
    assert_eq!(outgoing.headers()["x-api-key"], "key");
    assert_eq!(outgoing.headers()["anthropic-beta"], "one,two,zero");
    let live: Value = serde_json::from_slice(api.encode(&request()).unwrap().body()).unwrap();
    let requests = ["a", "b", "c"].map(|id| json!({"custom_id": id, "params": live}));
    let body: Value = serde_json::from_slice(outgoing.body()).unwrap();
    assert_eq!(body, json!({"requests": requests}));
    assert!(!format!("{batch:?}").contains("Secret"));
}

#[test]
fn openai_gets_a_line_for_each_live_body() {
    let api = OpenAiChat::new("key");
    let (mut batch, mut file) = (Batch::new(&api), Vec::new());
    batch.push("a", &request()).unwrap();
    let indented = serde_json::value::RawValue::from_string("[\r\n\"x\"\n]".into()).unwrap();
    batch.push("b", &request().field("stop", indented)).unwrap();
    batch.write_to(&mut file).unwrap();
    let lines = str::from_utf8(&file).unwrap().lines();
    let lines: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    let url = "/v1/chat/completions";
    assert_eq!(
        lines[0],
        json!({"custom_id": "a", "method": "POST", "url": url, "body": live_body(&api)})
    );
    assert_eq!((lines.len(), &lines[1]["body"]["stop"]), (2, &json!(["x"])));
    assert_eq!(batch.endpoint(), url);
}

#[test]
fn a_rejected_request_leaves_the_batch_as_it_was() {
    let mut batch = Batch::new(&Anthropic::new("key"));
    assert_eq!(batch.encode().unwrap_err().kind(), ErrorKind::BadRequest);
    let request = || request().header("x-team", "red");
    batch.push("a".repeat(64), &request()).unwrap();
    let before = batch.encode().unwrap();
    for (id, request, says) in [
        ("", request(), "0 characters"),
        (&"a".repeat(65), request(), "65 characters"),
        ("a\"b", request(), "holds '\"'"),
        (&"a".repeat(64), request(), "already in the batch"),
        ("b", request().header("x-team", "blue"), "`x-team`"),
        ("b", request().header("x-other", "1").header("anthropic-beta", "one"), "`x-other`"),
        ("b", self::request(), "`x-team`"),
    ] {
        let error = batch.push(id, &request).unwrap_err();
        assert!(
            error.kind() == ErrorKind::BadRequest && error.to_string().contains(says),
            "{error}"
        );
    }
    let after = batch.encode().unwrap();
    assert_eq!((after.headers(), after.body()), (before.headers(), before.body()));
}

#[test]
fn an_openai_batch_takes_one_model_no_headers_and_50_000_requests() {
    let mut batch = Batch::new(&OpenAiResponses::new(""));
    assert_eq!(batch.write_to(io::sink()).unwrap_err().kind(), io::ErrorKind::InvalidInput);
    (0..50_000).for_each(|id| batch.push(id.to_string(), &request()).unwrap());
    let mut rejects = |request| batch.push("next", &request).unwrap_err();
    assert!(rejects(request().header("x-team", "red")).to_string().contains("`x-team`"));
    assert!(rejects(Request::new("other").user("Hi")).to_string().contains("not `other`"));
    assert_eq!(rejects(request()).kind(), ErrorKind::TooLarge);
    assert_eq!(batch.len(), 50_000);
}

#[test]
fn written_anthropic_lines_get_their_kinds() {
    let api = Anthropic::new("");
    for (text, stop, kind) in [
        (r#"{"stars":5}"#, "refusal", ErrorKind::Refused),
        (r#"{"stars":5}"#, "max_tokens", ErrorKind::Truncated),
        (r#"{"stars":9}"#, "end_turn", ErrorKind::Invalid),
    ] {
        let error = read_one(&api, written_message("a", text, stop)).result.unwrap_err();
        assert_eq!((error.kind(), error.usage().unwrap().output_tokens), (kind, 3));
    }
    let errored = |kind: &str, message: &str| json!({"type": "errored", "error": {"type": "error", "error": {"type": kind, "message": message}}});
    for (result, kind) in [
        (errored("invalid_request_error", "Too long"), ErrorKind::BadRequest),
        (errored("invalid_request_error", "Schema is too complex"), ErrorKind::SchemaRejected),
        (errored("billing_error", "Pay"), ErrorKind::Auth),
        (errored("overloaded_error", "Overloaded"), ErrorKind::Server),
        (json!({"type": "canceled"}), ErrorKind::Canceled),
        (json!({"type": "expired"}), ErrorKind::Timeout),
        (json!({"type": "unheard_of"}), ErrorKind::Protocol),
    ] {
        let outcome = read_one(&api, json!({"custom_id": "a", "result": result}));
        assert_eq!(outcome.custom_id.as_deref(), Some("a"));
        let error = outcome.result.unwrap_err();
        assert_eq!((error.kind(), error.status()), (kind, None));
    }
}

#[test]
fn written_openai_lines_get_their_values_and_kinds() {
    let answered = |status: u16, body: Value| json!({"custom_id": "a", "error": null, "response": {"status_code": status, "request_id": "req_1", "body": body}});
    let text = r#"{"stars":4}"#;
    let chat = json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]});
    let response = json!({"status": "completed",
        "output": [{"type": "message", "content": [{"type": "output_text", "text": text}]}]});
    let api = OpenAiChat::new("");
    for outcome in [
        read_one(&api, answered(200, chat)),
        read_one(&OpenAiResponses::new(""), answered(200, response)),
    ] {
        assert!(!format!("{outcome:?}").contains("stars"));
        let reply = outcome.result.unwrap();
        assert_eq!((reply.value.stars, reply.request_id.as_deref()), (4, Some("req_1")));
    }
    let unanswered =
        |code: &str| json!({"custom_id": "a", "response": null, "error": {"code": code}});
    for (line, kind, code) in [
        (answered(429, json!({"error": {"code": "slow"}})), ErrorKind::RateLimited, Some("slow")),
        (unanswered("batch_expired"), ErrorKind::Timeout, Some("batch_expired")),
        (unanswered("batch_cancelled"), ErrorKind::Canceled, Some("batch_cancelled")),
        (unanswered("invalid_url"), ErrorKind::BadRequest, Some("invalid_url")),
        (answered(0, json!({})), ErrorKind::Protocol, None),
        (json!({"custom_id": "a", "method": "POST"}), ErrorKind::Protocol, None),
    ] {
        let error = read_one(&api, line).result.unwrap_err();
        assert_eq!((error.kind(), error.code()), (kind, code));
    }
}

#[test]
fn a_bad_line_costs_only_itself() {
    let good = |id| written_message(id, r#"{"stars":5}"#, "end_turn");
    let file = [
        format!("\u{feff}{}\r\n \r\nSecret\n", good("z")).as_bytes(),
        b"{\"custom_id\":\"latin\",\"result\":\"\xe9\"}\n{\"custom_id\":\"cut\",\"res\n",
        format!("{}\n{}", written_message("long", &"x".repeat(999), "end_turn"), good("a"))
            .as_bytes(),
    ]
    .concat();
    let reader = Reader::<Review>::new(&Anthropic::new("")).max_line_bytes(300);
    let seen: Vec<_> = (reader.read(BufReader::with_capacity(2, &*file)).map(Result::unwrap))
        .map(|Outcome { line, custom_id, result, .. }| {
            let said = result.map_or_else(|e| e.to_string(), |reply| reply.value.stars.to_string());
            format!("{line} {}: {}", custom_id.unwrap_or_default(), said.split(';').next().unwrap())
        })
        .collect();
    let expected = [
        "1 z: 5",
        "3 : line 3 is not JSON at column 1",
        "4 latin: line 4 is not UTF-8",
        "5 cut: line 5 ends before its JSON does",
        "6 long: line 6 is longer than 300 bytes",
        "7 a: 5",
    ];
    assert_eq!(seen, expected);
}

#[test]
fn a_damaged_reply_names_its_line() {
    let line = written_message("a", "{}", "end_turn").replace(r#""end_turn""#, "7");
    let error = read_one(&Anthropic::new(""), line).result.unwrap_err();
    assert!(error.to_string().starts_with("line 1 holds no reply"), "{error}");
}

#[test]
fn the_line_limit_is_exact_for_every_line_ending() {
    let line = written_message("a", r#"{"stars":5}"#, "end_turn");
    for ending in ["\n", "\r\n"] {
        let file = [&*line, &*line].join(ending);
        for (limit, fits) in
            [(line.len(), true), (line.len() - 1, false), (0, false), (usize::MAX, true)]
        {
            let reader = Reader::<Review>::new(&Anthropic::new("")).max_line_bytes(limit);
            let seen = reader.read(file.as_bytes()).map(|outcome| outcome.unwrap().result.is_ok());
            assert_eq!(seen.collect::<Vec<_>>(), [fits; 2]);
        }
    }
}

#[test]
fn an_io_error_ends_the_stream_once() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let start = written_message("a", r#"{"stars":5}"#, "end_turn") + "\n{\"custom";
    let source = BufReader::new(start.as_bytes().chain(Broken));
    let mut outcomes = Reader::<Review>::new(&Anthropic::new("")).read(source);
    assert!(outcomes.next().unwrap().unwrap().result.is_ok());
    assert_eq!(outcomes.next().unwrap().unwrap_err().kind(), io::ErrorKind::ConnectionReset);
    assert!(outcomes.next().is_none());
}

#[test]
fn a_message_that_may_quote_a_prompt_is_kept_and_not_printed() {
    let error = json!({"type": "invalid_request_error", "message": "Bad text: Secret prompt"});
    let expired = json!({"code": "batch_expired", "message": error["message"]});
    let (anthropic, openai) = (Anthropic::new(""), OpenAiChat::new(""));
    let errored = json!({"type": "errored", "error": {"error": error}});
    let answered = json!({"status_code": 400, "body": {"error": error}});
    for outcome in [
        read_one(&anthropic, json!({"custom_id": "a", "result": errored})),
        read_one(&openai, json!({"custom_id": "a", "response": answered})),
        read_one(&openai, json!({"custom_id": "a", "error": error})),
        read_one(&openai, json!({"custom_id": "a", "error": expired})),
    ] {
        let printed = format!("{outcome:?} {}", outcome.result.as_ref().unwrap_err());
        assert!(!printed.contains("Secret") && printed.contains("provider_message()"), "{printed}");
        assert_eq!(outcome.result.unwrap_err().provider_message(), error["message"].as_str());
    }
}

#[test]
fn an_odd_request_id_does_not_cost_the_answer() {
    let choice = json!({"message": {"content": r#"{"stars":4}"#}, "finish_reason": "stop"});
    for id in [json!(7), json!("a\nb"), json!(null)] {
        let response = json!({"status_code": 200, "request_id": id, "body": {"choices": [choice]}});
        let outcome =
            read_one(&OpenAiChat::new(""), json!({"custom_id": "a", "response": response}));
        assert_eq!(outcome.result.unwrap().value.stars, 4);
    }
}
