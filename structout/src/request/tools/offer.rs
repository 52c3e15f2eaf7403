use std::fmt::Write;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use structout_core::rule::Rules;
use structout_core::schema::variety::{Dialects, Variety};
use structout_core::schema::{Subject, Template};
use structout_core::shape::Link;
use structout_core::text::names::{self, Likeness};
use structout_core::validate::Inspector;

use super::{Call, Results, Turn};
use crate::read::{self, Context, Inspect};
use crate::request::conversation::{CallRecord, Conversation, Outcome};
use crate::{Rule, Violations};

/// An enum whose variants are tools. Derive it, beside `Deserialize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of tools",
    note = "add #[derive(serde::Deserialize, structout::Tools)] to an enum"
)]
pub trait Tools: DeserializeOwned {
    /// The tools' names, in the order of the variants.
    const NAMES: &'static [&'static str];

    #[doc(hidden)]
    const SHAPE: Link;

    #[doc(hidden)]
    fn inspect<I: Inspector>(&self, rules: &Rules, inspector: &mut I);

    #[doc(hidden)]
    fn schemas<P: Dialects>(variety: Variety) -> Vec<Template>;
}

/// The parameters of one tool, as something to write a schema for.
pub struct Parameters<K, const INDEX: usize>(PhantomData<K>);

impl<K: Tools, const INDEX: usize> Subject for Parameters<K, INDEX> {
    const LINK: Link = K::SHAPE.shape().variants()[INDEX].parameters();
    const IS_UNCHECKED: bool = false;
    const IS_TOOL: bool = true;
}

/// The tools of a [`Request`](crate::Request) that has none.
#[derive(Clone, Copy, Debug)]
pub enum NoTools {}

/// Seals [`Offer`]. It is implemented for every user's [`Tools`], so the crate's own `Sealed`
/// cannot serve: that would open the other sealed traits to those types.
pub trait SealedOffer {}

impl SealedOffer for NoTools {}
impl<K: Tools> SealedOffer for K {}

/// What a request offers the model: [`Tools`], [`NoTools`], or tools that came at run time. This crate
/// alone implements it.
pub trait Offer: SealedOffer + Sized {
    /// What a reply to a request for a `T` holds: the `T` itself, or with tools a [`Turn`].
    type Outcome<T>;

    #[doc(hidden)]
    const READS: Option<Link> = None;

    #[doc(hidden)]
    fn names(conversation: &Conversation) -> Vec<&str>;

    #[doc(hidden)]
    fn definitions<P: Dialects>(
        variety: Variety,
        conversation: &Conversation,
    ) -> Vec<Definition<'_>>;

    #[doc(hidden)]
    fn answer<T>(value: T) -> Self::Outcome<T>;

    /// Reads the model's calls, or returns `None` if the request has no tools.
    #[doc(hidden)]
    fn calls<T>(
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Option<Self::Outcome<T>>;
}

/// An [`Offer`] that has tools, and so can be run in a loop: any [`Tools`], or tools that came at run
/// time.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of tools",
    note = "give the request its tools with `.tools::<K>()`, where `K` derives `structout::Tools`"
)]
pub trait Callable: Offer {
    /// Reads a call of the tool at `index` in [`names`](Offer::names).
    #[doc(hidden)]
    fn read(
        index: usize,
        call: &CallRecord,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Result<Self, Violations>;
}

/// Says that tools can be used with provider `P`, as [`Targets`](crate::Targets) does of an output.
#[diagnostic::on_unimplemented(
    message = "the tools `{Self}` cannot be used with `{P}`",
    note = "their #[structout(providers(…))] must list the provider"
)]
pub trait OfferedTo<P>: Offer {}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub(crate) name: &'a str,
    /// The name that the user gave the tool. It differs from `name` if a provider would refuse it.
    pub(crate) given_name: &'a str,
    pub(crate) description: &'a str,
    pub(crate) parameters: Template,
}

impl<P> OfferedTo<P> for NoTools {}

impl Offer for NoTools {
    type Outcome<T> = T;

    #[inline]
    fn names(_: &Conversation) -> Vec<&str> {
        Vec::new()
    }

