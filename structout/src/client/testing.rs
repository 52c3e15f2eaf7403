//! Tests your code's use of a model with no network. Needs the feature `client` or `blocking`.
//!
//! ```
//! # #[cfg(feature = "blocking")] {
//! use structout::{ErrorKind, Request, api, blocking::Client, testing::Script};
//!
//! #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
//! struct Review {
//!     stars: u8,
//! }
//!
//! let script = Script::new().status(429, "").answer(r#"{"stars":4}"#).refusal("I can't.");
//! let client = Client::new(api::Anthropic::new("key")).transport(script.clone());
//! let request = Request::<Review>::new("model").user("Rate this: fine.");
//!
//! assert_eq!(client.send(&request).unwrap().value.stars, 4);
//! assert_eq!(client.send(&request).unwrap_err().kind(), ErrorKind::Refused);
//! assert_eq!(script.requests().len(), 3);
//! # }
//! ```

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::Value;

use crate::call::Responder;
use crate::providers::protocol::script::{Expected, Said, Scene, ScriptedCall};

/// A transport that gives one scripted response to each request, in order, and never sleeps.
///
/// Responses are written in the format of whichever API asks, and go through the same decoding,
/// validation and retries as real ones. Each reports 10 input and 5 output tokens. Clones share the
/// script. A request past its end fails with the status 400. For requests that come in no fixed order,
/// see [`from_fn`](Self::from_fn).
#[derive(Clone, Default)]
#[must_use]
pub struct Script(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    steps: VecDeque<Step>,
    route: Option<Arc<Route>>,
    requests: Vec<http::Request<String>>,
    sleeps: Vec<Duration>,
    calls: usize,
}

/// Picks the script that responds to a request.
type Route = dyn Fn(&Received) -> Script + Send + Sync;

enum Step {
    Model(Said),
    Pieces(Vec<String>),
    Tokens(Vec<(String, f64)>),
    /// The name and the arguments of each call. The script that sends them gives them their ids.
    Calls(Vec<(String, String)>),
    Response(http::Response<Vec<u8>>),
    Failure(io::ErrorKind),
}

impl Script {
    /// An empty script.
    pub fn new() -> Self {
        Self::default()
    }

    /// A script whose responses depend on the request, and so not on the order of concurrent calls.
    ///
    /// Each request gets the next response of the script that `route` returns for it. That is the
    /// first response of a new script. To give one input several in turn, as for a retry, return
    /// clones of one script. Responses that you add to this script itself are used up first.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::{Request, api, blocking::Client, testing::Script};
    ///
    /// let flaky = Script::new().status(529, "Overloaded.").answer("Rome.");
    /// let script = Script::from_fn(move |request| match request.last_user_text() {
    ///     "France?" => Script::new().answer("Paris."),
    ///     "Italy?" => flaky.clone(),
    ///     _ => Script::new().refusal("I don't know."),
    /// });
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let reply = client.send(&Request::text("model").user("Italy?")).unwrap();
    /// assert_eq!((&*reply.value, reply.attempts), ("Rome.", 2));
    /// # }
    /// ```
    pub fn from_fn(route: impl Fn(&Received) -> Script + Send + Sync + 'static) -> Self {
        let script = Self::new();
        script.state().route = Some(Arc::new(route));
        script
    }

    /// The model answers with this text, which is usually JSON.
    pub fn answer(self, text: impl Into<String>) -> Self {
        self.then(Step::Model(Said::Answer(text.into())))
    }

    /// The model answers with these pieces of text. A stream yields one event for each, so that a
    /// test sees every state of the partial value.
    pub fn answer_in_pieces(self, pieces: impl IntoIterator<Item: Into<String>>) -> Self {
        self.then(Step::Pieces(pieces.into_iter().map(Into::into).collect()))
    }

    /// The model answers with these tokens, each with its probability, from which a reply has its confidence.
    ///
    /// A decision API gives each value the probability of its tokens and shares the rest among the other
    /// answers, so a yes, a no or a level needs more than any of those.
    pub fn answer_in_tokens(
        self,
        tokens: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        self.then(Step::Tokens(tokens.into_iter().map(|(text, it)| (text.into(), it)).collect()))
    }

