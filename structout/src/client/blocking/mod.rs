//! A client that blocks the calling thread. Needs the feature `blocking`.

mod background;
mod driver;
mod stream;
mod tools;
mod transport;

use std::marker::PhantomData;
use std::sync::Arc;

use self::driver::Driver;
pub use self::stream::Stream;
pub use self::transport::{Body, Timeouts, Transport};
use super::Options;
use super::builder::builder_methods;
use super::progress::Progress;
use crate::api::{Any, Api, decoder, query};
use crate::call::Query;
use crate::call::machine::{Machine, Opaque, Shared, Update};
use crate::request::mode::Mode;
use crate::request::tools::OfferedTo;
use crate::{Error, Reply, Request, Streamable};

/// Sends requests to one API, with retries. Clones are cheap, and share their connections.
///
/// It needs no async runtime of yours: its connections are served by one background thread.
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
#[derive(Clone, Debug)]
pub struct Client<A> {
    api: Arc<A>,
    shared: Shared,
    transport: Opaque<dyn Transport>,
}

impl<A: Api> Client<A> {
    builder_methods!("blocking::Client", Arc::new);

    #[doc = include_str!("../docs/send.md")]
    /// ```
    /// use structout::{Request, api, blocking::Client, testing::Script};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// // The first answer does not fit the type, so the model is asked again.
    /// let script = Script::new().answer(r#"{"stars":"five"}"#).answer(r#"{"stars":5}"#);
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let reply = client.send(&Request::<Review>::new("claude-opus-5").user("Superb."))?;
    /// assert_eq!((reply.value.stars, reply.attempts), (5, 2));
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn send<T, K, M>(&self, request: &Request<T, K, M>) -> Result<Reply<K::Outcome<T>>, Error>
    where
        K: OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let update = self.driver(request, false).next(decoder::<A, T, K, M>());
        update.map(Update::into_last)
    }

    #[doc = include_str!("../docs/stream.md")]
    /// ```no_run
    /// use structout::stream::Update;
    /// # #[derive(serde::Deserialize, structout::StructuredOutput, structout::Streamable)]
    /// # struct Report { title: String }
    ///
    /// # fn run(client: structout::blocking::Client<structout::api::Anthropic>) -> Result<(), structout::Error> {
    /// let mut stream = client.stream(&structout::Request::<Report>::new("claude-opus-5").user("Report."));
    /// while let Some(update) = stream.next() {
    ///     match update? {
    ///         Update::Event(_) => println!("so far: {:?}", stream.partial().title),
    ///         Update::Done(reply) => println!("{}", reply.value.title),
    ///     }
    /// }
    /// # Ok(()) }
    /// ```
    pub fn stream<T, K, M>(&self, request: &Request<T, K, M>) -> Stream<T, K::Outcome<T>>
    where
        T: Streamable + 'static,
        K: OfferedTo<A::Provider> + 'static,
        M: Mode<T, A::Provider> + 'static,
    {
        let (mut driver, decode) = (self.driver(request, true), decoder::<A, T, K, M>());
        Stream {
            next: Box::new(move || driver.next(decode)),
            outcome: PhantomData,
            progress: Progress::new(request, M::KIND),
        }
    }

    fn driver<T, K, M>(&self, request: &Request<T, K, M>, wants_events: bool) -> Driver
    where
        K: OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let is_addressed = self.transport.0.needs_address();
        let query = Query { is_addressed, ..query(&*self.api, request) };
        Driver::new(Machine::new(query, &self.shared, wants_events), &self.transport.0)
    }
}
