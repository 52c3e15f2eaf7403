//! Vertex AI, Azure, compatible servers, and choosing among them at run time.

use std::error::Error as _;
use std::io;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use structout::ErrorKind::{Auth, BadRequest};
use structout::api::{self, Any, Api, Azure, Compatible, Vertex};
use structout::testing::Script;
use structout::{Error, Request};

use super::environment::with_variables;
use super::{ANSWER, KEY, Review, request};
use crate::client::scripted;

fn token() -> io::Result<String> {
    Ok("token\n".to_owned())
}

fn encode(api: impl Into<Any>) -> http::Request<Value> {
    api.into()
        .encode(&request().max_tokens(9))
        .unwrap()
        .map(|body| serde_json::from_slice(&body).unwrap())
}

fn configured(config: Value) -> Result<Any, Error> {
    Any::new(&serde_json::from_value(config).unwrap())
}

#[test]
fn vertexs_host_follows_its_region() {
    for (region, host) in [
        ("us-east5", "us-east5-aiplatform.googleapis.com"),
        ("global", "aiplatform.googleapis.com"),
        ("us", "aiplatform.us.rep.googleapis.com"),
        ("eu", "aiplatform.eu.rep.googleapis.com"),
    ] {
        let request = Request::<Review>::new("claude@1").user("Hm.");
        let outgoing = Vertex::new("p", region, token).unwrap().encode(&request).unwrap();
        let path = format!("projects/p/locations/{region}/publishers/anthropic/models/claude@1");
        assert_eq!(outgoing.uri().to_string(), format!("https://{host}/v1/{path}:rawPredict"));
    }
}

#[test]
fn vertex_refuses_a_region_that_would_change_the_host() {
    for (project, region) in
        [("p", ""), ("p", "other.test/"), ("p", "a@b"), (" ", "eu"), ("..", "eu")]
    {
        assert_eq!(Vertex::new(project, region, token).unwrap_err().kind(), BadRequest);
    }
}

#[test]
fn vertexs_body_has_a_version_in_place_of_the_model() {
    let mut expected = encode(api::Anthropic::new(KEY)).into_body();
    expected.as_object_mut().unwrap().remove("model");
    expected["anthropic_version"] = json!("2026-10-21");
    assert_eq!(encode(Vertex::new("p", "eu", token).unwrap()).into_body(), expected);
}

#[test]
fn each_attempt_takes_a_new_token() {
    let counter = || {
        let count = AtomicU32::new(0);
        move || io::Result::Ok(format!("t{}", count.fetch_add(1, Ordering::Relaxed)))
    };
    let azure = Azure::new("https://r.test", KEY).tokens(counter());
    for api in [Any::from(Vertex::new("p", "eu", counter()).unwrap()), azure.into()] {
        let script = Script::new().status(503, "Busy.").answer("{}").answer(ANSWER);
        scripted(api, &script).send(&request()).unwrap();
        let sent = script.requests();
        let tokens: Vec<_> = sent.iter().map(|sent| &sent.headers()["authorization"]).collect();
        assert_eq!(tokens, ["Bearer t0", "Bearer t1", "Bearer t2"]);
        assert!(!sent[0].headers().contains_key("api-key"));
    }
}

#[test]
fn nothing_is_sent_without_a_token() {
    for (token, source) in [(Err("expired"), Some("expired")), (Ok(" "), None), (Ok("a\nb"), None)]
    {
        let (api, script) =
            (Vertex::new("p", "eu", move || token.map(str::to_owned)).unwrap(), Script::new());
        let error = scripted(api, &script).send(&request()).unwrap_err();
        assert_eq!((error.kind(), error.attempts(), script.requests().len()), (Auth, 0, 0));
        assert_eq!(error.source().map(ToString::to_string).as_deref(), source);
    }
}

#[test]
fn azure_sends_openais_bodies_with_its_own_header() {
    let azure = Azure::new("https://r.test/", KEY);
    for (sent, path, same) in [
        (encode(azure.clone()), "responses", encode(api::OpenAiResponses::new(KEY))),
        (encode(azure.chat()), "chat/completions", encode(api::OpenAiChat::new(KEY))),
    ] {
        assert_eq!(sent.uri().to_string(), format!("https://r.test/openai/v1/{path}"));
        assert_eq!(sent.headers()["api-key"], KEY);
        assert!(!sent.headers().contains_key("authorization"));
        assert_eq!(sent.body(), same.body());
    }
}

