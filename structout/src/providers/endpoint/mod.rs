//! Where requests go and the headers that they carry, prepared once.

mod abilities;
mod credentials;
mod environment;
mod recent;
mod service;
mod url;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Uri};
use structout_core::text::mix_text;

pub(crate) use self::credentials::{BoxError, Credentials, KeyHeader};
pub(crate) use self::environment::{HeaderVariable, variable};
pub(crate) use self::service::{Batches, NamedUrl, Service};
use self::url::{is_path, join};
pub(crate) use self::url::{label, segment};
use crate::error::secrets;
use crate::{Error, ErrorKind};

const MODEL: &str = "{model}";

/// A service with its address and credentials. A bad URL or key is reported only when it is used,
/// so that the builders cannot fail.
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) service: Service,
    pub(crate) credentials: Credentials,
    is_key_from_env: bool,
    /// The headers from the environment, or else the name of a variable that is malformed.
    env_headers: Result<Option<Arc<HeaderMap>>, &'static str>,
    base_url: String,
    paths: [String; 2],
    /// The URL as far as the model's name, or `None` if it is not valid.
    uri: Option<Uri>,
}

impl Endpoint {
    pub(crate) fn new(service: &Service, key: &str) -> Self {
        let mut headers = service.key_variables.iter().map(|&(_, header)| header);
        let named = headers.find(|header| matches!(header, KeyHeader::Named(_)));
        let credentials = Credentials::key(key, named.unwrap_or(KeyHeader::Bearer));
        Self {
            service: *service,
            credentials,
            is_key_from_env: false,
            env_headers: Ok(None),
            base_url: String::new(),
            paths: service.paths.map(String::from),
            uri: None,
        }
        .base_url(service.default_base_url)
    }

    /// Takes the key, the headers and the address from the environment. A key that was given is
    /// kept.
    pub(crate) fn with_env(mut self) -> Self {
        let mut headers = environment::headers(self.service.header_variables);
        if let Credentials::None = self.credentials {
            let key =
                |&(name, header): &(&str, _)| Some(Credentials::key(&variable(name)?, header));
            let signer = |(name, make): service::EnvSigner| variable(name).map(|_| make());
            self.credentials = (self.service.key_variables.iter().find_map(key))
                .or_else(|| self.service.signer_from_env.and_then(signer))
                .unwrap_or(Credentials::None);
            self.is_key_from_env = true;
        } else if let (Credentials::Key(_, Some((name, _))), Ok(headers)) =
            (&self.credentials, &mut headers)
        {
            headers.remove(name);
        }
        self.env_headers = headers.map(|headers| (!headers.is_empty()).then(|| Arc::new(headers)));
        // Google's SDK takes the version `beta` to mean its default, so that leaves the paths
        // alone.
        if let Some(version) = self.service.version_variable.and_then(variable)
            && version.trim() != "beta"
        {
            let paths = self.paths.each_ref().map(|path| {
                let rest = path[1..].split_once('/').unwrap_or_default().1;
                format!("/{}/{rest}", segment(version.trim()))
            });
            self = self.paths(paths);
        }
        let names = self.service.named_url.map_or(&[][..], |url| url.variables);
        match (variable(self.service.base_url_variable), names.iter().find_map(|it| variable(it))) {
            (Some(url), _) => self.base_url(&url),
            (None, Some(name)) => self.named(&name),
            (None, None) => self,
        }
    }

    /// Uses the address of a region or a resource. With a bad name there is no address.
    pub(crate) fn named(self, name: &str) -> Self {
        let url = self.service.named_url.zip(label(name));
        self.base_url(
            &url.map(|(url, name)| [url.before, &name, url.after].concat()).unwrap_or_default(),
        )
    }

    /// Whether requests go to the provider itself, which takes none without a key.
    fn is_own_address(&self) -> bool {
        self.base_url.trim_end_matches('/') == self.service.default_base_url
            || self.uri.as_ref().is_some_and(|uri| self.is_named(uri))
    }

    /// Whether `uri` is at the address of a region or a resource.
    fn is_named(&self, uri: &Uri) -> bool {
        let host = uri.host().unwrap_or_default().to_ascii_lowercase();
        self.service.named_url.is_some_and(|NamedUrl { before, after, .. }| {
            host.starts_with(before.trim_start_matches("https://")) && host.ends_with(after)
        })
    }

    /// Drops the key and the headers that came from the environment.
    pub(crate) fn without_env_secrets(mut self) -> Self {
        let can_be_from_env = matches!(self.credentials, Credentials::Key(..))
            || self.service.signer_from_env.is_some();
        if self.is_key_from_env && can_be_from_env {
            self.credentials = Credentials::None;
        }
        Self { env_headers: Ok(None), ..self }
    }

