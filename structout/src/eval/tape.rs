//! The transport of a run. It notes what each sample's requests get, from a server or a recording.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use tokio::time::Instant;

use super::recording::{Cut, Exchange, Recording};
use crate::client::{Body, Transport};
use crate::conversation::Watched;
use crate::error::secrets;
use crate::shape::mix_text;

/// The headers that bear on how a response is read. Others can name an account or hold a cookie.
const KEPT_HEADERS: [&str; 3] = ["content-type", "x-amzn-errortype", "x-should-retry"];

type Request = http::Request<Vec<u8>>;

pub(super) enum Origin {
    Server(Arc<dyn Transport>),
    Recording(Recording),
}

#[derive(Clone)]
pub(super) struct Tape(Arc<Shared>);

struct Shared {
    origin: Origin,
    ids: Vec<String>,
    tracks: Mutex<Vec<Track>>,
}

/// What is known of one sample.
#[derive(Default)]
struct Track {
    exchanges: Vec<Exchange>,
    secrets: Vec<String>,
    is_unrecorded: bool,
}

impl Tape {
    pub(super) fn new(origin: Origin, ids: Vec<String>) -> Self {
        let tracks = Mutex::new(ids.iter().map(|_| Track::default()).collect());
        Self(Arc::new(Shared { origin, ids, tracks }))
    }

    /// The id of the first sample that has made a request which the recording lacks.
    pub(super) fn unrecorded(&self) -> Option<&str> {
        self.tracks().iter().position(|track| track.is_unrecorded).map(|at| &*self.0.ids[at])
    }

    /// What a sample's requests got, with no secret in it.
    pub(super) fn take(&self, sample: usize) -> Vec<Exchange> {
        let track = &mut self.tracks()[sample];
        let mut exchanges = std::mem::take(&mut track.exchanges);
        for exchange in &mut exchanges {
            // What only resembles a secret stays in an answer, which a replay must not change.
            let blank =
                if is_success(exchange) { secrets::without_exactly } else { secrets::without };
            let redact = |text: &str| {
                track.secrets.iter().fold(text.into(), |text, it| blank(text, it)).into_owned()
            };
            exchange.body = secrets::redact_bytes(&exchange.body, redact);
        }
        exchanges
    }

    fn tracks(&self) -> MutexGuard<'_, Vec<Track>> {
        self.0.tracks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, sample: usize, began: Instant, change: impl FnOnce(&mut Exchange)) {
        if let Some(exchange) = self.tracks()[sample].exchanges.last_mut() {
            exchange.latency_ms = began.elapsed().as_millis() as u64;
            change(exchange);
        }
    }

    async fn ask(
        &self,
        server: &dyn Transport,
        sample: usize,
        hash: String,
        request: Request,
    ) -> io::Result<http::Response<Body>> {
        let url = request.uri().to_string();
        {
            let track = &mut self.tracks()[sample];
            let secrets = secrets::in_headers(request.headers()).chain(secrets::in_url(&url));
            track.secrets.extend(secrets.map(str::to_owned));
            // A failure that is tried again is no part of the result.
            track.exchanges.retain(|earlier| earlier.request != hash || is_success(earlier));
            // The client drops what takes too long, so it is a timeout until it is known to be none.
            track.exchanges.push(Exchange {
                request: hash,
                cut: Some(Cut::Timeout),
                ..Exchange::default()
            });
        }
        let began = Instant::now();
        let response = server.send(request).await;
        self.note(sample, began, |exchange| match &response {
            Ok(response) => {
                let kept = |name: &&str| {
                    Some((name.to_string(), response.headers().get(*name)?.to_str().ok()?.into()))
                };
                exchange.headers = KEPT_HEADERS.iter().filter_map(kept).collect();
                (exchange.status, exchange.cut) = (Some(response.status().as_u16()), None);
            }
            Err(error) => exchange.cut = Some(cut_by(error)),
        });
        let tape = self.clone();
        let copy = move |chunk: &io::Result<bytes::Bytes>| {
            tape.note(sample, began, |exchange| match chunk {
                Ok(bytes) => exchange.body.extend_from_slice(bytes),
                Err(error) => exchange.cut = Some(cut_by(error)),
            });
        };
        Ok(response?.map(|body| body.inspect(copy).boxed()))
    }

    fn replay(
        &self,
        recording: &Recording,
        sample: usize,
        hash: String,
    ) -> io::Result<http::Response<Body>> {
        let track = &mut self.tracks()[sample];
        let times_sent = track.exchanges.iter().filter(|it| it.request == hash).count();
        let recorded =
            recording.get(&(self.0.ids[sample].clone(), hash)).map_or(&[][..], Vec::as_slice);
        let exchange = match (recorded.get(times_sent), recorded.last()) {
            (Some(next), _) => {
                track.exchanges.push(next.clone());
                next
            }
            (None, Some(failure)) if !is_success(failure) => failure,
            _ => {
                track.is_unrecorded = true;
                // A job stops at this status, and does not try again.
                &Exchange { status: Some(404), ..Exchange::default() }
            }
        };
        let error = exchange.cut.map(|cut| match cut {
            Cut::Timeout => io::Error::from(io::ErrorKind::TimedOut),
            Cut::Broken => io::Error::from(io::ErrorKind::ConnectionReset),
        });
        let Some(status) = exchange.status else {
            return Err(error.unwrap_or_else(|| io::ErrorKind::ConnectionReset.into()));
        };
        let head = http::Response::builder().status(status);
        let head =
            exchange.headers.iter().fold(head, |head, (name, value)| head.header(name, value));
        let chunks = [Ok(exchange.body.clone().into())].into_iter().chain(error.map(Err));
        head.body(stream::iter(chunks).boxed()).map_err(io::Error::other)
    }
}

fn is_success(exchange: &Exchange) -> bool {
    matches!(exchange.status, Some(200..300))
}

fn cut_by(error: &io::Error) -> Cut {
    if error.kind() == io::ErrorKind::TimedOut { Cut::Timeout } else { Cut::Broken }
}

impl Transport for Tape {
    fn send(&self, request: Request) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        let Watched { sample, host, model } =
            request.extensions().get().expect("a run watches its requests");
        // A recording holds this hash. The address is left out, so a replay needs none.
        let parts = [*host, model, &String::from_utf8_lossy(request.body())];
        let (sample, hash) = (*sample, format!("{:016x}", parts.into_iter().fold(0, mix_text)));
        Box::pin(async move {
            match &self.0.origin {
                Origin::Server(server) => self.ask(&**server, sample, hash, request).await,
                Origin::Recording(recording) => self.replay(recording, sample, hash),
            }
        })
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'_, ()> {
        match &self.0.origin {
            Origin::Server(server) => server.sleep(duration),
            Origin::Recording(_) => Box::pin(async {}),
        }
    }
}
