use std::borrow::Cow;

use structout_core::schema::agreement;
use structout_core::schema::variety::Variety;

use super::enforcement::Enforcement;
use super::{Checking, Responder};
use crate::Error;
use crate::error::secrets;
use crate::providers::endpoint::Endpoint;
use crate::providers::protocol::Protocol;
use crate::providers::protocol::model::Profile;
use crate::providers::protocol::plan::{Plan, Tool};
use crate::read::Filling;
use crate::request::Output;
use crate::request::conversation::{Ability, Conversation, File, ToolChoice};
use crate::request::examples::restate;
use crate::request::tools::Definition;

/// What is asked, and of whom.
#[derive(Clone)]
pub(crate) struct Query<'a> {
    pub(crate) endpoint: Cow<'a, Endpoint>,
    pub(crate) conversation: Cow<'a, Conversation>,
    pub(crate) output: Output,
    /// How many of the turns the caller gave. Any later ones were added to ask the model again.
    pub(crate) given_turns: usize,
    /// The host's position: 0 for the client's own API, 1 for its first fallback, and so on.
    pub(crate) position: usize,
    pub(crate) checking: Checking,
    /// Whether the request is a line of a provider's batch.
    pub(crate) is_batched: bool,
    /// Whether a client sends the request, and so can make several readings.
    #[cfg_attr(not(feature = "confidence"), expect(dead_code))]
    pub(crate) is_repeatable: bool,
    /// Whether the HTTP request gets its URL and its credentials, which some transports do not need.
    pub(crate) is_addressed: bool,
}

