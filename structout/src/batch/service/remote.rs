//! The HTTP calls that run a batch. Each address is made from the API's own base URL.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use bytes::Bytes;
use futures_util::TryStreamExt;
use http::header::LOCATION;
use http::{HeaderMap, HeaderValue, Method, Uri};
use serde_json::Value;

use crate::api::Api;
use crate::call::machine::retry;
use crate::client::network::within;
use crate::client::{Backoff, Body, Options, Transport, broken};
use crate::error::secrets;
use crate::providers::endpoint::Endpoint;
use crate::providers::protocol::failure;
use crate::{Client, Error, ErrorKind};

pub(super) struct Exchange {
    pub(super) method: Method,
    pub(super) uri: Uri,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Vec<u8>,
}

#[derive(Clone)]
pub(super) struct Remote {
    pub(super) endpoint: Endpoint,
    pub(super) options: Options,
    transport: Arc<dyn Transport>,
    /// The headers of the batch's requests, which also go on the calls that manage the batch.
    headers: HeaderMap,
    /// A server that has never answered is more likely a wrong address than an outage.
    has_answered: Arc<AtomicBool>,
}

impl Remote {
    pub(super) fn new<A: Api>(client: &Client<A>) -> Self {
        Self {
            endpoint: client.api().endpoint().clone(),
            options: client.shared.options.clone(),
            transport: Arc::clone(&client.transport.0),
            headers: HeaderMap::new(),
            has_answered: Arc::default(),
        }
    }

    pub(super) fn with_headers(&self, headers: &HeaderMap) -> Self {
        Self { headers: headers.clone(), ..self.clone() }
    }

    pub(super) fn get(&self, path: &str) -> Result<Exchange, Error> {
        Ok(Exchange { method: Method::GET, ..self.post(path, Vec::new())? })
    }

    pub(super) fn post(&self, path: &str, body: Vec<u8>) -> Result<Exchange, Error> {
        let endpoint = self.endpoint.clone().paths([path; 2].map(String::from));
        Ok(Exchange {
            method: Method::POST,
            uri: endpoint.base()?.clone(),
            headers: Vec::new(),
            body,
        })
    }

    /// Resolves an address that a server gave, or returns `None` if it is on another server than
    /// `asked`, where the key must not go.
    pub(super) fn beside(asked: &Uri, given: &HeaderValue) -> Option<Uri> {
        let given: Uri = given.to_str().ok()?.parse().ok()?;
        let origin = |uri: &Uri| (uri.scheme().cloned(), uri.authority().cloned());
        let is_ours = origin(&given) == origin(asked) || origin(&given) == (None, None);
        let mut parts = asked.clone().into_parts();
        parts.path_and_query = given.into_parts().path_and_query;
        Uri::from_parts(parts).ok().filter(|_| is_ours)
    }

    /// Sends `exchange` once. A success or a redirect is returned, and any other status is an
    /// error.
    async fn open(&self, exchange: &Exchange) -> Result<http::Response<Body>, Error> {
        let mut headers = self.headers.clone();
        for (name, value) in &exchange.headers {
            headers.insert(*name, value.parse().expect("these are our own values"));
        }
        let Exchange { method, uri, body, .. } = exchange;
        let request = self.endpoint.request(method.clone(), uri.clone(), &headers, body.clone())?;
        let sent = within(self.options.read_timeout, self.transport.send(request));
        let response = sent.await.map_err(|cause| self.hide(broken::error(cause)))?;
        if response.status().is_success() || response.status().is_redirection() {
            self.has_answered.store(true, Ordering::Relaxed);
            return Ok(response);
        }
        let response = self.whole(response).await?;
        Err(self.failure(&response))
    }

    fn failure(&self, response: &http::Response<Vec<u8>>) -> Error {
        let mut error = failure::read(response);
        error.0.response.status = Some(response.status());
        self.hide(retry::with_hint(error, response.headers(), SystemTime::now()))
    }

    pub(super) fn hide(&self, error: Error) -> Error {
        let redact = |text: &str| {
            let text = self.endpoint.redact(text);
            secrets::without_headers(text.into(), &self.headers).into_owned()
        };
        error.redacted(redact)
    }

