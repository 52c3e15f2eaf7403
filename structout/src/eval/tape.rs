//! The transport of a run. It notes what each sample's requests get, from a server or a recording.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, ready};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use tokio::time::Instant;

use super::recording::{Cut, Exchange, Recording};
use crate::Responder;
use crate::client::{Body, Secrets, Transport};
use crate::stored::StableHash;

/// The only headers that are recorded, as they bear on how a response is read. Others can name an
/// account or hold a cookie.
const KEPT_HEADERS: [&str; 3] = ["content-type", "x-amzn-errortype", "x-should-retry"];

type Request = http::Request<Vec<u8>>;

pub(super) enum Origin {
    Server(Arc<dyn Transport>),
    Recording(Recording),
}

/// An extension on a request, which gives its sample's place in the run.
#[derive(Clone)]
pub(super) struct SampleIndex(pub(super) usize);

/// The transport that puts what comes from its origin on a tape.
pub(super) struct Player {
    tape: Tape,
    origin: Origin,
}

#[derive(Clone)]
pub(super) struct Tape(Arc<Shared>);

struct Shared {
    ids: Vec<String>,
    tracks: Mutex<Vec<Track>>,
}

/// What is known of one sample.
#[derive(Default)]
struct Track {
    exchanges: Vec<Exchange>,
    secrets: Secrets,
    is_unrecorded: bool,
}

impl Tape {
    pub(super) fn new(ids: Vec<String>) -> Self {
        let tracks = Mutex::new(ids.iter().map(|_| Track::default()).collect());
        Self(Arc::new(Shared { ids, tracks }))
    }

    pub(super) fn playing(&self, origin: Origin) -> Player {
        Player { tape: self.clone(), origin }
    }

    /// The id of the first sample that has made a request which the recording lacks.
    pub(super) fn unrecorded(&self) -> Option<&str> {
        self.tracks().iter().position(|track| track.is_unrecorded).map(|at| &*self.0.ids[at])
    }

    /// Takes out the responses that a sample got, with the secrets in them blanked out.
    pub(super) fn take(&self, sample: usize) -> Vec<Exchange> {
        let track = &mut self.tracks()[sample];
        let mut exchanges = std::mem::take(&mut track.exchanges);
        for exchange in &mut exchanges {
            // A replay must give the same answer, so only whole keys are taken out of one.
            exchange.body = match is_success(exchange) {
                true => track.secrets.redact_output(&exchange.body),
                false => track.secrets.redact_error(&exchange.body),
            };
        }
        exchanges
    }

    pub(super) fn without_keys(&self, sample: usize, text: &str) -> String {
        String::from_utf8_lossy(&self.tracks()[sample].secrets.redact_output(text.as_bytes()))
            .into()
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
        {
            let track = &mut self.tracks()[sample];
            track.secrets.add(&request);
            // A retry replaces the failure before it, so that a replay need not repeat the failure.
            track.exchanges.retain(|earlier| earlier.request != hash || is_success(earlier));
            // The client drops a request that takes too long without telling the transport. So each
            // is noted as a timeout until it ends in another way.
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
                exchange.status = Some(response.status().as_u16());
            }
            Err(error) => exchange.cut = Some(cut_by(error)),
        });
        let tape = self.clone();
        let copied = |mut body: Body| {
            stream::poll_fn(move |context| {
                let chunk = ready!(body.poll_next_unpin(context));
                tape.note(sample, began, |exchange| match &chunk {
                    Some(Ok(bytes)) => exchange.body.extend_from_slice(bytes),
                    Some(Err(error)) => exchange.cut = Some(cut_by(error)),
                    None => exchange.cut = None,
                });
                Poll::Ready(chunk)
            })
        };
        Ok(response?.map(|body| copied(body).boxed()))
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
            (None, Some(failure)) if !is_success(failure) || failure.cut.is_some() => failure,
            _ => {
                track.is_unrecorded = true;
                // A 404 stops the job at once, with no retry.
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

impl Transport for Player {
    fn send(&self, request: Request) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
        let extensions = request.extensions();
        let &SampleIndex(sample) = extensions.get().expect("a run marks its requests");
        let Responder { host, model, .. } = extensions.get().expect("a client says whom it asks");
        // A recording finds a request by this hash. The address is left out, so a replay needs
        // none.
        let body = String::from_utf8_lossy(request.body());
        let hash = StableHash::default().text(host).text(model).text(&body).to_string();
        Box::pin(async move {
            match &self.origin {
                Origin::Server(server) => self.tape.ask(&**server, sample, hash, request).await,
                Origin::Recording(recording) => self.tape.replay(recording, sample, hash),
            }
        })
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'_, ()> {
        match &self.origin {
            Origin::Server(server) => server.sleep(duration),
            Origin::Recording(_) => Box::pin(async {}),
        }
    }

    fn needs_address(&self) -> bool {
        matches!(&self.origin, Origin::Server(server) if server.needs_address())
    }
}
