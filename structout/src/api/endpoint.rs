//! Where requests go and the headers that they carry, prepared once.

use std::{env, fmt};

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Uri};

use crate::{Error, ErrorKind};

/// A shorter key is a placeholder, and blanking it out of a message would garble ordinary words.
const SHORTEST_SECRET: usize = 8;

/// The facts of one API's address and authentication.
pub(super) struct Service {
    pub default_base_url: &'static str,
    pub base_url_variable: &'static str,
    /// What follows the base URL.
    pub path: &'static str,
    /// Where a key may be, in order of preference. `Endpoint::new` sends its key as the first is.
    pub key_variables: &'static [(&'static str, KeyHeader)],
    pub headers: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy)]
pub(super) enum KeyHeader {
    Bearer,
    Named(&'static str),
}

/// A bad URL or key is kept as `None` until it is used, so that the builders cannot fail.
#[derive(Clone)]
pub struct Endpoint {
    service: &'static Service,
    uri: Option<Uri>,
    headers: Option<HeaderMap>,
    key: String,
    has_default_base_url: bool,
}

impl Endpoint {
    pub(super) fn new(service: &'static Service, key: &str) -> Self {
        Self::with_key_header(service, key, service.key_variables[0].1)
    }

    fn with_key_header(service: &'static Service, key: &str, key_header: KeyHeader) -> Self {
        let key = key.trim();
        Self {
            service,
            uri: join(service.default_base_url, service.path),
            headers: headers(service, key, key_header),
            key: key.to_owned(),
            has_default_base_url: true,
        }
    }

    pub(super) fn from_env(service: &'static Service) -> Result<Self, Error> {
        let mut endpoint = (service.key_variables.iter())
            .find_map(|&(name, header)| {
                Some(Self::with_key_header(service, &variable(name)?, header))
            })
            .unwrap_or_else(|| Self::new(service, ""));
        if let Some(url) = variable(service.base_url_variable) {
            endpoint = endpoint.base_url(&url);
        }
        endpoint.uri()?;
        endpoint.headers()?;
        Ok(endpoint)
    }

    pub(super) fn base_url(self, url: &str) -> Self {
        let url = url.trim();
        Self {
            uri: join(url, self.service.path),
            has_default_base_url: url.trim_end_matches('/') == self.service.default_base_url,
            ..self
        }
    }

    pub(super) fn uri(&self) -> Result<&Uri, Error> {
        // The URL is not quoted, since a wrong one may hold a password or be the key itself.
        self.uri.as_ref().ok_or_else(|| {
            Error::new(
                ErrorKind::BadRequest,
                format!(
                    "the base URL (base_url or {}) is not valid",
                    self.service.base_url_variable
                ),
                "write it as http(s)://host[:port][/path], with no user name",
            )
        })
    }

    pub(super) fn headers(&self) -> Result<&HeaderMap, Error> {
        if self.key.is_empty() && self.has_default_base_url {
            let names: Vec<_> = self.service.key_variables.iter().map(|(name, _)| *name).collect();
            return Err(Error::new(
                ErrorKind::Auth,
                format!("there is no API key ({})", names.join(" or ")),
                "set one, or set the base URL of a server that needs none",
            ));
        }
        self.headers.as_ref().ok_or_else(|| {
            Error::new(
                ErrorKind::Auth,
                "the API key holds a character that is not printable ASCII",
                "copy it again",
            )
        })
    }

    /// Takes the key out of a server's message, as some servers echo it.
    pub(super) fn redact(&self, message: &str) -> String {
        if self.key.len() < SHORTEST_SECRET {
            return message.to_owned();
        }
        message.replace(&self.key, "[key]")
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("authority", &self.uri.as_ref().and_then(Uri::authority))
            .field("path", &self.uri.as_ref().map(Uri::path))
            .finish_non_exhaustive()
    }
}

/// A variable's value, unless it is blank. One that is not Unicode fails later, as a key or a URL.
fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().into_owned();
    (!value.trim().is_empty()).then_some(value)
}

/// Appends `path` to a base URL, ahead of its query if it has one.
fn join(base_url: &str, path: &str) -> Option<Uri> {
    let (base, query) = base_url.split_at(base_url.find('?').unwrap_or(base_url.len()));
    let base = base.trim_end_matches('/');
    let uri: Uri = format!("{base}{path}{query}").parse().ok()?;
    let (authority, host) = (uri.authority()?.as_str(), uri.host()?);
    let is_host_and_port = authority == host || uri.port().is_some() && !authority.contains('@');
    let is_valid = matches!(uri.scheme_str(), Some("http" | "https"))
        && !host.is_empty()
        && is_host_and_port
        && base_url.is_ascii()
        && !base_url.contains('#');
    is_valid.then_some(uri)
}

fn headers(service: &Service, key: &str, key_header: KeyHeader) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    for &(name, value) in service.headers {
        headers.insert(name, HeaderValue::from_static(value));
    }
    if !key.is_empty() {
        let (name, value) = match key_header {
            KeyHeader::Bearer => (AUTHORIZATION, format!("Bearer {key}")),
            KeyHeader::Named(name) => (HeaderName::from_static(name), key.to_owned()),
        };
        let mut value = HeaderValue::try_from(value).ok().filter(|_| key.is_ascii())?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Some(headers)
}

/// Gives an API, a newtype of `Endpoint`, its constructors.
macro_rules! constructors {
    ($api:ident, $service:expr) => {
        impl $api {
            /// Uses `key` at the provider's own address. With an empty key no credentials are
            /// sent, which needs a [`base_url`](Self::base_url).
            pub fn new(key: impl AsRef<str>) -> Self {
                Self(Endpoint::new(&$service, key.as_ref()))
            }

            /// Takes the key and the base URL from the variables that the official SDK reads.
            ///
            /// # Errors
            ///
            /// If either is malformed, or if neither is set.
            pub fn from_env() -> Result<Self, $crate::Error> {
                Endpoint::from_env(&$service).map(Self)
            }

            /// Sends requests to another server. A bad URL is an error from `encode`.
            #[must_use]
            pub fn base_url(self, url: impl AsRef<str>) -> Self {
                Self(self.0.base_url(url.as_ref()))
            }
        }
    };
}
pub(super) use constructors;
