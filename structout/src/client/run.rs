//! The state of a tool loop, from its first request to a value or an error. It does no I/O.

use std::vec;

use serde::Serialize;

use crate::request::tools::{Call, History, Outcome, Results, ToolError, Turn};
use crate::{Error, ErrorKind, Reply, Request, Usage};

pub(super) struct Run<T, K, M> {
    request: Request<T, K, M>,
    steps_left: u32,
    usage: Option<Usage>,
    attempts: u32,
    calls: vec::IntoIter<Call<K>>,
    /// The id of the call that is with the handler.
    running: String,
    results: Option<Results>,
}

impl<T, K, M> Run<T, K, M> {
    pub(super) fn new(request: &Request<T, K, M>, max_steps: u32) -> Self {
        let (calls, running) = (Vec::new().into_iter(), String::new());
        Self {
            request: request.clone(),
            steps_left: max_steps,
            usage: None,
            attempts: 0,
            calls,
            running,
            results: None,
        }
    }

    /// The request of the next step.
    pub(super) fn request(&mut self) -> &Request<T, K, M> {
        if let Some(results) = self.results.take() {
            self.request.conversation.push_results(results);
        }
        &self.request
    }

    /// Returns the answer, or `None` if there are calls to handle.
    pub(super) fn receive(
        &mut self,
        outcome: Result<Reply<Turn<T, K>>, Error>,
    ) -> Result<Option<Reply<T>>, Error> {
        let (usage, attempts) = match &outcome {
            Ok(reply) => (Some(reply.usage), reply.attempts),
            Err(error) => (error.usage(), error.attempts()),
        };
        self.usage = Usage::sum_known(self.usage, usage);
        self.attempts += attempts;
        self.steps_left = self.steps_left.saturating_sub(1);
        let (turn, reply) = outcome.map_err(|error| self.fail(error))?.replace(());
        match turn {
            Turn::Answer(value) => Ok(Some(Reply {
                usage: self.usage.unwrap_or_default(),
                attempts: self.attempts,
                ..reply.replace(value).1
            })),
            // The calls are not run, as their results would go nowhere.
            Turn::Calls(..) if self.steps_left == 0 => Err(self.fail(Error::new(
                ErrorKind::StepLimit,
                "the model was still calling tools at the step limit",
                "raise max_steps, or resume from history()",
            ))),
            Turn::Calls(calls, results) => {
                (self.calls, self.results) = (calls.into_iter(), Some(results));
                Ok(None)
            }
        }
    }

    pub(super) fn next_call(&mut self) -> Option<K> {
        let Call { id, tool } = self.calls.next()?;
        self.running = id;
        Some(tool)
    }

    pub(super) fn record(
        &mut self,
        result: Result<impl Serialize, ToolError>,
    ) -> Result<(), Error> {
        let results = self.results.as_mut().expect("a call is running");
        let stop = match result {
            Ok(output) => results.try_ok(&self.running, output).err().map(Into::into),
            Err(ToolError::Tell(message)) => {
                results.error(&self.running, message);
                None
            }
            Err(ToolError::Stop(source)) => Some(source),
        };
        let Some(source) = stop else { return Ok(()) };
        // Every call gets a result even so, or the history could not be resumed.
        results.error(&self.running, "The tool failed.");
        for call in self.calls.by_ref() {
            results.set(
                &call.id,
                Outcome::NotRun("This call was not run, as an earlier one failed.".into()),
            );
        }
        Err(self.fail(
            Error::new(
                ErrorKind::Tool,
                "a tool's handler stopped the loop",
                "see the error's source",
            )
            .with_source(source),
        ))
    }

    fn fail(&mut self, mut error: Error) -> Error {
        error.0.history = Some(History(self.request().conversation.messages.clone()));
        (error.0.usage, error.0.attempts) = (self.usage, self.attempts);
        error
    }
}
