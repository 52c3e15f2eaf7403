use structout_core::schema::variety::Variety;

use super::{Credentials, HeaderVariable, KeyHeader};
use crate::providers::protocol::Protocol;
use crate::request::conversation::Abilities;

/// The facts of one way to reach a model.
#[derive(Clone, Copy)]
pub(crate) struct Service {
    /// OpenTelemetry's `gen_ai.provider.name`. Saved histories hold it too.
    pub(crate) name: &'static str,
    pub(crate) protocol: &'static dyn Protocol,
    pub(crate) variety: Variety,
    /// This is empty for a service that has no address of its own.
    pub(crate) default_base_url: &'static str,
    pub(crate) base_url_variable: &'static str,
    pub(crate) named_url: Option<NamedUrl>,
    /// What follows the base URL, for a whole response and for a stream. Each can hold `{model}`.
    pub(crate) paths: [&'static str; 2],
    /// Turns a model's name into the text that replaces `{model}` in a path.
    pub(crate) model_path: fn(&str) -> String,
    /// The start of the path that a base URL may or may not already end in, such as `/openai/v1`.
    pub(crate) root: &'static str,
    /// The variables that may hold a key, in order of preference, each with its header. A key that
    /// is given in code goes in the first named header, or else is a bearer token.
    pub(crate) key_variables: &'static [(&'static str, KeyHeader)],
    /// Signs requests if none of `key_variables` is set.
    pub(crate) signer_from_env: Option<EnvSigner>,
    pub(crate) headers: &'static [(&'static str, &'static str)],
    /// The variables that set headers. A later one overrides an earlier one, and all override
    /// `headers`.
    pub(crate) header_variables: &'static [HeaderVariable],
    /// The variable that names an API version, which replaces the first segment of the paths.
    pub(crate) version_variable: Option<&'static str>,
    /// What the service's hosts can do. `abilities.rs` has the exceptions.
    pub(crate) abilities: Abilities,
    #[cfg_attr(not(feature = "batches"), expect(dead_code))]
    pub(crate) batches: Option<Batches>,
}

/// The batch service that stands beside an API.
#[derive(Clone, Copy)]
pub(crate) enum Batches {
    Anthropic,
    OpenAiChat,
    OpenAiResponses,
    Gemini,
}

/// A variable whose presence shows that requests are to be signed, and what makes their signer.
pub(super) type EnvSigner = (&'static str, fn() -> Credentials);

/// A base URL with the name of a region or a resource in its host's name.
#[derive(Clone, Copy)]
pub(crate) struct NamedUrl {
    pub(crate) before: &'static str,
    pub(crate) after: &'static str,
    /// The variables that may hold the region's or the resource's name, in order of preference.
    pub(crate) variables: &'static [&'static str],
}
