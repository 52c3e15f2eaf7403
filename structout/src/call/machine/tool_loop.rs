//! The tool loop, which has a [`Machine`] go on with the results of the model's tool calls.

use std::collections::VecDeque;

use super::tool_events::ToolEvents;
use super::{Machine, Update};
use crate::providers::protocol::stream::Event;
use crate::request::conversation::{CallRecord, History, Outcome, Part, Saving};
use crate::request::tools::{Call, IntoToolOutput, Results, ToolError, ToolOutput, Turn};
use crate::{Error, ErrorKind};

/// No model takes a longer result, which would stay in the history and block every later request.
const MOST_RESULT_BYTES: usize = 4_000_000;

/// What a driver is to do next.
#[allow(clippy::large_enum_variant, reason = "A box would cost an allocation for each event.")]
pub(crate) enum Next<K> {
    /// Give this to the caller. An error ends the loop.
    Yield(Result<Event, Error>),
    /// Await this, and report to [`ToolLoop::saved`].
    Save(Saving),
    /// Run this call, and report to [`ToolLoop::record`].
    Run(Call<K>),
    /// Drive the machine to its next update, and report that to [`ToolLoop::receive`].
    Ask,
}

pub(crate) struct ToolLoop<K> {
    /// The calls that the handler has yet to get. Only these depend on the tools' Rust type.
    waiting: VecDeque<Call<K>>,
    state: State,
}

struct State {
    /// How many turns the model has been asked for.
    steps: u32,
    /// The results of the last turn's calls, until they are added to the conversation.
    results: Option<Results>,
    /// Why the loop ends once the calls that are running have.
    stop: Option<Error>,
    /// The calls that have no result when the loop ends go on waiting.
    can_resume: bool,
    is_saved: bool,
    /// This is `None` if the caller wants no events.
    events: Option<ToolEvents>,
}

impl<K> ToolLoop<K> {
    /// Starts a loop. One that resumes a paused history begins with the calls that were `waiting`.
    pub(crate) fn new(machine: &Machine, waiting: Option<(Vec<Call<K>>, Results)>) -> Self {
        let (calls, results) = waiting.unzip();
        Self { waiting: calls.unwrap_or_default().into(), state: State::new(machine, results) }
    }

