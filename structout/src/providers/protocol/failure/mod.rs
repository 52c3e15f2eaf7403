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
use crate::error::Finding;
use crate::{Error, ErrorKind};

pub(crate) fn read(response: &http::Response<Vec<u8>>) -> Error {
    let report = Report::read(response);
    let (cause, report) = (report.as_ref().map_or(NOT_A_REPLY, cause), report.unwrap_or_default());
    let mut error = Error::from(cause);
    let details = &mut error.0;
    details.finding = match cause {
        TOO_COMPLEX | NO_FORMAT | FORMAT_DISALLOWED => Some(Finding::SchemaUnusable),
        UNEXPLAINED => Some(Finding::Unexplained),
        QUOTA | CREDIT | BILLING => Some(Finding::QuotaSpent),
        _ => None,
    };
    details.response_body = Some(response.body().clone());
    details.retry_after = report.retry_after;
    details.code = report.codes.into_iter().next();
    details.provider_message = report.message;
    details.request_id = report.request_id;
    details.raw_output = report.output.filter(|_| cause.0 == ErrorKind::Invalid);
    error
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
