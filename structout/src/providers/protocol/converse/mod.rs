//! Amazon Bedrock's Converse API.

mod frames;
#[cfg(any(feature = "blocking", feature = "client"))]
mod script;
mod stream;
mod turns;
mod write;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Protocol, messages};
use crate::providers::protocol::body::{self, Object};
use crate::providers::protocol::calls::{self, RawCall};
use crate::providers::protocol::completion::{self, Completion, Stop, Text};
use crate::providers::protocol::loose::{Count, Loose};
use crate::providers::protocol::model::{ConverseStyle, Profile, Temperature};
use crate::providers::protocol::plan::Format;
use crate::providers::protocol::plan::{Entry, Plan};
use crate::providers::protocol::stream::{Assembler, Framing};
use crate::request::conversation::{File, ModelTurn, ToolChoice};
use crate::{Error, Usage};

pub(crate) struct Converse;

/// The `type` of a call that Bedrock runs itself.
const HOSTED_CALL: &str = "server_tool_use";

impl Protocol for Converse {
    fn name(&self) -> &'static str {
        "converse"
    }

    /// Claude refuses the ids that some other models on Bedrock give, such as `functions.find:0`.
    fn takes_back(&self, turn: &ModelTurn, _: &str, plan: &Plan<'_>) -> bool {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        plan.profile.converse_style != ConverseStyle::Claude
            || turn.calls.iter().all(|call| call.id.bytes().all(is_allowed))
    }

    fn takes_earlier_calls(&self, plan: &Plan<'_>) -> bool {
        offers_tools(plan)
    }

    fn takes_in_result(&self, file: &File, profile: &Profile) -> bool {
        match profile.converse_style {
            ConverseStyle::Claude => true,
            ConverseStyle::Nova => !file.is_pdf(),
            ConverseStyle::Plain => false,
        }
    }

    fn check(&self, plan: &Plan<'_>) -> Result<(), Error> {
        // Converse has no portable way to turn reasoning off.
        if plan.conversation.temperature.is_some() && plan.profile.temperature != Temperature::Taken
        {
            return Err(plan.no_temperature());
        }
        messages::settings::check(plan, &["additionalModelRequestFields", "thinking"])?;
        let files = || plan.history.attachments();
        let is_broken =
            |entry| matches!(entry, Entry::Original(it) if Message::blocks(it).is_none());
        let (problem, next_step) = if files().any(File::is_url) {
            ("the Converse API does not fetch an attachment's URL", "attach its bytes")
        } else if files().any(messages::is_unreadable) {
            ("the Converse API takes only JPEG, PNG, GIF and WebP images", "convert the image")
        } else if plan.entries().any(is_broken) {
            ("a turn in the history is not a Converse message", "use the history as it was saved")
        } else {
            return messages::check_breakpoints(plan);
        };
        Err(Error::bad_request(problem, next_step))
    }

    fn write_body(&self, body: &mut Object<'_>, plan: &Plan<'_>) {
        write::body(body, plan);
    }

    fn write_format(&self, object: &mut Object<'_>, format: &Format) {
        object.plain("type", &["json_schema"]);
        object.object("structure", |structure| {
            structure.object("jsonSchema", |definition| {
                definition.value("name", format.name);
                // Unlike a tool's schema, this one goes as a string.
                definition.text("schema", &format.schema);
            });
        });
    }

    fn framing(&self) -> Box<dyn Framing> {
        Box::<frames::Frames>::default()
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::ConverseStream>::default()
    }

    #[cfg(any(feature = "blocking", feature = "client"))]
    fn script(&self) -> &'static super::script::Writer {
        &script::WRITER
    }

    fn echo(&self, body: &str, calls: &[RawCall<'_>]) -> Option<String> {
        let response: Response<'_, &RawValue> = serde_json::from_str(body).ok()?;
        let mut echoed = Vec::new();
        let mut places = 0..;
        for json in response.output?.message?.content {
            let block = Block::deserialize(json).ok()?;
            if block.tool_use.is_some_and(|call| !call.is_hosted()) {
                let Some(call) = calls::at(calls, places.next()?) else { continue };
                let name = calls::echoed_name(&call.name);
                let input = calls::echoed_arguments(&call.arguments);
                let block = body::fragment(|block| write::call(block, &call.id, &name, input));
                echoed.push(block.get().to_owned());
            } else if block.text.is_none_or(|text| !text.trim().is_empty()) {
                // The API can send a text block that is blank, and refuses to take one back.
                echoed.push(json.get().to_owned());
            }
        }
        Some(format!(r#"{{"role":"assistant","content":[{}]}}"#, echoed.join(",")))
    }

    fn read_body<'a>(&self, body: &'a str) -> serde_json::Result<Completion<'a>> {
        let response: Response<'a, Block<'a>> = serde_json::from_str(body)?;
        let mut completion = Completion {
            stop: response.stop_reason.as_deref().map_or(Stop::Failed, stop),
            stop_reason: response.stop_reason,
            usage: response.usage.0.map(Usage::from),
            ..Completion::default()
        };
        let message = response.output.and_then(|output| output.message);
        for block in message.into_iter().flat_map(|message| message.content) {
            completion.end_passage();
            completion.push_text(block.text);
            for cited in block.citations_content.into_iter().flat_map(|it| it.content).flatten() {
                completion.push_text(cited.text);
            }
            if let Some(call) = block.tool_use.filter(|call| !call.is_hosted()) {
                completion.push_call(call.tool_use_id, call.name.0, call.input);
            }
            if block.tool_result.is_some() {
                completion.restart_text();
            }
        }
        if matches!(completion.stop, Stop::Early(completion::REFUSED)) {
            completion.refusal =
                (!completion.text.is_empty()).then(|| Text(completion.text.clone()));
            completion.stop_details = response.trace;
        }
        Ok(completion)
    }
}

