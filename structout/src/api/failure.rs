//! Reads a response that holds no completion.
//!
//! Every provider nests its error under `error`, and compatible servers and proxies vary the rest
//! freely, so one tolerant reader serves all of them.

use std::time::Duration;

use http::StatusCode;
use serde_json::Value;

use super::completion::{Cause, REFUSED};
use super::host::Endpoint;
use crate::{Error, ErrorKind};

/// Where the providers put an error's code, the most specific first.
const CODE_POINTERS: [&str; 5] =
    ["/details/error_code", "/details/0/reason", "/code", "/status", "/type"];

/// Lower-case phrases that mark a 400 as being about the schema.
const SCHEMA_PHRASES: [&str; 12] = [
    "schema",
    "grammar",
    "strict tools",
    "strict=true",
    "unsupported regex",
    "ref loops",
    "is not a valid format",
    "$ref cannot have keywords",
    "for 'anyof'",
    "' type, propert",
    "levels of nesting exceeds",
    "parameters exceeds limit",
];

/// Those that mark it as being about the schema's size, which no prompt is held to.
const COMPLEXITY_PHRASES: [&str; 3] = ["too complex", "grammar is too large", "too many states"];

/// Codes of a 429 that is for a budget: Anthropic's two, then OpenAI's.
const SPENT_CODES: [&str; 9] = [
    "contract_spend_limit_reached",
    "enforced_spend_limit_reached",
    "api_key_spend_limit_exceeded",
    "credit_balance_exhausted",
    "insufficient_quota",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
    "usage_limit_exceeded",
];

const AUTH: Cause =
    Cause(ErrorKind::Auth, "the provider denied access", "check the key and its permissions");
const PROXY_AUTH: Cause =
    Cause(ErrorKind::Auth, "a proxy denied access", "check its user name and password");
const BILLING: Cause =
    Cause(ErrorKind::Auth, "the provider wants payment", "check the account's billing");
const BAD_REQUEST: Cause =
    Cause(ErrorKind::BadRequest, "the provider rejected the request", "correct the request");
const NOT_FOUND: Cause = Cause(
    ErrorKind::BadRequest,
    "the model or the endpoint was not found",
    "check the model's name and the base URL",
);
const SCHEMA: Cause =
    Cause(ErrorKind::SchemaRejected, "the provider rejected the schema", "simplify the type");
const TOO_COMPLEX: Cause = Cause(
    ErrorKind::SchemaRejected,
    "the schema is too complex for the provider",
    "simplify the type, or ask with Request::prompted",
);
const RATE_LIMIT: Cause =
    Cause(ErrorKind::RateLimited, "a rate limit was hit", "wait, then send it again");
const QUOTA: Cause = Cause(
    ErrorKind::RateLimited,
    "the account's quota is spent",
    "raise the limit, as waiting will not help",
);
const TOO_LARGE: Cause = Cause(ErrorKind::TooLarge, "the request is too large", "send less input");
const REDIRECT: Cause = Cause(
    ErrorKind::Protocol,
    "the server redirected, and a key never follows a redirect",
    "set the base URL to the final address",
);
const NOT_A_REPLY: Cause = Cause(
    ErrorKind::Protocol,
    "the response is not a whole reply in this API's format",
    "check the base URL, and see response_body()",
);
pub(super) const TIMEOUT: Cause =
    Cause(ErrorKind::Timeout, "the server timed out", "send it again or ask for less");
pub(super) const SERVER: Cause =
    Cause(ErrorKind::Server, "the provider failed", "wait, then send it again");

