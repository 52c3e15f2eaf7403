use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Meaning, Part, Tokens};
use crate::providers::protocol::calls::unquoted;
use crate::providers::protocol::loose::{Count, is_error};
use crate::providers::protocol::stream::{
    Assembler, Event, Events, Flow, Lists, Members, append_lists, overlay, overlay_ending, raw,
    to_body, usage,
};

const REASON: &str = "finishReason";
const LOGPROBS: &str = "logprobsResult";

/// Puts a Gemini stream together. Each chunk is a response with the next parts, and no event marks
/// the end.
#[derive(Default)]
pub(super) struct GeminiStream {
    response: Members,
    candidate: Members,
    parts: Vec<Box<RawValue>>,
    logprobs: Lists,
    calls: usize,
    /// A finish reason has come, and no more of the answer has followed it.
    is_whole: bool,
}

#[derive(Default, Deserialize)]
struct Content {
    parts: Option<Vec<Box<RawValue>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

impl Assembler for GeminiStream {
    fn take(&mut self, json: &str, events: &mut Events) -> serde_json::Result<Flow> {
        let mut chunk = Members::new();
        overlay(&mut chunk, serde_json::from_str(json)?);
        if is_error(chunk.get("error").map(|json| &**json)) {
            return Ok(Flow::Failed(json.to_owned()));
        }
        let candidates = chunk
            .remove("candidates")
            .map(|json| Vec::<Members>::deserialize(&*json))
            .transpose()?;
        let is_first = |candidate: &Members| {
            candidate.get("index").is_none_or(|index| Count::of(index).or_zero() == 0)
        };
        for mut candidate in candidates.into_iter().flatten().filter(is_first) {
            let content = candidate
                .remove("content")
                .map(|json| Option::<Content>::deserialize(&*json))
                .transpose()?;
            for part in content.flatten().unwrap_or_default().parts.into_iter().flatten() {
                self.announce(Part::deserialize(&*part)?.meaning()?, events);
                self.parts.push(part);
            }
            if let Some(json) = candidate.get(LOGPROBS) {
                append_lists(&mut self.logprobs, json);
            }
            self.is_whole |= overlay_ending(&mut self.candidate, candidate, REASON, self.is_whole);
        }
        events.extend(chunk.get("usageMetadata").and_then(|json| usage::<Tokens>(json)));
        let feedback =
            chunk.get("promptFeedback").and_then(|json| Feedback::deserialize(&**json).ok());
        overlay(&mut self.response, chunk);
        Ok(if feedback.is_some_and(|feedback| feedback.block_reason.is_some()) {
            Flow::Ended
        } else if self.is_whole {
            Flow::Whole
        } else {
            Flow::Open
        })
    }

    fn body(&mut self) -> Vec<u8> {
        if self.candidate.contains_key(REASON) {
            self.candidate.insert(
                "content".into(),
                raw(&Members::from([("parts".into(), raw(&self.parts))])),
            );
            if !self.logprobs.is_empty() {
                self.candidate.insert(LOGPROBS.into(), raw(&self.logprobs));
            }
            self.response.insert("candidates".into(), raw(&[&self.candidate]));
        }
        to_body(&self.response)
    }
}

impl GeminiStream {
    fn announce(&mut self, meaning: Meaning<'_>, events: &mut Events) {
        match meaning {
            Meaning::FunctionCall(call) => {
                let index = self.calls;
                self.calls = index + 1;
                self.is_whole = false;
                events.push(Event::ToolCall {
                    index,
                    name: call.name.map(|name| name.0.into_owned()).unwrap_or_default(),
                });
                events.extend(
                    call.args.map(|json| Event::ToolArguments {
                        index,
                        text: unquoted(json).into_owned(),
                    }),
                );
            }
            Meaning::HostedResult => events.push(Event::Restart),
            Meaning::Answer(text) => {
                self.is_whole &= text.is_empty();
                events.push(Event::Text(text.0.into_owned()));
            }
            Meaning::Other => events.end_passage(),
        }
    }
}