    /// The model calls tools, each given as its name and the JSON of its arguments.
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let owned = |(name, arguments): (&str, &str)| (name.to_owned(), arguments.to_owned());
        self.then(Step::Calls(calls.into_iter().map(owned).collect()))
    }

    /// The model refuses, in these words.
    pub fn refusal(self, text: impl Into<String>) -> Self {
        self.then(Step::Model(Said::Refusal(text.into())))
    }

    /// The model reaches its token limit after this text.
    pub fn truncated(self, text: impl Into<String>) -> Self {
        self.then(Step::Model(Said::Truncated(text.into())))
    }

    /// The provider answers with an error status and this message.
    ///
    /// # Panics
    ///
    /// If `status` is not from 100 to 999.
    pub fn status(self, status: u16, message: &str) -> Self {
        self.then(Step::Response(failure(status, message)))
    }

    /// The server sends exactly this response.
    pub fn response(self, response: http::Response<impl Into<Vec<u8>>>) -> Self {
        self.then(Step::Response(response.map(Into::into)))
    }

    /// No response comes in time.
    pub fn timeout(self) -> Self {
        self.then(Step::Failure(io::ErrorKind::TimedOut))
    }

    /// The connection breaks.
    pub fn disconnect(self) -> Self {
        self.then(Step::Failure(io::ErrorKind::ConnectionReset))
    }

    /// The requests so far, with their bodies as text.
    pub fn requests(&self) -> Vec<http::Request<String>> {
        self.state().requests.clone()
    }

    /// How long the client would have waited before each retry.
    pub fn sleeps(&self) -> Vec<Duration> {
        self.state().sleeps.clone()
    }

    fn then(self, step: Step) -> Self {
        self.state().steps.push_back(step);
        self
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn respond(&self, request: http::Request<Vec<u8>>) -> io::Result<http::Response<Vec<u8>>> {
        let request = request.map(|body| String::from_utf8_lossy(&body).into_owned());
        let scene = &Scene { request: request.body(), tokens: &[] };
        match (self.next_step(&request), request.extensions().get()) {
            (Some(Step::Response(response)), _) => Ok(response),
            (Some(Step::Failure(kind)), _) => Err(kind.into()),
            (Some(Step::Model(said)), Some(expected)) => Ok(reply(expected, &said, scene, None)),
            (Some(Step::Pieces(pieces)), Some(expected)) => {
                Ok(reply(expected, &Said::Answer(pieces.concat()), scene, Some(&pieces)))
            }
            (Some(Step::Tokens(tokens)), Some(expected)) => {
                let pieces = Vec::from_iter(tokens.iter().map(|(text, _)| text.clone()));
                let scene = &Scene { tokens: &tokens, ..*scene };
                Ok(reply(expected, &Said::Answer(pieces.concat()), scene, Some(&pieces)))
            }
            (Some(Step::Calls(calls)), Some(expected)) => {
                Ok(reply(expected, &Said::Calls(self.with_ids(calls)), scene, None))
            }
            (Some(_), None) => {
                Ok(failure(400, "the request has lost the extensions that encode gave it"))
            }
            (None, _) => Ok(failure(400, "the script has no response left")),
        }
    }

    fn next_step(&self, request: &http::Request<String>) -> Option<Step> {
        let mut state = self.state();
        state.requests.push(request.clone());
        if let Some(step) = state.steps.pop_front() {
            return Some(step);
        }
        let route = state.route.clone()?;
        // The user's function may block, or look at this script, so it runs without the lock.
        drop(state);
        route(&Received::new(request.clone())).next_step(request)
    }

    fn with_ids(&self, calls: Vec<(String, String)>) -> Vec<ScriptedCall> {
        let mut state = self.state();
        let first_id = state.calls;
        state.calls += calls.len();
        let call =
            |(id, (name, arguments))| ScriptedCall { id: format!("call_{id}"), name, arguments };
        (first_id..).zip(calls).map(call).collect()
    }
}

/// A request as the function of [`Script::from_fn`] gets it, which reads the same for every API.
#[derive(Clone)]
pub struct Received {
    http: http::Request<String>,
    user_texts: Vec<String>,
}

impl Received {
    fn new(http: http::Request<String>) -> Self {
        let user_texts = user_texts(http.body());
        Self { http, user_texts }
    }

