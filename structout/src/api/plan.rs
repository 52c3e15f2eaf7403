//! All that goes into one request body. It knows no Rust type, so what writes it is compiled once.

use std::borrow::Cow;

use super::Endpoint;
use crate::request::mode::{Asking, Format};
use crate::request::tools::{Definition, ToolChoice};
use crate::request::{Conversation, Extra};
use crate::{Error, ErrorKind};

pub(crate) struct Plan<'a> {
    endpoint: &'a Endpoint,
    pub(crate) conversation: &'a Conversation,
    pub(crate) format: Option<Format>,
    pub(crate) instructions: Option<String>,
    pub(crate) tools: Vec<Tool>,
    pub(crate) is_streamed: bool,
}

pub(crate) struct Tool {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) schema: Cow<'static, str>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        endpoint: &'a Endpoint,
        conversation: &'a Conversation,
        asking: Result<Asking, Error>,
        tools: Vec<Definition>,
        is_streamed: bool,
    ) -> Result<Self, Error> {
        let Asking { format, instructions } = asking?;
        let is_offered = match &conversation.tool_choice {
            ToolChoice::Named(name) => tools.iter().any(|tool| tool.name == name),
            _ => true,
        };
        if !is_offered {
            return Err(Error::new(
                ErrorKind::BadRequest,
                "the tool choice names none of the tools",
                "use one of Tools::NAMES",
            ));
        }
        let tools = tools.into_iter().map(|Definition { name, description, parameters }| {
            Ok(Tool { name, description, schema: parameters.fill(&conversation.choices)? })
        });
        Ok(Self {
            endpoint,
            conversation,
            format,
            instructions,
            is_streamed,
            tools: tools.collect::<Result<_, Error>>()?,
        })
    }

    pub(crate) fn may_add(&self, extra: Extra) -> bool {
        self.endpoint.takes(extra, self.conversation)
    }

    /// The paragraphs of the system text as one.
    pub(crate) fn system(&self) -> Option<Cow<'_, str>> {
        let given = self.conversation.system.iter().map(|part| part.as_str());
        given
            .chain(self.instructions.as_deref())
            .map(Cow::from)
            .reduce(|text, paragraph| text + "\n\n" + paragraph)
    }

    /// About how many bytes it takes as JSON.
    pub(crate) fn size_hint(&self) -> usize {
        const ENVELOPE: usize = 256;
        let instructions = self.instructions.as_ref().map_or(0, |text| text.len() + text.len() / 4);
        let tools: usize = self
            .tools
            .iter()
            .map(|tool| ENVELOPE + tool.description.len() + tool.schema.len())
            .sum();
        let format = self.format.as_ref().map_or(0, |format| format.schema.len());
        ENVELOPE + self.conversation.size_hint() + format + instructions + tools
    }
}
