//! Does the I/O that a call's state machine asks for, on Tokio.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures_util::TryStreamExt;
use tokio::time::timeout;

use super::transport::{Body, Transport};
use crate::call::Decode;
use crate::call::machine::{Clock, Io, Machine, Step, Update};
use crate::client::broken;
use crate::client::network::within;
use crate::read::Awaited;
use crate::{CheckError, Error};

pub(super) struct Driver {
    pub(super) machine: Machine,
    transport: Arc<dyn Transport>,
    body: Option<Body>,
}

impl Driver {
    pub(super) fn new(machine: Machine, transport: &Arc<dyn Transport>) -> Self {
        Self { machine, transport: Arc::clone(transport), body: None }
    }

    pub(super) async fn next<V>(&mut self, decode: Decode<V>) -> Result<Update<V>, Error> {
        loop {
            let clock = Clock { wall: SystemTime::now(), steady: steady_now() };
            let io = {
                let step = self.machine.step(clock, decode);
                self.body.take_if(|_| !self.machine.is_receiving());
                match step {
                    Step::Yield(update) => return update,
                    Step::Do(io) => io,
                }
            };
            self.perform(io).await;
        }
    }

    async fn perform(&mut self, io: Io) {
        let Self { machine, transport, body } = self;
        let left = machine.time_left(steady_now());
        let patience = machine.idle_limit().map_or(left, |idle| idle.min(left));
        match io {
            Io::Sleep(wait) => transport.sleep(wait).await,
            Io::Check(checks) => {
                let verdict = verdict_within(machine.time_to_deadline(steady_now()), checks).await;
                machine.checked(verdict);
            }
            Io::Send(outgoing) => {
                let response =
                    within(patience, transport.send(*outgoing)).await.map_err(broken::error);
                machine.opened(response.map(|it| it.map(|own| *body = Some(own)).into_parts().0));
            }
            Io::Read => match within(patience, body.as_mut().expect("it is open").try_next()).await
            {
                Ok(chunk) => machine.received(Ok(chunk.as_deref())),
                Err(error) => machine.received(Err(broken::error(error))),
            },
        }
    }
}

/// Awaits `checks`, and counts them as failed if they take longer than `limit`.
pub(crate) async fn verdict_within(limit: Duration, checks: Awaited) -> Result<(), CheckError> {
    timeout(limit, checks).await?
}

/// Reads Tokio's clock and not the system's, so that a test can pause time.
fn steady_now() -> Instant {
    tokio::time::Instant::now().into_std()
}
