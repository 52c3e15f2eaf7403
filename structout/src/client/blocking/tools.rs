//! The tool loop.

use std::marker::PhantomData;
use std::time::Instant;

use futures_util::FutureExt;

use super::driver::Driver;
use super::{Client, Stream};
use crate::api::Api;
use crate::call::Decode;
use crate::call::machine::{Next, ToolLoop, Update};
use crate::client::progress::Progress;
use crate::request::mode::Mode;
use crate::request::tools::{Callable, IntoToolOutput, OfferedTo, ToolError, Turn};
use crate::{Error, Reply, Request, Streamable};

impl<A: Api> Client<A> {
    #[doc = include_str!("../docs/run.md")]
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
    pub fn run<T, K, M, O>(
        &self,
        request: &Request<T, K, M>,
        mut handler: impl FnMut(K) -> Result<O, ToolError>,
    ) -> Result<Reply<T>, Error>
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
    {
        self.start(request, false).next(&mut handler).map(Update::into_last)
    }

    #[doc = include_str!("../docs/run_stream.md")]
    /// ```
    /// use structout::stream::{Event, Update};
    /// use structout::{Request, api, blocking::Client, testing::Script};
    /// # #[derive(serde::Deserialize, structout::Tools)]
    /// # enum Desk { /** Find an account. */ FindAccount { email: String } }
    ///
    /// let call = ("find_account", r#"{"email":"a@example.com"}"#);
    /// let script = Script::new().calls([call]).answer("Yes.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script);
    /// let request = Request::text("claude-opus-5").tools::<Desk>().user("Am I on Pro?");
    ///
    /// let mut log = Vec::new();
    /// for update in client.run_stream(&request, |_| Ok("Pro")) {
    ///     match update? {
    ///         Update::Event(Event::ToolCall { name, .. }) => log.push(name),
    ///         Update::Event(_) => {}
    ///         Update::Done(reply) => log.push(reply.value),
    ///     }
    /// }
    /// assert_eq!(log, ["find_account", "Yes."]);
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn run_stream<T, K, M, O, H>(
        &self,
        request: &Request<T, K, M>,
        mut handler: H,
    ) -> Stream<T, T, impl FnMut() -> Result<Update<T>, Error> + use<A, T, K, M, O, H>>
    where
        K: Callable + OfferedTo<A::Provider>,
        M: Mode<T, A::Provider>,
        O: IntoToolOutput,
        T: Streamable,
        H: FnMut(K) -> Result<O, ToolError>,
    {
        let mut state = self.start(request, true);
        Stream {
            next: move || state.next(&mut handler),
            progress: Progress::new(request, M::KIND),
            outcome: PhantomData,
        }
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

struct Loop<T, K> {
    driver: Driver,
    tools: ToolLoop<K>,
    decode: Decode<Turn<T, K>>,
}

impl<T, K> Loop<T, K> {
    fn next<O: IntoToolOutput>(
        &mut self,
        handler: &mut impl FnMut(K) -> Result<O, ToolError>,
    ) -> Result<Update<T>, Error> {
        let Self { driver, tools, decode } = self;
        loop {
            match tools.next(&mut driver.machine) {
                Next::Yield(event) => return event.map(Update::Event),
                Next::Save(saving) => tools.saved(saving.now_or_never().expect("it is not async")),
                Next::Run(call) => {
                    let began = Instant::now();
                    tools.record(&driver.machine, &call.id, handler(call.tool));
                    // Nothing can interrupt the handler, so the loop ends once it has returned.
                    if began.elapsed() > driver.machine.options.call_limit() {
                        tools.time_out(&driver.machine);
                    }
                }
                Next::Ask => {
                    let update = driver.next(*decode);
                    if let Some(update) = tools.receive(&driver.machine, update) {
                        return update;
                    }
                }
            }
        }
    }
}
