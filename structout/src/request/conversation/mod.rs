//! A conversation in no provider's format, and with no Rust type for its answer.

mod ability;
mod attachment;
mod call;
#[cfg(feature = "quote")]
mod document;
mod draft;
mod effort;
mod fields;
mod history;
mod hooks;
mod message;
#[cfg(feature = "quote")]
mod presence;
mod recovery;
mod resume;
mod stored;
mod usage;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use http::{Extensions, HeaderMap, HeaderName, HeaderValue};
use serde_json::value::RawValue;

pub use self::ability::Ability;
pub(crate) use self::ability::{Abilities, Refused};
pub use self::attachment::Attachment;
pub(crate) use self::attachment::{File, Source};
pub(crate) use self::call::Outcome;
pub use self::call::{CallRecord, ToolChoice};
#[cfg(feature = "excerpt")]
pub(crate) use self::document::frame;
pub(crate) use self::draft::{Draft, Place};
pub use self::effort::Effort;
pub(crate) use self::fields::{Field, Fields};
pub use self::history::History;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) use self::hooks::{Saver, Saving};
pub use self::message::Cache;
pub(crate) use self::message::{Content, Message, ModelTurn, Original, Part, Paused};
pub(crate) use self::recovery::Recovery;
pub use self::usage::Usage;
use crate::Error;
use crate::read::{Checks, Choices, Context, Given, Markers, Sources, Untyped};
use crate::write::Examples;
use structout_core::shape::Link;

#[derive(Clone, Default)]
pub struct Conversation {
    pub(crate) model: String,
    pub(crate) history: History,
    pub(crate) max_tokens: Option<u32>,
    pub(crate) effort: Option<Effort>,
    pub(crate) temperature: Option<f64>,
    pub(crate) fields: Fields,
    pub(crate) headers: HeaderMap,
    pub(crate) choices: Choices,
    pub(crate) sources: Sources,
    pub(crate) checks: Checks,
    pub(crate) hooks: hooks::Hooks,
    pub(crate) examples: Examples,
    #[cfg(feature = "dynamic")]
    pub(crate) dynamic_output: Option<Arc<crate::dynamic::Wanted>>,
    #[cfg(feature = "dynamic")]
    pub(crate) dynamic_tools: Arc<[crate::dynamic::DynamicTool]>,
    /// What is asked for in place of the output, if the request is about a part of a document.
    #[cfg(feature = "excerpt")]
    pub(crate) excerpt: Option<Arc<crate::request::excerpt::Forms>>,
    #[cfg(feature = "confidence")]
    pub(crate) sureness: crate::request::confidence::Sureness,
    #[cfg(feature = "tree")]
    pub(crate) wants_tree: bool,
    /// What each HTTP request is given for its transport. The wrapper keeps `Request` unwind safe.
    pub(crate) extensions: Option<Arc<AssertUnwindSafe<Extensions>>>,
    pub(crate) tool_choice: ToolChoice,
    pub(crate) refused: Refused,
    /// The model's turn that the provider paused, and that the next response continues. Adding any
    /// new turn clears it.
    pub(crate) paused: Option<Paused>,
    /// The invalid answer that the next response is asked to mend. Adding any new turn clears it.
    pub(crate) draft: Option<Arc<Draft>>,
    /// The release with version 1 of the stored formats sent the request.
    pub(crate) was_sent_by_version_1: bool,
    system_came_last: bool,
    has_inherited_system: bool,
    inherited_breakpoints: resume::Inherited,
    /// The history that was given to `resume`, without what has been added since.
    pub(crate) resumed: Option<History>,
    pub(crate) first_mistake: Option<String>,
}

impl Conversation {
    pub(crate) fn new(model: String) -> Self {
        Self { model, ..Self::default() }
    }

    /// The output, if its schema came at run time.
    pub(crate) fn untyped(&self) -> Option<Arc<dyn Untyped>> {
        #[cfg(feature = "dynamic")]
        if let Some(output) = self.dynamic_output.clone() {
            return Some(output);
        }
        None
    }

    /// The shape of a run-time schema if there is one, and else `derived`.
    pub(crate) fn shape_or(&self, derived: Option<Link>) -> Option<Link> {
        self.untyped().map(|output| output.link()).or(derived)
    }

