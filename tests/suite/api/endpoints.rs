use structout::api::{self, Api};
use structout::{ErrorKind, Request};

use super::{KEY, Review, Wire, request};

#[test]
fn each_api_has_its_address_and_key_header() {
    let bearer = format!("Bearer {KEY}");
    let expected = [
        ("https://api.anthropic.com/v1/messages", "x-api-key", KEY),
        ("https://api.openai.com/v1/chat/completions", "authorization", &bearer),
        ("https://api.openai.com/v1/responses", "authorization", &bearer),
        (
            "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent",
            "x-goog-api-key",
            KEY,
        ),
    ];
    for (wire, (url, header, value)) in Wire::ALL.into_iter().zip(expected) {
        let outgoing = wire.encode(&request()).unwrap();
        assert_eq!(outgoing.method(), "POST");
        assert_eq!(outgoing.uri(), url);
        assert_eq!(outgoing.headers()["content-type"], "application/json");
        assert_eq!(outgoing.headers()[header], value);
        assert!(!format!("{outgoing:?}").contains(KEY));
    }
    assert!(
        !format!("{:?}", api::Gemini::new(KEY).base_url(format!("http://h?key={KEY}")))
            .contains(KEY)
    );
}

#[test]
fn anthropic_gets_a_version_that_a_header_can_replace_and_no_beta() {
    let outgoing = Wire::Anthropic.encode(&request()).unwrap();
    assert_eq!(outgoing.headers()["anthropic-version"], "2023-06-01");
    assert_eq!(outgoing.headers().len(), 3);

    let outgoing =
        Wire::Anthropic.encode(&request().header("Anthropic-Version", "2026-10-21")).unwrap();
    assert_eq!(outgoing.headers()["anthropic-version"], "2026-10-21");
    assert_eq!(outgoing.headers().len(), 3);
}

#[test]
fn base_urls_may_have_spaces_slashes_a_path_and_a_query() {
    let cases = [
        (" http://127.0.0.1:8080/v1//\n", "http://127.0.0.1:8080/v1/responses"),
        ("http://[::1]:80", "http://[::1]:80/responses"),
        ("https://h.test/a/?api-version=1", "https://h.test/a/responses?api-version=1"),
    ];
    for (base, expected) in cases {
        let api = api::OpenAiResponses::new(KEY).base_url(base);
        assert_eq!(api.encode(&request()).unwrap().uri(), expected);
    }
}

#[test]
fn a_bad_base_url_is_an_error_that_does_not_quote_it() {
    let bad = [
        "",
        "h.test",
        "h.test:80",
        "ftp://h",
        "http://",
        "http://h:99999",
        "http://a b",
        "http://h#x",
        "http://me:hunter2@h",
    ];
    for url in bad {
        let error = api::Anthropic::new(KEY).base_url(url).encode(&request()).expect_err(url);
        assert_eq!(error.kind(), ErrorKind::BadRequest);
        assert!(error.to_string().contains("base URL") && !error.to_string().contains("hunter2"));
    }
}

#[test]
fn a_key_is_trimmed_and_checked() {
    let outgoing = api::Anthropic::new(format!(" {KEY}\r\n")).encode(&request()).unwrap();
    assert_eq!(outgoing.headers()["x-api-key"], KEY);
    for key in ["", " ", "hunter\n2", "“hunter2”"] {
        let error = api::Anthropic::new(key).encode(&request()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Auth);
        assert!(!format!("{error:?}").contains("hunter"));
    }
}

#[test]
fn another_server_needs_no_key() {
    let api = api::OpenAiChat::new("").base_url("http://127.0.0.1:8080/v1");
    assert!(!api.encode(&request()).unwrap().headers().contains_key("authorization"));
}

#[test]
fn geminis_model_stays_one_path_segment() {
    let api = api::Gemini::new(KEY).base_url("http://h.test/?a=1");
    let encode = |model: &str| api.encode(&Request::<Review>::new(model).user("A"));
    for (model, segment) in
        [("models/gemini-2.5", "gemini-2.5"), ("../a b?#é", "..%2Fa%20b%3F%23%C3%A9")]
    {
        let expected = format!("http://h.test/v1beta/models/{segment}:generateContent?a=1");
        assert_eq!(encode(model).unwrap().uri().to_string(), expected);
    }
    for model in ["models/", &"m".repeat(70_000)] {
        assert_eq!(encode(model).unwrap_err().kind(), ErrorKind::BadRequest);
    }
}

#[test]
fn a_tuned_model_is_in_its_own_collection() {
    let sent = Wire::Gemini.encode(&structout::Request::new("tunedModels/mine").user("Hm."));
    assert_eq!(sent.unwrap().uri().path(), "/v1beta/tunedModels/mine:generateContent");
}
