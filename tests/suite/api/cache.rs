//! What a prompt cache needs: breakpoints, and bytes that do not change.

use serde_json::{Value, json};
use structout::Cache::{FiveMinutes, OneHour};
use structout::{Attachment, ErrorKind, Request};

use super::{Review, Wire, request};

fn marked() -> Request<Review> {
    let start = Request::new("m").system("Rules.").cache(OneHour).system("Today.");
    let first = start.attach(Attachment::pdf("%PDF")).cache(FiveMinutes).user("One.");
    first.assistant("{}").cache(FiveMinutes).user("Two.").cache(FiveMinutes)
}

#[test]
fn a_breakpoint_marks_what_was_added_last() {
    let text = Wire::Anthropic.body(&marked());
    let body: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(body["system"][0]["cache_control"], json!({"type": "ephemeral", "ttl": "1h"}));
    for turn in 0..3 {
        assert_eq!(
            body["messages"][turn]["content"][0]["cache_control"],
            json!({"type": "ephemeral"})
        );
    }
    assert_eq!(text.matches("cache_control").count(), 4);
}

#[test]
fn the_other_apis_get_no_marks() {
    for wire in [Wire::Chat, Wire::Responses, Wire::Gemini] {
        assert!(!wire.body(&marked()).contains("cache"), "{wire:?}");
    }
}

#[test]
fn breakpoints_that_anthropic_refuses_are_not_sent() {
    for (request, problem) in [
        (marked().user("Three.").cache(FiveMinutes), "more than four"),
        (request().cache(FiveMinutes).user("More.").cache(OneHour), "one-hour"),
        (Request::new("m").cache(OneHour).user("Hm."), "follows nothing"),
    ] {
        let error = Wire::Anthropic.encode(&request).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadRequest);
        assert!(error.to_string().contains(problem), "{error}");
    }
}

#[test]
fn the_same_request_gives_the_same_bytes() {
    let build = || {
        ('a'..='p').fold(marked(), |request, key| request.field(&format!("metadata.{key}"), key))
    };
    for wire in Wire::ALL {
        let elsewhere = std::thread::spawn(move || wire.body(&build())).join().unwrap();
        assert_eq!(wire.body(&build()), elsewhere);
    }
}
