//! What rig and genai really send to a server on loopback, and what the examples make of its answer.

mod common;

use std::collections::BTreeMap;

use genai::ServiceTarget;
use genai::chat::{ChatOptions, ChatRequest, JsonSpec};
use genai::resolver::{AuthData, Endpoint};
use rig_core::completion::{CompletionRequest, ToolDefinition};
use rig_core::message::ToolName;
use rig_core::providers::anthropic::AnthropicConfig;
use rig_core::providers::gemini::GeminiConfig;
use rig_core::providers::openai::{OpenAI, OpenAIConfig};
use rig_reqwest::ReqwestClient;
use serde::Deserialize;
use serde_json::{Value, json};
use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{ErrorKind, Schema, StructuredOutput, api, schema};
use structout_interop::{Error, Verdict, with_genai, with_rig};

use crate::common::{http_client, kind, serve};

/// Verdicts by product. serde alone cannot read a reply: the root is wrapped, and the map is a list.
#[derive(Debug, PartialEq, Deserialize, StructuredOutput)]
struct Verdicts(#[structout(reshape)] BTreeMap<String, Verdict>);

fn verdicts() -> Verdicts {
    Verdicts([("kettle".into(), Verdict { reasons: "It is praise.".into(), rating: 5 })].into())
}

fn rated(rating: u8) -> String {
    let verdict = json!({ "reasons": "It is praise.", "rating": rating });
    json!({ "result": [{ "key": "kettle", "value": verdict }] }).to_string()
}

fn rig_http() -> ReqwestClient {
    http_client().into()
}

fn rig_client(url: &str) -> OpenAI {
    OpenAIConfig::new("key").with_base_url(url).connect(rig_http())
}

fn genai_client(url: &str) -> genai::Client {
    let endpoint = Endpoint::from_owned(format!("{url}/"));
    genai::Client::builder()
        .with_reqwest(http_client())
        .with_auth_resolver_fn(|_| Ok(Some(AuthData::from_single("key"))))
        .with_service_target_resolver_fn(move |target| Ok(ServiceTarget { endpoint, ..target }))
        .build()
        .unwrap()
}

fn completion(message: Value, finish_reason: &str) -> Value {
    json!({
        "id": "1", "object": "chat.completion", "created": 0, "model": "gpt-5.6-terra",
        "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
    })
}

fn tool_call(name: &str, arguments: &str) -> Value {
    let function = json!({ "name": name, "arguments": arguments });
    let call = json!({ "id": "call_1", "type": "function", "function": function });
    json!({ "role": "assistant", "tool_calls": [call] })
}

type Exchange = (String, Result<Verdicts, Error>);

async fn through_rig(text: &str, finish_reason: &str) -> Exchange {
    let (url, server) =
        serve(completion(json!({ "role": "assistant", "content": text }), finish_reason));
    let outcome = with_rig::ask(&rig_client(&url), "Superb.").await;
    (server.join().unwrap(), outcome)
}

async fn through_rig_tool(arguments: &str, finish_reason: &str) -> Exchange {
    let (url, server) = serve(completion(tool_call("verdicts", arguments), finish_reason));
    let outcome = with_rig::call(&rig_client(&url), "Files verdicts.", "Superb.").await;
    (server.join().unwrap(), outcome)
}

async fn through_genai(text: &str, stop_reason: &str) -> Exchange {
    let (url, server) =
        serve(json!({ "content": [{ "type": "text", "text": text }], "stop_reason": stop_reason }));
    let outcome = with_genai::ask(&genai_client(&url), "Superb.").await;
    (server.join().unwrap(), outcome)
}

#[track_caller]
fn assert_sent(body: &str, part: &str) {
    assert!(body.contains(part), "{body}\nlacks\n{part}");
}

#[tokio::test]
async fn rig_sends_the_schema_as_written_under_a_name_of_its_own() {
    let (body, outcome) = through_rig(&rated(5), "stop").await;
    let schema = schema::<Verdicts, OpenAi>();
    assert_sent(&body, &format!(r#"{{"name":"response_schema","strict":true,"schema":{schema}}}"#));
    assert_eq!(outcome.unwrap(), verdicts());
}

#[tokio::test]
async fn rig_sends_a_tools_schema_as_written() {
    let (body, outcome) = through_rig_tool(&rated(5), "tool_calls").await;
    let schema = schema::<Verdicts, OpenAi>();
    let named = r#""name":"verdicts","description":"Files verdicts.""#;
    assert_sent(&body, &format!(r#"{{{named},"parameters":{schema},"strict":true}}"#));
    assert_sent(&body, r#""reasoning_effort":"none""#);
    assert_eq!(outcome.unwrap(), verdicts());
}

#[tokio::test]
async fn genai_sends_the_schema_as_written() {
    let (body, outcome) = through_genai(&rated(5), "end_turn").await;
    let schema = schema::<Verdicts, Anthropic>();
    assert_sent(&body, &format!(r#""format":{{"type":"json_schema","schema":{schema}}}"#));
    assert_eq!(outcome.unwrap(), verdicts());
}

#[tokio::test]
async fn a_broken_rule_is_an_error() {
    assert_eq!(kind(through_rig(&rated(9), "stop").await.1), ErrorKind::Invalid);
    assert_eq!(kind(through_rig_tool(&rated(9), "tool_calls").await.1), ErrorKind::Invalid);
    assert_eq!(kind(through_genai(&rated(9), "end_turn").await.1), ErrorKind::Invalid);
}

#[tokio::test]
async fn a_cut_off_is_an_error_even_if_its_text_is_valid() {
    let outcomes = [
        through_rig(&rated(5), "length").await.1,
        through_rig_tool(&rated(5), "length").await.1,
        through_genai(&rated(5), "max_tokens").await.1,
    ];
    for outcome in outcomes {
        assert!(outcome.unwrap_err().to_string().starts_with("the model did not finish"));
    }
}

/// An empty object is a valid search, and the default limit is known only at run time.
#[derive(Debug, Deserialize, StructuredOutput)]
struct Search {
    query: Option<String>,
    #[serde(default = "ten")]
    limit: u8,
}

fn ten() -> u8 {
    10
}

#[tokio::test]
async fn arguments_that_rig_cannot_read_are_not_taken_for_none() {
    let (url, server) = serve(completion(tool_call("search", "kettles"), "tool_calls"));
    let outcome = with_rig::call::<Search>(&rig_client(&url), "Searches.", "Superb.").await;
    server.join().unwrap();
    assert_eq!(kind(outcome), ErrorKind::Invalid);
}

/// Much that a client might rewrite: unions, nulls, bounds, defaults and a reshaped map.
#[derive(Deserialize, StructuredOutput)]
struct Report {
    /// What was found.
    verdicts: Verdicts,
    search: Option<Search>,
    #[structout(length(min = 1, max = 3))]
    actions: Vec<Action>,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(tag = "type")]
enum Action {
    Refund { reason: String, amount: f64 },
    Ignore,
}

/// Gives the body that `send` posts to the URL it is given. The reply is of no interest.
async fn body_of<T>(send: impl AsyncFnOnce(&str) -> T) -> String {
    let (url, server) = serve(json!({}));
    send(&url).await;
    server.join().unwrap()
}

fn asking(schema: Schema) -> CompletionRequest {
    let mut request = CompletionRequest::new("Superb.");
    request.output_schema = Some(serde_json::from_str(schema.as_str()).unwrap());
    request
}

#[tokio::test]
async fn rig_leaves_the_dialects_of_openai_and_gemini_alone() {
    let ours = schema::<Report, OpenAi>();
    let chat = async |url: &str| rig_client(url).chat("gpt-5.6-terra").call(asking(ours)).await;
    assert_sent(&body_of(chat).await, ours.as_str());
    let responses =
        async |url: &str| rig_client(url).responses("gpt-5.6-terra").call(asking(ours)).await;
    assert_sent(&body_of(responses).await, ours.as_str());

    let ours = schema::<Report, Gemini>();
    let gemini = async |url: &str| {
        let client = GeminiConfig::new("key").with_base_url(url).connect(rig_http());
        client.completion("gemini-3.8-flash").call(asking(ours)).await
    };
    assert_sent(&body_of(gemini).await, ours.as_str());
}

async fn rig_anthropic_body(request: CompletionRequest) -> String {
    body_of(async |url| {
        let client = AnthropicConfig::new("key").with_base_url(url).connect(rig_http());
        client.completion("claude-opus-5").call(request.max_tokens(1024)).await
    })
    .await
}

#[tokio::test]
async fn rig_makes_a_field_with_a_default_required_for_anthropic() {
    let ours = schema::<Report, Anthropic>();
    let (optional, required) = (r#""required":["query"]"#, r#""required":["query","limit"]"#);
    assert_sent(ours.as_str(), optional);
    let body = rig_anthropic_body(asking(ours)).await;
    assert_sent(&body, &ours.as_str().replace(optional, required));
}

async fn genai_body(model: &str, options: ChatOptions) -> String {
    let request = ChatRequest::from_user("Superb.");
    body_of(async |url| genai_client(url).exec_chat(model, request, Some(&options)).await).await
}

#[tokio::test]
async fn genai_leaves_each_providers_dialect_alone() {
    for (model, ours) in [
        ("openai::gpt-5.6-terra", schema::<Report, OpenAi>()),
        ("openai_resp::gpt-5.6-terra", schema::<Report, OpenAi>()),
        ("anthropic::claude-opus-5", schema::<Report, Anthropic>()),
        ("gemini::gemini-3.8-flash", schema::<Report, Gemini>()),
    ] {
        let spec = JsonSpec::new(ours.name(), json!(ours));
        let body = genai_body(model, ChatOptions::default().with_response_format(spec)).await;
        assert_sent(&body, ours.as_str());
    }
}

#[tokio::test]
async fn a_whole_format_goes_through_untouched_as_an_extra_field() {
    let format = api::Anthropic::format::<Report>();
    assert_sent(format.get(), "Default: 10.");
    let extra = json!({ "output_config": { "format": format } });
    let expected = format!(r#""output_config":{{"format":{format}}}"#);

    let request = CompletionRequest::new("Superb.").additional_params(extra.clone());
    assert_sent(&rig_anthropic_body(request).await, &expected);

    let options = ChatOptions::default().with_extra_body(extra);
    assert_sent(&genai_body("claude-opus-5", options).await, &expected);
}

#[tokio::test]
async fn rig_leaves_the_schema_out_of_a_first_chat_request_that_has_tools() {
    let parameters = json!(schema::<Search, OpenAi>());
    let tool = ToolDefinition::new(ToolName::new("search").unwrap(), "Searches.", parameters);
    let request = asking(schema::<Verdict, OpenAi>()).tool(tool);
    let body = body_of(async |url| rig_client(url).chat("gpt-5.6-terra").call(request).await).await;
    assert_sent(&body, r#""name":"search""#);
    assert!(!body.contains("response_format"), "{body}");
}
