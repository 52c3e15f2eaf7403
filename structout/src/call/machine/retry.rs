//! Whether and when to send a request again, by the rules of the official SDKs.

use std::error::Error as _;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};
use std::{io, iter};

use http::HeaderMap;
use http::header::{DATE, RETRY_AFTER};

use crate::{Error, ErrorKind, Reply, Usage};

const FIRST_DELAY: Duration = Duration::from_millis(500);
pub(super) const LONGEST_DELAY: Duration = Duration::from_secs(8);

pub(super) fn is_worth_it(error: &Error, headers: &HeaderMap) -> bool {
    let is_failure = error.status().is_some_and(|status| status.as_u16() >= 400);
    match text(headers, "x-should-retry") {
        Some(advice) if advice.eq_ignore_ascii_case("false") => false,
        Some(advice) if advice.eq_ignore_ascii_case("true") && is_failure => {
            !error.is_quota_spent()
        }
        _ => error.is_transient(),
    }
}

/// Gives `error` the wait that the headers ask for, in place of any that its body did.
pub(crate) fn with_hint(mut error: Error, headers: &HeaderMap, now: SystemTime) -> Error {
    error.0.response.retry_after =
        hint(headers, now).or(error.retry_after()).filter(|it| !it.is_zero());
    error
}

/// The wait that the headers ask for. A wait of zero, or a date in the past, gives `None`.
fn hint(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let number = |name, per_second: f64| {
        let seconds =
            text(headers, name)?.parse::<f64>().ok().filter(|value| *value > 0.0)? / per_second;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    number("retry-after-ms", 1000.0)
        .or_else(|| number(RETRY_AFTER.as_str(), 1.0))
        .or_else(|| {
            date(headers, RETRY_AFTER.as_str())?.duration_since(server_time(headers, now)).ok()
        })
        .filter(|wait| !wait.is_zero())
}

/// The time in the server's own `Date` header if there is one, as our clock may differ.
pub(super) fn server_time(headers: &HeaderMap, now: SystemTime) -> SystemTime {
    date(headers, DATE.as_str()).unwrap_or(now)
}

fn date(headers: &HeaderMap, name: &str) -> Option<SystemTime> {
    httpdate::parse_http_date(text(headers, name)?).ok()
}

/// The wait before a retry, which doubles each time. It is four fifths of the SDKs' wait, so that
/// [`spread`] cannot take it past theirs.
pub(super) fn backoff(retries_so_far: u32) -> Duration {
    FIRST_DELAY.saturating_mul(2u32.saturating_pow(retries_so_far)).min(LONGEST_DELAY).mul_f64(0.8)
}

/// Adds up to a quarter, and at most five seconds, so that clients do not return together. `random`
/// chooses how much.
pub(crate) fn spread(wait: Duration, time_left: Duration, random: u64) -> Duration {
    let chance = (random >> 11) as f64 / (1u64 << 53) as f64;
    let most = (wait / 4).min(Duration::from_secs(5)).min(time_left.saturating_sub(wait) / 2);
    wait.saturating_add(most.mul_f64(chance))
}

pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}

pub(crate) fn reported_usage<T>(outcome: Result<&Reply<T>, &Error>) -> Option<Usage> {
    outcome.map_or_else(Error::usage, |it| it.is_usage_complete.then_some(it.usage))
}

/// Whether an attempt may have cost tokens that nobody counted: it broke off, or the model stopped
/// and the server reported no usage.
pub(crate) fn has_unknown_cost<T>(outcome: Result<&Reply<T>, &Error>) -> bool {
    let error = outcome.err();
    let has_stopped = error.is_none_or(|error| error.stop_reason().is_some());
    error.is_some_and(is_perhaps_billed) || (has_stopped && reported_usage(outcome).is_none())
}

/// Whether the request may have reached a model, though no whole response came to say what it cost.
pub(crate) fn is_perhaps_billed(error: &Error) -> bool {
    let mut causes = iter::successors(error.source(), |cause| (*cause).source());
    let was_refused = causes.any(|cause| {
        cause
            .downcast_ref::<io::Error>()
            .is_some_and(|it| it.kind() == io::ErrorKind::ConnectionRefused)
    });
    matches!(error.kind(), ErrorKind::Timeout | ErrorKind::Transport) && !was_refused
}

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}
