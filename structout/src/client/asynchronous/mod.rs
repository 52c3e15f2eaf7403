mod driver;
pub(super) mod handling;
pub(super) mod stream;
mod tools;
pub(super) mod transport;

use std::sync::Arc;

use self::driver::Driver;
#[cfg(feature = "batches")]
pub(crate) use self::driver::verdict_within;
use self::stream::Stream;
use self::transport::Transport;
use super::Options;
use super::builder::builder_methods;
use super::progress::Progress;
use crate::api::{Any, Api, decoder, query};
use crate::call::machine::{Machine, Opaque, Shared, Update};
use crate::call::{Checking, Query};
use crate::read::Slot;
use crate::request::mode::Mode;
use crate::request::tools::OfferedTo;
use crate::{Error, Reply, Request, Streamable};

/// Sends requests to one API, with retries. Needs the feature `client`, and a Tokio runtime.
///
/// Clones are cheap, and share their connections. A call's future is `Send`, and dropping it
/// closes its connection.
///
/// ```no_run
/// use structout::{Client, Request, api};
///
/// #[derive(serde::Deserialize, structout::StructuredOutput)]
/// struct Review {
///     stars: u8,
/// }
///
/// # async fn run() -> Result<(), structout::Error> {
/// let client = Client::new(api::Anthropic::from_env()?);
/// let request = Request::<Review>::new("claude-opus-5").user("Rate this: superb.");
/// println!("{} stars", client.send(&request).await?.value.stars);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Client<A> {
    api: Arc<A>,
    pub(crate) shared: Shared,
    pub(crate) transport: Opaque<dyn Transport>,
}

impl<A: Api> Client<A> {
    builder_methods!("Client", std::convert::identity);

    #[doc = include_str!("../docs/send.md")]
    /// ```
    /// use structout::{Client, Request, api, testing::Script};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// // The first answer does not fit the type, so the model is asked again.
    /// let script = Script::new().answer(r#"{"stars":"five"}"#).answer(r#"{"stars":5}"#);
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let reply = client.send(&Request::<Review>::new("claude-opus-5").user("Superb.")).await?;
    /// assert_eq!((reply.value.stars, reply.attempts), (5, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub async fn send<T, K, M>(
        &self,
        request: &Request<T, K, M>,
    ) -> Result<Reply<K::Outcome<T>>, Error>
    where
        K: OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let update = self.driver(request, false).next(decoder::<A, T, K, M>()).await;
        update.map(Update::into_last)
    }

    #[doc = include_str!("../docs/stream.md")]
    /// ```no_run
    /// use structout::stream::Update;
    /// # #[derive(serde::Deserialize, structout::StructuredOutput, structout::Streamable)]
    /// # struct Report { title: String }
    ///
    /// # async fn run(client: structout::Client<structout::api::Anthropic>) -> Result<(), structout::Error> {
    /// let mut stream = client.stream(&structout::Request::<Report>::new("claude-opus-5").user("Report."));
    /// while let Some(update) = stream.next().await {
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
        K::Outcome<T>: Send,
    {
        let updates =
            futures_util::stream::unfold(self.driver(request, true), |mut driver| async {
                Some((driver.next(decoder::<A, T, K, M>()).await, driver))
            });
        Stream::new(futures_util::StreamExt::boxed(updates), Progress::new(request, M::KIND))
    }

    fn driver<T, K, M>(&self, request: &Request<T, K, M>, wants_events: bool) -> Driver
    where
        K: OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let query = Query {
            checking: Checking::Awaited,
            is_addressed: self.transport.0.needs_address(),
            ..query(&*self.api, request)
        };
        Driver::new(Machine::new(query, &self.shared, wants_events), &self.transport.0)
    }

    /// Runs the [checks](Request::check) of `request` on a `value` that you have kept, and gives it back
    /// if it passes. An async check takes a value of its own, which `copy` makes if the type is not `Clone`.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::ErrorKind::Invalid) with the faults, or [`Check`](crate::ErrorKind::Check) if a
    /// check could not be made within the client's deadline.
    pub async fn check<T, K, M: Mode<T, A::Provider>>(
        &self,
        request: &Request<T, K, M>,
        value: T,
        copy: impl Fn() -> Option<T>,
    ) -> Result<T, Error> {
        let checks = &request.conversation.checks;
        let mut value = Some(value);
        let mut verdict = checks.run(&mut Slot::new(&mut value));
        let held = checks.hold(&mut Slot::new(&mut value));
        if let Some(held) = held {
            let awaited = checks.start(verdict, &held, &mut |take| take(Slot::new(&mut copy())));
            verdict = driver::verdict_within(self.shared.options.call_limit(), awaited).await;
            checks.restore(&mut Slot::new(&mut value), held);
        }
        match Error::faults_of(verdict)? {
            Some(faults) => {
                Err(Error::invalid(faults).of_type(request.conversation.shape_or(M::READS)))
            }
            None => Ok(value.expect("checks only borrow it")),
        }
    }

    /// Waits as the client does between attempts, by its transport's [`sleep`](Transport::sleep). With a
    /// [`Script`](crate::testing::Script), that takes no time.
    pub async fn sleep(&self, duration: std::time::Duration) {
        self.transport.0.sleep(duration).await;
    }
}
