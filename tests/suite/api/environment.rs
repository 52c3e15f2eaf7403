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