    #[inline]
    fn definitions<P: Dialects>(_: Variety, _: &Conversation) -> Vec<Definition<'_>> {
        Vec::new()
    }

    #[inline]
    fn answer<T>(value: T) -> T {
        value
    }

    fn calls<T>(_: &mut Results, _: &Conversation, _: &Context<'_>) -> Option<T> {
        None
    }
}

impl<K: Tools> Offer for K {
    type Outcome<T> = Turn<T, K>;

    const READS: Option<Link> = Some(K::SHAPE);

    fn names(_: &Conversation) -> Vec<&str> {
        K::NAMES.to_vec()
    }

    fn definitions<P: Dialects>(variety: Variety, _: &Conversation) -> Vec<Definition<'_>> {
        let described = K::NAMES.iter().zip(K::SHAPE.shape().variants());
        described
            .zip(K::schemas::<P>(variety))
            .map(|((name, variant), parameters)| Definition {
                name,
                given_name: name,
                description: variant.description,
                parameters,
            })
            .collect()
    }

    fn answer<T>(value: T) -> Turn<T, K> {
        Turn::Answer(value)
    }

    fn calls<T>(
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Option<Turn<T, K>> {
        Some(Turn::of_calls(results, conversation, context))
    }
}

impl<K: Tools> Callable for K {
    fn read(
        index: usize,
        call: &CallRecord,
        _: &Conversation,
        context: &Context<'_>,
    ) -> Result<K, Violations> {
        let inspect =
            Inspect { validate: K::inspect, count: |tool, it| K::inspect(tool, &Rules::NONE, it) };
        read::arguments(&call.arguments, K::SHAPE, index, context, &inspect)
    }
}

impl<T, K: Callable> Turn<T, K> {
    pub(crate) fn of_calls(
        results: &mut Results,
        conversation: &Conversation,
        context: &Context<'_>,
    ) -> Self {
        Self::Calls(valid_calls(results, conversation, context), results.clone())
    }
}

/// Returns the waiting calls that may run. One that is not valid gets an error as its result, and one
/// that needs approval is marked so.
pub(super) fn valid_calls<K: Callable>(
    results: &mut Results,
    conversation: &Conversation,
    context: &Context<'_>,
) -> Vec<Call<K>> {
    let names = K::names(conversation);
    let mut valid = Vec::new();
    for call in results.records().to_vec().into_iter().filter(CallRecord::is_waiting) {
        let tool = match tool_named(&names, &call.name) {
            Some(index) => K::read(index, &call, conversation, context)
                .map_err(|violations| rejection(&call.arguments, &violations)),
            None => {
                Err(format!("There is no tool of this name. The tools are: {}.", names.join(", ")))
            }
        };
        match tool {
            Ok(_) if needs_approval(&call, conversation, context) => {
                results.mark(&call.id, Outcome::NeedsApproval);
            }
            Ok(tool) => valid.push(Call { id: call.id, tool }),
            Err(reason) => results.set(&call.id, Outcome::NotRun(reason), Vec::new()),
        }
    }
    valid
}

fn needs_approval(call: &CallRecord, conversation: &Conversation, context: &Context<'_>) -> bool {
    match call.outcome {
        Outcome::Approved => false,
        Outcome::NeedsApproval => true,
        _ => conversation.hooks.approval_rules.iter().any(|rule| rule(call, conversation, context)),
    }
}

/// The result for a call with invalid arguments. It quotes arguments that are not JSON, since those
/// cannot be repeated in the model's turn.
fn rejection(arguments: &str, violations: &Violations) -> String {
    let mut text = format!("The arguments are not valid:\n{}", listing(violations));
    if violations.has(Rule::Syntax) {
        text.extend(["They were: ", arguments]);
    }
    text
}

/// A line for each violation.
pub(crate) fn listing(violations: &Violations) -> String {
    let mut text = String::new();
    for violation in violations {
        let place = Some(violation.pointer()).filter(|pointer| !pointer.is_empty());
        writeln!(text, "- {}: {violation}", place.unwrap_or("the whole value"))
            .expect("a string takes any text");
    }
    if violations.has_more() {
        text.push_str("- and more\n");
    }
    text
}

/// The tool that `name` names: as spelled, or else in another letter case.
pub(super) fn tool_named(tools: &[&str], name: &str) -> Option<usize> {
    names::find(tools.iter().copied().zip(0..), name, Likeness::Case).one()
}
