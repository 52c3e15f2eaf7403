use http::StatusCode;

use crate::{Error, ErrorKind};

/// An extension on a response, which names the proxy that may have written the response itself.
#[derive(Clone)]
pub(crate) struct Via(pub(crate) String);

/// Adds the proxy's name to an error that may be the proxy's own. A proxy answers a plain HTTP
/// request itself when it will not or cannot pass it on.
pub(super) fn through(Via(proxy): &Via, error: Error) -> Error {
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
        error.next_step()
    };
    let problem = format!("{}, through the proxy {proxy}", error.problem());
    error.reworded(problem, next_step)
}
