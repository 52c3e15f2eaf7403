use std::borrow::Cow;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use super::{Call, Results, Turn};
use crate::read::{self, Context, Inspect};
use crate::schema::provider::{Providers, Variety};
use crate::schema::{Subject, Template};
use crate::shape::Link;
use crate::shape::names::{self, Likeness};
use crate::shape::rule::Rules;
use crate::validate::Inspector;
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
    fn schemas<P: Providers>(variety: Variety) -> Vec<Template>;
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

/// [`Tools`], or [`NoTools`].
pub trait Toolset: Sized {
    /// What a reply to a request for a `T` holds: the `T` itself, or with tools a [`Turn`].
    type Outcome<T>;

    #[doc(hidden)]
    const TOOL_NAMES: &[&str];

    #[doc(hidden)]
    const READS: Option<Link> = None;

    #[doc(hidden)]
    fn definitions<P: Providers>(variety: Variety) -> Vec<Definition>;

    #[doc(hidden)]
    fn answer<T>(value: T) -> Self::Outcome<T>;

    /// `None` where there are no tools to call.
    #[doc(hidden)]
    fn calls<T>(
        calls: &[RawCall<'_>],
        context: &Context<'_>,
        results: Results,
    ) -> Option<Self::Outcome<T>>;

    #[doc(hidden)]
    fn results<T>(outcome: &mut Self::Outcome<T>) -> Option<&mut Results>;
}

/// Says that tools can be used with provider `P`, as [`Targets`](crate::Targets) does of an output.
#[diagnostic::on_unimplemented(
    message = "the tools `{Self}` cannot be used with `{P}`",
    note = "their #[structout(providers(…))] must list the provider"
)]
pub trait ToolsFor<P>: Toolset {}

#[doc(hidden)]
pub struct Definition {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    pub(crate) parameters: Template,
}

/// A call as a response has it.
pub struct RawCall<'a> {
    /// Its place among the calls of the response, repeats included.
    pub(crate) place: usize,
    pub(crate) id: Cow<'a, str>,
    /// Whether the response gave it an id.
    pub(crate) has_own_id: bool,
    pub(crate) name: Cow<'a, str>,
    pub(crate) arguments: Cow<'a, str>,
}

impl<P> ToolsFor<P> for NoTools {}

impl Toolset for NoTools {
    type Outcome<T> = T;

    const TOOL_NAMES: &[&str] = &[];

    #[inline]
    fn definitions<P: Providers>(_: Variety) -> Vec<Definition> {
        Vec::new()
    }

    #[inline]
    fn answer<T>(value: T) -> T {
        value
    }

    fn calls<T>(_: &[RawCall<'_>], _: &Context<'_>, _: Results) -> Option<T> {
        None
    }

    fn results<T>(_: &mut T) -> Option<&mut Results> {
        None
    }
}

impl<K: Tools> Toolset for K {
    type Outcome<T> = Turn<T, K>;

    const TOOL_NAMES: &[&str] = K::NAMES;
    const READS: Option<Link> = Some(K::SHAPE);

    fn definitions<P: Providers>(variety: Variety) -> Vec<Definition> {
        let described = K::NAMES.iter().zip(K::SHAPE.shape().variants());
        described
            .zip(K::schemas::<P>(variety))
            .map(|((name, variant), parameters)| Definition {
                name,
                description: variant.description,
                parameters,
            })
            .collect()
    }

    fn answer<T>(value: T) -> Turn<T, K> {
        Turn::Answer(value)
    }

    fn calls<T>(
        calls: &[RawCall<'_>],
        context: &Context<'_>,
        mut results: Results,
    ) -> Option<Turn<T, K>> {
        let inspect =
            Inspect { validate: K::inspect, count: |tool, it| K::inspect(tool, &Rules::NONE, it) };
        let valid = calls.iter().filter_map(|call| {
            let tool = match tool_named(K::NAMES, &call.name) {
                Some(index) => read::arguments(&call.arguments, K::SHAPE, index, context, &inspect)
                    .map_err(|violations| rejection(call, &violations)),
                None => Err(format!(
                    "There is no tool of this name. The tools are: {}.",
                    K::NAMES.join(", ")
                )),
            };
            let id = results.expect(call, tool.as_ref().err().map(String::as_str));
            Some(Call { id, tool: tool.ok()? })
        });
        Some(Turn::Calls(valid.collect(), results))
    }

    fn results<T>(outcome: &mut Turn<T, K>) -> Option<&mut Results> {
        match outcome {
            Turn::Calls(_, results) => Some(results),
            Turn::Answer(_) => None,
        }
    }
}

/// Arguments that are not JSON cannot go back in the model's turn, so the result quotes them.
fn rejection(call: &RawCall<'_>, violations: &Violations) -> String {
    let mut text = format!("The arguments are not valid:\n{}", crate::request::listing(violations));
    if violations.has(Rule::Syntax) {
        text.extend(["They were: ", &call.arguments]);
    }
    text
}

/// The tool that `name` names: as spelled, or else in another letter case.
fn tool_named(tools: &[&str], name: &str) -> Option<usize> {
    names::find(tools.iter().copied().zip(0..), name, Likeness::Case).one()
}
