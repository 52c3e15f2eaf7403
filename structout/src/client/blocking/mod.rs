//! A client that blocks the calling thread. Needs the feature `blocking`.

mod transport;

use std::sync::Arc;
use std::time::{Instant, SystemTime};
use std::{fmt, io};

use serde::Serialize;

pub use self::transport::{Body, Timeouts, Transport};
use super::Options;
use super::call::{Call, Clock, Exchange, Next};
use super::incoming::{Incoming, broken};
use super::run::Run;
use crate::api::Api;
use crate::mode::Mode;
use crate::tools::{ToolError, Tools, ToolsFor, Toolset, Turn};
use crate::{Error, Reply, Request};

/// Sends requests to one API, with retries. Clones are cheap, and share their connections.
///
/// ```no_run
/// use structout::{Request, api, blocking::Client};
///
/// #[derive(serde::Deserialize, structout::StructuredOutput)]
/// struct Review {
///     stars: u8,
/// }
///
/// let client = Client::new(api::Anthropic::from_env()?);
/// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
/// println!("{} stars", client.send(&request)?.value.stars);
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone)]
pub struct Client<A> {
    api: Arc<A>,
    options: Options,
    transport: Arc<dyn Transport>,
}

impl<A: Api> Client<A> {
    /// A client for `api` with the default [`Options`], on ureq. Nothing is sent yet.
    pub fn new(api: A) -> Self {
        Self::with_options(api, Options::new())
    }

    /// A client for `api` with other limits.
    pub fn with_options(api: A, options: Options) -> Self {
        Self { api: Arc::new(api), options, transport: Arc::new(transport::default_agent()) }
    }

    /// Sends with an HTTP client of your own, or a [`Script`](crate::testing::Script).
    #[must_use]
    pub fn transport(self, transport: impl Transport) -> Self {
        Self { transport: Arc::new(transport), ..self }
    }

    /// Sends `request` and waits for its validated value, retrying and asking again where that can help.
    ///
    /// # Errors
    ///
    /// That of the last attempt, with the usage of them all: one from [`Api::encode`] or
    /// [`Api::decode`], or a failure of the connection, a timeout or a response that is too large.
    pub fn send<T, K, M>(&self, request: &Request<T, K, M>) -> Result<Reply<K::Outcome<T>>, Error>
    where
        K: ToolsFor<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let mut call = Call::new(&*self.api, &self.options, request);
        loop {
            let (outgoing, started) = (call.begin()?, Instant::now());
            let exchange = self.exchange(outgoing);
            match call.end(exchange, Clock { now: SystemTime::now(), elapsed: started.elapsed() }) {
                Next::Done(outcome) => return outcome,
                Next::Again(wait) if wait.is_zero() => {}
                Next::Again(wait) => self.transport.sleep(wait),
            }
        }
    }

    /// Sends `request`, gives each valid tool call to `handler`, sends the results back, and so on
    /// until the model answers.
    ///
    /// Calls are handled one at a time, in order, and each exactly once. An output that is a string
    /// is sent as it is, and any other as JSON.
    ///
    /// ```no_run
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Find an account. */ FindAccount { email: String } }
    /// # fn run(client: structout::blocking::Client<structout::api::Anthropic>) -> Result<(), structout::Error> {
    /// let request = structout::Request::text("claude-opus-5").tools::<Desk>().user("Is a@example.com on Pro?");
    /// let reply = client.run(&request, |tool| match tool {
    ///     Desk::FindAccount { email } => Ok(format!("{email}: Pro")),
    /// })?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`send`](Self::send), [`Tool`](crate::ErrorKind::Tool) and
    /// [`StepLimit`](crate::ErrorKind::StepLimit), each with the [history](Error::history) and the
    /// usage so far.
    pub fn run<T, K, M, O: Serialize>(
        &self,
        request: &Request<T, K, M>,
        mut handler: impl FnMut(K) -> Result<O, ToolError>,
    ) -> Result<Reply<T>, Error>
    where
        K: Tools + ToolsFor<A::Provider> + Toolset<Outcome<T> = Turn<T, K>>,
        M: Mode<T, A::Provider>,
    {
        let mut run = Run::new(request, self.options.max_steps);
        loop {
            let outcome = self.send(run.request());
            if let Some(reply) = run.receive(outcome)? {
                return Ok(reply);
            }
            while let Some(tool) = run.next_call() {
                run.record(handler(tool))?;
            }
        }
    }

    fn exchange(&self, outgoing: http::Request<Vec<u8>>) -> Exchange {
        let timeouts = Timeouts {
            connect: Timeouts::limit(self.options.connect_timeout),
            whole: Timeouts::limit(self.options.read_timeout),
        };
        let (head, mut body) =
            self.transport.send(outgoing, timeouts).map_err(broken)?.into_parts();
        let mut incoming = Incoming::new(head, &self.options);
        let mut buffer = [0; 8192];
        loop {
            match body.read(&mut buffer) {
                Ok(0) => return Ok(incoming.finish()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => incoming.push(read.map(|length| &buffer[..length]))?,
            }
        }
    }
}

impl<A: fmt::Debug> fmt::Debug for Client<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("api", &self.api)
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