/// Whether the request lists its tools. The API cannot forbid calls, so with `ToolChoice::None` the
/// tools are left out.
fn offers_tools(plan: &Plan<'_>) -> bool {
    !plan.tools.is_empty() && plan.conversation.tool_choice != ToolChoice::None
}

fn stop(reason: &str) -> Stop {
    match reason {
        "guardrail_intervened" | "content_filtered" => Stop::Early(completion::REFUSED),
        "malformed_model_output" | "malformed_tool_use" => Stop::Early(completion::DISCARDED),
        // The other reasons have the names that Anthropic gives them.
        _ => messages::stop(reason).unwrap_or(Stop::Early(completion::UNKNOWN)),
    }
}

/// A response whose content blocks are `B`: either parsed, or raw JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a, B: Deserialize<'de>"))]
struct Response<'a, B> {
    output: Option<Output<B>>,
    stop_reason: Option<Text<'a>>,
    usage: Loose<Tokens>,
    /// What a guardrail found, if the request asked for that.
    trace: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Output<B> {
    message: Option<Message<B>>,
}

#[derive(Deserialize)]
struct Message<B> {
    #[serde(default = "Vec::new")]
    content: Vec<B>,
}

impl<'a> Message<&'a RawValue> {
    /// The blocks of a turn that `echo` wrote.
    fn blocks(json: &'a str) -> Option<Vec<&'a RawValue>> {
        let message: Self = serde_json::from_str(json).ok()?;
        Some(message.content).filter(|blocks| !blocks.is_empty())
    }
}

/// A block has one member, whose key is its kind.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    text: Option<Text<'a>>,
    citations_content: Option<Cited<'a>>,
    tool_use: Option<ToolUse<'a>>,
    tool_result: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Cited<'a> {
    #[serde(borrow)]
    content: Option<Vec<Passage<'a>>>,
}

#[derive(Deserialize)]
struct Passage<'a> {
    #[serde(borrow)]
    text: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ToolUse<'a> {
    tool_use_id: Option<&'a RawValue>,
    name: Loose<Text<'a>>,
    input: Option<&'a RawValue>,
    r#type: Loose<Text<'a>>,
}

impl ToolUse<'_> {
    fn is_hosted(&self) -> bool {
        self.r#type.0.as_deref() == Some(HOSTED_CALL)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    input_tokens: Count,
    output_tokens: Count,
    cache_read_input_tokens: Count,
    cache_write_input_tokens: Count,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let read = tokens.cache_read_input_tokens.or_zero();
        let written = tokens.cache_write_input_tokens.or_zero();
        Usage {
            // Bedrock counts cached tokens apart from `inputTokens`.
            input_tokens: tokens
                .input_tokens
                .or_zero()
                .saturating_add(read)
                .saturating_add(written),
            output_tokens: tokens.output_tokens.or_zero(),
            cache_read_tokens: read,
            cache_write_tokens: written,
            reasoning_tokens: 0,
        }
    }
}
