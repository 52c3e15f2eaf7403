//! The transport of one sample. It notes what the sample's requests get, from a server or a recording.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, ready};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use tokio::time::Instant;

use super::recording::{Cut, Exchange, Recording};
use crate::api::Api;
use crate::client::{Body, Secrets, Transport};
use crate::stored::StableHash;
use crate::{Client, Responder};

/// The only headers that are recorded, as they bear on how a response is read. Others can name an
/// account or hold a cookie.
const KEPT_HEADERS: [&str; 3] = ["content-type", "x-amzn-errortype", "x-should-retry"];

type Request = http::Request<Vec<u8>>;

/// The transport that puts on a tape what comes from the server, or from the tape's recording.
struct Player {
    tape: Tape,
    server: Arc<dyn Transport>,
}

#[derive(Clone)]
pub(super) struct Tape {
    sample_id: Arc<str>,
    /// The recording to replay. With none, the server is asked.
    recording: Option<Arc<Recording>>,
    track: Arc<Mutex<Track>>,
}

#[derive(Default)]
struct Track {
    /// The exchanges in the order in which they began. A function can have several open at once.
    entries: Vec<Entry>,
    secrets: Secrets,
    has_missed: bool,
}

struct Entry {
    exchange: Exchange,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Open,
    Ended,
    /// The exchange failed, and its request was sent again.
    Retried,
}

/// An exchange that is under way. It ends when the client drops its request or its response.
struct OpenExchange {
    tape: Tape,
    index: usize,
    began: Instant,
}

impl OpenExchange {
    fn note(&self, change: impl FnOnce(&mut Exchange)) {
        let exchange = &mut self.tape.track().entries[self.index].exchange;
        exchange.latency_ms = self.began.elapsed().as_millis() as u64;
        change(exchange);
    }
}

impl Drop for OpenExchange {
    fn drop(&mut self) {
        self.tape.track().entries[self.index].state = State::Ended;
    }
}

impl Tape {
    pub(super) fn new(sample_id: &str, recording: Option<Arc<Recording>>) -> Self {
        Self { sample_id: sample_id.into(), recording, track: Arc::default() }
    }

    /// A clone of `client` whose calls go through this tape.
    pub(super) fn attach<A: Api>(&self, client: &Client<A>) -> Client<A> {
        client.clone().wrap_transport(|server| Player { tape: self.clone(), server })
    }

    /// Whether the sample has made a request that the recording lacks.
    pub(super) fn has_missed(&self) -> bool {
        self.track().has_missed
    }

    /// Takes out the responses that the sample got, with the secrets in them blanked out.
    pub(super) fn take(&self) -> Vec<Exchange> {
        let Track { entries, secrets, .. } = &mut *self.track();
        let mut exchanges = Vec::new();
        // The entries keep their places, as a task that a function has spawned may still note in one.
        for entry in entries.iter_mut().filter(|entry| entry.state != State::Retried) {
            let mut exchange = std::mem::take(&mut entry.exchange);
            // A replay must give the same answer, so only whole keys are taken out of one.
            exchange.body = match is_success(&exchange) {
                true => secrets.redact_output(&exchange.body),
                false => secrets.redact_error(&exchange.body),
            };
            exchanges.push(exchange);
        }
        exchanges
    }

    pub(super) fn without_keys(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.track().secrets.redact_output(text.as_bytes())).into()
    }

    fn track(&self) -> MutexGuard<'_, Track> {
        self.track.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open(&self, hash: String, request: &Request) -> OpenExchange {
        let mut track = self.track();
        track.secrets.add(request);
        // A retry replaces the failure before it, so that a replay need not repeat the failure.
        let failure = track.entries.iter_mut().find(|Entry { exchange, state }| {
            *state == State::Ended && exchange.request == hash && !is_success(exchange)
        });
        if let Some(failure) = failure {
            failure.state = State::Retried;
        }
        // The client drops a request that takes too long without telling the transport. So each is
        // noted as a timeout until it ends in another way.
        let exchange = Exchange { request: hash, cut: Some(Cut::Timeout), ..Exchange::default() };
        track.entries.push(Entry { exchange, state: State::Open });
        OpenExchange { tape: self.clone(), index: track.entries.len() - 1, began: Instant::now() }
    }

    async fn ask(
        &self,
        server: &dyn Transport,
        hash: String,
        request: Request,
    ) -> io::Result<http::Response<Body>> {
        let open = self.open(hash, &request);
        let response = server.send(request).await;
        open.note(|exchange| match &response {
            Ok(response) => {
                let kept = |name: &&str| {
                    Some((name.to_string(), response.headers().get(*name)?.to_str().ok()?.into()))
                };
                exchange.headers = KEPT_HEADERS.iter().filter_map(kept).collect();
                exchange.status = Some(response.status().as_u16());
            }
            Err(error) => exchange.cut = Some(cut_by(error)),
        });
        let copied = |mut body: Body| {
            stream::poll_fn(move |context| {
                let chunk = ready!(body.poll_next_unpin(context));
                open.note(|exchange| match &chunk {
                    Some(Ok(bytes)) => exchange.body.extend_from_slice(bytes),
                    Some(Err(error)) => exchange.cut = Some(cut_by(error)),
                    None => exchange.cut = None,
                });
                Poll::Ready(chunk)
            })
        };
        Ok(response?.map(|body| copied(body).boxed()))
    }

    fn replay(&self, recording: &Recording, hash: String) -> io::Result<http::Response<Body>> {
        let mut track = self.track();
        let times_sent = track.entries.iter().filter(|it| it.exchange.request == hash).count();
        let recorded =
            recording.get(&(self.sample_id.to_string(), hash)).map_or(&[][..], Vec::as_slice);
        let exchange = match (recorded.get(times_sent), recorded.last()) {
            (Some(next), _) => {
                track.entries.push(Entry { exchange: next.clone(), state: State::Ended });
                next
            }
            (None, Some(failure)) if !is_success(failure) || failure.cut.is_some() => failure,
            _ => {
                track.has_missed = true;
                // A 404 ends the call at once, with no retry.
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
        // A function may try a batch service, whose requests a recording could not tell apart.
        let Some(Responder { host, model, .. }) = request.extensions().get() else {
            let problem = "an evaluation's client makes only live calls to a model";
            return Box::pin(async move { Err(io::Error::other(problem)) });
        };
        // A recording finds a request by this hash. The address is left out, so a replay needs
        // none.
        let body = String::from_utf8_lossy(request.body());
        let hash = StableHash::default().text(host).text(model).text(&body).to_string();
        Box::pin(async move {
            match &self.tape.recording {
                None => self.tape.ask(&*self.server, hash, request).await,
                Some(recording) => self.tape.replay(recording, hash),
            }
        })
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'_, ()> {
        match self.tape.recording {
            None => self.server.sleep(duration),
            Some(_) => Box::pin(async {}),
        }
    }

    fn needs_address(&self) -> bool {
        self.tape.recording.is_none() && self.server.needs_address()
    }
}
