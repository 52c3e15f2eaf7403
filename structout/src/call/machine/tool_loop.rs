//! The tool loop, which has a [`Machine`] go on with the results of the model's tool calls.

use std::collections::VecDeque;

use super::tool_events::ToolEvents;
use super::{Machine, Update};
use crate::providers::protocol::stream::Event;
use crate::request::conversation::{History, Outcome, Part};
use crate::request::tools::{Call, IntoToolOutput, Results, ToolError, ToolOutput, Turn};
use crate::{Error, ErrorKind};

/// What a driver is to do next.
#[allow(clippy::large_enum_variant, reason = "A box would cost an allocation for each event.")]
pub(crate) enum Next<K> {
    /// Give this to the caller. An error ends the loop.
    Yield(Result<Event, Error>),
    /// Run these calls at the same time, and report each to [`ToolLoop::record`].
    Run(Vec<Call<K>>),
    /// Drive the machine to its next update, and report that to [`ToolLoop::receive`].
    Ask,
}

pub(crate) struct ToolLoop<K> {
    /// The calls that the handler has yet to get. Only these depend on the tools' Rust type.
    waiting: VecDeque<Call<K>>,
    /// How many calls may run at the same time.
    concurrency: usize,
    state: State,
}

struct State {
    /// How many turns the model has been asked for.
    steps: u32,
    /// The results of the last turn's calls, until they are added to the conversation.
    results: Option<Results>,
    /// Why the loop ends once the calls that are running have.
    stop: Option<Error>,
    has_paused: bool,
    /// This is `None` if the caller wants no events.
    events: Option<ToolEvents>,
}

impl<K> ToolLoop<K> {
    /// Starts a loop. One that resumes a paused history begins with the calls that were `waiting`.
    pub(crate) fn new(
        machine: &Machine,
        waiting: Option<(Vec<Call<K>>, Results)>,
        concurrency: usize,
    ) -> Self {
        let (calls, results) = waiting.unzip();
        let waiting = calls.unwrap_or_default().into();
        Self { waiting, concurrency, state: State::new(machine, results) }
    }

    pub(crate) fn next(&mut self, machine: &mut Machine) -> Next<K> {
        loop {
            if let Some(event) = self.state.events.as_mut().and_then(ToolEvents::pop) {
                return Next::Yield(Ok(event));
            }
            if self.state.stop.is_none() && !self.waiting.is_empty() {
                let count = self.concurrency.min(self.waiting.len());
                return Next::Run(self.waiting.drain(..count).collect());
            }
            match self.state.results.take() {
                Some(results) => self.state.next_turn(machine, results),
                None => {
                    let stop = self.state.stop.take();
                    return stop
                        .map_or(Next::Ask, |error| Next::Yield(Err(ending(machine, error))));
                }
            }
        }
    }

    /// Takes an update from the machine. Tool calls are queued for the handler, which gives `None`.
    /// An event, the answer or an error is returned for the caller.
    pub(crate) fn receive<T>(
        &mut self,
        machine: &Machine,
        update: Result<Update<Turn<T, K>>, Error>,
    ) -> Option<Result<Update<T>, Error>> {
        match update {
            Err(error) => Some(Err(ending(machine, error))),
            Ok(Update::Event(event)) => {
                if let Some(events) = &mut self.state.events {
                    events.observe(&event);
                }
                Some(Ok(Update::Event(event)))
            }
            Ok(Update::Done(reply)) => match reply.replace(()) {
                (Turn::Answer(value), reply) => Some(Ok(Update::Done(reply.replace(value).1))),
                (Turn::Calls(calls, results), _) => {
                    self.waiting = calls.into();
                    self.state.take_calls(machine, results);
                    None
                }
            },
        }
    }

    /// Takes what the handler gave for the call with this `id`.
    pub(crate) fn record(
        &mut self,
        machine: &Machine,
        id: &str,
        result: Result<impl IntoToolOutput, ToolError>,
    ) {
        self.state.record(machine, id, result.map(IntoToolOutput::into_tool_output));
    }
}

