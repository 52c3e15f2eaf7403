use std::fmt;

use crate::error::secrets;

/// The secrets in the headers and the URLs of some requests, for a transport that keeps their responses.
///
/// ```
/// use structout::client::Secrets;
///
/// let request = http::Request::post("https://example.com").header("x-api-key", "sk-0123456789");
/// let mut secrets = Secrets::default();
/// secrets.add(&request.body(())?);
/// assert_eq!(secrets.redact_error(b"sk-0123456789 is not valid"), b"[key] is not valid");
/// # Ok::<(), http::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Secrets {
    /// All that may be a secret. `keys` has those that surely are.
    possible: Vec<String>,
    keys: Vec<String>,
}

impl Secrets {
    /// Adds the secrets of `request`.
    pub fn add<B>(&mut self, request: &http::Request<B>) {
        let url = request.uri().to_string();
        let possible = secrets::in_headers(request.headers()).chain(secrets::in_url(&url));
        self.possible.extend(possible.map(str::to_owned));
        self.keys.extend(secrets::keys(request.headers(), &url));
    }

    /// The body of a failure, with all that may be a secret or a piece of one blanked out.
    pub fn redact_error(&self, body: &[u8]) -> Vec<u8> {
        secrets::redact_bytes(body, |text| {
            let all = self.possible.iter();
            all.fold(text.into(), |text, secret| secrets::without(text, secret)).into_owned()
        })
    }

    /// A model's output, or the body that holds it, with only whole keys blanked out. Text that merely
    /// resembles a key stays, as it is a part of the answer.
    pub fn redact_output(&self, body: &[u8]) -> Vec<u8> {
        secrets::redact_bytes(body, |text| {
            let all = self.keys.iter();
            all.fold(text.into(), |text, key| secrets::without_exactly(text, key)).into_owned()
        })
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Secrets").finish_non_exhaustive()
    }
}
