//! Recorded streams, each compared with what a plain reading of its `data:` lines spells out.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::api::Api;
use structout::stream::{Decoder, Event};
use structout::tools::Turn;
use structout::{Error, ErrorKind, Reply, Request, Tools, Usage, mode};

use crate::coverage::Outcome;
use crate::recording::Recording;
use crate::tools::Protocol;

/// Every tool that a stream calls. It is written as `{name: arguments}`.
#[derive(Debug, Deserialize, Serialize, Tools)]
#[serde(rename_all = "snake_case")]
enum Streamed {
    /// A tool.
    #[serde(rename = "customAdditionImplementation")]
    CustomAddition { a: i64, b: i64 },
    /// A tool.
    FavoriteColor { _person: String },
    /// A tool.
    FinalResult { result: i64 },
    /// A tool.
    GetBookInfo { isbn: String },
    /// A tool.
    GetCapital { country: String },
    /// A tool.
    GetCountry {},
    /// A tool.
    GetProductName {},
    /// A tool.
    GetUserCountry {},
    /// A tool.
    StreamPing {},
    /// A tool.
    TestTool { user: String },
}

/// How each API says why the model stopped.
const STOPS: [&str; 5] = [
    r#""stop_reason":""#,
    r#""finish_reason":""#,
    r#""finishReason""#,
    r#""type":"response.completed""#,
    r#""type":"response.incomplete""#,
];

type Decoded = Result<Reply<Turn<String, Streamed>>, Error>;

fn request() -> Request<String, Streamed, mode::Text> {
    Request::text("model").tools().user("question")
}

fn decode<'a>(
    recording: &Recording,
    chunks: impl IntoIterator<Item = &'a [u8]>,
) -> (Vec<Event>, Decoded) {
    let mut decoder =
        Decoder::new(&Protocol::of(recording).api(), &request(), &http::Response::new(()));
    let events = chunks.into_iter().flat_map(|chunk| decoder.push(chunk).to_vec()).collect();
    (events, decoder.finish())
}

#[test]
fn every_stream_gives_its_outcome_however_it_is_split_and_its_lines_end() {
    for recording in Recording::streams() {
        let spelled = Spelled::by(&recording.response);
        for ending in ["\n", "\r\n", "\r"] {
            let body = recording.response.replace("\r\n", "\n").replace('\n', ending).into_bytes();
            for size in [1, 2, 3, 7, 16, 61, 256, 1021, body.len()] {
                check(&recording, &spelled, decode(&recording, body.chunks(size)));
            }
            for at in (0..body.len()).step_by(body.len() / 20) {
                check(&recording, &spelled, decode(&recording, [&body[..at], &body[at..]]));
            }
        }
    }
}

#[test]
fn a_stream_without_its_stop_reason_is_an_error_that_keeps_the_text_and_the_usage() {
    for recording in Recording::streams() {
        let body = recording.response.replace("\r\n", "\n");
        let stop = STOPS.iter().find_map(|stop| body.find(stop)).expect(&recording.name);
        let stop = stop + body[stop..].find('\n').unwrap();
        // Between line ends nothing happens, so these stand for every prefix.
        let ends = body.match_indices('\n').flat_map(|(at, _)| [at - 1, at, at + 1]);
        for end in ends.chain([0]).filter(|&end| end < body[..stop].trim_end().len()) {
            let line = body[..end].rfind('\n').map_or(0, |at| at + 1);
            let data = body[line..end].trim_start_matches("data: ");
            let is_whole = serde_json::from_str::<Value>(data).is_ok();
            let whole_events = &body[..if is_whole { end } else { line }];
            let spelled = Spelled::by(whole_events);
            let name = format!("{} to {end}", recording.name);
            let error = decode(&recording, [&body.as_bytes()[..end]]).1.expect_err(&name);
            assert_eq!(error.kind(), ErrorKind::Transport, "{name}");
            assert_eq!(error.raw_output().unwrap_or_default(), spelled.text, "{name}");
            assert_eq!(error.usage().map(total), spelled.tokens, "{name}");
        }
    }
}

#[test]
fn a_streamed_answer_is_a_typed_value() {
    #[derive(Deserialize, structout::StructuredOutput)]
    struct Seven {
        output: u8,
    }
    for api in ["anthropic", "openai-chat", "openai-responses"] {
        let recording = Recording::load(&format!("{api}/structured_stream"));
        let request = Request::<Seven>::new("model").user("question");
        let mut decoder =
            Decoder::new(&Protocol::of(&recording).api(), &request, &http::Response::new(()));
        decoder.push(recording.response.as_bytes());
        assert_eq!(decoder.finish().unwrap().value.output, 7, "{api}");
    }
}

