//! All that goes into one request body.

use std::borrow::Cow;

use super::model::Profile;
use super::{Protocol, body};
use crate::Error;
use crate::request::conversation::{
    Abilities, Ability, CallRecord, Conversation, History, Message, ModelTurn, Part,
};

pub(crate) struct Plan<'a> {
    pub(crate) conversation: &'a Conversation,
    /// The conversation's history, rewritten into what this API takes.
    pub(crate) history: History,
    pub(crate) host: Cow<'static, str>,
    pub(crate) abilities: Abilities,
    pub(crate) profile: &'static Profile,
    pub(crate) format: Option<Format>,
    /// The shape that the format describes.
    #[cfg_attr(not(feature = "decisions"), expect(dead_code))]
    pub(crate) enforced: Option<structout_core::shape::Link>,
    pub(crate) instructions: Option<String>,
    pub(crate) wants_logprobs: bool,
    pub(crate) tools: Vec<Tool<'a>>,
    pub(crate) is_streamed: bool,
}

/// A schema for the provider to enforce.
pub(crate) struct Format {
    pub(crate) name: &'static str,
    pub(crate) schema: Cow<'static, str>,
}

pub(crate) struct Tool<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: &'a str,
    pub(crate) schema: Cow<'static, str>,
    pub(crate) is_strict: bool,
}

/// A turn as the APIs count them.
pub(crate) enum Entry<'a> {
    User(&'a [Part]),
    /// A turn of the model's as this API sent it.
    Original(&'a str),
    /// A turn of the model's that is written from its text and calls. The text can be blank if it
    /// has calls.
    Model(&'a ModelTurn),
    /// The results of the calls in the turn before.
    Results(&'a [CallRecord]),
}

impl Plan<'_> {
    pub(crate) fn write(mut self, protocol: &dyn Protocol) -> Result<Vec<u8>, Error> {
        self.history = self.carried(protocol);
        self.check_tool_choice()?;
        protocol.check(&self)?;
        body::write(self.size_hint(), &self.conversation.fields, |body| {
            protocol.write_body(body, &self)
        })
    }

    pub(crate) fn can(&self, ability: Ability) -> bool {
        self.abilities.has(ability)
    }

    /// The paragraphs of the system text as one.
    pub(crate) fn system(&self) -> Option<Cow<'_, str>> {
        let given = self.history.system.iter().map(|part| part.as_str());
        given
            .chain(self.instructions.as_deref())
            .map(Cow::from)
            .reduce(|text, paragraph| text + "\n\n" + paragraph)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.history.messages.iter().flat_map(|message| {
            let said = match message {
                Message::User(parts) => Entry::User(parts),
                Message::Model(ModelTurn { original: Some(it), .. }) => Entry::Original(&it.json),
                Message::Model(turn) => Entry::Model(turn),
            };
            let results = (!message.calls().is_empty()).then(|| Entry::Results(message.calls()));
            [said].into_iter().chain(results)
        })
    }

    /// Estimates the size of the body in bytes, so that its buffer need not grow.
    fn size_hint(&self) -> usize {
        const MARKUP_PER_TEXT: usize = 96;
        let tools = self.tools.iter().flat_map(|tool| [tool.description, &tool.schema]);
        let texts = (self.conversation.texts().chain(tools).chain([&*self.conversation.model]))
            .chain(self.instructions.as_deref())
            .chain(self.format.as_ref().map(|format| &*format.schema));
        let escaped = |text: &str| text.len() + text.len() / 8 + MARKUP_PER_TEXT;
        texts.map(escaped).sum::<usize>() + self.conversation.fields.size_hint()
    }
}
