//! Does the I/O that a call's state machine asks for, on the calling thread.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use super::{Body, Timeouts, Transport};
use crate::Error;
use crate::call::Decode;
use crate::call::machine::{Clock, Io, Machine, Step, Update};
use crate::client::broken;

pub(super) struct Driver {
    pub(super) machine: Machine,
    transport: Arc<dyn Transport>,
    body: Option<Body>,
    buffer: Vec<u8>,
}

impl Driver {
    pub(super) fn new(machine: Machine, transport: &Arc<dyn Transport>) -> Self {
        Self { machine, transport: Arc::clone(transport), body: None, buffer: vec![0; 8192] }
    }

    pub(super) fn next<V>(&mut self, decode: Decode<V>) -> Result<Update<V>, Error> {
        loop {
            let step = self
                .machine
                .step(Clock { wall: SystemTime::now(), steady: Instant::now() }, decode);
            self.body.take_if(|_| !self.machine.is_receiving());
            match step {
                Step::Yield(update) => return update,
                Step::Do(io) => self.perform(io),
            }
        }
    }

    fn perform(&mut self, io: Io) {
        let Self { machine, transport, body, buffer } = self;
        match io {
            Io::Sleep(wait) => transport.sleep(wait),
            Io::Check(_) => unreachable!("a request with an async check is not encoded"),
            Io::Send(outgoing) => {
                let whole = machine.time_left(Instant::now());
                let timeouts =
                    Timeouts::new(machine.options.connect_timeout, whole, machine.idle_limit());
                let response = transport.send(*outgoing, timeouts).map_err(broken::error);
                machine.opened(response.map(|it| it.map(|own| *body = Some(own)).into_parts().0));
            }
            Io::Read => match body.as_mut().map_or(Ok(0), |body| body.read(buffer)) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => machine.received(Err(broken::error(error))),
                Ok(length) => machine.received(Ok((length > 0).then(|| &buffer[..length]))),
            },
        }
    }
}
