//! A token limit counts the same whether `max_tokens` or `field` set it.

use structout::ErrorKind::{BadRequest, Truncated};
use structout::api::{Api, OpenAiResponses};
use structout::testing::Script;

use super::{ANSWER, KEY, Wire, request};
use crate::client::{apis, scripted};

#[test]
fn a_high_limit_in_a_field_streams() {
    let names = [
        "max_tokens",
        "max_completion_tokens",
        "max_output_tokens",
        "generationConfig.maxOutputTokens",
    ];
    for (api, name) in apis().into_iter().zip(names) {
        let script = Script::new().answer(ANSWER);
        scripted(api, &script).send(&request().field(name, 64_000)).unwrap();
        let sent = &script.requests()[0];
        assert!(
            sent.body().contains(r#""stream":true"#) || sent.uri().query() == Some("alt=sse"),
            "{name}"
        );
    }
}

#[test]
fn a_limit_in_a_field_shows_an_unmarked_cut_off() {
    let response = http::Response::new(Wire::Responses.finished(r#"{"ti"#).to_string().into());
    let outcome =
        OpenAiResponses::new(KEY).decode(&request().field("max_output_tokens", 3), &response);
    assert_eq!(outcome.unwrap_err().kind(), Truncated);
}

#[test]
fn chat_takes_one_limit_under_its_two_names() {
    let both = request().max_tokens(5).field("max_tokens", 9);
    assert_eq!(Wire::Chat.encode(&both).unwrap_err().kind(), BadRequest);
}