impl State {
    fn new(machine: &Machine, resumed: Option<Results>) -> Self {
        let events = machine.events.is_some().then(ToolEvents::default);
        let mut state = Self { steps: 1, results: None, stop: None, has_paused: false, events };
        let Some(results) = resumed else { return state };
        // The next request is encoded on trial first, so that no tool runs and no call is rejected
        // for a request that cannot be sent.
        let mut trial_results = results.clone();
        let mut trial = machine.route.asked().clone();
        trial_results.set_rest(&Outcome::NotRun(String::new()));
        trial_results.add_to(&mut trial);
        match machine.route.query_at(0, trial).body(false) {
            Ok(_) => {
                state.steps = 0;
                state.results = Some(results);
            }
            Err(error) => state.stop = Some(error),
        }
        state
    }

    fn take_calls(&mut self, machine: &Machine, results: Results) {
        if self.steps >= machine.options.max_steps {
            // The calls are not run, as their results would go nowhere.
            self.stop = Some(Error::new(
                ErrorKind::StepLimit,
                "the model was still calling tools at the step limit",
                "raise max_steps, or resume from history()",
            ));
            return;
        }
        if let Some(events) = &mut self.events {
            events.turn_ended(results.records());
        }
        self.results = Some(results);
    }

    fn record(&mut self, machine: &Machine, id: &str, result: Result<ToolOutput, ToolError>) {
        let result = result.and_then(|output| sendable(machine, output));
        let results = self.results.as_mut().expect("a call is running");
        let position = results.place(id).expect("a running call has no result");
        match result.and_then(|output| results.try_ok(id, output)) {
            Ok(()) => {}
            Err(ToolError::Tell(message)) => results.error(id, message),
            Err(ToolError::Pause) => {
                self.has_paused = true;
                self.stop.get_or_insert_with(|| {
                    let problem = "a tool's handler paused the loop";
                    Error::new(ErrorKind::Paused, problem, "resume from history()")
                });
            }
            Err(ToolError::Stop(source)) => {
                results.error(id, "The tool failed.");
                // Among calls that ran at the same time, the first failure comes before any pause.
                self.stop.take_if(|earlier| earlier.kind() == ErrorKind::Paused);
                self.stop.get_or_insert_with(|| {
                    let problem = "a tool's handler stopped the loop";
                    Error::new(ErrorKind::Tool, problem, "see the error's source")
                        .with_source(source)
                });
            }
        }
        if let Some(events) = &mut self.events {
            events.add_result(results.records(), position);
        }
    }

    /// Adds the results to the conversation.
    fn next_turn(&mut self, machine: &mut Machine, mut results: Results) {
        if self.stop.is_some() && !self.has_paused {
            let reason = "This call was not run, as another one failed.";
            results.set_rest(&Outcome::NotRun(reason.into()));
        }
        machine.next_turn(|conversation| results.add_to(conversation));
        self.steps += 1;
        if let Some(events) = self.events.as_mut().filter(|_| self.stop.is_none()) {
            events.restart();
        }
    }
}

/// Fails if the API would refuse an attachment of `output`, which would otherwise stay in the
/// history and block every later request.
fn sendable(machine: &Machine, output: ToolOutput) -> Result<ToolOutput, ToolError> {
    let files = &output.attachments;
    if !files.is_empty() && files.iter().all(|file| file.mistake().is_none()) {
        let mut trial = machine.route.asked().clone();
        trial.history = History::default();
        for file in files {
            trial.push_user(Part::attachment(file.clone()));
        }
        machine.route.query_at(machine.turn.query.position, trial).body(false)?;
    }
    Ok(output)
}

/// Gives the error that ends a loop the totals and the history.
fn ending(machine: &Machine, error: Error) -> Error {
    let mut error = machine.with_totals(error);
    // If the request could not be encoded, the error gets the history as it was resumed. The
    // mistake is in what was added since, and must not be saved with it.
    let is_mistake = error.kind() == ErrorKind::BadRequest && error.attempts() == 0;
    let asked = machine.route.asked();
    let resumed = asked.resumed.as_ref().filter(|_| is_mistake);
    error.0.call.history = Some(resumed.unwrap_or(&asked.history).clone());
    error
}
