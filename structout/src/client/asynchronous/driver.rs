//! Takes a call's steps, on Tokio.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures_util::TryStreamExt;

use super::transport::{Body, Transport};
use crate::Error;
use crate::api::Api;
use crate::client::call::{Call, Clock, Step};
use crate::client::network::within;
use crate::client::update::Update;
use crate::request::mode::Mode;
use crate::request::tools::ToolsFor;

pub(super) struct Driver<'a, A, T, K, M> {
    call: Call<'a, A, T, K, M>,
    transport: Arc<dyn Transport>,
    body: Option<Body>,
}

impl<'a, A: Api, T, K: ToolsFor<A::Provider>, M: Mode<T, A::Provider>> Driver<'a, A, T, K, M> {
    pub(super) fn new(call: Call<'a, A, T, K, M>, transport: &Arc<dyn Transport>) -> Self {
        Self { call, transport: Arc::clone(transport), body: None }
    }

    pub(super) async fn next(&mut self) -> Result<Update<K::Outcome<T>>, Error> {
        loop {
            match self.call.step(Clock { wall: SystemTime::now(), steady: steady_now() }) {
                Step::Yield(update) => return update,
                Step::Sleep(wait) => self.transport.sleep(wait).await,
                Step::Send(outgoing) => {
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
        let left = self.call.time_left(steady_now());
        self.call.idle_limit().map_or(left, |idle| idle.min(left))
    }
}

/// By Tokio's clock, which a test can pause.
fn steady_now() -> Instant {
    tokio::time::Instant::now().into_std()
}
