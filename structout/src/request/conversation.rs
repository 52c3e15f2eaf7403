use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::value::RawValue;

use super::{Attachment, Cache, Content, Extra, Fields, Message, Part, Paused};
use crate::request::mode::Asking;
use crate::request::tools::ToolChoice;
use crate::shape::rule::Choices;
use crate::{Choice, Error, ErrorKind};

/// A request without its output type, so that the code behind it is compiled once.
#[derive(Clone, Default)]
pub struct Conversation {
    pub(crate) model: String,
    pub(crate) system: Vec<Part>,
    pub(crate) messages: Vec<Message>,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) fields: Fields,
    pub(crate) headers: HeaderMap,
    pub(crate) choices: Choices,
    pub(crate) tool_choice: ToolChoice,
    /// How to ask if the schema is refused as too complex, or the server takes none.
    pub(crate) fallback: Option<Ask>,
    pub(crate) has_fallen_back: bool,
    /// What the server has refused, and would refuse again.
    pub(crate) refused: Vec<Extra>,
    /// The model's turn so far, which the response goes on with. Any new turn ends it.
    pub(crate) paused: Option<Paused>,
    pub(super) system_came_last: bool,
    pub(super) first_mistake: Option<String>,
}

type Ask = fn(&Choices) -> Result<Asking, Error>;

impl Conversation {
    pub(super) fn new(model: String) -> Self {
        Self { model, ..Self::default() }
    }

    pub(super) fn push_system(&mut self, text: String) {
        if !text.trim_start().is_empty() {
            self.system.push(Part::text(text));
            self.system_came_last = true;
        }
    }

    pub(super) fn push(&mut self, message: Message) {
        (self.system_came_last, self.paused) = (false, None);
        self.messages.push(message);
    }

    pub(super) fn push_user(&mut self, part: Part) {
        (self.system_came_last, self.paused) = (false, None);
        match self.messages.last_mut() {
            Some(Message::User(parts)) => parts.push(part),
            _ => self.push(Message::User(vec![part])),
        }
    }

    pub(super) fn attach(&mut self, attachment: Attachment) {
        if let Some(mistake) = attachment.mistake() {
            self.note_mistake(mistake.to_owned());
        }
        self.push_user(Part { content: Content::Attachment(attachment), cache: None });
    }

    pub(super) fn mark_cache(&mut self, lifetime: Cache) {
        let last = match self.messages.last_mut() {
            _ if self.system_came_last => self.system.last_mut().map(|part| &mut part.cache),
            Some(Message::User(parts)) => parts.last_mut().map(|part| &mut part.cache),
            Some(Message::Assistant(part)) => Some(&mut part.cache),
            Some(Message::Results(records)) => records.last_mut().map(|record| &mut record.cache),
            _ => None,
        };
        match last {
            Some(cache) => *cache = Some(lifetime),
            None => self
                .note_mistake("a cache breakpoint follows nothing that can be cached".to_owned()),
        }
    }

    /// The cache breakpoints, in the order in which a model reads them.
    pub(crate) fn breakpoints(&self) -> impl Iterator<Item = Cache> {
        let in_turns = self.messages.iter().flat_map(|message| {
            message
                .parts()
                .iter()
                .map(|part| part.cache)
                .chain(message.records().iter().map(|record| record.cache))
        });
        self.system.iter().map(|part| part.cache).chain(in_turns).flatten()
    }

    pub(super) fn set_field(&mut self, name: &str, json: Box<RawValue>) {
        if name.split('.').any(str::is_empty) {
            return self.note_mistake(format!("the field name `{name}` has an empty part"));
        }
        self.fields.set(name, json);
    }

    pub(super) fn set_header(&mut self, name: Option<HeaderName>, value: Option<HeaderValue>) {
        let Some(name) = name else {
            return self.note_mistake("a header's name is not valid in HTTP".to_owned());
        };
        let Some(mut value) = value else {
            return self.note_mistake(format!("the value of header `{name}` is not valid in HTTP"));
        };
        value.set_sensitive(true);
        self.headers.insert(name, value);
    }

    pub(super) fn note_mistake(&mut self, mistake: String) {
        self.first_mistake.get_or_insert(mistake);
    }

    /// Finds what no provider would answer, before anything is sent.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let (problem, next_step) = if let Some(mistake) = &self.first_mistake {
            return Err(Error::new(ErrorKind::BadRequest, mistake.clone(), "correct that call"));
        } else if self.model.trim().is_empty() {
            ("the model's name is empty", "give one to Request::new")
        } else if self.model.contains(char::is_control) {
            ("the model's name holds a control character", "check it for a line break")
        } else if self.max_tokens == Some(0) {
            ("max_tokens is 0", "leave room for the answer")
        } else if self.messages.is_empty() {
            ("the request has no turns", "add one with .user(…)")
        } else if matches!(self.messages.last(), Some(Message::Assistant(_) | Message::Echo(_))) {
            (
                "the request ends on an assistant turn, and a schema rules out a prefill",
                "end it with .user(…)",
            )
        } else if self.parts().any(|part| part.as_str().trim_start().is_empty()) {
            ("a turn's text is blank", "give it text or leave it out")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::BadRequest, problem, next_step))
    }

    /// About how many bytes the conversation takes as JSON.
    pub(crate) fn size_hint(&self) -> usize {
        const MARKUP_PER_TEXT: usize = 64;
        let echoes = self.messages.iter().filter_map(|message| match message {
            Message::Echo(echo) => Some(&*echo.json),
            _ => None,
        });
        let texts = self.parts().map(Part::as_str).chain(echoes).chain([&*self.model]);
        let escaped = |text: &str| text.len() + text.len() / 8 + MARKUP_PER_TEXT;
        texts.map(escaped).sum::<usize>() + self.fields.size_hint()
    }

    /// The system text and then the turns, in the order in which a model reads them.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.system.iter().chain(self.messages.iter().flat_map(Message::parts))
    }

    pub(crate) fn choice_lists(&self) -> impl Iterator<Item = &[Choice]> {
        self.choices.lists()
    }

    pub(crate) fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.parts().filter_map(|part| match &part.content {
            Content::Attachment(attachment) => Some(attachment),
            Content::Text(_) => None,
        })
    }
}
