//! The tool loop, in which one call of the client goes on with the results of the model's tool
//! calls.

use std::collections::VecDeque;

use super::{Machine, State, Tries, Update};
use crate::providers::protocol::calls::Arguments;
use crate::providers::protocol::stream::Event;
use crate::request::conversation::{CallRecord, History, Outcome, Part, Refused};
use crate::request::tools::{self, IntoToolOutput, Results, ToolError, ToolOutput, Turn};
use crate::{Error, ErrorKind};

/// The tool calls that a handler has yet to get. This is the only part of a loop that depends on
/// the tools' Rust type.
pub(crate) struct Run<K>(VecDeque<tools::Call<K>>);

impl<K> Run<K> {
    /// Starts a loop. One that resumes a paused history begins with the calls that were `waiting`.
    pub(crate) fn new(call: &mut Machine, waiting: Option<(Vec<tools::Call<K>>, Results)>) -> Self {
        let Some((calls, results)) = waiting else { return Self(VecDeque::new()) };
        // The next request is encoded on trial first, so that no tool runs and no call is rejected
        // for a request that cannot be sent.
        let mut trial = (results.clone(), call.asked.clone());
        trial.0.set_rest(&Outcome::NotRun(String::new()));
        trial.0.add_to(&mut trial.1);
        if let Err(error) = call.query_at(0, trial.1).body(false) {
            call.state = State::Failed(error);
            return Self(VecDeque::new());
        }
        (call.steps, call.state) = (0, State::Handling(results, None));
        Self(calls.into())
    }

    /// Takes an update from the machine. Tool calls are queued for the handler, which gives `None`.
    /// An event, the answer or an error is returned for the caller.
    pub(crate) fn receive<T>(
        &mut self,
        call: &mut Machine,
        update: Result<Update<Turn<T, K>>, Error>,
    ) -> Option<Result<Update<T>, Error>> {
        let mut error = match update {
            Ok(Update::Event(event)) => return Some(Ok(Update::Event(event))),
            Ok(Update::Done(reply)) => match reply.replace(()) {
                (Turn::Answer(value), reply) => {
                    return Some(Ok(Update::Done(reply.replace(value).1)));
                }
                (Turn::Calls(calls, results), _) if call.steps < call.options.max_steps => {
                    call.turn.calls.place(results.records());
                    for index in 0..results.records().len() {
                        call.turn.calls.announce(&mut call.events, &results, index);
                    }
                    (self.0, call.state) = (calls.into(), State::Handling(results, None));
                    return None;
                }
                // The calls are not run, as their results would go nowhere.
                _ => call.with_totals(Error::new(
                    ErrorKind::StepLimit,
                    "the model was still calling tools at the step limit",
                    "raise max_steps, or resume from history()",
                )),
            },
            Err(error) => error,
        };
        // If the request could not be encoded, the error gets the history as it was resumed. The
        // mistake is in what was added since, and must not be saved with it.
        let is_mistake = error.kind() == ErrorKind::BadRequest && call.attempts == 0;
        let resumed = call.asked.resumed.as_ref().filter(|_| is_mistake);
        error.0.history = Some(resumed.unwrap_or(&call.asked.history).clone());
        Some(Err(error))
    }

    /// The next tool call to run, once the caller has been given all the events before it.
    pub(crate) fn next(&mut self, call: &Machine) -> Option<tools::Call<K>> {
        let is_ready = matches!(call.state, State::Handling(_, None))
            && call.events.as_ref().is_none_or(VecDeque::is_empty);
        is_ready.then(|| self.0.pop_front())?
    }
}

impl Machine {
    pub(crate) fn record(&mut self, id: &str, result: Result<impl IntoToolOutput, ToolError>) {
        self.record_output(id, result.map(IntoToolOutput::into_tool_output));
    }

