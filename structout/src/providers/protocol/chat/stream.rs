use serde::Deserialize;
use serde_json::value::RawValue;

use super::stream_calls::Calls;
use super::stream_content::Content;
use super::stream_reasoning::Reasoning;
use super::{is_early, is_reason};
use crate::providers::protocol::loose::{Count, Loose, Words, is_error};
use crate::providers::protocol::openai::Tokens;
use crate::providers::protocol::stream::{
    Assembler, Event, Events, Flow, Lists, Members, append_lists, overlay, raw, to_body, usage,
};

#[derive(Default)]
pub(super) struct ChatStream {
    /// Whether a stream with no finish reason counts as cut off. Some compatible servers never give
    /// one.
    needs_reason: bool,
    /// The top-level members of the first chunk and of those with usage, such as a gateway's cost.
    response: Members,
    logprobs: Lists,
    model: Option<String>,
    usage: Option<Box<RawValue>>,
    finish_reason: Option<String>,
    native_finish_reason: Option<String>,
    /// A finish reason has come, and no more of the answer has followed it.
    is_whole: bool,
    has_output: bool,
    content: Content,
    refusal: Option<String>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Reasoning,
    calls: Calls,
}

#[derive(Deserialize)]
struct Chunk<'a> {
    model: Loose<String>,
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    index: Count,
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    message: Option<&'a RawValue>,
    logprobs: Option<&'a RawValue>,
    finish_reason: Loose<String>,
    native_finish_reason: Loose<String>,
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    refusal: Words,
    reasoning: Words,
    reasoning_content: Words,
    reasoning_details: Loose<Vec<Members>>,
    tool_calls: Option<Vec<Members>>,
}

impl Assembler for ChatStream {
    fn take(&mut self, json: &str, events: &mut Events) -> serde_json::Result<Flow> {
        if json.trim() == "[DONE]" {
            let is_cut = self.needs_reason && self.finish_reason.is_none();
            return Ok(if is_cut { Flow::Cut } else { Flow::Ended });
        }
        let chunk: Chunk<'_> = serde_json::from_str(json)?;
        self.model = chunk.model.0.filter(|model| !model.is_empty()).or(self.model.take());
        if self.response.is_empty()
            || chunk.usage.is_some()
            || chunk.choices.as_ref().is_none_or(Vec::is_empty)
        {
            overlay(&mut self.response, serde_json::from_str(json).unwrap_or_default());
        }
        if let Some(event) = chunk.usage.and_then(usage::<Tokens>) {
            events.push(event);
            self.usage = chunk.usage.map(RawValue::to_owned);
        }
        if is_error(chunk.error) {
            return Ok(Flow::Failed(json.to_owned()));
        }
        for choice in chunk.choices.into_iter().flatten().filter(|one| one.index.or_zero() == 0) {
            if is_error(choice.error) {
                return Ok(Flow::Failed(json.to_owned()));
            }
            if let Some(json) = choice.logprobs {
                append_lists(&mut self.logprobs, json);
            }
            self.add(choice.delta.unwrap_or_default(), events)?;
            if let Some(reason) = choice.finish_reason.0.filter(|reason| is_reason(reason)) {
                // A server that cannot stream sends its whole response as one chunk.
                if let Some(message) = choice.message.filter(|_| !self.has_output) {
                    self.add(Delta::deserialize(message)?, events)?;
                }
                // A gateway may close every stream with `stop`, which does not undo a cut-off.
                if !(self.is_whole && self.finish_reason.as_deref().is_some_and(is_early)) {
                    self.finish_reason = Some(reason);
                }
                self.is_whole = true;
            }
            self.native_finish_reason =
                choice.native_finish_reason.0.or(self.native_finish_reason.take());
        }
        Ok(if self.is_whole { Flow::Whole } else { Flow::Open })
    }

    fn body(&mut self) -> Vec<u8> {
        let message = Members::from([
            ("content".into(), self.content.take()),
            ("refusal".into(), raw(&self.refusal)),
            ("reasoning".into(), raw(&self.reasoning)),
            ("reasoning_content".into(), raw(&self.reasoning_content)),
            ("reasoning_details".into(), raw(&self.reasoning_details.take())),
            ("tool_calls".into(), raw(&self.calls.take())),
        ]);
        let choice = Members::from([
            ("message".into(), raw(&message)),
            ("logprobs".into(), raw(&Some(&self.logprobs).filter(|lists| !lists.is_empty()))),
            ("finish_reason".into(), raw(&self.finish_reason)),
            ("native_finish_reason".into(), raw(&self.native_finish_reason)),
        ]);
        self.response.remove("object");
        self.response.extend([
            ("model".into(), raw(&self.model)),
            ("usage".into(), raw(&self.usage)),
            ("choices".into(), raw(&[choice])),
        ]);
        to_body(&self.response)
    }
}

impl ChatStream {
    pub(crate) fn new(needs_reason: bool) -> Self {
        Self { needs_reason, ..Self::default() }
    }

    fn add(&mut self, delta: Delta<'_>, events: &mut Events) -> serde_json::Result<()> {
        for (sum, more) in [
            (&mut self.refusal, &delta.refusal),
            (&mut self.reasoning, &delta.reasoning),
            (&mut self.reasoning_content, &delta.reasoning_content),
        ] {
            if let Some(more) = &more.0 {
                sum.get_or_insert_default().push_str(more);
            }
        }
        for detail in delta.reasoning_details.0.into_iter().flatten() {
            self.reasoning_details.add(detail);
        }
        if let Some(content) = delta.content {
            if !matches!(content.get(), "\"\"" | "[]") {
                self.is_whole = false;
                self.has_output = true;
            }
            self.content.add(content, events)?;
        }
        events.extend(delta.refusal.0.map(Event::Refusal));
        for call in delta.tool_calls.into_iter().flatten() {
            self.is_whole = false;
            self.has_output = true;
            self.calls.add(call, events)?;
        }
        Ok(())
    }
}
