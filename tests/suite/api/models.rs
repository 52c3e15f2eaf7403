//! What each model is sent, and what `encode` refuses for it.

use serde::Deserialize;
use serde_json::{Value, json};
use structout::api::{
    Anthropic, Any, Api, Azure, Bedrock, Compatible, Gemini, OpenAiChat, OpenAiResponses, Vertex,
};
use structout::blocking::Client;
use structout::testing::Script;
use structout::tools::ToolChoice;
use structout::{Effort, Error, ErrorKind, Request, Tools, mode};

use super::{ANSWER, KEY, Review};

#[derive(Deserialize, Tools)]
enum Desk {
    /// Hand over to a person.
    Help,
}

fn ask(model: &str) -> Request<Review> {
    Request::new(model).user("Rate it.")
}

fn claude() -> Any {
    Anthropic::new(KEY).into()
}

fn vertex() -> Any {
    Vertex::new("project", "global", || Ok::<_, Error>(KEY.into())).unwrap().into()
}

fn bedrock() -> Any {
    Bedrock::new("us-east-1", KEY).into()
}

fn chat() -> Any {
    OpenAiChat::new(KEY).into()
}

fn responses() -> Any {
    OpenAiResponses::new(KEY).into()
}

fn gemini() -> Any {
    Gemini::new(KEY).into()
}

fn compatible() -> Any {
    Compatible::new("http://127.0.0.1:1/v1", "").into()
}

type Encoded = Result<http::Request<Vec<u8>>, Error>;

#[track_caller]
fn sent(encoded: Encoded) -> Value {
    serde_json::from_slice(encoded.unwrap().body()).unwrap()
}

#[track_caller]
fn assert_refused(encoded: Encoded, words: &str) {
    let error = encoded.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadRequest);
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_temperature_goes_where_each_api_has_it() {
    for (api, model, pointer) in [
        (claude(), "claude-haiku-4-5", "/temperature"),
        (vertex(), "claude-sonnet-4-6@default", "/temperature"),
        (bedrock(), "eu.anthropic.claude-opus-4-6-v1", "/inferenceConfig/temperature"),
        (bedrock(), "us.amazon.nova-2-lite-v1:0", "/inferenceConfig/temperature"),
        (chat(), "gpt-5.4-mini", "/temperature"),
        (responses(), "gpt-5.6-terra", "/temperature"),
        (responses(), "my-deployment", "/temperature"),
        (gemini(), "models/gemini-2.5-flash-lite", "/generationConfig/temperature"),
        (gemini(), "gemini-3.1-pro-preview", "/generationConfig/temperature"),
        (compatible(), "openai/gpt-oss-120b", "/temperature"),
        (compatible(), "x-ai/grok-4.6", "/temperature"),
    ] {
        let body = sent(api.encode(&ask(model).temperature(0.2)));
        assert_eq!(body.pointer(pointer), Some(&json!(0.2)), "{model}");
        assert_eq!(sent(api.encode(&ask(model))).pointer(pointer), None, "{model}");
    }
}

#[test]
fn a_model_that_refuses_or_ignores_a_temperature_is_not_sent_one() {
    for (api, models) in [
        (
            claude(),
            "claude-opus-4-7 claude-opus-5 claude-haiku-5-5 claude-opus-9 claude-opus-latest",
        ),
        (bedrock(), "global.anthropic.claude-sonnet-5-6 us.openai.gpt-5.6-terra xai.grok-4.6"),
        (responses(), "gpt-6-astra gpt-6.1-sol GPT-6.3-Astra gpt-7 gpt-5.4-pro o3 ft:o4-mini:acme"),
        (gemini(), "gemini-2.5-flash gemini-3.5-flash gemini-4-pro gemini-flash-latest"),
        (compatible(), "anthropic/claude-opus-5.6 google/gemini-3.8-flash openai/gpt-6.2-sol"),
    ] {
        for model in models.split(' ') {
            assert_refused(api.encode(&ask(model).temperature(0)), "remove temperature(…)");
        }
    }
}

#[test]
fn a_temperature_out_of_the_apis_range_is_an_error() {
    for value in [-0.1, 2.1, f64::NAN, f64::INFINITY] {
        for api in [claude(), bedrock(), chat(), responses(), gemini(), compatible()] {
            assert_refused(api.encode(&ask("m").temperature(value)), "this API takes 0 to");
        }
    }
    assert_refused(claude().encode(&ask("m").temperature(1.5)), "0 to 1");
    assert_eq!(sent(chat().encode(&ask("m").temperature(1.5)))["temperature"], 1.5);
    assert_refused(chat().encode(&ask("m").temperature(1).field("temperature", 0)), "clashes");
}

