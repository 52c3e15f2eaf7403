//! Keys and tokens. Nothing here prints one.

use std::borrow::Cow;
use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::{HeaderName, HeaderValue};

use super::recent::Recent;
use crate::error::secrets::{self, without};
use crate::{Error, ErrorKind};

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;

type Request = http::Request<Vec<u8>>;
type Authorize = dyn Fn(&mut Request) -> Result<(), BoxError> + Send + Sync;

#[derive(Clone, Copy)]
pub(crate) enum KeyHeader {
    Bearer,
    Named(&'static str),
}

#[derive(Clone)]
pub(crate) enum Credentials {
    None,
    /// A key and the header that carries it, which is `None` if the key is not valid in a header.
    Key(Arc<str>, Option<(HeaderName, HeaderValue)>),
    Function(Arc<Authorize>, Recent),
}

impl Credentials {
    pub(crate) fn key(key: &str, header: KeyHeader) -> Self {
        match key.trim() {
            "" => Self::None,
            key => Self::Key(key.into(), to_header(key, header)),
        }
    }

    pub(crate) fn function(
        authorize: impl Fn(&mut Request) -> Result<(), BoxError> + Send + Sync + 'static,
    ) -> Self {
        Self::Function(Arc::new(authorize), Recent::default())
    }

    /// Credentials that get a bearer token from `next` for each request. A request's own
    /// `Authorization` header is left in place.
    pub(crate) fn tokens<E: Into<BoxError>>(
        next: impl Fn() -> Result<String, E> + Send + Sync + 'static,
    ) -> Self {
        Self::function(move |request| {
            let (name, value) = to_header(next().map_err(Into::into)?.trim(), KeyHeader::Bearer)
                .ok_or_else(malformed)?;
            request.headers_mut().entry(name).or_insert(value);
            Ok(())
        })
    }

    pub(crate) fn header(&self) -> Result<Option<(HeaderName, HeaderValue)>, Error> {
        let Self::Key(_, header) = self else { return Ok(None) };
        header.clone().map(Some).ok_or_else(malformed)
    }

    /// Runs the function that authorizes a request, if there is one. Whatever that adds to the
    /// headers or the URL is remembered as a secret, to be kept out of errors.
    pub(crate) fn authorize(&self, request: &mut Request) -> Result<(), Error> {
        let Self::Function(authorize, recent) = self else { return Ok(()) };
        let uri = request.uri().clone();
        let before = request.headers().clone();
        authorize(request).map_err(|source| match source.downcast::<Error>() {
            Ok(error) => *error,
            Err(source) => {
                let problem = "no access token or signature could be had";
                Error::new(ErrorKind::Auth, problem, "see the error's source").with_source(source)
            }
        })?;
        let mut added = http::HeaderMap::new();
        for (name, value) in request.headers_mut() {
            if before.get(name) != Some(value) {
                value.set_sensitive(true);
                added.append(name.clone(), value.clone());
            }
        }
        let urls = (*request.uri() != uri).then(|| [&uri, request.uri()].map(ToString::to_string));
        let [old_url, new_url] = urls.unwrap_or_default();
        // Only the new parts of the URL are secrets. An old part may be the model's name, which an
        // error must be able to show.
        let is_new = |piece: &&str| secrets::in_url(&old_url).all(|old| old != *piece);
        recent.note(secrets::in_headers(&added).chain(secrets::in_url(&new_url).filter(is_new)));
        Ok(())
    }

    /// Takes the secret out of a server's message, as some servers echo it.
    pub(crate) fn redact<'a>(&self, message: &'a str) -> Cow<'a, str> {
        match self {
            Self::None => message.into(),
            Self::Key(key, _) => without(message.into(), key),
            Self::Function(_, recent) => recent.redact(message),
        }
    }
}

fn malformed() -> Error {
    let problem = "the API key or token is empty or holds a character that is not printable ASCII";
    Error::new(ErrorKind::Auth, problem, "copy it again")
}

fn to_header(key: &str, header: KeyHeader) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = match header {
        KeyHeader::Bearer => (AUTHORIZATION, format!("Bearer {key}")),
        KeyHeader::Named(name) => (HeaderName::from_static(name), key.to_owned()),
    };
    let mut value =
        HeaderValue::try_from(value).ok().filter(|_| key.is_ascii() && !key.is_empty())?;
    value.set_sensitive(true);
    Some((name, value))
}
