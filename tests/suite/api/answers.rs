use serde_json::json;
use structout::{Error, ErrorKind};

use super::{ANSWER, Review, Wire, review};

const DRAFT: &str = r#"{"title":"Draft","stars":1}"#;

#[test]
fn a_finished_answer_is_a_value() {
    for wire in Wire::ALL {
        let reply = wire.decode(200, wire.finished(ANSWER)).unwrap();
        assert_eq!(reply.value, review());
        assert_eq!(reply.request_id.as_deref(), Some("req_1"));
    }
}

#[test]
fn thinking_and_commentary_are_not_the_answer_and_its_pieces_join() {
    let (head, tail) = ANSWER.split_at(12);
    let anthropic = json!({"stop_reason": "end_turn", "content": [
        {"type": "text", "text": "Let me search."},
        {"type": "server_tool_use", "input": {}},
        {"type": "web_search_tool_result", "content": []},
        {"type": "thinking", "thinking": DRAFT},
        {"type": "text", "text": head},
        {"type": "text", "text": tail},
    ]});
    let responses = json!({"status": "completed", "output": [
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": DRAFT}]},
        {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": DRAFT}]},
        {"type": "message", "phase": "final_answer", "content": [
            {"type": "output_text", "text": head},
            {"type": "output_text", "text": tail},
        ]},
    ]});
    let gemini = json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [
        {"text": DRAFT, "thought": true},
        {"text": head},
        {"text": tail},
        {"text": "", "thoughtSignature": "c2ln"},
    ]}}]});
    for (wire, body) in
        [(Wire::Anthropic, anthropic), (Wire::Responses, responses), (Wire::Gemini, gemini)]
    {
        assert_eq!(wire.decode(200, body).unwrap().value, review(), "{wire:?}");
    }
}

#[test]
fn usage_means_the_same_on_every_api() {
    let reported = [
        (
            "usage",
            json!({"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 30, "output_tokens_details": {"thinking_tokens": 20}}),
        ),
        (
            "usage",
            json!({"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens": 30, "completion_tokens_details": {"reasoning_tokens": 20}}),
        ),
        (
            "usage",
            json!({"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 30, "output_tokens_details": {"reasoning_tokens": 20}}),
        ),
        (
            "usageMetadata",
            json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 10, "thoughtsTokenCount": 20}),
        ),
    ];
    for (wire, (key, usage)) in Wire::ALL.into_iter().zip(reported) {
        let mut body = wire.finished(ANSWER);
        body[key] = usage;
        let usage = wire.decode(200, body).unwrap().usage;
        let counts = [
            usage.input_tokens,
            usage.cache_read_tokens,
            usage.output_tokens,
            usage.reasoning_tokens,
        ];
        assert_eq!(counts, [100, 60, 30, 20], "{wire:?}");
    }
}

#[test]
fn an_invalid_answer_keeps_its_text_violations_and_usage_but_prints_no_text() {
    let text = r#"{"title":"Private","stars":9}"#;
    for wire in Wire::ALL {
        let error = wire.decode(200, wire.finished(text)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert_eq!(error.raw_output(), Some(text));
        assert_eq!(error.violations().unwrap().iter().next().unwrap().pointer(), "/stars");
        assert_eq!(error.usage().unwrap().output_tokens, 3);
        assert!(error.to_string().contains("/stars"), "{error}");
        assert!(!format!("{error} {error:?}").contains("Private"));
    }
}

#[test]
fn prose_points_at_a_server_that_ignores_the_schema() {
    let error = Wire::Responses.decode(200, Wire::Responses.finished("Four stars.")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(
        error.to_string().ends_with("use an API or a model that enforces it, or Request::prompted"),
        "{error}"
    );
}

#[test]
fn many_violations_make_one_bounded_line() {
    #[derive(serde::Deserialize, structout::StructuredOutput)]
    struct Shelf {
        reviews: Vec<Review>,
    }
    let reviews = vec![json!({"title": "T", "stars": 0}); 1000];
    let error = structout::parse::<Shelf>(&json!({"reviews": reviews}).to_string())
        .map(|shelf| shelf.reviews.len())
        .unwrap_err();
    let violations = error.violations().unwrap();
    assert_eq!((violations.len(), violations.has_more()), (100, true));
    let line = error.to_string();
    assert!(
        line.contains("/reviews/0/stars") && line.contains("over 95 more") && line.len() < 800,
        "{line}"
    );
}

#[test]
fn an_error_is_one_pointer_and_crosses_threads() {
    fn size<E: std::error::Error + Send + Sync + 'static>() -> usize {
        size_of::<Option<E>>()
    }
    assert_eq!(size::<Error>(), size_of::<usize>());
}
