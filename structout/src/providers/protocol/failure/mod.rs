//! Reads a response that holds no completion.

mod causes;
mod report;
mod signs;

use http::StatusCode;

use self::causes::{
    BILLING, CREDIT, FORMAT_DISALLOWED, NO_FORMAT, NOT_A_REPLY, QUOTA, SCHEMA, TOO_COMPLEX,
    UNEXPLAINED,
};
pub(crate) use self::causes::{SERVER, TIMEOUT};
use self::report::Report;
pub(crate) use self::signs::{STRUCTURED_OUTPUT_DISALLOWED, status_of};
use super::completion::{Cause, TOKEN_LIMIT};
use crate::{Error, ErrorKind};

/// A server's error, with what it shows of the request.
pub(crate) struct Rejection {
    pub(crate) error: Error,
    /// The schema is too complex for the server, or the server takes none.
    pub(crate) is_schema_unusable: bool,
    /// The server named no part of the request.
    pub(crate) is_unexplained: bool,
}

pub(crate) fn read(response: &http::Response<Vec<u8>>) -> Error {
    rejection(response).error
}

pub(crate) fn rejection(response: &http::Response<Vec<u8>>) -> Rejection {
    let report = Report::read(response);
    let cause = report.as_ref().map_or(NOT_A_REPLY, cause);
    let report = report.unwrap_or_default();
    let mut error = Error::from(cause);
    let details = &mut error.0;
    details.response.is_quota_spent = matches!(cause, QUOTA | CREDIT | BILLING);
    details.response.body = Some(response.body().clone());
    details.response.retry_after = report.retry_after;
    details.response.code = report.codes.into_iter().next();
    details.response.provider_message = report.message;
    details.response.request_id = report.request_id;
    details.raw_output = report.output.filter(|_| cause.0 == ErrorKind::Invalid);
    Rejection {
        error,
        is_schema_unusable: matches!(cause, TOO_COMPLEX | NO_FORMAT | FORMAT_DISALLOWED),
        is_unexplained: cause == UNEXPLAINED,
    }
}

/// Decides why a request failed. A known code counts first, then a known phrase, and then the
/// status.
fn cause(report: &Report) -> Cause {
    if report.quotas.iter().any(|id| id.contains(signs::DAILY_QUOTA)) {
        return QUOTA;
    }
    if report.output.as_ref().is_some_and(|output| output.starts_with(signs::CUT_OFF_OUTPUT)) {
        return TOKEN_LIMIT;
    }
    let status = (report.status)
        .or_else(|| report.codes.iter().find_map(|code| status_of(code)))
        .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let message = report.message.as_deref().unwrap_or_default();
    let message = message.to_lowercase().replace(['\'', '"', '`'], "");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));

    let by_code =
        |code: &String| signs::ALL.iter().find(|signs| signs.codes.contains(&code.as_str()));
    let by_phrase = || {
        let mut all = signs::ALL.iter();
        all.find(|signs| signs.statuses.contains(&status.as_u16()) && says(signs.phrases))
    };
    match report.codes.iter().find_map(by_code).or_else(by_phrase) {
        Some(signs) if signs.cause == SCHEMA && says(signs::COMPLEXITY) => TOO_COMPLEX,
        Some(signs) => signs.cause,
        None if status == StatusCode::BAD_REQUEST && says(&[signs::NO_REASON]) => UNEXPLAINED,
        None => causes::by_status(status),
    }
}
