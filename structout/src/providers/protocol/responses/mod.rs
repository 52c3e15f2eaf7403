//! OpenAI's Responses API.

#[cfg(any(feature = "blocking", feature = "client"))]
mod script;
mod stream;
mod write;

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Protocol;
use super::openai::{self, Tokens};
use crate::providers::protocol::body::Object;
use crate::providers::protocol::calls::{self, RawCall, quoted, unquoted, with_members};
use crate::providers::protocol::completion::{self, Cause, Completion, Stop, Text};
use crate::providers::protocol::failure;
use crate::providers::protocol::loose::{Loose, is_error};
use crate::providers::protocol::model::Profile;
use crate::providers::protocol::openai::EffortSetting;
use crate::providers::protocol::plan::Format;
use crate::providers::protocol::plan::Plan;
use crate::providers::protocol::stream::Assembler;
use crate::request::conversation::Abilities;
use crate::{Error, ErrorKind, Usage};

pub(crate) struct Responses;

impl Protocol for Responses {
    fn name(&self) -> &'static str {
        "responses"
    }

    fn has_probabilities(&self) -> bool {
        true
    }

    fn model_lacks(&self, profile: &Profile) -> Abilities {
        openai::model_lacks(profile)
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        plan.check_effort()?;
        plan.check_temperature(openai::HIGHEST_TEMPERATURE)?;
        effort(plan).check()
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        write::body(self, body, plan);
    }

    fn write_format(&self, object: &mut Object<'_>, format: &Format) {
        object.json("type", r#""json_schema""#);
        openai::write_strict_schema(object, format);
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::ResponsesStream>::default()
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    fn script(&self) -> &'static super::script::Writer {
        &script::WRITER
    }

    fn echo(&self, body: &str, calls: &[RawCall<'_>]) -> Option<String> {
        #[derive(Deserialize)]
        struct Turn<'a> {
            #[serde(borrow)]
            output: Vec<&'a RawValue>,
            store: Loose<bool>,
        }
        let turn: Turn<'_> = serde_json::from_str(body).ok()?;
        let heads = turn.output.iter().map(|json| Item::deserialize(*json).ok());
        let heads: Vec<_> = heads.collect::<Option<_>>()?;
        // The server refuses a reasoning item that is only an id which it has not stored. Once that
        // item is dropped, it refuses the ids of the other items too.
        let is_lost = |item: &Item<'_>| turn.store.0 == Some(false) && item.is_bare_reasoning();
        let drops_ids = heads.iter().any(is_lost);
        let mut items = Vec::new();
        let mut places = 0..;
        for (item, json) in heads.iter().zip(&turn.output).filter(|(item, _)| !is_lost(item)) {
            let is_named_by_id = item.kind() != "message" && !is_own_call(item.kind());
            let json = if drops_ids && !is_named_by_id {
                without_id(json)?
            } else {
                json.get().to_owned()
            };
            if !is_own_call(item.kind()) {
                items.push(json);
            } else if let Some(call) = calls::at(calls, places.next()?) {
                let id = quoted(&call.id);
                let name = quoted(&calls::echoed_name(&call.name));
                let arguments = quoted(calls::echoed_arguments(&call.arguments));
                let mut members = vec![("call_id", &*id), ("name", &name)];
                members
                    .extend((item.kind() == "function_call").then_some(("arguments", &*arguments)));
                items.push(with_members(&json, &members)?);
            }
        }
        Some(items.join(","))
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a> = serde_json::from_str(body)?;
        let mut completion = Completion {
            stop_details: response.incomplete_details,
            usage: response.usage.0.map(Usage::from),
            model: response.model.0,
            ..Completion::default()
        };
        let mut cut_off = false;
        let mut refused = false;
        for item in response.output.into_iter().flatten() {
            match item.kind() {
                "message" => refused |= read_message(&item, &mut completion)?,
                kind if is_own_call(kind) => {
                    cut_off |= item.status.0.as_deref() == Some("incomplete");
                    completion.push_call(item.call_id, item.name.0, item.arguments);
                }
                kind if is_hosted_call(kind) => completion.restart_text(),
                _ => {}
            }
        }
        let details = response.incomplete_details.map(Incomplete::deserialize);
        let reason = details.and_then(|details| details.ok()?.reason);
        completion.stop = match response.status.as_deref() {
            _ if is_error(response.error) => Stop::Failed,
            // A refusal has the status `completed`.
            _ if refused => Stop::Early(completion::REFUSED),
            Some("completed") if cut_off => Stop::Early(completion::TOKEN_LIMIT),
            status => status.map_or(Stop::Failed, |status| stop(status, reason.as_deref())),
        };
        completion.stop_reason = reason.or(response.status);
        Ok(completion)
    }
}