    /// The context in which the answer and the tools' arguments are read.
    pub(crate) fn context(&self) -> Context<'_> {
        let context = Context::strict(&self.choices).quoting(&self.sources).marked(self.markers());
        #[cfg(feature = "tree")]
        if self.wants_tree {
            return context.meant_for(crate::read::Purpose::Tree);
        }
        context
    }

    pub(crate) fn given(&self) -> Given {
        Given {
            choices: self.choices.clone(),
            sources: self.sources.clone(),
            checks: self.checks.clone(),
            markers: self.markers(),
            untyped: self.untyped(),
        }
    }

    fn markers(&self) -> Markers {
        if self.was_sent_by_version_1 { Markers::Version1 } else { Markers::Requested }
    }

    pub(crate) fn push_system(&mut self, text: String) {
        if !text.trim_start().is_empty() {
            if std::mem::take(&mut self.has_inherited_system) {
                self.history.system = Arc::default();
            }
            Arc::make_mut(&mut self.history.system).push(Part::text(text));
            self.system_came_last = true;
        }
    }

    pub(crate) fn push(&mut self, message: Message) {
        self.system_came_last = false;
        self.paused = None;
        self.draft = None;
        self.history.messages_mut().push(message);
    }

    pub(crate) fn push_user(&mut self, part: Part) {
        self.system_came_last = false;
        self.paused = None;
        self.draft = None;
        match self.history.messages_mut().last_mut() {
            Some(Message::User(parts)) => parts.push(part),
            _ => self.push(Message::User(vec![part])),
        }
    }

    pub(crate) fn attach(&mut self, Attachment(attachment): Attachment) {
        if let Some(mistake) = attachment.mistake() {
            self.note_mistake(mistake.to_owned());
        }
        self.push_user(Part::attachment(attachment));
    }

    pub(crate) fn mark_cache(&mut self, lifetime: Cache) {
        let last = if self.system_came_last {
            Arc::make_mut(&mut self.history.system).last_mut().map(|part| &mut part.cache)
        } else {
            self.clear_inherited_breakpoints(lifetime);
            self.history.cache_places().pop()
        };
        match last {
            Some(cache) => *cache = Some(lifetime),
            None => self
                .note_mistake("a cache breakpoint follows nothing that can be cached".to_owned()),
        }
    }

    pub(crate) fn set_field(&mut self, name: &str, json: Box<RawValue>) {
        if name.split('.').any(str::is_empty) {
            return self.note_mistake(format!("the field name `{name}` has an empty part"));
        }
        self.fields.set(name, json);
    }

    pub(crate) fn set_header(&mut self, name: Option<HeaderName>, value: Option<HeaderValue>) {
        let Some(name) = name else {
            return self.note_mistake("a header's name is not valid in HTTP".to_owned());
        };
        let Some(mut value) = value else {
            return self.note_mistake(format!("the value of header `{name}` is not valid in HTTP"));
        };
        value.set_sensitive(true);
        self.headers.insert(name, value);
    }

    pub(crate) fn note_mistake(&mut self, mistake: String) {
        self.first_mistake.get_or_insert(mistake);
    }

    /// Finds the mistakes for which any provider would refuse the request, before it is sent.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let last = self.history.messages.last();
        let (problem, next_step) = if let Some(mistake) = &self.first_mistake {
            return Err(Error::bad_request(mistake.clone(), "correct that call"));
        } else if self.model.trim().is_empty() {
            ("the model's name is empty", "give one to Request::new")
        } else if self.model.contains(char::is_control) {
            ("the model's name holds a control character", "check it for a line break")
        } else if self.max_tokens == Some(0) {
            ("max_tokens is 0", "leave room for the answer")
        } else if last.is_none() {
            ("the request has no turns", "add one with .user(…)")
        } else if matches!(last, Some(Message::Model(turn)) if turn.calls.is_empty()) {
            (
                "the request ends on an assistant turn, and a schema rules out a prefill",
                "end it with .user(…)",
            )
        } else if self.history.calls().any(CallRecord::is_waiting) {
            ("a tool call has no result", "give it one, or have a client's run() call its handler")
        } else if self.history.parts().any(Part::is_blank) {
            ("a turn's text is blank", "give it text or leave it out")
        } else {
            return Ok(());
        };
        Err(Error::bad_request(problem, next_step))
    }

    /// The limit from `max_tokens`, or from a `field` with any API's name for it.
    pub(crate) fn token_limit(&self) -> Option<u32> {
        self.max_tokens.or_else(|| self.fields.token_limit())
    }

    /// Every text that the turns put in a request.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        let originals = self.history.messages.iter().filter_map(Message::original);
        let originals = originals.chain(self.paused.as_ref().map(|paused| &paused.sequel));
        let results = self.history.calls().filter_map(CallRecord::result);
        (self.history.parts().map(Part::as_str))
            .chain(originals.map(|original| &*original.json))
            .chain(self.history.calls().flat_map(|call| {
                [&*call.arguments].into_iter().chain(call.attachments.iter().map(File::content))
            }))
            .chain(results.map(|(Ok(text) | Err(text))| text))
    }

    /// Estimates the input tokens before a reply has counted them: four bytes of text make a token,
    /// and an attachment costs as much as a page.
    pub(crate) fn input_tokens(&self) -> u64 {
        let length = |texts: &mut dyn Iterator<Item = &str>| texts.map(str::len).sum::<usize>();
        let files = length(&mut self.history.attachments().map(File::content));
        let words = length(&mut self.texts()).saturating_sub(files);
        (words / 4 + 1500 * self.history.attachments().count()) as u64
    }

    /// Ends a forced tool choice. If it stayed after the call, the model could never answer.
    pub(crate) fn stop_forcing(&mut self) {
        if self.tool_choice != ToolChoice::None {
            self.tool_choice = ToolChoice::Auto;
        }
    }
}