    /// The last of the [`user_texts`](Self::user_texts), or `""` if there is none. When the client
    /// asks again after an invalid answer, it is the list of violations.
    pub fn last_user_text(&self) -> &str {
        self.user_texts.last().map_or("", String::as_str)
    }

    /// The text of each turn of the user that has any, with a blank line between its parts. The
    /// inputs of few-shot examples are among them, and the results of tools are not.
    pub fn user_texts(&self) -> &[String] {
        &self.user_texts
    }

    /// The model as the request or the fallback names it. A call to a batch service names none.
    pub fn model(&self) -> Option<&str> {
        self.http.extensions().get::<Responder>().map(|responder| &*responder.model)
    }

    /// The body, in the format of the API that asks.
    pub fn body(&self) -> &str {
        self.http.body()
    }

    /// The whole HTTP request, with its URL and its headers.
    pub fn http(&self) -> &http::Request<String> {
        &self.http
    }
}

impl fmt::Debug for Received {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Received").field("model", &self.model()).finish_non_exhaustive()
    }
}

/// Reads the user's turns from a body of any API, as the APIs differ only in the names of two keys.
fn user_texts(body: &str) -> Vec<String> {
    #[derive(Deserialize)]
    struct Conversation {
        #[serde(alias = "input", alias = "contents")]
        messages: Vec<Turn>,
    }

    #[derive(Deserialize)]
    struct Turn {
        role: Option<String>,
        #[serde(default, alias = "parts")]
        content: Value,
        /// Gemini's decision API has blocks of text in place of turns.
        text: Option<String>,
    }

    let Ok(Conversation { messages }) = serde_json::from_str(body) else { return Vec::new() };
    let mut texts = Vec::from_iter(messages.iter().filter_map(|turn| turn.text.clone()));
    for turn in messages.iter().filter(|turn| turn.role.as_deref() == Some("user")) {
        let parts = match &turn.content {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => Vec::from_iter(content.as_str()),
        };
        if !parts.is_empty() {
            texts.push(parts.join("\n\n"));
        }
    }
    texts
}

fn reply(
    expected: &Expected,
    said: &Said,
    scene: &Scene<'_>,
    pieces: Option<&[String]>,
) -> http::Response<Vec<u8>> {
    let writer = expected.protocol.script();
    let whole = (writer.whole)(said, scene);
    let (kind, body) = match pieces.filter(|_| expected.is_streamed) {
        Some(pieces) => (expected.protocol.framing().media_type(), (writer.stream)(pieces, whole)),
        None => ("application/json", whole.to_string().into_bytes()),
    };
    http::Response::builder().header(CONTENT_TYPE, kind).body(body).expect("a valid header")
}

fn failure(status: u16, message: &str) -> http::Response<Vec<u8>> {
    let body = serde_json::json!({"error": {"message": message}}).to_string().into_bytes();
    http::Response::builder().status(status).body(body).expect("a status from 100 to 999")
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Script")
            .field("steps_left", &self.state().steps.len())
            .finish_non_exhaustive()
    }
}

#[cfg(feature = "blocking")]
mod blocking {
    use super::{Duration, Script, io};
    use crate::blocking::{Body, Timeouts, Transport};

    impl Transport for Script {
        fn send(
            &self,
            request: http::Request<Vec<u8>>,
            _: Timeouts,
        ) -> io::Result<http::Response<Body>> {
            Ok(self.respond(request)?.map(|body| Box::new(io::Cursor::new(body)) as Body))
        }

        fn sleep(&self, duration: Duration) {
            self.state().sleeps.push(duration);
        }
    }
}

#[cfg(feature = "client")]
mod asynchronous {
    use futures_util::future::BoxFuture;
    use futures_util::stream;

    use super::{Duration, Script, io};
    use crate::client::{Body, Transport};

    impl Transport for Script {
        fn send(
            &self,
            request: http::Request<Vec<u8>>,
        ) -> BoxFuture<'_, io::Result<http::Response<Body>>> {
            Box::pin(async {
                Ok(self
                    .respond(request)?
                    .map(|body| Box::pin(stream::iter([Ok(body.into())])) as Body))
            })
        }

        fn sleep(&self, duration: Duration) -> BoxFuture<'_, ()> {
            Box::pin(async move { self.state().sleeps.push(duration) })
        }
    }
}