#[test]
fn gpt_takes_a_temperature_only_without_reasoning() {
    let cold = |model| ask(model).temperature(0);
    assert_eq!(
        sent(responses().encode(&cold("gpt-6-luna")))["reasoning"],
        json!({"effort": "none"})
    );
    assert_eq!(sent(chat().encode(&cold("gpt-5.5")))["reasoning_effort"], "none");
    assert_eq!(sent(chat().encode(&cold("gpt-5.4"))).get("reasoning_effort"), None);
    let off = cold("gpt-6-luna").field("reasoning.effort", "none");
    assert_eq!(sent(responses().encode(&off))["reasoning"], json!({"effort": "none"}));
    for request in [cold("gpt-5.4").effort(Effort::Low), off.field("reasoning.effort", "xhigh")] {
        assert_refused(responses().encode(&request), "no temperature beside an effort");
    }
}

#[test]
fn claude_gets_a_temperature_only_under_a_version_that_has_one() {
    let plain = || ask("claude-sonnet-4-6");
    assert_eq!(sent(vertex().encode(&plain()))["anthropic_version"], "2026-10-21");
    for request in [plain().temperature(0), plain().field("top_k", 5)] {
        assert_eq!(sent(vertex().encode(&request))["anthropic_version"], "vertex-2023-10-16");
    }
    let cold = || plain().temperature(0);
    assert_refused(vertex().encode(&cold().field("anthropic_version", "2026-10-21")), "version");
    assert_refused(claude().encode(&cold().header("anthropic-version", "2026-10-21")), "version");
    assert_refused(claude().encode(&cold().field("thinking.type", "adaptive")), "while it thinks");
}