pub(super) fn read(response: &http::Response<Vec<u8>>, endpoint: &Endpoint) -> Error {
    let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
    let body = body.get(0).unwrap_or(&body);
    let nested = body.get("error").filter(|error| !error.is_null());
    let status = response.status();
    if status.is_success() && nested.is_none() {
        return NOT_A_REPLY.into();
    }

    let reported = nested.unwrap_or(body);
    let message = reported.as_str().or_else(|| reported["message"].as_str());
    let code = CODE_POINTERS.iter().find_map(|pointer| reported.pointer(pointer)?.as_str());
    // An error inside a 200, as OpenRouter sends, has its real status as a numeric code.
    let status = Some(status)
        .filter(|status| !status.is_success())
        .or_else(|| StatusCode::from_u16(reported["code"].as_u64()?.try_into().ok()?).ok())
        .or_else(|| {
            CODE_POINTERS.iter().find_map(|pointer| status_of(reported.pointer(pointer)?.as_str()?))
        });

    let is_spent = is_spent(code, reported);
    let class =
        is_spent.then_some(QUOTA).or_else(|| code.and_then(by_code)).unwrap_or_else(
            || match status {
                Some(status) => by_status(status, message.unwrap_or_default()),
                None => SERVER,
            },
        );
    let is_too_complex = class.0 == ErrorKind::SchemaRejected
        && has_phrase(message.unwrap_or_default(), &COMPLEXITY_PHRASES);
    let mut error = Error::from(if is_too_complex { TOO_COMPLEX } else { class });
    error.0.is_too_complex = is_too_complex;
    error.0.is_quota_spent = is_spent;
    error.0.retry_after = details(reported).find_map(|detail| {
        Duration::try_from_secs_f64(detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok()?)
            .ok()
    });
    error.0.code = code.map(|code| endpoint.redact(code));
    error.0.provider_message = message.map(|message| endpoint.redact(message));
    error.0.request_id = body["request_id"].as_str().map(str::to_owned);
    error
}

/// Gemini's list of details.
fn details(error: &Value) -> impl Iterator<Item = &Value> {
    error["details"].as_array().into_iter().flatten()
}

/// Whether a 429 is for a budget, which a retry would not find refilled.
fn is_spent(code: Option<&str>, error: &Value) -> bool {
    let mut quotas = details(error).filter_map(|detail| detail["violations"].as_array()).flatten();
    code.is_some_and(|code| SPENT_CODES.contains(&code))
        || error["type"] == "insufficient_quota"
        || quotas.any(|quota| quota["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")))
}

/// Codes that say more than the status does.
fn by_code(code: &str) -> Option<Cause> {
    Some(match code {
        "invalid_json_schema" | "invalid_function_parameters" => SCHEMA,
        // Gemini answers a bad key with 400.
        "API_KEY_INVALID" => AUTH,
        // Anthropic does so for an account that may not make any call.
        "organization_on_hold"
        | "claude_code_key_creator_not_member"
        | "cmek_key_disabled"
        | "cmek_key_network_blocked"
        | "cmek_not_approved" => AUTH,
        "billing_not_active" => BILLING,
        "document_text_limit_exceeded" | "request_json_values_limit_exceeded" => TOO_LARGE,
        "content_filter"
        | "bio_policy"
        | "cyber_policy"
        | "content_policy_violation"
        | "image_content_policy_violation"
        | "misalignment_policy_violation" => REFUSED,
        _ => return None,
    })
}

/// Codes that stand in for the status when the error came inside a 200.
pub(super) fn status_of(code: &str) -> Option<StatusCode> {
    Some(match code {
        "rate_limit_exceeded" | "rate_limit_error" | "slow_down" => StatusCode::TOO_MANY_REQUESTS,
        "authentication_error" | "permission_error" | "invalid_api_key" => StatusCode::UNAUTHORIZED,
        "billing_error" => StatusCode::PAYMENT_REQUIRED,
        "not_found_error" | "model_not_found" => StatusCode::NOT_FOUND,
        "request_too_large" => StatusCode::PAYLOAD_TOO_LARGE,
        "timeout_error" | "request_timeout" | "vector_store_timeout" => StatusCode::GATEWAY_TIMEOUT,
        "context_length_exceeded" | "data_residency_mismatch" => StatusCode::BAD_REQUEST,
        // Responses has a dozen codes for an image that it cannot use.
        _ if code.starts_with("invalid_") || code.split('_').any(|word| word == "image") => {
            StatusCode::BAD_REQUEST
        }
        _ => return None,
    })
}

fn by_status(status: StatusCode, message: &str) -> Cause {
    match status.as_u16() {
        300..=399 => REDIRECT,
        400 | 422 if has_phrase(message, &SCHEMA_PHRASES) => SCHEMA,
        401 | 403 => AUTH,
        407 => PROXY_AUTH,
        402 => BILLING,
        404 => NOT_FOUND,
        408 | 504 => TIMEOUT,
        413 => TOO_LARGE,
        // OpenAI's, for a request that alone is over the tokens allowed in a minute.
        429 if message.starts_with("Request too large") => TOO_LARGE,
        429 => RATE_LIMIT,
        409 | 500.. => SERVER,
        400..=499 => BAD_REQUEST,
        _ => NOT_A_REPLY,
    }
}

fn has_phrase(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}
