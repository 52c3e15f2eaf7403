//! The error codes that the SDKs list, and whether each is worth a retry.

use serde_json::json;
use structout::ErrorKind::{Auth, BadRequest, RateLimited, Refused, Server, Timeout, TooLarge};

use super::Wire;

#[test]
fn a_failed_response_is_transient_only_if_the_request_was_not_at_fault() {
    let cases = [
        (Server, true, "server_error"),
        (Timeout, true, "vector_store_timeout"),
        (RateLimited, true, "rate_limit_exceeded slow_down"),
        (RateLimited, false, "credit_balance_exhausted usage_limit_exceeded"),
        (RateLimited, false, "api_key_spend_limit_exceeded project_spend_limit_exceeded"),
        (RateLimited, false, "organization_spend_limit_exceeded organization_usage_limit_exceeded"),
        (Auth, false, "billing_not_active"),
        (Refused, false, "bio_policy cyber_policy misalignment_policy_violation"),
        (Refused, false, "image_content_policy_violation"),
        (BadRequest, false, "invalid_prompt data_residency_mismatch invalid_image_url"),
        (BadRequest, false, "image_too_large image_too_small image_parse_error empty_image_file"),
        (BadRequest, false, "image_file_too_large unsupported_image_media_type"),
        (BadRequest, false, "failed_to_download_image image_file_not_found"),
    ];
    for (kind, is_transient, codes) in cases {
        for code in codes.split(' ') {
            let body = json!({"status": "failed", "error": {"code": code, "message": "No."}});
            let error = Wire::Responses.decode(200, body).unwrap_err();
            assert_eq!((error.kind(), error.is_transient()), (kind, is_transient), "{code}");
        }
    }
}

#[test]
fn anthropics_codes_say_more_than_their_status() {
    let cases = [
        (429, RateLimited, true, "ramp_limit_exceeded schema_compilation_rate_limit_exceeded"),
        (429, RateLimited, false, "enforced_spend_limit_reached contract_spend_limit_reached"),
        (402, Auth, false, "linked_organization_spend_limit_reached"),
        (400, Auth, false, "organization_on_hold cmek_key_disabled cmek_not_approved"),
        (400, TooLarge, false, "document_text_limit_exceeded request_json_values_limit_exceeded"),
        (400, BadRequest, false, "workspace_policy_violation media_download_failed"),
    ];
    for (status, kind, is_transient, codes) in cases {
        for code in codes.split(' ') {
            let body = json!({"error": {"message": "No.", "details": {"error_code": code}}});
            let error = Wire::Anthropic.decode(status, body).unwrap_err();
            assert_eq!((error.kind(), error.is_transient()), (kind, is_transient), "{code}");
        }
    }
}

#[test]
fn a_request_that_alone_is_over_the_rate_limit_is_too_large() {
    let message = "Request too large for m on tokens per min (TPM): Limit 9, Requested 10.";
    let body = json!({"error": {"code": "rate_limit_exceeded", "message": message}});
    assert_eq!(Wire::Chat.decode(429, body).unwrap_err().kind(), TooLarge);
}
