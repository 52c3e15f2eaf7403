//! What we say of each kind of failure, and what a status alone means.

use http::StatusCode;

use crate::ErrorKind;
use crate::providers::protocol::completion::Cause;

pub(super) const AUTH: Cause =
    Cause(ErrorKind::Auth, "the provider denied access", "check the key and its permissions");
const PROXY_AUTH: Cause =
    Cause(ErrorKind::Auth, "a proxy denied access", "check its user name and password");
pub(super) const BILLING: Cause =
    Cause(ErrorKind::Auth, "the provider wants payment", "check the account's billing");
const BAD_REQUEST: Cause =
    Cause(ErrorKind::BadRequest, "the provider rejected the request", "correct the request");
const NOT_FOUND: Cause = Cause(
    ErrorKind::BadRequest,
    "the model or the endpoint was not found",
    "check the model's name and the base URL",
);
pub(super) const SCHEMA: Cause =
    Cause(ErrorKind::SchemaRejected, "the provider rejected the schema", "simplify the type");
pub(super) const TOO_COMPLEX: Cause = Cause(
    ErrorKind::SchemaRejected,
    "the schema is too complex for the provider",
    "simplify the type, or ask with Request::prompted",
);
pub(super) const NO_FORMAT: Cause = Cause(
    ErrorKind::SchemaRejected,
    "the model or the server takes no schema",
    "ask with Request::prompted",
);
pub(super) const FORMAT_DISALLOWED: Cause = Cause(
    ErrorKind::SchemaRejected,
    "the organization's policy does not allow structured output",
    "have an administrator allow it, or ask with Request::prompted",
);
pub(super) const UNEXPLAINED: Cause = Cause(
    ErrorKind::BadRequest,
    "the provider rejected the request and did not say why",
    "check its fields and attachments, or simplify the type, or ask with Request::prompted",
);
pub(super) const DISCARDED: Cause =
    Cause(ErrorKind::Invalid, "the provider discarded the model's output as invalid", "ask again");
const RATE_LIMIT: Cause =
    Cause(ErrorKind::RateLimited, "a rate limit was hit", "wait, then send it again");
pub(super) const QUOTA: Cause = Cause(
    ErrorKind::RateLimited,
    "the account's quota is spent",
    "raise the limit, as waiting will not help",
);
pub(super) const CREDIT: Cause = Cause(
    ErrorKind::RateLimited,
    "the account's quota is spent",
    "add credit, as waiting will not help",
);
pub(super) const TOO_LARGE: Cause =
    Cause(ErrorKind::TooLarge, "the request is too large", "send less input");
const REDIRECT: Cause = Cause(
    ErrorKind::Protocol,
    "the server redirected, and a key never follows a redirect",
    "set the base URL to the final address",
);
pub(super) const NOT_A_REPLY: Cause = Cause(
    ErrorKind::Protocol,
    "the response is not a whole reply in this API's format",
    "check the base URL, and see response_body()",
);
pub(crate) const TIMEOUT: Cause =
    Cause(ErrorKind::Timeout, "the server timed out", "send it again or ask for less");
pub(crate) const SERVER: Cause =
    Cause(ErrorKind::Server, "the provider failed", "wait, then send it again");

pub(super) fn by_status(status: StatusCode) -> Cause {
    match status.as_u16() {
        300..=399 => REDIRECT,
        401 | 403 => AUTH,
        407 => PROXY_AUTH,
        402 => BILLING,
        404 => NOT_FOUND,
        408 | 504 => TIMEOUT,
        413 => TOO_LARGE,
        429 => RATE_LIMIT,
        // Bedrock answers 424 when the model behind it fails.
        409 | 424 | 500.. => SERVER,
        400..=499 => BAD_REQUEST,
        _ => NOT_A_REPLY,
    }
}