    /// Fails now on a bad address, key or header, which `encode` would otherwise report later.
    pub(crate) fn checked(self) -> Result<Self, Error> {
        self.base()?;
        self.headers()?;
        Ok(self)
    }

    /// Like `checked`, but allows a missing key, as a function for tokens may yet be given.
    pub(crate) fn checked_but_for_key(self) -> Result<Self, Error> {
        self.base()?;
        self.credentials.header()?;
        self.env_headers()?;
        Ok(self)
    }

    pub(crate) fn base_url(self, url: &str) -> Self {
        Self { base_url: url.trim().to_owned(), ..self }.joined()
    }

    pub(crate) fn paths(self, paths: [String; 2]) -> Self {
        Self { paths, ..self }.joined()
    }

    pub(crate) fn switch_to(self, service: &Service) -> Self {
        Self { service: *service, ..self }.paths(service.paths.map(String::from))
    }

    fn joined(self) -> Self {
        let start = self.paths[0].split(MODEL).next().unwrap_or_default();
        Self { uri: self.join(start).filter(|_| self.has_valid_paths()), ..self }
    }

    fn join(&self, path: &str) -> Option<Uri> {
        let Service { root, named_url, .. } = self.service;
        let uri = join(&self.base_url, root, path)?;
        // A root such as Foundry's `/anthropic` is only for a resource's own address. The SDKs do
        // not add it to a gateway's base URL.
        match path.strip_prefix(root) {
            Some(rest) if named_url.is_some() && !self.is_named(&uri) => {
                join(&self.base_url, "", rest)
            }
            _ => Some(uri),
        }
    }

    fn has_valid_paths(&self) -> bool {
        self.paths.iter().all(|path| is_path(&path.replace(MODEL, "m")))
    }

    /// The URL as far as the model's name, or an error that says which setting is wrong.
    pub(crate) fn base(&self) -> Result<&Uri, Error> {
        // The URL is not quoted, since a wrong one may hold a password or be the key itself.
        self.uri.as_ref().ok_or_else(|| {
            if !self.has_valid_paths() {
                let variable = self.service.version_variable.filter(|it| variable(it).is_some());
                let source = variable.map(|it| format!(" (see {it})")).unwrap_or_default();
                return Error::bad_request(
                    format!("the path after the base URL is not valid{source}"),
                    "percent-encode it, with no segment of dots and no placeholder but {model}",
                );
            }
            let fault = if self.base_url.is_empty() { "is not set" } else { "is not valid" };
            if let (Some(NamedUrl { variables, .. }), "") =
                (self.service.named_url, &*self.base_url)
            {
                let problem = format!(
                    "the region or the resource ({}) is not set or not valid",
                    variables.join(" or ")
                );
                return Error::bad_request(problem, "give its name alone, or a base URL");
            }
            let source = match self.service.base_url_variable {
                "" => String::new(),
                variable => format!(" (base_url or {variable})"),
            };
            Error::bad_request(
                format!("the base URL{source} {fault}"),
                "write it as http(s)://host[:port][/path], with no user name",
            )
        })
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn is_same_server(&self, other: &Self) -> bool {
        self.base_url.trim_end_matches('/') == other.base_url.trim_end_matches('/')
    }

    /// The name that a turn records of the host that signed its thinking. Where one service stands
    /// for many servers, a hash of the server's name tells them apart, so that a saved history
    /// holds no address.
    pub(crate) fn issuer(&self) -> Cow<'static, str> {
        let Service { name, default_base_url, base_url_variable, named_url, .. } = self.service;
        let is_many =
            default_base_url.is_empty() && named_url.is_none() && !base_url_variable.is_empty();
        match self.uri.as_ref().and_then(Uri::host).filter(|_| is_many) {
            Some(host) => {
                format!("{name}#{:08x}", mix_text(0, &host.to_ascii_lowercase()) >> 32).into()
            }
            None => name.into(),
        }
    }

