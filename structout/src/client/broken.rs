//! The errors of a transport, and of a proxy on the way.

use std::error::Error as _;
use std::{io, iter};

use http::StatusCode;

use super::network::{Proxy, ProxyFailure};
use crate::{Error, ErrorKind};

pub(super) fn error(cause: io::Error) -> Error {
    // The outer errors say only that a request failed.
    let root = iter::successors(cause.source(), |error| (*error).source()).last().unwrap_or(&cause);
    let is_timeout = cause.kind() == io::ErrorKind::TimedOut;
    let kind = if is_timeout { ErrorKind::Timeout } else { ErrorKind::Transport };
    let error = match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(failure @ ProxyFailure::Unusable(_)) => Error::new(
            ErrorKind::BadRequest,
            failure.to_string(),
            "write it as (http|https|socks4|socks5|socks5h)://[user:password@]host:port",
        ),
        Some(failure) => {
            Error::new(kind, format!("{failure} ({root})"), "check the proxy, or set NO_PROXY")
        }
        None if is_timeout => Error::new(
            kind,
            "no whole response came in time",
            "send it again, or raise the client's timeouts",
        ),
        None => Error::new(
            kind,
            format!("the connection failed ({root})"),
            "check the base URL and the network",
        ),
    };
    error.with_source(cause)
}

/// A proxy answers a request in plain HTTP itself when it will not or cannot pass it on.
pub(super) fn through(proxy: &Proxy, error: Error) -> Error {
    let status = error.status().unwrap_or_default();
    let is_unreadable = error.kind() == ErrorKind::Protocol && error.stop_reason().is_none();
    if status.is_success() && !is_unreadable {
        return error;
    }
    let next_step = if status == StatusCode::PROXY_AUTHENTICATION_REQUIRED {
        "put the user name and the password in its URL"
    } else if error.code().or(error.provider_message()).is_none() {
        // An API's own errors have a code or a message, and a proxy's pages have neither.
        "check the proxy and the server, or set NO_PROXY"
    } else {
        error.0.next_step
    };
    let problem = format!("{}, through the proxy {proxy}", error.0.problem);
    error.reworded(problem, next_step)
}