fn without_id(item: &RawValue) -> Option<String> {
    let mut members = BTreeMap::<String, &RawValue>::deserialize(item).ok()?;
    members.remove("id");
    serde_json::to_string(&members).ok()
}

fn effort<'a>(plan: &'a Plan<'_>) -> EffortSetting<'a> {
    EffortSetting::new(plan, &["reasoning", "effort"])
}

pub(crate) fn is_own_call(item_type: &str) -> bool {
    matches!(item_type, "function_call" | "custom_tool_call")
}

pub(crate) fn is_hosted_call(item_type: &str) -> bool {
    item_type.ends_with("_call") && !is_own_call(item_type)
}

/// Adds a message's share of the answer, and tells whether it refuses.
fn read_message<'a>(
    message: &Item<'a>,
    completion: &mut Completion<'a>,
) -> serde_json::Result<bool> {
    let mut refuses = false;
    for part in message.parts()? {
        completion.end_passage();
        match part.r#type.0.as_deref() {
            Some("output_text" | "text") if message.is_answer() => {
                completion.push_text(part.text.map(Text::deserialize).transpose()?);
                completion.logprobs.extend(part.logprobs);
            }
            Some("output_text") => completion.comment(&part.text.map(unquoted).unwrap_or_default()),
            Some("refusal") => (refuses, completion.refusal) = (true, part.refusal.0),
            _ => {}
        }
    }
    Ok(refuses)
}

fn stop(status: &str, reason: Option<&str>) -> Stop {
    Stop::Early(match (status, reason) {
        ("completed", _) => return Stop::Finished,
        ("incomplete", Some("max_output_tokens")) => completion::TOKEN_LIMIT,
        ("incomplete", Some("content_filter")) => completion::REFUSED,
        ("incomplete" | "cancelled", _) => completion::INTERRUPTED,
        ("failed", _) => failure::SERVER,
        ("queued" | "in_progress", _) => Cause(
            ErrorKind::Protocol,
            "the response is still being written",
            "fetch it when it is done, or leave out `background`",
        ),
        _ => completion::UNKNOWN,
    })
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Response<'a> {
    model: Loose<Text<'a>>,
    status: Option<Text<'a>>,
    incomplete_details: Option<&'a RawValue>,
    output: Option<Vec<Item<'a>>>,
    usage: Loose<Tokens>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Incomplete<'a> {
    #[serde(borrow)]
    reason: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(crate) struct Item<'a> {
    r#type: Loose<Text<'a>>,
    pub(crate) id: Loose<String>,
    phase: Loose<Text<'a>>,
    status: Loose<Text<'a>>,
    call_id: Option<&'a RawValue>,
    name: Loose<Text<'a>>,
    arguments: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    encrypted_content: Option<&'a RawValue>,
}

impl<'a> Item<'a> {
    pub(crate) fn kind(&self) -> &str {
        self.r#type.0.as_deref().unwrap_or_default()
    }

    pub(crate) fn name(&self) -> &str {
        self.name.0.as_deref().unwrap_or_default()
    }

    /// Whether a message is part of the answer. One in any other phase is commentary.
    pub(crate) fn is_answer(&self) -> bool {
        matches!(self.phase.0.as_deref(), None | Some("" | "final_answer"))
    }

    /// Whether the item is a call with arguments, or a message with text.
    pub(crate) fn says_something(&self) -> bool {
        let is_filled =
            |json: Option<&RawValue>| json.is_some_and(|json| !unquoted(json).is_empty());
        let has_text = |part: &Part<'_>| is_filled(part.text) || part.refusal.0.is_some();
        match self.kind() {
            "message" => self.parts().is_ok_and(|parts| parts.iter().any(has_text)),
            kind => is_own_call(kind) && is_filled(self.arguments),
        }
    }

    fn has_logprobs(&self) -> bool {
        let is_filled =
            |part: &Part<'_>| part.logprobs.is_some_and(|json| json.get().contains('{'));
        self.parts().is_ok_and(|parts| parts.iter().any(is_filled))
    }

    fn is_bare_reasoning(&self) -> bool {
        self.kind() == "reasoning"
            && self.encrypted_content.is_none()
            && self.parts().is_ok_and(|parts| parts.is_empty())
    }

    fn parts(&self) -> serde_json::Result<Vec<Part<'a>>> {
        match self.content {
            // Some servers give the content as a plain string, as a request may.
            text @ Some(json) if json.get().starts_with('"') => Ok(vec![Part {
                r#type: Loose(Some(Text("text".into()))),
                text,
                logprobs: None,
                refusal: Loose(None),
            }]),
            content => content.map_or(Ok(Vec::new()), Vec::deserialize),
        }
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    r#type: Loose<Text<'a>>,
    text: Option<&'a RawValue>,
    logprobs: Option<&'a RawValue>,
    refusal: Loose<Text<'a>>,
}
