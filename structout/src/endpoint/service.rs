use super::{Credentials, HeaderVariable, KeyHeader};
use crate::conversation::Abilities;
use crate::protocol::Protocol;
use crate::schema::variety::Variety;

/// The facts of one way to reach a model.
#[derive(Clone, Copy)]
pub(crate) struct Service {
    /// OpenTelemetry's `gen_ai.provider.name`. Saved histories hold it too.
    pub(crate) name: &'static str,
    pub(crate) protocol: &'static dyn Protocol,
    pub(crate) variety: Variety,
    /// Empty where there is none.
    pub(crate) default_base_url: &'static str,
    pub(crate) base_url_variable: &'static str,
    pub(crate) named_url: Option<NamedUrl>,
    /// What follows the base URL, for a whole response and for a stream. Each can hold `{model}`.
    pub(crate) paths: [&'static str; 2],
    /// What stands in a path for a model's name.
    pub(crate) model_path: fn(&str) -> String,
    /// The start of the path, if base URLs are given out both with and without it.
    pub(crate) root: &'static str,
    /// Where a key may be, in order of preference. A key that is given goes in the first named
    /// header, or else is a bearer token.
    pub(crate) key_variables: &'static [(&'static str, KeyHeader)],
    /// It is used where the environment has no key.
    pub(crate) signer_from_env: Option<EnvSigner>,
    pub(crate) headers: &'static [(&'static str, &'static str)],
    /// Later ones win, and all win over `headers`.
    pub(crate) header_variables: &'static [HeaderVariable],
    /// Names a version to use in place of the first segment of the paths.
    pub(crate) version_variable: Option<&'static str>,
    /// `abilities.rs` has the exceptions.
    pub(crate) abilities: Abilities,
}

/// A variable whose presence shows that requests are to be signed, and what makes their signer.
pub(super) type EnvSigner = (&'static str, fn() -> Credentials);

/// A base URL with the name of a region or a resource in its host's name.
#[derive(Clone, Copy)]
pub(crate) struct NamedUrl {
    pub(crate) before: &'static str,
    pub(crate) after: &'static str,
    /// Where the name may be, in order of preference.
    pub(crate) variables: &'static [&'static str],
}
