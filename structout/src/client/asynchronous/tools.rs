//! The tool loop.

use std::ops::ControlFlow;

use futures_util::future::join_all;
use futures_util::stream::unfold;

use super::driver::Driver;
use super::{Client, Stream, handling};
use crate::api::Api;
use crate::call::Decode;
use crate::call::machine::{Next, ToolLoop, Update};
use crate::client::progress::Progress;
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
    /// The handler can change what it borrows or owns. The loop is `Send` if the handler is, so this
    /// one cannot be spawned:
    ///
    /// ```compile_fail
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Ask for help. */ Escalate }
    /// # fn run(client: structout::Client<structout::api::Anthropic>) {
    /// # let request = structout::Request::text("claude-opus-5").tools::<Desk>().user("Help.");
    /// let handler = async |_| {
    ///     let local = std::rc::Rc::new(1);
    ///     std::future::ready(()).await;
    ///     Ok(*local)
    /// };
    /// fn spawn(_: impl Send) {}
    /// spawn(async move { client.run(&request, handler).await });
    /// # }
    /// ```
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
        self.start(request, false, 1).next(&mut handler).await.map(Update::into_last)
    }

    /// Like [`run`](Self::run), but the calls of one turn are handled at the same time, on this task.
    ///
    /// Their results go back in the order of the calls. If one pauses or stops the loop, the others
    /// still finish, and their results are in the history.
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
        let concurrency = self.shared.options.max_parallel_calls;
        self.start(request, false, concurrency).next_parallel(&handler).await.map(Update::into_last)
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
        let updates = unfold(
            (self.start(request, true, 1), handler),
            |(mut state, mut handler)| async move {
                Some((state.next(&mut handler).await, (state, handler)))
            },
        );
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
        let state = self.start(request, true, self.shared.options.max_parallel_calls);
        let updates = unfold((state, handler), |(mut state, handler)| async move {
            Some((state.next_parallel(&handler).await, (state, handler)))
        });
        Stream::new(Box::pin(updates), Progress::new(request, M::KIND))
    }

    fn start<T, K, M>(
        &self,
        request: &Request<T, K, M>,
        wants_events: bool,
        concurrency: usize,
    ) -> Loop<T, K>
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
    {
        let driver = self.driver(request, wants_events);
        let tools = ToolLoop::new(&driver.machine, request.waiting_calls(), concurrency);
        Loop { driver, tools, decode: Decode::with_tools::<A::Provider, M>() }
    }
}

struct Loop<T, K> {
    driver: Driver,
    tools: ToolLoop<K>,
    decode: Decode<Turn<T, K>>,
}

impl<T, K> Loop<T, K> {
    /// Goes on until there is an update for the caller, or calls for the handler.
    async fn advance(&mut self) -> ControlFlow<Result<Update<T>, Error>, Vec<Call<K>>> {
        let Self { driver, tools, decode } = self;
        loop {
            match tools.next(&mut driver.machine) {
                Next::Yield(event) => return ControlFlow::Break(event.map(Update::Event)),
                Next::Run(calls) => return ControlFlow::Continue(calls),
                Next::Ask => {}
            }
            let update = driver.next(*decode).await;
            if let Some(update) = tools.receive(&driver.machine, update) {
                return ControlFlow::Break(update);
            }
        }
    }

    async fn next<O: IntoToolOutput>(
        &mut self,
        handler: &mut impl AsyncFnMut(K) -> Result<O, ToolError>,
    ) -> Result<Update<T>, Error> {
        loop {
            let calls = match self.advance().await {
                ControlFlow::Break(update) => return update,
                ControlFlow::Continue(calls) => calls,
            };
            for call in calls {
                let result = handling::exclusive(handler, call.tool).await;
                self.tools.record(&self.driver.machine, &call.id, result);
            }
        }
    }

    async fn next_parallel<O: IntoToolOutput>(
        &mut self,
        handler: &impl AsyncFn(K) -> Result<O, ToolError>,
    ) -> Result<Update<T>, Error> {
        loop {
            let calls = match self.advance().await {
                ControlFlow::Break(update) => return update,
                ControlFlow::Continue(calls) => calls,
            };
            let mut ids = Vec::new();
            let mut running = Vec::new();
            for call in calls {
                ids.push(call.id);
                running.push(handling::shared(handler, call.tool));
            }
            for (id, result) in ids.iter().zip(join_all(running).await) {
                self.tools.record(&self.driver.machine, id, result);
            }
        }
    }
}