impl Query<'_> {
    pub(crate) fn into_owned(self) -> Query<'static> {
        let endpoint = Cow::Owned(self.endpoint.into_owned());
        Query { endpoint, conversation: Cow::Owned(self.conversation.into_owned()), ..self }
    }

    pub(super) fn protocol(&self) -> &'static dyn Protocol {
        self.endpoint.service.protocol
    }

    pub(super) fn can(&self, ability: Ability) -> bool {
        self.endpoint.service.abilities.has(ability)
    }

    pub(super) fn is_compatible(&self) -> bool {
        self.endpoint.service.variety == Variety::Compatible
    }

    /// Whether the server may neither enforce the schema nor show it to the model, so that it must
    /// be in the prompt too.
    pub(super) fn may_ignore_schema(&self) -> bool {
        self.is_compatible() || (self.is_batched && !self.can(Ability::SchemasInBatches))
    }

    /// This query as a line of a batch.
    pub(crate) fn batched(&self) -> Query<'_> {
        Query {
            endpoint: Cow::Borrowed(&self.endpoint),
            conversation: Cow::Borrowed(&self.conversation),
            checking: self.checking.clone(),
            is_batched: true,
            ..*self
        }
    }

    pub(super) fn tool_names(&self) -> Vec<&str> {
        (self.output.tool_names)(&self.conversation)
    }

    /// The shape that a provider is to enforce, if any is.
    pub(super) fn output_shape(&self) -> Option<structout_core::shape::Link> {
        let template = (self.output.template)(self.endpoint.service.variety, &self.conversation);
        template.map(|template| template.link)
    }

    /// The Rust type that the answer is of, or is a piece of.
    pub(crate) fn derived_output(&self) -> Option<structout_core::shape::Link> {
        let output = self.output.shapes[0];
        #[cfg(feature = "excerpt")]
        let output = output.or_else(|| self.conversation.excerpt.as_ref()?.derived_output());
        output
    }

    /// The shape that the answer is read by, unless it is text.
    pub(super) fn answer_shape(&self) -> Option<structout_core::shape::Link> {
        let as_sent = self.conversation.untyped().and_then(|_| self.output_shape());
        #[cfg(feature = "excerpt")]
        let as_sent = as_sent
            .filter(|_| self.conversation.excerpt.as_ref().is_none_or(|it| !it.is_of_values()));
        as_sent.or_else(|| self.conversation.shape_or(self.derived_output()))
    }

    /// Whether the answer's tokens come with their probabilities.
    pub(super) fn is_weighed(&self) -> bool {
        #[cfg(feature = "confidence")]
        if self.conversation.sureness.is_asked || self.protocol().is_decision() {
            return self.readings().is_none();
        }
        false
    }

    /// Who is asked.
    pub(super) fn responder(&self) -> Responder {
        let model = self.conversation.model.clone();
        Responder { host: self.endpoint.service.name, model, position: self.position }
    }

    pub(crate) fn encode(&self, is_streamed: bool) -> Result<http::Request<Vec<u8>>, Error> {
        let Self { endpoint, conversation, .. } = self;
        let is_streamed = is_streamed && self.can(Ability::Streams);
        let body = self.body(is_streamed)?;
        let mut request = if self.is_addressed {
            let uri = endpoint.uri(&conversation.model, is_streamed)?;
            endpoint.post(uri, &conversation.headers, body)?
        } else {
            http::Request::new(body)
        };
        if let Some(extensions) = &conversation.extensions {
            request.extensions_mut().extend(http::Extensions::clone(extensions));
        }
        #[cfg(any(feature = "blocking", feature = "client"))]
        request.extensions_mut().insert(crate::providers::protocol::script::Expected {
            protocol: self.protocol(),
            is_streamed,
        });
        Ok(request)
    }

    pub(crate) fn body(&self, is_streamed: bool) -> Result<Vec<u8>, Error> {
        let conversation = &*self.conversation;
        let mut shapes = self.output.shapes.into_iter().flatten();
        shapes.try_for_each(agreement::check).map_err(Error::disagreement)?;
        self.can_check()?;
        let Enforcement { mode, tools, spare_unions } = self.enforcement();
        let filling = &mut self.filling(spare_unions);
        let abilities = self.endpoint.abilities(conversation);
        let (format, instructions) = self.format_and_instructions(mode, filling)?;
        let tools = self.tools(tools, filling)?;
        let examples = &conversation.examples;
        let notation = examples.notation.sent_to(self.endpoint.service.variety);
        examples.check(notation, &conversation.choices)?;
        conversation.check()?;
        #[cfg(feature = "confidence")]
        self.check_sureness()?;
        conversation.sources.check_names()?;
        // A tool's result may be the source.
        #[cfg(feature = "quote")]
        if tools.is_empty() {
            conversation.check_sources_are_shown()?;
        }
        if !abilities.has(Ability::AttachmentUrls)
            && conversation.history.attachments().any(File::is_url)
        {
            return Err(Error::bad_request(
                "this host does not fetch an attachment's URL",
                "attach its bytes",
            ));
        }
        let mut history = conversation.history.clone();
        restate(examples, notation, &mut history);
        if let Some(draft) = self.draft() {
            draft.ask_in(&mut history);
        }
        let plan = Plan {
            conversation,
            history,
            host: self.endpoint.issuer(),
            abilities,
            profile: Profile::of(&conversation.model),
            enforced: format.as_ref().and_then(|_| self.output_shape()),
            format,
            instructions,
            wants_logprobs: self.is_weighed(),
            tools,
            is_streamed,
        };
        if conversation
            .paused
            .as_ref()
            .is_some_and(|it| !plan.can_read(&it.sequel, self.protocol()))
        {
            return Err(Error::bad_request(
                "the request goes on with a turn that another API paused",
                "send it to the API that began the turn",
            ));
        }
        plan.write(self.protocol())
    }

    fn tools<'a>(
        &self,
        tools: Vec<(Definition<'a>, bool)>,
        filling: &mut Filling<'_>,
    ) -> Result<Vec<Tool<'a>>, Error> {
        if let ToolChoice::Named(name) = &self.conversation.tool_choice
            && !self.tool_names().contains(&&**name)
        {
            return Err(Error::bad_request(
                "the tool choice names none of the tools",
                "use one of Tools::NAMES",
            ));
        }
        let fill = |(Definition { name, description, parameters, .. }, is_strict)| {
            Ok(Tool { name, description, is_strict, schema: filling.fill(&parameters)? })
        };
        tools.into_iter().map(fill).collect()
    }

    /// Keeps the request's secrets out of `error`, and its prompt out of what that prints.
    #[cold]
    pub(crate) fn hide(&self, error: Error) -> Error {
        let redact = |text: &str| {
            let text = self.endpoint.redact(text).into();
            secrets::without_headers(text, &self.conversation.headers).into_owned()
        };
        error.redacted(redact).hiding(&self.conversation).of_type(self.answer_shape())
    }
}