    pub(crate) fn uri(&self, model: &str, is_streamed: bool) -> Result<Uri, Error> {
        let base = self.base()?;
        let path = &self.paths[usize::from(is_streamed)];
        if *path == self.paths[0] && !path.contains(MODEL) {
            return Ok(base.clone());
        }
        let name = (self.service.model_path)(model);
        // A model named `projects/…` on Vertex AI brings its own project, which replaces the one in
        // the path.
        let own_project =
            path.find("/projects/").zip(path.find(MODEL)).filter(|_| name.starts_with("projects/"));
        let path = &own_project
            .map_or_else(|| path.clone(), |(start, end)| [&path[..=start], &path[end..]].concat());
        // A server would read a segment of dots as a step out of the path.
        let is_named = !path.contains(MODEL)
            || name.split('/').all(|segment| !segment.trim_matches('.').is_empty());
        let uri = is_named.then(|| self.join(&path.replace(MODEL, &name)));
        uri.flatten().ok_or_else(|| {
            Error::bad_request(
                "the model's name is empty or too long for a URL, or has a segment of dots",
                "check the name",
            )
        })
    }

    /// Builds a POST. `headers` replace the endpoint's headers of the same names, and a function
    /// that authorizes the request runs last, so that it sees them all.
    pub(crate) fn post(
        &self,
        uri: Uri,
        headers: &HeaderMap,
        body: Vec<u8>,
    ) -> Result<http::Request<Vec<u8>>, Error> {
        self.request(http::Method::POST, uri, headers, body)
    }

    /// The first segment of the path, which for Google is the API's version, such as `v1beta`.
    #[cfg(feature = "batches")]
    pub(crate) fn version(&self) -> &str {
        self.paths[0].split('/').nth(1).unwrap_or_default()
    }

    pub(crate) fn request(
        &self,
        method: http::Method,
        uri: Uri,
        headers: &HeaderMap,
        body: Vec<u8>,
    ) -> Result<http::Request<Vec<u8>>, Error> {
        let mut request = http::Request::new(body);
        *request.method_mut() = method;
        *request.uri_mut() = uri;
        *request.headers_mut() = self.headers()?;
        request.headers_mut().extend(headers.clone());
        let authorized = self.credentials.authorize(&mut request);
        authorized.map_err(|error| error.redacted(|text| self.redact(text)))?;
        Ok(request)
    }

    fn headers(&self) -> Result<HeaderMap, Error> {
        let mut headers = HeaderMap::with_capacity(3);
        headers.insert(CONTENT_TYPE, const { HeaderValue::from_static("application/json") });
        for &(name, value) in self.service.headers {
            headers.insert(name, HeaderValue::from_static(value));
        }
        match self.credentials.header()? {
            Some((name, value)) => drop(headers.insert(name, value)),
            None if matches!(self.credentials, Credentials::None) && self.is_own_address() => {
                let keys = self.service.key_variables.iter().map(|(name, _)| *name);
                let signer = self.service.signer_from_env.map(|(name, _)| name);
                let names: Vec<_> = keys.chain(signer).collect();
                return Err(Error::new(
                    ErrorKind::Auth,
                    format!("there is no API key ({})", names.join(" or ")),
                    "set one, or set the base URL of a server that needs none",
                ));
            }
            None => {}
        }
        if let Some(more) = self.env_headers()? {
            headers.extend(more.clone());
        }
        Ok(headers)
    }

    fn env_headers(&self) -> Result<Option<&HeaderMap>, Error> {
        self.env_headers.as_ref().map(Option::as_deref).map_err(|name| {
            Error::bad_request(
                format!("{name} holds a header that is not valid in HTTP"),
                "correct or unset it",
            )
        })
    }

    pub(crate) fn redact(&self, message: &str) -> String {
        let headers = self.env_headers.iter().flatten();
        let pieces = self.paths.iter().flat_map(|path| {
            secrets::in_path(path).filter(|piece| !secrets::is_only_a_word(piece, path, message))
        });
        // The service's own paths are no secret. Nor is a segment with the model's name in it,
        // whose rest is an action, as in `{model}:predict`.
        let segments = || self.paths.iter().flat_map(|path| path.split(['/', '?']));
        let is_ours = |piece: &str| {
            let with_model = segments().filter(|segment| segment.contains(MODEL));
            with_model.chain(self.service.paths).any(|known| known.contains(piece))
        };
        let in_base_url = secrets::in_url(&self.base_url)
            .filter(|piece| !secrets::is_only_a_word(piece, &self.base_url, message));
        let text = headers.fold(self.credentials.redact(message), |text, headers| {
            secrets::without_headers(text, headers)
        });
        (pieces.filter(|piece| !is_ours(piece)).chain(in_base_url))
            .fold(text, secrets::without)
            .into_owned()
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("authority", &self.uri.as_ref().and_then(Uri::authority))
            .field("path", &self.uri.as_ref().map(|uri| self.redact(uri.path())))
            .finish_non_exhaustive()
    }
}
