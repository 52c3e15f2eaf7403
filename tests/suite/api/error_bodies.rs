use serde_json::json;
use structout::ErrorKind::{
    Auth, BadRequest, Invalid, Protocol, RateLimited, Refused, SchemaRejected, Server, Timeout,
    TooLarge, Truncated,
};

use super::{ANSWER, KEY, Wire};

#[test]
fn a_proxys_page_is_classed_by_its_status() {
    let page = "<html><body>schema</body></html>";
    let cases = [
        (200, Protocol),
        (307, Protocol),
        (400, BadRequest),
        (401, Auth),
        (402, Auth),
        (403, Auth),
        (404, BadRequest),
        (408, Timeout),
        (409, Server),
        (413, TooLarge),
        (429, RateLimited),
        (502, Server),
        (504, Timeout),
        (529, Server),
    ];
    for wire in Wire::ALL {
        for (status, kind) in cases {
            let error = wire.decode(status, page).unwrap_err();
            assert_eq!((error.kind(), error.status().unwrap().as_u16()), (kind, status));
            assert_eq!(error.response_body(), Some(page.as_bytes()));
            assert!(!error.to_string().contains("html"));
        }
    }
}

#[test]
fn a_good_body_under_a_bad_status_is_not_a_value() {
    for wire in Wire::ALL {
        assert_eq!(wire.decode(500, wire.finished(ANSWER)).unwrap_err().kind(), Server);
    }
}

#[test]
fn a_body_in_another_form_is_a_protocol_error() {
    let deep = "[".repeat(100_000);
    for wire in Wire::ALL {
        let whole = wire.finished(ANSWER).to_string();
        for body in [
            "",
            "null",
            "[]",
            "{}",
            r#"{"choices":[]}"#,
            "data: {}",
            &deep,
            &whole[..whole.len() - 1],
        ] {
            assert_eq!(wire.decode(200, body).unwrap_err().kind(), Protocol, "{wire:?}");
        }
    }
}

#[test]
fn codes_and_messages_refine_the_status() {
    let cases = [
        (400, json!({"code": "invalid_json_schema"}), SchemaRejected),
        (400, json!({"message": "The compiled grammar is too large"}), SchemaRejected),
        (400, json!({"message": "output_config.format.schema: not supported"}), SchemaRejected),
        (400, json!({"message": "temperature is too high"}), BadRequest),
        (400, json!({"code": "content_filter"}), Refused),
        (400, json!({"code": 400, "details": [{"reason": "API_KEY_INVALID"}]}), Auth),
        (
            429,
            json!({"message": "schema", "details": {"error_code": "schema_compilation_rate_limit_exceeded"}}),
            RateLimited,
        ),
        (500, json!("out of memory"), Server),
        (200, json!({"code": 429}), RateLimited),
        (200, json!({"code": "rate_limit_exceeded"}), RateLimited),
        (200, json!({"code": "invalid_prompt"}), BadRequest),
        (200, json!({"code": "server_error"}), Server),
    ];
    for wire in Wire::ALL {
        for (status, error, kind) in &cases {
            assert_eq!(
                wire.decode(*status, json!({"error": error})).unwrap_err().kind(),
                *kind,
                "{error}"
            );
        }
    }
}

#[test]
fn a_spent_quota_does_not_advise_waiting() {
    let body =
        json!({"error": {"message": "Out of credit.", "type": "x", "code": "insufficient_quota"}});
    let error = Wire::Chat.decode(429, body).unwrap_err();
    assert_eq!((error.kind(), error.code()), (RateLimited, Some("insufficient_quota")));
    assert_eq!(
        error.to_string(),
        "the account's quota is spent (HTTP 429): Out of credit; raise the limit, as waiting will not help"
    );
}

#[test]
fn a_failed_response_keeps_its_message_and_usage() {
    let mut body = Wire::Responses.reply("", "failed");
    body["error"] = json!({"code": "server_error", "message": "Broke."});
    let error = Wire::Responses.decode(200, body).unwrap_err();
    assert_eq!((error.kind(), error.provider_message()), (Server, Some("Broke.")));
    assert_eq!(error.usage().unwrap().input_tokens, 7);
}

