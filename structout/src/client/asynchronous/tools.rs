//! The tool loop.

use std::future::{poll_fn, ready};
use std::ops::ControlFlow;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use futures_util::future::join;
use futures_util::stream::{FuturesUnordered, unfold};
use futures_util::{FutureExt, StreamExt};
use tokio::time::error::Elapsed;
use tokio::time::timeout;

use super::driver::Driver;
use super::{Client, Stream, handling};
use crate::api::Api;
use crate::call::Decode;
use crate::call::machine::{Next, ToolLoop, Update};
use crate::client::progress::Progress;
use crate::request::conversation::Saving;
use crate::request::mode::Mode;
use crate::request::tools::{Call, Callable, IntoToolOutput, OfferedTo, ToolError, Turn};
use crate::{Error, Reply, Request, Streamable};

impl<A: Api> Client<A> {
    #[doc = include_str!("../docs/run.md")]
    /// ```no_run
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Find an account. */ FindAccount { email: String } }
    /// # async fn run(client: structout::Client<structout::api::Anthropic>) -> Result<(), structout::Error> {
    /// let request = structout::Request::text("claude-opus-5").tools::<Desk>().user("Is a@example.com on Pro?");
    /// let reply = client.run(&request, async |tool| match tool {
    ///     Desk::FindAccount { email } => Ok(format!("{email}: Pro")),
    /// }).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// The handler can change what it borrows or owns. The loop is `Send` if the handler is.
    pub async fn run<T, K, M, O>(
        &self,
        request: &Request<T, K, M>,
        mut handler: impl AsyncFnMut(K) -> Result<O, ToolError>,
    ) -> Result<Reply<T>, Error>
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
    {
        self.start(request, false).next(&mut handler).await.map(Update::into_last)
    }

    /// Like [`run`](Self::run), but the calls of one turn are handled at the same time, on this task.
    ///
    /// They start in order, and their results go back in that order. Once one has paused or stopped the
    /// loop, no other starts. Those that have started finish, and their results are in the history. To hold
    /// back a whole turn, use [`needs_approval`](Request::needs_approval).
    /// [`max_parallel_calls`](crate::client::Options::max_parallel_calls) limits how many run at once.
    ///
    /// ```
    /// use structout::{Client, Request, api, testing::Script};
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Find an account. */ FindAccount { email: String } }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// let ada = ("find_account", r#"{"email":"ada@example.com"}"#);
    /// let alan = ("find_account", r#"{"email":"alan@example.com"}"#);
    /// let script = Script::new().calls([ada, alan]).answer("Both are on Pro.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    ///
    /// let request = Request::text("claude-opus-5").tools::<Desk>().user("Who is on Pro?");
    /// let handler = async |Desk::FindAccount { email }| Ok(format!("{email}: Pro"));
    /// let reply = client.run_parallel(&request, handler).await?;
    /// assert_eq!(reply.history().calls().count(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`run`](Self::run).
    pub async fn run_parallel<T, K, M, O>(
        &self,
        request: &Request<T, K, M>,
        handler: impl AsyncFn(K) -> Result<O, ToolError>,
    ) -> Result<Reply<T>, Error>
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
    {
        self.start(request, false).next_parallel(&handler).await.map(Update::into_last)
    }

    #[doc = include_str!("../docs/run_stream.md")]
    /// ```
    /// use structout::stream::{Event, Update};
    /// use structout::{Client, Request, api, testing::Script};
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Find an account. */ FindAccount { email: String } }
    ///
    /// # let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    /// # runtime.unwrap().block_on(async {
    /// let call = ("find_account", r#"{"email":"a@example.com"}"#);
    /// let script = Script::new().calls([call]).answer("Yes.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    /// let request = Request::text("claude-opus-5").tools::<Desk>().user("Am I on Pro?");
    ///
    /// let mut stream = client.run_stream(&request, async |_| Ok("Pro"));
    /// let mut log = Vec::new();
    /// while let Some(update) = stream.next().await {
    ///     match update? {
    ///         Update::Event(Event::ToolCall { name, .. }) => log.push(name),
    ///         Update::Event(_) => {}
    ///         Update::Done(reply) => log.push(reply.value),
    ///     }
    /// }
    /// assert_eq!(log, ["find_account", "Yes."]);
    /// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
    /// ```
    pub fn run_stream<T, K, M, O, H>(
        &self,
        request: &Request<T, K, M>,
        handler: H,
    ) -> Stream<
        T,
        T,
        impl futures_util::Stream<Item = Result<Update<T>, Error>> + use<A, T, K, M, O, H>,
    >
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
        T: Streamable,
        H: AsyncFnMut(K) -> Result<O, ToolError>,
    {
        let updates =
            unfold((self.start(request, true), handler), |(mut state, mut handler)| async move {
                Some((state.next(&mut handler).await, (state, handler)))
            });
        Stream::new(Box::pin(updates), Progress::new(request, M::KIND))
    }

    /// Like [`run_stream`](Self::run_stream), with calls handled as [`run_parallel`](Self::run_parallel) does.
    pub fn run_parallel_stream<T, K, M, O, H>(
        &self,
        request: &Request<T, K, M>,
        handler: H,
    ) -> Stream<
        T,
        T,
        impl futures_util::Stream<Item = Result<Update<T>, Error>> + use<A, T, K, M, O, H>,
    >
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
        T: Streamable,
        H: AsyncFn(K) -> Result<O, ToolError>,
    {
        let state = self.start(request, true);
        let updates = unfold((state, handler), |(mut state, handler)| async move {
            Some((state.next_parallel(&handler).await, (state, handler)))
        });
        Stream::new(Box::pin(updates), Progress::new(request, M::KIND))
    }

    fn start<T, K, M>(&self, request: &Request<T, K, M>, wants_events: bool) -> Loop<T, K>
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let driver = self.driver(request, wants_events);
        let tools = ToolLoop::new(&driver.machine, request.waiting_calls());
        Loop { driver, tools, decode: Decode::with_tools::<A::Provider, M>() }
    }
}