    async fn whole(
        &self,
        response: http::Response<Body>,
    ) -> Result<http::Response<Vec<u8>>, Error> {
        let (head, mut body) = response.into_parts();
        let options = &self.options;
        let mut bytes = Vec::new();
        while let Some(chunk) = self.next_chunk(&mut body).await? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > options.max_response_bytes {
                let problem = format!("the response is over {} bytes", options.max_response_bytes);
                return Err(Error::new(ErrorKind::TooLarge, problem, "raise the limit"));
            }
        }
        Ok(http::Response::from_parts(head, bytes))
    }

    /// Sends `exchange` once, and reads the response as JSON. An empty body is read as null.
    pub(super) async fn send(&self, exchange: &Exchange) -> Result<http::Response<Value>, Error> {
        let response = self.open(exchange).await?;
        let response = self.whole(response).await?;
        let is_empty = response.body().trim_ascii().is_empty();
        match serde_json::from_slice(if is_empty { b"null" } else { response.body() }) {
            Ok(json) if response.status().is_success() => Ok(response.map(|_| json)),
            _ => Err(self.failure(&response)),
        }
    }

    /// Like `send`, but retries through an outage. The exchange must do no harm if it is made
    /// twice.
    pub(super) async fn send_with_retry(
        &self,
        exchange: &Exchange,
    ) -> Result<http::Response<Value>, Error> {
        let mut backoff = Backoff::default();
        loop {
            match self.send(exchange).await {
                Err(error) => self.wait(error, &mut backoff).await?,
                answered => return answered,
            }
        }
    }

    /// Waits before another try, or returns `error` if none can help.
    pub(super) async fn wait(&self, error: Error, backoff: &mut Backoff) -> Result<(), Error> {
        let is_there = self.has_answered.load(Ordering::Relaxed) || error.status().is_some();
        let has_retries = backoff.waits() < self.options.retries;
        let wait = backoff.next_wait(error.retry_after());
        if !error.is_transient() || backoff.is_exhausted() || !(is_there || has_retries) {
            return Err(error);
        }
        self.transport.sleep(wait).await;
        Ok(())
    }

    /// Appends a file of results to `spool`.
    pub(super) async fn download(&self, path: &str, spool: &mut File) -> Result<(), Error> {
        let start = spool.seek(SeekFrom::End(0)).map_err(unwritable)?;
        let mut backoff = Backoff::default();
        loop {
            let write = |chunk: &[u8]| spool.write_all(chunk).map(ControlFlow::Continue);
            let Err(error) = self.read_file(path, write).await else { break };
            spool.set_len(start).and_then(|()| spool.seek(SeekFrom::End(0))).map_err(unwritable)?;
            self.wait(error, &mut backoff).await?;
        }
        spool.write_all(b"\n").map_err(unwritable)
    }

    /// The first line of a file of results, or as much of it as a response may be long.
    pub(super) async fn first_line(&self, path: &str) -> Result<Vec<u8>, Error> {
        let mut backoff = Backoff::default();
        loop {
            let mut line = Vec::new();
            let add = |chunk: &[u8]| {
                let end = chunk.iter().position(|byte| *byte == b'\n');
                line.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
                let is_enough = end.is_some() || line.len() > self.options.max_response_bytes;
                Ok(if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            };
            match self.read_file(path, add).await {
                Ok(()) => return Ok(line),
                Err(error) => self.wait(error, &mut backoff).await?,
            }
        }
    }

    /// Gets a file once, and gives its bytes to `take` until that has enough.
    async fn read_file(
        &self,
        path: &str,
        mut take: impl FnMut(&[u8]) -> io::Result<ControlFlow<()>>,
    ) -> Result<(), Error> {
        let mut exchange = self.get(path)?;
        let mut response = self.open(&exchange).await?;
        let location =
            response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
        if let Some(uri) = location.and_then(|location| Self::beside(&exchange.uri, location)) {
            exchange.uri = uri;
            response = self.open(&exchange).await?;
        }
        if response.status().is_redirection() {
            return Err(self.failure(&response.map(|_| Vec::new())));
        }
        let mut body = response.into_body();
        while let Some(chunk) = self.next_chunk(&mut body).await? {
            if take(&chunk).map_err(unwritable)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    async fn next_chunk(&self, body: &mut Body) -> Result<Option<Bytes>, Error> {
        let chunk = within(self.options.read_timeout, body.try_next()).await;
        chunk.map_err(|cause| self.hide(broken::error(cause)))
    }
}

fn unwritable(error: io::Error) -> Error {
    let problem = format!("a batch's results cannot be written ({error})");
    Error::new(ErrorKind::Journal, problem, "check the folder and the disk").with_source(error)
}
