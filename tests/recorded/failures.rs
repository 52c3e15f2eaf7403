use structout::{Error, ErrorKind};

use crate::coverage::Outcome;
use crate::recording::Recording;
use crate::values::Person;

fn error_of(recording: &Recording, kind: ErrorKind) -> Error {
    let error = recording.decode::<Person>().expect_err(&recording.name);
    assert_eq!(error.kind(), kind, "{}: {error}", recording.name);
    error
}

#[test]
fn cut_offs_are_truncated_and_keep_their_usage() {
    for recording in Recording::all(Outcome::CutOff) {
        let error = error_of(&recording, ErrorKind::Truncated);
        assert!(error.usage().unwrap().input_tokens > 0, "{}", recording.name);
    }
}

#[test]
fn refusals_and_blocked_prompts_are_refused() {
    for recording in Recording::all(Outcome::Refusal) {
        let error = error_of(&recording, ErrorKind::Refused);
        let explains = recording.name != "gemini/refusal_safety";
        assert_eq!(error.refusal().is_some(), explains, "{}", recording.name);
    }
}

#[test]
fn a_tool_call_is_never_a_value() {
    for recording in Recording::all(Outcome::ToolCall) {
        let error = error_of(&recording, ErrorKind::Protocol);
        assert!(error.to_string().contains("called a tool"), "{}: {error}", recording.name);
    }
}

#[test]
fn prose_is_invalid_and_is_kept() {
    for recording in Recording::all(Outcome::Prose) {
        let error = error_of(&recording, ErrorKind::Invalid);
        assert_eq!(
            error.raw_output(),
            recording.body()["output"][1]["content"][0]["text"].as_str()
        );
    }
}

#[test]
fn error_bodies_give_their_kind_and_message() {
    for recording in Recording::all(Outcome::ErrorBody) {
        let kind = match recording.name.split_once("/error_").unwrap().1 {
            "400_recursive"
            | "400_too_complex_16_unions"
            | "400_too_many_optional"
            | "400_too_many_unions"
            | "400_schema_missing_required" => ErrorKind::SchemaRejected,
            "401" | "400_bad_key" => ErrorKind::Auth,
            "429" | "429_azure" => ErrorKind::RateLimited,
            "400_context" => ErrorKind::TooLarge,
            "400_param" | "400_orphan_reasoning" | "404_model" => ErrorKind::BadRequest,
            other => panic!("error_{other} needs a kind here"),
        };
        let error = error_of(&recording, kind);
        assert_eq!(error.provider_message(), recording.body()["error"]["message"].as_str());
    }
}
