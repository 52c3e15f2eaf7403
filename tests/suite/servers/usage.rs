use super::*;

fn counted(wire: Wire, usage: Value) -> (u64, u64) {
    let mut body = wire.finished(A);
    body["usage"] = usage;
    let usage = decode(wire, &body).unwrap().usage;
    (usage.input_tokens, usage.output_tokens)
}

#[test]
#[rustfmt::skip]
fn what_a_server_counts_apart_is_added() {
    let thinking = json!({"reasoning_tokens": 60});
    for (usage, expected) in [
        (json!({"prompt_tokens": 10, "completion_tokens": 5, "completion_tokens_details": thinking, "total_tokens": 75}), (10, 65)),
        (json!({"prompt_tokens": 10, "completion_tokens": 5, "completion_tokens_details": thinking}), (10, 65)),
        (json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 75}), (10, 65)),
        (json!({"input_tokens": 10, "output_tokens": 100, "output_tokens_details": thinking, "total_tokens": 170}), (10, 160)),
        (json!({"prompt_tokens": 10, "completion_tokens": 65, "completion_tokens_details": thinking, "total_tokens": 75}), (10, 65)),
        (json!({"prompt_tokens": 10, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 60}, "total_tokens": 75}), (70, 5)),
        (json!({"prompt_tokens": "10", "completion_tokens": 5.0}), (10, 5)),
        (json!({"prompt_tokens": 10, "completion_tokens": -3, "total_tokens": 7}), (10, 0)),
    ] {
        for wire in [Wire::Chat, Wire::Responses] {
            assert_eq!(counted(wire, usage.clone()), expected, "{usage}");
        }
    }
}

#[test]
fn an_advisors_tokens_are_counted() {
    let step = |kind| json!({"type": kind, "input_tokens": 7, "output_tokens": 3});
    let usage = json!({"input_tokens": 7, "output_tokens": 3, "iterations": [step("message"), step("advisor_message")]});
    assert_eq!(counted(Wire::Anthropic, usage), (14, 6));
}

#[test]
fn a_reply_with_no_counts_says_so() {
    for wire in [Wire::Anthropic, Wire::Chat] {
        let mut body = wire.finished(A);
        assert!(decode(wire, &body).unwrap().is_usage_complete);
        body.as_object_mut().unwrap().remove("usage");
        assert!(!decode(wire, &body).unwrap().is_usage_complete);
    }
}
