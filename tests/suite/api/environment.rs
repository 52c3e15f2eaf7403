//! Each case runs in a child process, since the environment is shared by all threads.

use std::env;
use std::process::Command;

use structout::api::{self, Api};

use super::request;

/// Checks `check` in a copy of this test whose environment holds only `variables`.
pub fn with_variables(variables: &[(&str, &str)], check: impl FnOnce()) {
    const IN_CHILD: &str = "STRUCTOUT_TEST_CHILD";
    if env::var_os(IN_CHILD).is_some() {
        return check();
    }
    let child = Command::new(env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap()])
        .env_clear()
        .env(IN_CHILD, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&child.stdout);
    assert!(report.contains(" 1 passed"), "{report}");
}

#[test]
fn the_sdks_variables_are_read_and_trimmed() {
    let variables = [
        ("ANTHROPIC_API_KEY", "a\n"),
        ("ANTHROPIC_AUTH_TOKEN", "unused"),
        ("ANTHROPIC_BASE_URL", "http://a.test/ "),
        ("OPENAI_API_KEY", "o"),
        ("OPENAI_BASE_URL", "http://o.test/v1"),
        ("GOOGLE_API_KEY", "g"),
        ("GEMINI_API_KEY", "unused"),
        ("GOOGLE_GEMINI_BASE_URL", "http://g.test"),
    ];
    with_variables(&variables, || {
        let anthropic = api::Anthropic::from_env().unwrap().encode(&request()).unwrap();
        assert_eq!(anthropic.uri(), "http://a.test/v1/messages");
        assert_eq!(anthropic.headers()["x-api-key"], "a");
        let chat = api::OpenAiChat::from_env().unwrap().encode(&request()).unwrap();
        assert_eq!(chat.uri(), "http://o.test/v1/chat/completions");
        assert_eq!(chat.headers()["authorization"], "Bearer o");
        let gemini = api::Gemini::from_env().unwrap().encode(&request()).unwrap();
        assert_eq!(gemini.uri(), "http://g.test/v1beta/models/m:generateContent");
        assert_eq!(gemini.headers()["x-goog-api-key"], "g");
    });
}

#[test]
fn a_blank_variable_gives_way_to_the_next() {
    let variables =
        [("ANTHROPIC_API_KEY", " "), ("ANTHROPIC_AUTH_TOKEN", "t"), ("GEMINI_API_KEY", "g")];
    with_variables(&variables, || {
        let anthropic = api::Anthropic::from_env().unwrap().encode(&request()).unwrap();
        assert_eq!(anthropic.headers()["authorization"], "Bearer t");
        let gemini = api::Gemini::from_env().unwrap().encode(&request()).unwrap();
        assert_eq!(gemini.headers()["x-goog-api-key"], "g");
    });
}

#[test]
fn errors_name_the_variable() {
    with_variables(&[("ANTHROPIC_BASE_URL", "nonsense")], || {
        let missing = api::OpenAiResponses::from_env().unwrap_err();
        assert!(missing.to_string().contains("OPENAI_API_KEY"), "{missing}");
        let malformed = api::Anthropic::from_env().unwrap_err();
        assert!(malformed.to_string().contains("ANTHROPIC_BASE_URL"), "{malformed}");
    });
}

#[test]
fn headers_come_from_the_sdks_variables() {
    let variables = [
        ("ANTHROPIC_API_KEY", "a"),
        (
            "ANTHROPIC_CUSTOM_HEADERS",
            "X-Gateway-Key: Bearer gateway-secret\r\nno colon\nx-url: a:b",
        ),
        ("OPENAI_API_KEY", "o"),
        ("OPENAI_ORG_ID", "org"),
        ("OPENAI_PROJECT_ID", "project"),
        ("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer custom"),
        ("AZURE_OPENAI_ENDPOINT", "http://a.test"),
    ];
    with_variables(&variables, || {
        let anthropic = api::Anthropic::from_env().unwrap();
        let sent = anthropic.encode(&request()).unwrap();
        assert_eq!(sent.headers()["x-gateway-key"], "Bearer gateway-secret");
        assert_eq!(sent.headers()["x-url"], "a:b");
        assert!(!format!("{sent:?}").contains("gateway-secret"));
        let echoed = super::decode(&anthropic, 401, r#"{"error":"bad gateway-secret"}"#);
        assert_eq!(echoed.unwrap_err().provider_message(), Some("bad [key]"));

        let sent = api::OpenAiChat::from_env().unwrap().encode(&request()).unwrap();
        let names = ["openai-organization", "openai-project", "authorization"];
        assert_eq!(names.map(|name| &sent.headers()[name]), ["org", "project", "Bearer custom"]);
        assert_eq!(api::Azure::from_env().unwrap().encode(&request()).unwrap().headers().len(), 1);
        assert_eq!(
            openai(Some("k")).encode(&request()).unwrap().headers()["authorization"],
            "Bearer k"
        );
    });
}

fn openai(key: Option<&str>) -> api::Any {
    let (api, key) = ("openai".parse().unwrap(), key.map(str::to_owned));
    api::Any::new(&api::Config { api, base_url: None, key }).unwrap()
}

#[test]
fn any_takes_nothing_from_the_environment_to_another_server() {
    with_variables(&[("OPENAI_API_KEY", "o"), ("OPENAI_CUSTOM_HEADERS", "x-key: g")], || {
        let moved = |key| openai(key).base_url("http://h.test").encode(&request()).unwrap();
        assert_eq!(Vec::from_iter(moved(None).headers().keys()), ["content-type"]);
        assert_eq!(moved(Some("k")).headers()["authorization"], "Bearer k");
    });
}

#[test]
fn a_malformed_header_is_reported_by_its_variable_alone() {
    with_variables(&[("OPENAI_API_KEY", "o"), ("OPENAI_CUSTOM_HEADERS", "a b: private")], || {
        let text = api::OpenAiChat::from_env().unwrap_err().to_string();
        assert!(text.contains("OPENAI_CUSTOM_HEADERS") && !text.contains("private"), "{text}");
    });
}

#[test]
fn geminis_version_comes_from_its_variable() {
    with_variables(&[("GEMINI_API_KEY", "g"), ("GOOGLE_GENAI_API_VERSION", "v1")], || {
        let sent = api::Gemini::from_env().unwrap().encode(&request()).unwrap();
        assert_eq!(sent.uri().path(), "/v1/models/m:generateContent");
    });
}