/// What a handler has given, unless it has passed the deadline.
type Handled<O> = Result<Result<O, ToolError>, Elapsed>;

struct Loop<T, K> {
    driver: Driver,
    tools: ToolLoop<K>,
    decode: Decode<Turn<T, K>>,
}

impl<T, K> Loop<T, K> {
    /// Goes on until there is an update for the caller, or a call for the handler.
    async fn advance(&mut self) -> ControlFlow<Result<Update<T>, Error>, Call<K>> {
        loop {
            match self.tools.next(&mut self.driver.machine) {
                Next::Yield(event) => return ControlFlow::Break(event.map(Update::Event)),
                Next::Save(saving) => self.save(saving).await,
                Next::Run(call) => return ControlFlow::Continue(call),
                Next::Ask => {
                    let update = self.driver.next(self.decode).await;
                    if let Some(update) = self.tools.receive(&self.driver.machine, update) {
                        return ControlFlow::Break(update);
                    }
                }
            }
        }
    }

    fn deadline(&self) -> Duration {
        self.driver.machine.options.call_limit()
    }

    async fn save(&mut self, saving: Saving) {
        let saved = timeout(self.deadline(), saving).await;
        self.saved(saved);
    }

    fn saved(&mut self, saved: Result<<Saving as Future>::Output, Elapsed>) {
        self.tools.saved(saved.unwrap_or_else(|elapsed| Err(elapsed.into())));
    }

    fn record<O: IntoToolOutput>(&mut self, id: &str, result: Handled<O>) {
        match result {
            Ok(result) => self.tools.record(&self.driver.machine, id, result),
            Err(_) => self.tools.time_out(&self.driver.machine),
        }
    }

    async fn next<O: IntoToolOutput>(
        &mut self,
        handler: &mut impl AsyncFnMut(K) -> Result<O, ToolError>,
    ) -> Result<Update<T>, Error> {
        loop {
            let call = match self.advance().await {
                ControlFlow::Break(update) => return update,
                ControlFlow::Continue(call) => call,
            };
            let result =
                timeout(self.deadline(), handling::call_sendable(handler, call.tool)).await;
            self.record(&call.id, result);
        }
    }

    async fn next_parallel<O: IntoToolOutput>(
        &mut self,
        handler: &impl AsyncFn(K) -> Result<O, ToolError>,
    ) -> Result<Update<T>, Error> {
        let most = self.driver.machine.options.max_parallel_calls;
        let mut running = FuturesUnordered::new();
        loop {
            // Each call is polled before the next one starts, so one that pauses at once holds that back.
            let call = match running.next().now_or_never() {
                Some(None) => match self.advance().await {
                    ControlFlow::Break(update) => return update,
                    ControlFlow::Continue(call) => call,
                },
                Some(Some(ended)) => {
                    self.record_and_save(ended, &mut running).await;
                    continue;
                }
                None => match (running.len() < most).then(|| self.tools.take_call()).flatten() {
                    Some(call) => call,
                    None => {
                        let ended = running.next().await.expect("a call is running");
                        self.record_and_save(ended, &mut running).await;
                        continue;
                    }
                },
            };
            let handled = timeout(self.deadline(), handling::shared(handler, call.tool));
            running.push(join(ready(call.id), handled));
        }
    }

    /// The calls that are `running` go on while the history is saved, as one may hold a lock that saving needs.
    async fn record_and_save<O: IntoToolOutput>(
        &mut self,
        (id, result): (String, Handled<O>),
        running: &mut FuturesUnordered<impl Future<Output = (String, Handled<O>)>>,
    ) {
        self.record(&id, result);
        while let Some(saving) = self.tools.save(&self.driver.machine) {
            let mut saving = pin!(timeout(self.deadline(), saving));
            let saved = poll_fn(|context| {
                while let Poll::Ready(Some((id, result))) = running.poll_next_unpin(context) {
                    self.record(&id, result);
                }
                saving.as_mut().poll(context)
            });
            let saved = saved.await;
            self.saved(saved);
        }
    }
}
