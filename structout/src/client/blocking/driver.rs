//! Takes a call's steps, on this thread.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use super::{Body, Timeouts, Transport};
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
    buffer: Vec<u8>,
}

impl<'a, A: Api, T, K: ToolsFor<A::Provider>, M: Mode<T, A::Provider>> Driver<'a, A, T, K, M> {
    pub(super) fn new(call: Call<'a, A, T, K, M>, transport: &Arc<dyn Transport>) -> Self {
        Self { call, transport: Arc::clone(transport), body: None, buffer: vec![0; 8192] }
    }

    pub(super) fn next(&mut self) -> Result<Update<K::Outcome<T>>, Error> {
        loop {
            match self.call.step(Clock { wall: SystemTime::now(), steady: Instant::now() }) {
                Step::Yield(update) => return update,
                Step::Sleep(wait) => self.transport.sleep(wait),
                Step::Send(outgoing) => {
                    let timeouts = Timeouts::new(
                        self.call.options.connect_timeout,
                        self.call.time_left(Instant::now()),
                        self.call.idle_limit(),
                    );
                    let response =
                        self.transport.send(outgoing, timeouts).map(http::Response::into_parts);
                    self.call.opened(response.map(|(head, body)| {
                        self.body = Some(body);
                        head
                    }));
                }
                Step::Read => {
                    match self.body.as_mut().map_or(Ok(0), |body| body.read(&mut self.buffer)) {
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                        read => self.call.received(
                            read.map(|length| (length > 0).then(|| &self.buffer[..length])),
                        ),
                    }
                }
            }
            self.body.take_if(|_| !self.call.is_receiving());
        }
    }
}