#[test]
fn a_message_is_shown_on_one_short_line_without_the_key() {
    let message = format!("Bad key {KEY}.\n{}", "é".repeat(5000));
    let error = Wire::Chat.decode(401, json!({"error": {"message": message}})).unwrap_err();
    let line = error.to_string();
    assert!(line.contains("Bad key [key]. é") && line.chars().count() < 700, "{line}");
    assert!(!format!("{error:?} {:?}", error.provider_message()).contains(KEY));
}

#[test]
fn anthropics_errors_keep_their_code_and_say_whether_to_wait() {
    let cases = [
        (400, "invalid_request_error", None, BadRequest, false),
        (401, "authentication_error", None, Auth, false),
        (402, "billing_error", None, Auth, false),
        (403, "permission_error", None, Auth, false),
        (404, "not_found_error", None, BadRequest, false),
        (409, "conflict_error", None, Server, true),
        (413, "request_too_large", None, TooLarge, false),
        (429, "rate_limit_error", None, RateLimited, true),
        (
            429,
            "rate_limit_error",
            Some("schema_compilation_rate_limit_exceeded"),
            RateLimited,
            true,
        ),
        (429, "rate_limit_error", Some("ramp_limit_exceeded"), RateLimited, true),
        (429, "rate_limit_error", Some("enforced_spend_limit_reached"), RateLimited, false),
        (429, "rate_limit_error", Some("contract_spend_limit_reached"), RateLimited, false),
        (500, "api_error", None, Server, true),
        (504, "timeout_error", None, Timeout, true),
        (529, "overloaded_error", None, Server, true),
    ];
    for (status, name, code, kind, is_transient) in cases {
        let inner = json!({"type": name, "message": "No.", "details": {"error_code": code}});
        let body = json!({"type": "error", "error": inner, "request_id": "req_1"});
        let error = Wire::Anthropic.decode(status, body).unwrap_err();
        assert_eq!((error.kind(), error.is_transient()), (kind, is_transient), "{inner}");
        assert_eq!((error.code(), error.provider_message()), (code.or(Some(name)), Some("No.")));
    }
}

#[test]
fn an_error_may_lack_its_code_or_its_type() {
    let openai =
        json!({"message": "No.", "type": "insufficient_quota", "param": null, "code": null});
    assert!(!Wire::Chat.decode(429, json!({"error": openai})).unwrap_err().is_transient());
    let azure = json!({"error": {"code": "DeploymentNotFound", "message": "No."}});
    let error = Wire::Chat.decode(404, azure).unwrap_err();
    assert_eq!((error.kind(), error.code()), (BadRequest, Some("DeploymentNotFound")));
}

