//! Takes a call's steps, on Tokio.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures_util::TryStreamExt;

use super::transport::{Body, Transport};
use crate::Error;
use crate::api::Api;
use crate::client::call::{Call, Clock, Step};
use crate::client::update::Update;
use crate::request::mode::Mode;
use crate::request::tools::ToolsFor;

pub(super) struct Driver<'a, A, T, K, M> {
    call: Call<'a, A, T, K, M>,
    transport: Arc<dyn Transport>,
    body: Option<Body>,
    sent: tokio::time::Instant,
}

impl<'a, A: Api, T, K: ToolsFor<A::Provider>, M: Mode<T, A::Provider>> Driver<'a, A, T, K, M> {
    pub(super) fn new(call: Call<'a, A, T, K, M>, transport: &Arc<dyn Transport>) -> Self {
        Self {
            call,
            transport: Arc::clone(transport),
            body: None,
            sent: tokio::time::Instant::now(),
        }
    }

    pub(super) async fn next(&mut self) -> Result<Update<K::Outcome<T>>, Error> {
        loop {
            match self.call.step(Clock { wall: SystemTime::now(), steady: Instant::now() }) {
                Step::Yield(update) => return update,
                Step::Sleep(wait) => self.transport.sleep(wait).await,
                Step::Send(outgoing) => {
                    self.sent = tokio::time::Instant::now();
                    let response = within(self.patience(), self.transport.send(outgoing))
                        .await
                        .map(http::Response::into_parts);
                    self.call.opened(response.map(|(head, body)| {
                        self.body = Some(body);
                        head
                    }));
                }
                Step::Read => match within(
                    self.patience(),
                    self.body.as_mut().expect("it has been opened").try_next(),
                )
                .await
                {
                    Ok(chunk) => self.call.received(Ok(chunk.as_deref())),
                    Err(error) => self.call.received(Err(error)),
                },
            }
            self.body.take_if(|_| !self.call.is_receiving());
        }
    }

    /// How long the next piece of the response can take.
    fn patience(&self) -> Duration {
        let options = &self.call.options;
        if self.call.is_streamed {
            options.idle_limit()
        } else {
            options.read_timeout.saturating_sub(self.sent.elapsed())
        }
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    tokio::time::timeout(limit, work).await?
}
