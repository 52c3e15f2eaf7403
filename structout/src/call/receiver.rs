//! Gathers a response as it arrives, streamed or not.

use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};

use super::mend::Mending;
use super::{Failure, Query, Response};
use crate::providers::protocol::loose::marking_damage;
use crate::providers::protocol::nesting::is_object;
use crate::providers::protocol::stream::{Assembler, Event, Events, Flow, Framing, Message, Sse};
use crate::providers::protocol::{Protocol, completion, failure};
use crate::read::DEFAULT_MAX_BYTES;
use crate::{Error, ErrorKind};

pub(crate) struct Receiver {
    protocol: &'static dyn Protocol,
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    received: usize,
    pub(crate) max_bytes: usize,
    /// The body, if it is not a stream of events.
    body: Vec<u8>,
    stream: Option<(Box<dyn Framing>, Box<dyn Assembler>)>,
    flow: Flow,
    so_far: Events,
    /// This is there if the response may be a patch.
    mending: Option<Mending>,
    /// The events that the last bytes completed.
    pub(crate) events: Vec<Event>,
}

impl Receiver {
    /// A receiver for a response with this head. The head decides whether events are expected, as a
    /// server may answer a request for a stream with a whole body, such as an error.
    pub(crate) fn new(
        query: &Query<'_>,
        status: StatusCode,
        headers: HeaderMap,
        asked_for_stream: bool,
    ) -> Self {
        let framing = query.protocol().framing();
        let is_events = |kind: &http::HeaderValue| {
            kind.as_bytes().to_ascii_lowercase().starts_with(framing.media_type().as_bytes())
        };
        let is_stream =
            status.is_success() && headers.get(CONTENT_TYPE).map_or(asked_for_stream, is_events);
        Self {
            stream: is_stream.then(|| (framing, query.protocol().assembler())),
            protocol: query.protocol(),
            status,
            headers,
            received: 0,
            max_bytes: DEFAULT_MAX_BYTES,
            body: Vec::new(),
            flow: Flow::Open,
            so_far: Events::new(query.output.kind.is_json()),
            mending: Mending::of(query),
            events: Vec::new(),
        }
    }

    /// Whether more bytes can change nothing.
    pub(crate) fn is_over(&self) -> bool {
        self.received > self.max_bytes || !matches!(self.flow, Flow::Open | Flow::Whole)
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.events.clear();
        if self.is_over() {
            return;
        }
        let room = self.max_bytes - self.received;
        let (kept, excess) = bytes.split_at(bytes.len().min(room));
        match &mut self.stream {
            None => self.body.extend_from_slice(kept),
            Some((framing, assembler)) => {
                let framed = framing.push(kept, &mut |message| {
                    let is_whole = matches!(self.flow, Flow::Whole);
                    if let Some(flow) = take(&mut **assembler, &message, is_whole, &mut self.so_far)
                    {
                        self.flow = flow;
                    }
                    if self.so_far.has_run_away() && matches!(self.flow, Flow::Open) {
                        self.flow = Flow::Damaged(completion::RUNAWAY);
                    }
                    matches!(self.flow, Flow::Open | Flow::Whole)
                });
                if let Err(cause) = framed {
                    self.flow = Flow::Damaged(cause);
                }
            }
        }
        let is_whole = matches!(self.flow, Flow::Whole | Flow::Ended);
        if is_whole {
            self.so_far.keep_last_json();
        }
        self.received += kept.len() + usize::from(!excess.is_empty() && !self.is_over());
        self.events.append(&mut self.so_far.new);
        if let Some(mending) = &mut self.mending {
            mending.revise(&mut self.events, is_whole.then(|| self.so_far.text()));
        }
    }

    /// Makes events of a reply that was not streamed, for a caller who wants a stream.
    #[cfg(any(feature = "blocking", feature = "client"))]
    pub(crate) fn announce_whole(&mut self) {
        let body = marking_damage(&self.body);
        self.events.clear();
        let Ok(mut completion) = self.protocol.read_body(&body) else { return };
        let text = completion.text;
        self.events.extend((!text.is_empty()).then(|| Event::Text(text.to_string())));
        if let Some(mending) = &mut self.mending {
            mending.revise(&mut self.events, Some(&text));
        }
        crate::providers::protocol::calls::settle(&mut completion.calls, &Default::default());
        for (index, call) in completion.calls.into_iter().enumerate() {
            self.events.push(Event::ToolCall { index, name: call.name.into_owned() });
            let text = call.arguments.into_owned();
            self.events.extend((!text.is_empty()).then_some(Event::ToolArguments { index, text }));
        }
    }