#[test]
fn a_fallback_keeps_the_temperature_and_skips_a_model_that_has_none() {
    let script = Script::new().status(401, "No.").answer(ANSWER);
    let client = Client::new(claude())
        .fall_back_to(responses(), "gpt-6.3-astra")
        .fall_back_to(gemini(), "gemini-3.1-pro")
        .transport(script.clone());
    let reply = client.send(&ask("claude-haiku-4-5").temperature(0.5)).unwrap();
    assert_eq!(reply.answered_by.model, "gemini-3.1-pro");
    assert!(script.requests()[1].body().contains(r#""generationConfig":{"temperature":0.5"#));
}

#[test]
fn chat_takes_tools_only_with_reasoning_off() {
    let with_tools = |model| ask(model).tools::<Desk>();
    let effort = |api: Any, model| sent(api.encode(&with_tools(model)))["reasoning_effort"].clone();
    for model in ["gpt-5.6-terra", "gpt-5.6", "gpt-6-luna", "gpt-6-sol", "gpt-6.1-terra"] {
        assert_eq!(effort(chat(), model), "none", "{model}");
        assert_eq!(effort(compatible(), model), Value::Null, "{model}");
        assert_eq!(sent(chat().encode(&ask(model))).get("reasoning_effort"), None);
        assert_eq!(sent(responses().encode(&with_tools(model))).get("reasoning"), None);
    }
    for model in ["gpt-4.1", "gpt-5.4", "gpt-5.5", "my-deployment"] {
        assert_eq!(effort(chat(), model), Value::Null, "{model}");
    }
    for request in [
        with_tools("gpt-5.4").effort(Effort::Low),
        with_tools("gpt-5.6-sol").field("reasoning_effort", "xhigh"),
        with_tools("gpt-6-astra"),
        with_tools("gpt-6.1-sol"),
        with_tools("gpt-6.2-sol").field("reasoning_effort", "none"),
        with_tools("gpt-7"),
    ] {
        assert_refused(chat().encode(&request), "use the Responses API");
    }
}

#[test]
fn a_deployment_that_refuses_tools_with_reasoning_is_asked_without_it() {
    let refusal = "Function tools with reasoning_effort are not supported for this model.";
    let script = Script::new().status(400, refusal).answer(ANSWER);
    let client =
        Client::new(Azure::new("http://127.0.0.1:1", KEY).chat()).transport(script.clone());
    client.run(&ask("my-deployment").tools::<Desk>(), |_| Ok(())).unwrap();
    let is_off = |it: &http::Request<String>| it.body().contains(r#""reasoning_effort":"none""#);
    assert_eq!(Vec::from_iter(script.requests().iter().map(is_off)), [false, true]);
}

#[test]
fn the_system_text_goes_where_responses_caches_it() {
    let body = |model| sent(responses().encode(&ask(model).system("Be brief.")));
    for model in ["gpt-5.6-terra", "gpt-6.1-sol"] {
        assert_eq!(body(model)["instructions"], "Be brief.");
    }
    for model in ["gpt-6.2-sol", "gpt-6.3-astra", "gpt-7", "my-deployment"] {
        let leading = json!({"type": "message", "role": "system", "content": "Be brief."});
        assert_eq!((body(model).get("instructions"), &body(model)["input"][0]), (None, &leading));
    }
}

#[test]
fn claude_on_bedrock_gets_a_token_limit() {
    let limit = |request| sent(bedrock().encode(&request))["inferenceConfig"]["maxTokens"].clone();
    let profile = "arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-6";
    assert_eq!(limit(ask(profile)), 16_000);
    assert_eq!(limit(ask(profile).max_tokens(9)), 9);
    assert_eq!(limit(ask(profile).field("inferenceConfig.maxTokens", 9)), 9);
    assert_eq!(limit(ask("anthropic.claude-3-haiku-20240307-v1:0")), 4096);
    assert_eq!(limit(ask("meta.llama3-3-70b-instruct-v1:0")), Value::Null);
}

#[test]
fn gemini_before_3_has_the_schema_in_its_prompt_beside_tools() {
    for (model, expected) in [
        ("gemini-2.5-flash-lite", mode::Kind::Prompted),
        ("tunedModels/mine", mode::Kind::Prompted),
        ("gemini-3.8-flash", mode::Kind::Strict),
        ("gemini-4-pro", mode::Kind::Strict),
    ] {
        let script = Script::new().answer(ANSWER);
        let client = Client::new(gemini()).transport(script.clone());
        assert_eq!(client.run(&ask(model).tools::<Desk>(), |_| Ok(())).unwrap().mode, expected);
        let has_format = script.requests()[0].body().contains("responseMimeType");
        assert_eq!(has_format, expected == mode::Kind::Strict, "{model}");
        assert!(sent(gemini().encode(&ask(model))).to_string().contains("responseJsonSchema"));
    }
}

#[test]
fn a_forced_call_is_refused_for_the_models_that_take_none() {
    let forced = |model| ask(model).tools::<Desk>().tool_choice(ToolChoice::Any);
    for model in ["claude-opus-5-5", "claude-sonnet-5-6", "claude-fable-5-1", "claude-opus-9"] {
        assert_refused(claude().encode(&forced(model)), "use ToolChoice::Auto");
        assert_refused(bedrock().encode(&forced(model)), "use ToolChoice::Auto");
    }
    for model in ["claude-opus-5", "claude-fable-5", "claude-haiku-5-5", "claude-haiku-4-5"] {
        assert_eq!(sent(claude().encode(&forced(model)))["tool_choice"]["type"], "any");
    }
    let thinking = forced("claude-haiku-4-5").field("thinking.type", "enabled");
    assert_refused(claude().encode(&thinking), "thinking budget");
}

#[test]
fn an_effort_is_refused_for_the_models_that_have_none() {
    let hard = |model| ask(model).effort(Effort::High);
    assert_refused(claude().encode(&hard("claude-haiku-4-5-20251001")), "has no effort");
    assert_refused(responses().encode(&hard("gpt-4o-mini")), "has no effort");
    assert_eq!(sent(claude().encode(&hard("claude-haiku-5-5")))["output_config"]["effort"], "high");
    let relayed = sent(compatible().encode(&hard("anthropic/claude-haiku-4.5")));
    assert_eq!(relayed["reasoning_effort"], "high");
}

#[test]
fn a_deployments_number_and_an_open_models_teacher_say_nothing_of_it() {
    assert_eq!(sent(claude().encode(&ask("claude-prod-1")))["max_tokens"], 16_000);
    let with_effort = ask("gpt-eu-2").effort(Effort::Low);
    assert_eq!(sent(chat().encode(&with_effort))["reasoning_effort"], "low");
    for model in ["marco-o1", "qwen3-8b-claude-sonnet-distill", "Qwen3-14B-GPT-5-Codex-Distill"] {
        assert_eq!(sent(compatible().encode(&ask(model).temperature(0.3f32)))["temperature"], 0.3);
    }
}

#[test]
fn a_pro_model_and_a_thinking_budget_are_refused_what_they_lack() {
    assert_refused(responses().encode(&ask("gpt-5.6-pro").temperature(0)), "temperature");
    let with_tools = ask("gpt-5.5-pro").effort(Effort::High).tools::<Desk>();
    assert_refused(chat().encode(&with_tools), "Responses");

    let thinking =
        |model| ask(model).field("thinking", json!({"type": "enabled", "budget_tokens": 20_000}));
    assert_refused(claude().encode(&thinking("claude-opus-5-6")), "adaptive");
    assert_refused(claude().encode(&thinking("claude-sonnet-4-6")), "max_tokens");
    assert!(claude().encode(&thinking("claude-sonnet-4-6").max_tokens(21_000)).is_ok());
}

#[test]
fn geminis_own_tools_put_the_schema_in_the_prompt_before_3() {
    let request = ask("gemini-2.5-flash-lite").field("tools", json!([{"googleSearch": {}}]));
    assert!(!sent(gemini().encode(&request)).to_string().contains("responseJsonSchema"));
}
