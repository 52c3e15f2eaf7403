//! The tool loop.

use futures_util::future::join_all;
use futures_util::stream::unfold;

use super::driver::Driver;
use super::{Client, Stream, handling};
use crate::api::{Api, decoder};
use crate::call::Decode;
use crate::call::machine::{Run, Update};
use crate::client::progress::Progress;
use crate::request::mode::Mode;
use crate::request::tools::{Callable, IntoToolOutput, Offer, OfferedTo, ToolError, Turn};
use crate::{Error, Reply, Request, Streamable};

impl<A: Api> Client<A> {
    /// Sends `request`, gives each valid tool call to `handler`, sends the results back, and so on
    /// until the model answers.
    ///
    /// Calls are handled one at a time, in order, and each exactly once. An output that is a string
    /// is sent as it is, and any other as JSON; see [`ToolOutput`](crate::tools::ToolOutput) for images.
    /// If the request resumes a history, the calls that wait in it come first.
    ///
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
    ///
    /// # Errors
    ///
    /// Those of [`send`](Self::send), [`Tool`](crate::ErrorKind::Tool), [`Paused`](crate::ErrorKind::Paused) and
    /// [`StepLimit`](crate::ErrorKind::StepLimit), each with the [history](Error::history) and the
    /// usage so far.
    pub async fn run<T, K, M, O>(
        &self,
        request: &Request<T, K, M>,
        mut handler: impl AsyncFnMut(K) -> Result<O, ToolError>,
    ) -> Result<Reply<T>, Error>
    where
        K: Callable + OfferedTo<A::Provider> + Offer<Outcome<T> = Turn<T, K>>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
    {
        self.start(request, false).next(&mut handler).await.map(Update::into_last)
    }

    /// Like [`run`](Self::run), but the calls of one turn are handled at the same time, on this task.
    ///
    /// Their results go back in the order of the calls. If one pauses or stops the loop, the others
    /// still finish, and their results are in the history.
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
        K: Callable + OfferedTo<A::Provider> + Offer<Outcome<T> = Turn<T, K>>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
    {
        self.start(request, false).next_parallel(&handler).await.map(Update::into_last)
    }

    /// Runs the loop as [`run`](Self::run) does, and yields what happens in it: each call as it is
    /// written, its [result](crate::stream::Event::ToolResult), and the answer with its typed
    /// [partial](Stream::partial).
    ///
    /// The handler runs only while the stream is being read. A turn is retried only until it has
    /// yielded output. Dropping the stream ends the loop, and gives no history.
    ///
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
        K: Callable + OfferedTo<A::Provider> + Offer<Outcome<T> = Turn<T, K>>,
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
        K: Callable + OfferedTo<A::Provider> + Offer<Outcome<T> = Turn<T, K>>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
        T: Streamable,
        H: AsyncFn(K) -> Result<O, ToolError>,
    {
        let updates =
            unfold((self.start(request, true), handler), |(mut state, handler)| async move {
                Some((state.next_parallel(&handler).await, (state, handler)))
            });
        Stream::new(Box::pin(updates), Progress::new(request, M::KIND))
    }

    fn start<T, K, M>(&self, request: &Request<T, K, M>, wants_events: bool) -> Loop<T, K>
    where
        K: Callable + OfferedTo<A::Provider> + Offer<Outcome<T> = Turn<T, K>>,
        M: Mode<T, A::Provider>,
    {
        let mut driver = self.driver(request, wants_events);
        let run = Run::new(&mut driver.call, request.waiting_calls());
        Loop { driver, run, decode: decoder::<A, T, K, M>() }
    }
}

struct Loop<T, K> {
    driver: Driver,
    run: Run<K>,
    decode: Decode<Turn<T, K>>,
}

impl<T, K> Loop<T, K> {
    async fn next<O: IntoToolOutput>(
        &mut self,
        handler: &mut impl AsyncFnMut(K) -> Result<O, ToolError>,
    ) -> Result<Update<T>, Error> {
        let Self { driver, run, decode } = self;
        loop {
            while let Some(call) = run.next(&driver.call) {
                driver.call.record(&call.id, handling::exclusive(handler, call.tool).await);
            }
            let update = driver.next(*decode).await;
            if let Some(update) = run.receive(&mut driver.call, update) {
                return update;
            }
        }
    }

    async fn next_parallel<O: IntoToolOutput>(
        &mut self,
        handler: &impl AsyncFn(K) -> Result<O, ToolError>,
    ) -> Result<Update<T>, Error> {
        let Self { driver, run, decode } = self;
        loop {
            let (mut ids, mut running) = (Vec::new(), Vec::new());
            while let Some(call) = run.next(&driver.call) {
                ids.push(call.id);
                running.push(handling::shared(handler, call.tool));
            }
            for (id, result) in ids.iter().zip(join_all(running).await) {
                driver.call.record(id, result);
            }
            let update = driver.next(*decode).await;
            if let Some(update) = run.receive(&mut driver.call, update) {
                return update;
            }
        }
    }
}