#[test]
fn geminis_delay_is_read_from_the_body() {
    let inner =
        json!({"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [{"retryDelay": "48s"}]});
    let error = Wire::Gemini.decode(429, json!({"error": inner})).unwrap_err();
    assert_eq!(error.retry_after(), Some(std::time::Duration::from_secs(48)));
}

/// An error as a host sends it, and as OpenRouter passes it on in text and as an object.
fn direct_and_relayed(status: u16, error: &serde_json::Value) -> [(u16, serde_json::Value); 4] {
    let body = json!({"error": error});
    let relayed = |raw| json!({"error": {"code": status, "message": "Provider returned error", "metadata": {"raw": raw}}});
    [
        (status, relayed(json!(body.to_string()))),
        (200, relayed(json!(body.to_string()))),
        (status, relayed(body.clone())),
        (status, body),
    ]
}

#[test]
fn a_message_says_what_a_retry_cannot_cure() {
    let (less, credit, limit) = ("send less input", "add credit", "raise the limit");
    for (status, message, kind, advice) in [
        (400, "The maximum context length is 8 tokens, and the schemas take 9.", TooLarge, less),
        (400, "prompt is too long: 9 tokens > 8 maximum", TooLarge, less),
        (400, "The input token count (9) exceeds the maximum number of tokens", TooLarge, less),
        (500, "the request exceeds the available context size", TooLarge, less),
        (400, "Your credit balance is too low to access the API.", RateLimited, credit),
        (429, "Your team has used all available credits.", RateLimited, credit),
        (400, "You have reached your specified API usage limits.", RateLimited, limit),
        (400, "This response_format type is unavailable now", SchemaRejected, "prompted"),
        (400, "'text.format' of type 'json_schema' is not supported", SchemaRejected, "prompted"),
        (400, "'m' does not support output format.", SchemaRejected, "prompted"),
        (400, "Invalid schema for response_format: not supported", SchemaRejected, "simplify"),
        (
            400,
            "For 'integer' type, properties maximum are not supported",
            SchemaRejected,
            "simplify",
        ),
        (400, "Incorrect API key provided", Auth, "check the key"),
        (403, "Your input was flagged for violence", Refused, "change the input"),
    ] {
        let error = json!({"type": "invalid_request_error", "message": message});
        for (status, body) in direct_and_relayed(status, &error) {
            let error = Wire::Chat.decode(status, &body).unwrap_err();
            assert_eq!((error.kind(), error.is_transient()), (kind, false), "{body}");
            let line = error.to_string();
            assert!(line.contains(message.trim_end_matches('.')), "{line}");
            assert!(line.rsplit("; ").next().unwrap().contains(advice), "{line}");
        }
    }
}

#[test]
fn a_code_wins_over_a_message_that_mentions_the_schema() {
    for (code, kind) in [
        ("context_length_exceeded", TooLarge),
        ("billing_hard_limit_reached", RateLimited),
        ("tool_use_failed", Invalid),
        ("json_validate_failed", Invalid),
    ] {
        let error = json!({"code": code, "message": "The schemas are too complex."});
        for (status, body) in direct_and_relayed(400, &error) {
            let error = Wire::Chat.decode(status, &body).unwrap_err();
            assert_eq!((error.kind(), error.code()), (kind, Some(code)), "{body}");
        }
    }
}

#[test]
fn a_rate_limit_that_mentions_usage_limits_is_still_transient() {
    let body = json!({"error": {"message": "Slow down, or raise your usage limits."}});
    assert!(Wire::Anthropic.decode(429, body).unwrap_err().is_transient());
}

#[test]
fn an_output_that_the_provider_discarded_is_kept() {
    let read = |output: &str| {
        let error = json!({"code": "json_validate_failed", "failed_generation": output});
        Wire::Chat.decode(400, json!({"error": error})).unwrap_err()
    };
    assert_eq!(read("{title").raw_output(), Some("{title"));
    let cut_off = read("max completion tokens reached before generating a valid document");
    assert_eq!((cut_off.kind(), cut_off.raw_output()), (Truncated, None));
}

#[test]
fn the_reason_is_found_in_every_form() {
    let faults = json!([{"loc": ["body", "tools", 0], "msg": "Not permitted", "input": "Ada"}]);
    let detail = json!({"detail": faults});
    let reason = "body.tools.0: Not permitted";
    for body in [
        json!({"object": "error", "message": detail}).to_string(),
        json!({"object": "error", "message": detail.to_string()}).to_string(),
        json!({"message": faults, "detail": faults}).to_string(),
        detail.to_string(),
        json!({"detail": reason}).to_string(),
        json!({"error": {"metadata": {"raw": reason}}}).to_string(),
        json!([{"error": reason}]).to_string(),
        reason.to_owned(),
    ] {
        let error = Wire::Chat.decode(422, &body).unwrap_err();
        assert_eq!((error.kind(), error.provider_message()), (BadRequest, Some(reason)), "{body}");
        assert!(error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn only_the_first_of_very_many_faults_are_read() {
    let faults: Vec<_> = (0..5000).map(|index| json!({"loc": [index], "msg": "No"})).collect();
    let error = Wire::Chat.decode(422, json!({"detail": faults})).unwrap_err();
    let message = error.provider_message().unwrap();
    assert!(message.starts_with("0: No: 1: No") && message.len() < 1000, "{message}");
}