#[test]
fn azures_endpoint_may_already_end_in_its_apis_path() {
    for end in ["/openai/v1", "/openai/v1/"] {
        let azure = Azure::new(format!("https://r.test{end}?a=b"), KEY);
        assert_eq!(encode(azure.clone()).uri(), "https://r.test/openai/v1/responses?a=b");
        assert_eq!(encode(azure.chat()).uri(), "https://r.test/openai/v1/chat/completions?a=b");
    }
}

#[test]
fn a_compatible_server_is_shown_the_schema() {
    let sent = encode(Compatible::new("http://c.test/v1", ""));
    assert_eq!(sent.uri(), "http://c.test/v1/chat/completions");
    assert!(!sent.headers().contains_key("authorization"));
    assert!(
        sent.body()["messages"][0]["content"]
            .as_str()
            .unwrap()
            .contains("stars: integer // 1 to 5")
    );
    assert_eq!(sent.body()["max_tokens"], 9);
}

#[test]
fn each_name_in_a_configuration_gives_its_api() {
    let url = "http://h.test";
    let apis: [(_, Any); 7] = [
        ("anthropic", api::Anthropic::new(KEY).base_url(url).into()),
        ("OpenAI", api::OpenAiResponses::new(KEY).base_url(url).into()),
        ("openai_chat", api::OpenAiChat::new(KEY).base_url(url).into()),
        ("gemini", api::Gemini::new(KEY).base_url(url).into()),
        ("azure", Azure::new(url, KEY).into()),
        ("azure-chat", Azure::new(url, KEY).chat().into()),
        ("compatible", Compatible::new(url, KEY).into()),
    ];
    for (name, api) in apis {
        let (a, b) = (
            encode(configured(json!({"api": name, "base_url": url, "key": KEY})).unwrap()),
            encode(api),
        );
        assert_eq!((a.uri(), a.headers(), a.body()), (b.uri(), b.headers(), b.body()));
    }
    for mistake in [json!({"api": "claude"}), json!({"api": "gemini", "url": url})] {
        assert!(serde_json::from_value::<api::Config>(mistake).is_err());
    }
}

#[test]
fn a_configured_server_never_gets_the_environments_key() {
    with_variables(&[("OPENAI_API_KEY", "o")], || {
        let headers = |config| encode(configured(config).unwrap()).into_parts().0.headers;
        assert_eq!(headers(json!({"api": "openai"}))["authorization"], "Bearer o");
        assert_eq!(headers(json!({"api": "openai", "key": "k"}))["authorization"], "Bearer k");
        assert!(
            !headers(json!({"api": "openai", "base_url": "http://h.test"}))
                .contains_key("authorization")
        );
        assert_eq!(configured(json!({"api": "compatible"})).unwrap_err().kind(), BadRequest);
        assert_eq!(configured(json!({"api": "gemini"})).unwrap_err().kind(), Auth);
    });
}

#[test]
fn hosts_read_the_sdks_variables_in_the_sdks_order() {
    let variables = [
        ("ANTHROPIC_VERTEX_PROJECT_ID", "p"),
        ("CLOUD_ML_REGION", "eu"),
        ("ANTHROPIC_VERTEX_BASE_URL", "http://v.test/v1"),
        ("AZURE_OPENAI_ENDPOINT", "http://a.test"),
        ("AZURE_OPENAI_API_KEY", "unused"),
        ("AZURE_OPENAI_AD_TOKEN", "t"),
    ];
    with_variables(&variables, || {
        let vertex = encode(Vertex::from_env(token).unwrap());
        assert_eq!(
            vertex.uri(),
            "http://v.test/v1/projects/p/locations/eu/publishers/anthropic/models/m:rawPredict"
        );
        assert_eq!(vertex.headers()["authorization"], "Bearer token");
        let azure = encode(Azure::from_env().unwrap());
        assert_eq!(azure.uri(), "http://a.test/openai/v1/responses");
        assert_eq!(azure.headers()["authorization"], "Bearer t");
    });
}
