//! The errors of a transport.

use std::error::Error as _;
use std::{io, iter};

use super::network::ProxyFailure;
use crate::call::machine::timed_out;
use crate::{Error, ErrorKind};

pub(crate) fn error(cause: io::Error) -> Error {
    // The message names the innermost cause, as the outer errors say only that a request failed.
    let root = iter::successors(cause.source(), |error| (*error).source()).last().unwrap_or(&cause);
    let is_timeout = cause.kind() == io::ErrorKind::TimedOut;
    let kind = if is_timeout { ErrorKind::Timeout } else { ErrorKind::Transport };
    let error = match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(failure @ ProxyFailure::Unusable(_)) => Error::bad_request(
            failure.to_string(),
            "write it as (http|https|socks4|socks5|socks5h)://[user:password@]host:port",
        ),
        Some(failure) => {
            Error::new(kind, format!("{failure} ({root})"), "check the proxy, or set NO_PROXY")
        }
        None if is_timeout => return timed_out(cause),
        None => Error::new(
            kind,
            format!("the connection failed ({root})"),
            "check the base URL and the network",
        ),
    };
    error.with_source(cause)
}