#[test]
fn streamed_thinking_goes_back_with_its_signature_when_the_model_is_asked_again() {
    for name in
        ["anthropic/structured_thinking_stream", "gemini/signature_echo_then_structured_stream"]
    {
        let recording = Recording::load(name);
        let protocol = Protocol::of(&recording);
        let request = Request::<crate::values::Person>::new("model").user("question");
        let mut decoder = Decoder::new(&protocol.api(), &request, &http::Response::new(()));
        decoder.push(recording.response.as_bytes());
        let again = request.ask_again(&decoder.finish().unwrap_err()).expect(name);
        let spelled = Spelled::by(&recording.response);
        assert!(!spelled.echoes.is_empty(), "{name}");
        assert_eq!(
            echoes(protocol, &protocol.api().encode(&again).unwrap()),
            spelled.echoes,
            "{name}"
        );
    }
}

#[test]
fn streamed_thinking_goes_back_with_the_results_of_a_call() {
    // No recording has both, so a written call is added to each.
    let call = json!({"type": "content_block_start", "index": 9, "content_block":
        {"type": "tool_use", "id": "a", "name": "stream_ping", "input": {}},
    });
    for name in ["anthropic/thinking_echo_stream", "anthropic/redacted_thinking_stream"] {
        let recording = Recording::load(name);
        let body = recording
            .response
            .replace("end_turn", "tool_use")
            .replace("event: message_delta", &format!("data: {call}\n\nevent: message_delta"));
        let Turn::Calls(_, mut results) =
            decode(&recording, body.as_bytes().chunks(5)).1.unwrap().value
        else {
            panic!("{name}: expected a call")
        };
        results.ok("a", "done");
        let next = Protocol::Messages.api().encode(&request().with_results(results)).unwrap();
        let spelled = Spelled::by(&recording.response);
        assert!(!spelled.echoes.is_empty(), "{name}");
        assert_eq!(echoes(Protocol::Messages, &next), spelled.echoes, "{name}");
    }
}

fn check(recording: &Recording, spelled: &Spelled, (events, decoded): (Vec<Event>, Decoded)) {
    let (name, protocol) = (&recording.name, Protocol::of(recording));
    let mut told = Spelled::default();
    for event in events {
        match event {
            Event::Text(text) => told.text += &text,
            Event::Refusal(text) => told.refusal += &text,
            Event::ToolCall { name, .. } => told.calls.push((name, String::new())),
            Event::ToolArguments { index, text, .. } => told.calls[index].1 += &text,
            Event::Usage(usage) => told.tokens = Some(total(usage)),
            other => panic!("{name}: {other:?}"),
        }
    }
    assert_eq!(told.comparable(), spelled.comparable(), "{name}");
    let usage = decoded.as_ref().map_or_else(Error::usage, |reply| Some(reply.usage));
    assert_eq!(usage.map(total), Some(spelled.tokens.expect(name)), "{name}");

    match (Outcome::of(name.split_once('/').unwrap().1), decoded.map(|reply| reply.value)) {
        (Outcome::Value | Outcome::Prose, Ok(Turn::Answer(text))) => {
            assert!(!text.is_empty() && text == spelled.text, "{name}: {text}");
        }
        (Outcome::ToolCall, Ok(Turn::Calls(calls, mut results))) => {
            let tools: Vec<_> = calls.iter().map(|call| json!(call.tool)).collect();
            assert_eq!(tools, spelled.tools(), "{name}");
            calls.iter().for_each(|call| results.ok(&call.id, "done"));
            let next = protocol.api().encode(&request().with_results(results)).unwrap();
            assert_eq!(echoes(protocol, &next), spelled.echoes, "{name}");
        }
        (Outcome::CutOff, Err(error)) if error.kind() == ErrorKind::Truncated => {
            assert_eq!(error.raw_output().unwrap_or_default(), spelled.text, "{name}");
        }
        (Outcome::Refusal, Err(error)) if error.kind() == ErrorKind::Refused => {
            assert_eq!(error.refusal(), Some(&*spelled.refusal), "{name}");
        }
        (expected, found) => panic!("{name}: expected {expected:?}, but got {found:?}"),
    }
}

fn total(usage: Usage) -> u64 {
    usage.input_tokens + usage.output_tokens
}