    pub(crate) fn next(&mut self, machine: &mut Machine) -> Next<K> {
        loop {
            // The caller may drop the loop at any event, so saving comes first.
            if let Some(saving) = self.save(machine) {
                return Next::Save(saving);
            }
            if let Some(event) = self.state.events.as_mut().and_then(ToolEvents::pop) {
                return Next::Yield(Ok(event));
            }
            if let Some(call) = self.take_call() {
                return Next::Run(call);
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

    /// The next call of the turn, unless the loop is ending.
    pub(crate) fn take_call(&mut self) -> Option<Call<K>> {
        if self.state.stop.is_some() { None } else { self.waiting.pop_front() }
    }

    /// Starts to save the history, if the request asks for that and there is news.
    pub(crate) fn save(&mut self, machine: &Machine) -> Option<Saving> {
        self.state.save(machine)
    }

    pub(crate) fn saved(&mut self, result: Result<(), Box<dyn std::error::Error + Send + Sync>>) {
        if let Err(source) = result {
            let problem = "the loop's history could not be saved";
            let error =
                Error::new(ErrorKind::Tool, problem, "see the error's source, and history()");
            self.state.suspend(error.with_source(source));
        }
    }

    /// Ends the loop, as a handler has passed the deadline. A call with no result goes on waiting.
    pub(crate) fn time_out(&mut self, machine: &Machine) {
        let problem = format!("a tool's handler took over {:?}", machine.options.call_limit());
        let next_step = "resume from history(), or raise the client's deadline";
        self.state.suspend(Error::new(ErrorKind::Timeout, problem, next_step));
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
        let mut state =
            Self { steps: 1, results: None, stop: None, can_resume: false, is_saved: true, events };
        let saver = machine.route.asked().hooks.saver.as_ref();
        if saver.is_some_and(|saver| saver.is_async) && !machine.turn.query.can_await() {
            let problem = "the request saves its history with an async function";
            state.stop = Some(Error::bad_request(problem, "use save_with, or the async client"));
            return state;
        }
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
                state.begin_calls(results);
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
        self.begin_calls(results);
    }

    fn begin_calls(&mut self, results: Results) {
        if results.records().iter().any(CallRecord::needs_approval) {
            let next_step = "resume from history(), with approve() or reject()";
            self.suspend(Error::new(ErrorKind::Paused, "a tool call needs approval", next_step));
        }
        self.results = Some(results);
        self.is_saved = false;
    }

    /// Ends the loop with `error`, and leaves the calls that have no result waiting.
    fn suspend(&mut self, error: Error) {
        self.can_resume = true;
        self.fail(error);
    }

    /// Among calls that ran at the same time, the first failure comes before any pause.
    fn fail(&mut self, error: Error) {
        self.stop.take_if(|earlier| earlier.kind() == ErrorKind::Paused);
        self.stop.get_or_insert(error);
    }

    fn save(&mut self, machine: &Machine) -> Option<Saving> {
        if std::mem::replace(&mut self.is_saved, true) {
            return None;
        }
        let asked = machine.route.asked();
        let saver = asked.hooks.saver.as_ref()?;
        let mut conversation = asked.clone();
        if let Some(results) = &self.results {
            results.clone().add_to(&mut conversation);
        }
        Some((saver.save)(conversation.history))
    }

    fn record(&mut self, machine: &Machine, id: &str, result: Result<ToolOutput, ToolError>) {
        let has_output = result.is_ok();
        let result = result.and_then(|output| sendable(machine, output));
        let results = self.results.as_mut().expect("a call is running");
        let position = results.place(id).expect("a running call has no result");
        self.is_saved = false;
        match result.and_then(|output| results.try_ok(id, output)) {
            Ok(()) => {}
            Err(ToolError::Tell(message)) => results.error(id, message),
            Err(ToolError::Pause) => {
                results.mark(id, Outcome::Paused);
                let problem = "a tool's handler paused the loop";
                self.suspend(Error::new(ErrorKind::Paused, problem, "resume from history()"));
            }
            Err(ToolError::Stop(source)) => {
                // The model must not take a call that has had its effect for one to make again.
                let unsent = "The tool has run, but its output could not be sent.";
                results.error(id, if has_output { unsent } else { "The tool failed." });
                let problem = "a tool's handler stopped the loop";
                let error = Error::new(ErrorKind::Tool, problem, "see the error's source");
                self.fail(error.with_source(source));
            }
        }
        let results = self.results.as_ref().expect("a call was running");
        if let Some(events) = &mut self.events {
            events.add_result(results.records(), position);
        }
    }

    /// Adds the results to the conversation.
    fn next_turn(&mut self, machine: &mut Machine, mut results: Results) {
        if self.stop.is_some() && !self.can_resume {
            let reason = "This call was not run, as another one failed.";
            self.is_saved = !results.records().iter().any(CallRecord::is_waiting);
            results.set_rest(&Outcome::NotRun(reason.into()));
        }
        machine.next_turn(|conversation| results.add_to(conversation));
        self.steps += 1;
        if let Some(events) = self.events.as_mut().filter(|_| self.stop.is_none()) {
            events.restart();
        }
    }
}

/// Fails if the API would refuse `output` or an attachment of it, which would otherwise stay in the
/// history and block every later request.
fn sendable(machine: &Machine, output: ToolOutput) -> Result<ToolOutput, ToolError> {
    if output.text_len() > MOST_RESULT_BYTES {
        let bytes = output.text_len();
        let problem = format!("a tool's output has {bytes} bytes, of at most {MOST_RESULT_BYTES}");
        return Err(Error::new(ErrorKind::TooLarge, problem, "return a part of it").into());
    }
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