    fn record_output(&mut self, id: &str, result: Result<ToolOutput, ToolError>) {
        let result = result.and_then(|output| self.sendable(output));
        let State::Handling(results, stop) = &mut self.state else {
            unreachable!("a call is running")
        };
        let index = results.place(id).expect("a running call has no result");
        match result.and_then(|output| results.try_ok(id, output)) {
            Ok(()) => {}
            Err(ToolError::Tell(message)) => results.error(id, message),
            Err(ToolError::Pause) => {
                self.turn.calls.has_paused = true;
                let (problem, next_step) =
                    ("a tool's handler paused the loop", "resume from history()");
                stop.get_or_insert_with(|| Error::new(ErrorKind::Paused, problem, next_step));
            }
            Err(ToolError::Stop(source)) => {
                results.error(id, "The tool failed.");
                // Among calls that ran at the same time, the first failure comes before any pause.
                stop.take_if(|earlier| earlier.kind() == ErrorKind::Paused);
                let (problem, next_step) =
                    ("a tool's handler stopped the loop", "see the error's source");
                stop.get_or_insert_with(|| {
                    Error::new(ErrorKind::Tool, problem, next_step).with_source(source)
                });
            }
        }
        self.turn.calls.announce(&mut self.events, results, index);
    }

    /// Fails if the API would refuse an attachment of `output`, which would otherwise stay in the
    /// history and block every later request.
    fn sendable(&self, output: ToolOutput) -> Result<ToolOutput, ToolError> {
        if !output.attachments.is_empty() {
            let mut trial = self.asked.clone();
            trial.history = History::default();
            output
                .attachments
                .iter()
                .for_each(|file| trial.push_user(Part::attachment(file.clone())));
            if output.attachments.iter().all(|file| file.mistake().is_none()) {
                self.query_at(self.query.position, trial).body(false)?;
            }
        }
        Ok(output)
    }

    /// Adds the results to the conversation, and returns the error that ends the loop, if any.
    pub(super) fn next_turn(&mut self, mut results: Results, stop: Option<Error>) -> Option<Error> {
        if stop.is_some() && !self.turn.calls.has_paused {
            results
                .set_rest(&Outcome::NotRun("This call was not run, as another one failed.".into()));
        }
        results.add_to(&mut self.asked);
        self.asked.refused = Refused { thinking: false, ..self.query.conversation.refused };
        (self.steps, self.turn) = (self.steps + 1, Tries::default());
        self.asked.resumed = None;
        self.query = self.query_at(self.query.position, self.asked.clone());
        if let (Some(events), None) = (&mut self.events, &stop) {
            events.push_back(Event::Restart);
        }
        stop
    }
}

/// What is known of one turn's calls beside their results.
#[derive(Default)]
pub(super) struct Calls {
    has_paused: bool,
    /// The name and the arguments of each call, as the stream's events gave them.
    announced: Vec<(String, String)>,
    /// The index that the events gave to each record.
    indices: Vec<usize>,
}

impl Calls {
    pub(super) fn observe(&mut self, event: &Event) {
        match event {
            Event::ToolCall { index, name } => {
                self.announced.resize(*index, Default::default());
                self.announced.push((name.clone(), String::new()));
            }
            Event::ToolArguments { index, text } => {
                self.announced.get_mut(*index).into_iter().for_each(|(_, sum)| sum.push_str(text));
            }
            _ => {}
        }
    }

    /// Matches each record to the index that its events had. The two can differ, as a call that a
    /// server repeats is announced twice and has one record.
    fn place(&mut self, records: &[CallRecord]) {
        if self.announced.len() <= records.len() {
            return;
        }
        let mut announced = self.announced.iter().enumerate();
        let find = |record: &CallRecord| {
            let own = Arguments::of(record.arguments());
            let found = announced
                .find(|(_, (name, text))| name == record.name() && Arguments::of(text) == own);
            found.map(|(index, _)| index)
        };
        self.indices = records.iter().map_while(find).collect();
    }

    fn announce(&self, events: &mut Option<VecDeque<Event>>, results: &Results, at: usize) {
        let (call, index) = (&results.records()[at], self.indices.get(at).copied().unwrap_or(at));
        if let Some(events) = events.as_mut().filter(|_| !call.is_waiting()) {
            events.push_back(Event::ToolResult { index, call: call.clone() });
        }
    }
}