/// Thinking, and the strings that sign it.
fn is_echo(block: &Value) -> bool {
    let kind = block["type"].as_str();
    matches!(kind, Some("thinking" | "redacted_thinking" | "reasoning"))
        || block["thoughtSignature"].is_string()
}

fn echoes(protocol: Protocol, request: &http::Request<Vec<u8>>) -> Vec<Value> {
    let entries = protocol.after_the_question(&serde_json::from_slice(request.body()).unwrap());
    crate::tools::blocks(&entries).filter(|block| is_echo(block)).cloned().collect()
}

/// What a stream says. The four APIs' keys do not clash, so one reading serves them all.
#[derive(Default)]
struct Spelled {
    text: String,
    refusal: String,
    /// Names and arguments.
    calls: Vec<(String, String)>,
    echoes: Vec<Value>,
    tokens: Option<u64>,
}

impl Spelled {
    fn by(body: &str) -> Self {
        let (mut all, mut input, mut is_commentary) = (Self::default(), 0, false);
        let lines = body.lines().filter_map(|line| line.strip_prefix("data: "));
        for data in lines.filter(|data| *data != "[DONE]") {
            let data: Value = serde_json::from_str(data).unwrap();
            let (delta, item) =
                (&data["delta"], data.get("item").unwrap_or(&data["content_block"]));
            match text(&data["type"]) {
                "message_start" | "message_delta" => {
                    let usage = data.get("usage").unwrap_or(&data["message"]["usage"]);
                    let keys =
                        ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
                    input =
                        keys.iter().filter_map(|key| usage[key].as_u64()).sum::<u64>().max(input);
                    all.tokens = Some(input + usage["output_tokens"].as_u64().unwrap());
                }
                "content_block_start" | "response.output_item.added" => {
                    is_commentary = item["phase"] == "commentary";
                    all.start_call(&item["name"]);
                    all.echoes
                        .extend(data.get("content_block").filter(|block| is_echo(block)).cloned());
                }
                "content_block_delta" => {
                    all.text += text(&delta["text"]);
                    all.add_arguments(&delta["partial_json"]);
                    for key in
                        ["thinking", "signature"].into_iter().filter(|key| delta[key].is_string())
                    {
                        let sum = &mut all.echoes.last_mut().unwrap()[key];
                        *sum = [text(sum), text(&delta[key])].concat().into();
                    }
                }
                "response.output_text.delta" if !is_commentary => all.text += text(delta),
                "response.refusal.delta" => all.refusal += text(delta),
                "response.function_call_arguments.delta" => all.add_arguments(delta),
                "response.completed" => {
                    all.echoes.extend(
                        list(&data["response"]["output"]).filter(|item| is_echo(item)).cloned(),
                    );
                }
                _ => all.add_chunk(&data),
            }
            let totals = [
                "/usage/total_tokens",
                "/response/usage/total_tokens",
                "/usageMetadata/totalTokenCount",
            ];
            all.tokens = totals.iter().find_map(|at| data.pointer(at)?.as_u64()).or(all.tokens);
        }
        all
    }

    /// Chat's or Gemini's.
    fn add_chunk(&mut self, data: &Value) {
        let delta = &data["choices"][0]["delta"];
        self.text += text(&delta["content"]);
        self.refusal += text(&delta["refusal"]);
        for call in list(&delta["tool_calls"]) {
            self.start_call(&call["function"]["name"]);
            self.add_arguments(&call["function"]["arguments"]);
        }
        for part in list(&data["candidates"][0]["content"]["parts"]) {
            self.text += if part["thought"] == true { "" } else { text(&part["text"]) };
            if let Some(call) = part.get("functionCall") {
                self.calls.push((text(&call["name"]).into(), call["args"].to_string()));
            }
            self.echoes.extend(is_echo(part).then(|| part.clone()));
        }
    }

    fn start_call(&mut self, name: &Value) {
        self.calls.extend(name.as_str().map(|name| (name.to_owned(), String::new())));
    }

    fn add_arguments(&mut self, more: &Value) {
        if let Some(more) = more.as_str() {
            self.calls.last_mut().unwrap().1 += more;
        }
    }

    /// Arguments that were cut off stay text.
    fn tools(&self) -> Vec<Value> {
        let parse = |json: &str| match json {
            "" => json!({}),
            _ => serde_json::from_str(json).unwrap_or_else(|_| json!(json)),
        };
        self.calls.iter().map(|(name, arguments)| json!({name: parse(arguments)})).collect()
    }

    fn comparable(&self) -> (&str, &str, Vec<Value>, Option<u64>) {
        (&self.text, &self.refusal, self.tools(), self.tokens)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
