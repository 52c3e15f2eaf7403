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
use super::network::Network;
use super::progress::Progress;
use crate::api::{Any, Api, decoder, query};
use crate::call::machine::{Fallback, Machine, Opaque, Pace, Update};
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
    fallbacks: Arc<[Fallback]>,
    options: Options,
    pace: Arc<Pace>,
    transport: Opaque<dyn Transport>,
}

impl<A: Api> Client<A> {
    /// A client for `api` with the default [`Options`]. Nothing is sent yet.
    pub fn new(api: A) -> Self {
        Self::with_options(api, Options::new())
    }

    /// A client for `api` with other limits.
    ///
    /// ```
    /// use structout::client::Options;
    /// use structout::{ErrorKind, Request, api, blocking::Client, testing::Script};
    ///
    /// let script = Script::new().status(500, "Overloaded.").answer("Hello.");
    /// let options = Options::new().retries(0);
    /// let client = Client::with_options(api::Anthropic::new("key"), options).transport(script);
    ///
    /// let error = client.send(&Request::text("claude-opus-5").user("Hi.")).unwrap_err();
    /// assert_eq!((error.kind(), error.attempts()), (ErrorKind::Server, 1));
    /// ```
    pub fn with_options(api: A, options: Options) -> Self {
        let network = Arc::new(Network::new(options.connect_timeout));
        Self {
            api: Arc::new(api),
            fallbacks: Arc::new([]),
            pace: Arc::default(),
            options,
            transport: Opaque(Arc::new(network)),
        }
    }

    /// Sends with an HTTP client of your own, or a [`Script`](crate::testing::Script).
    ///
    /// ```
    /// use structout::{Request, api, blocking::Client, testing::Script};
    ///
    /// let script = Script::new().answer("Hello.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script.clone());
    ///
    /// client.send(&Request::text("claude-opus-5").user("Hi."))?;
    /// assert_eq!(script.requests()[0].uri().path(), "/v1/messages");
    /// # Ok::<(), structout::Error>(())
    /// ```
    #[must_use]
    pub fn transport(self, transport: impl Transport) -> Self {
        Self { transport: Opaque(Arc::new(transport)), ..self }
    }

    /// Adds a model on any API to ask when those before it give no answer. From here on, the client
    /// takes the types that target every provider.
    ///
    /// A fallback is asked once retries and asking again have failed, where another model could do
    /// better: not after a mistake in the request, a cut-off or, [by default](Options::fall_back_on_refusal),
    /// a refusal. It gets the request's fields only if it speaks the same protocol, and its headers
    /// only if it is the same host at the same base URL. [`Reply::answered_by`] says who answered.
    ///
    /// ```
    /// use structout::{api, blocking::Client};
    ///
    /// let client = Client::new(api::Anthropic::new("key"))
    ///     .fall_back_to(api::OpenAiResponses::new("key"), "gpt-5.6-terra");
    /// ```
    #[must_use]
    pub fn fall_back_to(self, api: impl Api, model: impl Into<String>) -> Client<Any> {
        let Self { api: first, fallbacks, options, pace, transport } = self;
        let client = Client {
            api: Arc::new(Any(first.endpoint().clone())),
            fallbacks,
            options,
            pace,
            transport,
        };
        client.fall_back_within(Any(api.endpoint().clone()), model)
    }

    /// Like [`fall_back_to`](Self::fall_back_to), for an API with the same schema rules, such as this
    /// one. The client goes on taking the types that target only that provider.
    #[must_use]
    pub fn fall_back_within(
        self,
        api: impl Api<Provider = A::Provider>,
        model: impl Into<String>,
    ) -> Self {
        let added = Fallback { endpoint: api.endpoint().clone(), model: model.into() };
        Self { fallbacks: self.fallbacks.iter().cloned().chain([added]).collect(), ..self }
    }

    /// Sends `request` and waits for its validated value, retrying and asking again where that can help.
    ///
    /// With a token limit above 21,333 it streams underneath, as such a reply can take too long.
    ///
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
    ///
    /// # Errors
    ///
    /// That of the last attempt, with the usage of them all: one from [`Api::encode`] or
    /// [`Api::decode`], or a failure of the connection, a timeout or a response that is too large.
    pub fn send<T, K, M>(&self, request: &Request<T, K, M>) -> Result<Reply<K::Outcome<T>>, Error>
    where
        K: OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let update = self.driver(request, false).next(decoder::<A, T, K, M>());
        update.map(Update::into_last)
    }

    /// Sends `request`, and yields its reply as it arrives, with a typed [partial](Stream::partial) of it.
    ///
    /// It is retried only until it has yielded output. After that, any fault is its last item.
    ///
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
        Driver::new(
            Machine::new(
                query(&*self.api, request),
                &self.options,
                &self.fallbacks,
                &self.pace,
                wants_events,
            ),
            &self.transport.0,
        )
    }
}