    /// Decodes the response as if it had come whole. `broken` is the transport's error, if that
    /// ended it.
    pub(crate) fn finish<V>(
        mut self,
        query: &Query<'_>,
        broken: Option<Error>,
        decode: impl FnOnce(&Response) -> Result<V, Failure>,
    ) -> Result<V, Failure> {
        self.correct_content_type();
        self.take_last_event();
        let so_far = std::mem::take(&mut self.so_far);
        self.into_response(broken)
            .map_err(|failure| failure.map(|error| query.hide(error)))
            .and_then(|response| decode(&response))
            .map_err(|failure| {
                failure.map(|error| so_far.annotate(error).of_type(query.answer_shape()))
            })
    }

    /// Switches between a stream and a whole body if the bytes show that the content type was
    /// wrong.
    fn correct_content_type(&mut self) {
        if self.is_over() || !self.status.is_success() {
            return;
        }
        if let Some(body) = self.stream.as_ref().and_then(|(framing, _)| framing.whole_body()) {
            self.stream = None;
            self.body = body;
        } else if Sse::begins(&self.body) {
            self.stream = Some((Box::new(Sse::default()), self.protocol.assembler()));
            let body = std::mem::take(&mut self.body);
            self.received = 0;
            self.push(&body);
        }
    }

    /// Takes the stream's last event, if it is whole and lacks only the blank line after it.
    fn take_last_event(&mut self) {
        let (false, Some((framing, assembler))) = (self.is_over(), &mut self.stream) else {
            return;
        };
        if let (Flow::Open, Some(body)) = (&self.flow, framing.bare_error()) {
            self.flow = Flow::Failed(body);
            return;
        }
        framing.flush(&mut |message| {
            let json = marking_damage(message.data);
            if (is_object(&json) || json == "[DONE]")
                && let Some(flow) = take(&mut **assembler, &message, true, &mut self.so_far)
            {
                self.flow = flow;
            }
            false
        });
    }

    fn into_response(self, broken: Option<Error>) -> Result<Response, Failure> {
        let id = completion::request_id(&self.headers);
        let mut response = http::Response::new(self.body);
        *response.status_mut() = self.status;
        *response.headers_mut() = self.headers;
        let mut failure: Failure = match (self.stream, self.flow, broken) {
            _ if self.received > self.max_bytes => {
                let problem = format!("the response is over {} bytes", self.max_bytes);
                Error::new(ErrorKind::TooLarge, problem, "ask for less, or raise the limit").into()
            }
            (Some((_, mut assembler)), Flow::Whole | Flow::Ended, _) => {
                let json = http::HeaderValue::from_static("application/json");
                response.headers_mut().insert(CONTENT_TYPE, json);
                return Ok(response.map(|_| assembler.body()));
            }
            (_, Flow::Failed(body), _) => {
                failure::rejection(&response.map(|_| body.into_bytes())).into()
            }
            (_, Flow::Damaged(cause), _) => cause.into(),
            (.., Some(error)) => error.into(),
            (Some(_), ..) => completion::CUT.into(),
            (None, ..) => return Ok(response),
        };
        let details = &mut failure.error.0;
        details.response.status = Some(self.status);
        details.response.request_id = id.or(details.response.request_id.take());
        Err(failure)
    }
}

/// Gives one event to the assembler, or returns `None` if the event is not the protocol's. An event
/// of the protocol that cannot be read fails the stream, since skipping it could lose part of the
/// answer, unless the answer is whole already.
fn take(
    assembler: &mut dyn Assembler,
    message: &Message<'_>,
    is_whole: bool,
    events: &mut Events,
) -> Option<Flow> {
    let name = String::from_utf8_lossy(message.name);
    if message.data.trim_ascii().is_empty() || (name != "error" && !assembler.knows(&name)) {
        return None;
    }
    let flow = assembler.take(&marking_damage(message.data), events).ok();
    let data = || String::from_utf8_lossy(message.data);
    Some(match flow {
        Some(Flow::Open | Flow::Whole) | None if name == "error" => {
            let error = serde_json::from_slice(message.data)
                .unwrap_or_else(|_| serde_json::Value::from(data()));
            Flow::Failed(
                serde_json::json!({"error": error.get("error").unwrap_or(&error)}).to_string(),
            )
        }
        Some(flow) => flow,
        // Data with no braces is no piece of an event, but a sign of life such as `ping`.
        None if is_whole || !message.data.iter().any(|byte| b"{}".contains(byte)) => return None,
        None => Flow::Failed(data().into_owned()),
    })
}
