//! Tools that came at run time, alone or beside an enum's.

use std::collections::HashSet;

use serde_json::{Map, Value};
use structout_core::schema::variety::{Dialects, Variety};
use structout_core::shape::Link;

use super::{
    CallRecord, Callable, Definition, DynamicTool, NoTools, Offer, OfferedTo, Results, ToolChoice,
    Tools, Turn,
};
use crate::read::Context;
use crate::request::conversation::Conversation;
use crate::{Request, Rule, Violations};

/// A call of a [`DynamicTool`], with arguments that are valid under its schema.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DynamicCall {
    /// The name that the tool was given.
    pub name: String,
    /// The arguments, in the form of the tool's own schema.
    pub arguments: Map<String, Value>,
}

/// A call in a request that has both an enum's tools and [dynamic ones](Request::dynamic_tools).
#[derive(Clone, Debug, PartialEq)]
pub enum Mixed<K> {
    /// A variant of the enum.
    Typed(K),
    /// A tool that came at run time.
    Dynamic(DynamicCall),
}

impl<T, M> Request<T, NoTools, M> {
    /// Offers the model tools that came at run time. Needs the feature `dynamic`.
    ///
    /// A handler gets each valid call as a [`DynamicCall`]. After [`tools`](Self::tools), it gets a
    /// [`Mixed`]. Tools that do not fit a provider's budgets go without `strict`, the last first.
    /// `encode` fails if two tools have one name.
    ///
    /// ```
    /// use structout::{Request, tools::DynamicTool};
    ///
    /// let tool = DynamicTool::new("time.now", "Tell the time.", r#"{"type":"object"}"#)?;
    /// let request = Request::text("claude-opus-5").dynamic_tools(&[tool]).user("What time is it?");
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn dynamic_tools(self, tools: &[DynamicTool]) -> Request<T, DynamicCall, M> {
        offer(self, tools)
    }
}

impl<T, K: Tools, M> Request<T, K, M> {
    /// Offers the model tools that came at run time, after those of `K`. A handler gets each valid
    /// call as a [`Mixed`].
    pub fn dynamic_tools(self, tools: &[DynamicTool]) -> Request<T, Mixed<K>, M> {
        offer(self, tools)
    }
}

fn offer<T, K, M, All: Offer>(
    request: Request<T, K, M>,
    tools: &[DynamicTool],
) -> Request<T, All, M> {
    let Request { mut conversation, prompted, .. } = request;
    conversation.dynamic_tools = tools.into();
    rename_choice(&mut conversation);
    let mut seen = HashSet::new();
    if let Some(name) = All::names(&conversation).into_iter().find(|name| !seen.insert(*name)) {
        conversation.note_mistake(format!("two tools have the name `{name}`"));
    }
    Request::holding(conversation, prompted)
}

/// Changes a forced tool's name from the one that the user gave it to the one that the provider
/// knows.
pub(super) fn rename_choice(conversation: &mut Conversation) {
    if let ToolChoice::Named(name) = &mut conversation.tool_choice
        && let Some(tool) = conversation.dynamic_tools.iter().find(|tool| tool.name() == name)
    {
        *name = tool.sent_name().to_owned();
    }
}

impl<P> OfferedTo<P> for DynamicCall {}

impl super::offer::SealedOffer for DynamicCall {}

impl Offer for DynamicCall {
    type Outcome<T> = Turn<T, Self>;

    fn names(conversation: &Conversation) -> Vec<&str> {
        conversation.dynamic_tools.iter().map(DynamicTool::sent_name).collect()
    }

    fn definitions<P: Dialects>(
        variety: Variety,
        conversation: &Conversation,
    ) -> Vec<Definition<'_>> {
        let definitions = conversation.dynamic_tools.iter().map(|tool| Definition {
            name: tool.sent_name(),
            given_name: tool.name(),
            description: tool.description(),
            parameters: tool.schema().template(variety.dialect()),
        });
        definitions.collect()
    }

    fn answer<T>(value: T) -> Turn<T, Self> {
        Turn::Answer(value)
    }

    fn calls<T>(
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Option<Turn<T, Self>> {
        Some(Turn::of_calls(results, conversation, context))
    }
}

impl Callable for DynamicCall {
    fn read(
        index: usize,
        call: &CallRecord,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Self, Violations> {
        let tool = &conversation.dynamic_tools[index];
        match tool.schema().read(&call.arguments, context)? {
            Value::Object(arguments) => Ok(Self { name: tool.name().to_owned(), arguments }),
            _ => Err(Violations::one(String::new(), Rule::Type, "must be an object")),
        }
    }
}

impl<P, K: Tools + OfferedTo<P>> OfferedTo<P> for Mixed<K> {}

impl<K: Tools> super::offer::SealedOffer for Mixed<K> {}

impl<K: Tools> Offer for Mixed<K> {
    type Outcome<T> = Turn<T, Self>;

    const READS: Option<Link> = K::READS;

    fn names(conversation: &Conversation) -> Vec<&str> {
        [K::names(conversation), DynamicCall::names(conversation)].concat()
    }

    fn definitions<P: Dialects>(
        variety: Variety,
        conversation: &Conversation,
    ) -> Vec<Definition<'_>> {
        let mut all = K::definitions::<P>(variety, conversation);
        all.extend(DynamicCall::definitions::<P>(variety, conversation));
        all
    }

    fn answer<T>(value: T) -> Turn<T, Self> {
        Turn::Answer(value)
    }

    fn calls<T>(
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Option<Turn<T, Self>> {
        Some(Turn::of_calls(results, conversation, context))
    }
}

impl<K: Tools> Callable for Mixed<K> {
    fn read(
        index: usize,
        call: &CallRecord,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Self, Violations> {
        match index.checked_sub(K::NAMES.len()) {
            None => K::read(index, call, conversation, context).map(Self::Typed),
            Some(index) => DynamicCall::read(index, call, conversation, context).map(Self::Dynamic),
        }
    }
}
