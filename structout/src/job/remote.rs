//! The HTTP calls that run a batch. Each address is made from the API's own base URL.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

use futures_util::TryStreamExt;
use http::header::LOCATION;
use http::{HeaderMap, HeaderValue, Method, Uri};
use serde_json::Value;

use crate::api::{Any, Sealed};
use crate::call::machine::retry;
use crate::client::network::within;
use crate::client::{Body, broken};
use crate::error::secrets;
use crate::providers::protocol::failure;
use crate::{Client, Error, ErrorKind};

/// How long a job waits for a server that has answered before.
pub(super) const PATIENCE: Duration = Duration::from_secs(30 * 60);

/// The wait before another try in an outage, which doubles from a second up to a minute.
pub(super) fn outage_wait(waits_so_far: u32) -> Duration {
    retry::spread(Duration::from_secs(60.min(1 << waits_so_far.min(6))), Duration::MAX)
}

pub(super) struct Exchange {
    pub(super) method: Method,
    pub(super) uri: Uri,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Vec<u8>,
}

pub(super) struct Remote {
    pub(super) client: Client<Any>,
    /// The headers of the batch's requests, which also go on the calls that manage the batch.
    pub(super) headers: HeaderMap,
    /// A server that has never answered is more likely a wrong address than an outage.
    pub(super) has_answered: bool,
}

/// The failures of one exchange so far.
#[derive(Default)]
pub(super) struct Tries {
    count: u32,
    waited: Duration,
}

impl Remote {
    pub(super) fn get(&self, path: &str) -> Result<Exchange, Error> {
        Ok(Exchange { method: Method::GET, ..self.post(path, Vec::new())? })
    }

    pub(super) fn post(&self, path: &str, body: Vec<u8>) -> Result<Exchange, Error> {
        let endpoint = self.client.api().endpoint().clone().paths([path; 2].map(String::from));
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
    async fn open(&mut self, exchange: &Exchange) -> Result<http::Response<Body>, Error> {
        let mut headers = self.headers.clone();
        for (name, value) in &exchange.headers {
            headers.insert(*name, value.parse().expect("these are our own values"));
        }
        let Exchange { method, uri, body, .. } = exchange;
        let request = self.client.api().endpoint().request(
            method.clone(),
            uri.clone(),
            &headers,
            body.clone(),
        )?;
        let sent = within(self.client.options.read_timeout, self.client.transport.0.send(request));
        let response = sent.await.map_err(|cause| self.hide(broken::error(cause)))?;
        if response.status().is_success() || response.status().is_redirection() {
            self.has_answered = true;
            return Ok(response);
        }
        let response = self.whole(response).await?;
        Err(self.failure(&response))
    }

    fn failure(&self, response: &http::Response<Vec<u8>>) -> Error {
        let mut error = failure::read(response);
        error.0.status = Some(response.status());
        error.0.retry_after =
            retry::hint(response.headers(), SystemTime::now()).or(error.retry_after());
        self.hide(error)
    }

    pub(super) fn hide(&self, error: Error) -> Error {
        let redact = |text: &str| {
            let text = self.client.api().endpoint().redact(text);
            secrets::without_headers(text.into(), &self.headers).into_owned()
        };
        error.redacted(redact)
    }

    async fn whole(
        &self,
        response: http::Response<Body>,
    ) -> Result<http::Response<Vec<u8>>, Error> {
        let ((head, mut body), mut bytes) = (response.into_parts(), Vec::new());
        let options = &self.client.options;
        while let Some(chunk) = within(options.read_timeout, body.try_next())
            .await
            .map_err(|cause| self.hide(broken::error(cause)))?
        {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > options.max_response_bytes {
                let problem = format!("the response is over {} bytes", options.max_response_bytes);
                return Err(Error::new(ErrorKind::TooLarge, problem, "raise the limit"));
            }
        }
        Ok(http::Response::from_parts(head, bytes))
    }

    /// Sends `exchange` once, and reads the response as JSON. An empty body is read as null.
    pub(super) async fn once(
        &mut self,
        exchange: &Exchange,
    ) -> Result<http::Response<Value>, Error> {
        let response = self.open(exchange).await?;
        let response = self.whole(response).await?;
        let is_empty = response.body().trim_ascii().is_empty();
        match serde_json::from_slice(if is_empty { b"null" } else { response.body() }) {
            Ok(json) if response.status().is_success() => Ok(response.map(|_| json)),
            _ => Err(self.failure(&response)),
        }
    }

    /// Like `once`, but retries through an outage. The exchange must do no harm if it is made
    /// twice.
    pub(super) async fn patiently(
        &mut self,
        exchange: &Exchange,
    ) -> Result<http::Response<Value>, Error> {
        let mut tries = Tries::default();
        loop {
            match self.once(exchange).await {
                Err(error) => self.wait(error, &mut tries).await?,
                answered => return answered,
            }
        }
    }

    /// Waits before another try, or returns `error` if none can help.
    pub(super) async fn wait(&self, error: Error, tries: &mut Tries) -> Result<(), Error> {
        let is_there = self.has_answered || error.status().is_some();
        let wait = error
            .retry_after()
            .map_or_else(|| outage_wait(tries.count), |it| retry::spread(it, Duration::MAX));
        tries.waited = tries.waited.saturating_add(wait);
        if !error.is_transient()
            || tries.waited > PATIENCE
            || !is_there && tries.count >= self.client.options.retries
        {
            return Err(error);
        }
        tries.count += 1;
        self.client.transport.0.sleep(wait).await;
        Ok(())
    }

    /// Adds a file of results to `spool`, or with `only_first` at least its first line.
    pub(super) async fn download(
        &mut self,
        path: &str,
        spool: &mut File,
        only_first: bool,
    ) -> Result<(), Error> {
        let (start, mut tries) = (spool.seek(SeekFrom::End(0)).map_err(no_room)?, Tries::default());
        while let Err(error) = self.download_once(path, spool, only_first).await {
            self.wait(error, &mut tries).await?;
            spool.set_len(start).and_then(|()| spool.seek(SeekFrom::End(0))).map_err(no_room)?;
        }
        spool.write_all(b"\n").map_err(no_room)
    }

    async fn download_once(
        &mut self,
        path: &str,
        spool: &mut File,
        only_first: bool,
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
        let (mut body, patience) = (response.into_body(), self.client.options.read_timeout);
        while let Some(chunk) = within(patience, body.try_next())
            .await
            .map_err(|cause| self.hide(broken::error(cause)))?
        {
            spool.write_all(&chunk).map_err(no_room)?;
            if only_first && chunk.contains(&b'\n') {
                break;
            }
        }
        Ok(())
    }
}

pub(super) fn no_room(error: std::io::Error) -> Error {
    let problem = format!("a batch's results cannot be kept beside the journal ({error})");
    Error::new(ErrorKind::Journal, problem, "check its folder and the disk").with_source(error)
}
