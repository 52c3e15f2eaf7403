use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};

use super::{api, azure, compatible, foundry, providers, vertex};
use crate::Error;
use crate::providers::endpoint::{Endpoint, Service};

/// An API that is chosen at run time. It takes the types that target every provider.
///
/// Make one from a [`Config`], or from any other API with `into()`.
///
/// ```
/// use structout::api::{Any, Config};
///
/// let config: Config = serde_json::from_str(r#"{"api":"compatible","base_url":"http://127.0.0.1:8080/v1"}"#)?;
/// let api = Any::new(&config)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Any(pub(crate) Endpoint);

api!(Any for Any, without conversions);

impl Any {
    /// Uses the API that `config` names.
    ///
    /// Without a base URL, the key and the base URL that are not given come from that API's
    /// environment variables. With one, they are not read: a key that was set for a provider must
    /// not go to whatever server a configuration names.
    ///
    /// # Errors
    ///
    /// If the key or the base URL is malformed, or is needed and missing.
    pub fn new(config: &Config) -> Result<Self, Error> {
        let named = NAMES.iter().find(|(name, _)| *name == config.api.0);
        let given = Endpoint::new(
            named.expect("a name comes from this list").1,
            config.key.as_deref().unwrap_or_default(),
        );
        let endpoint = match &config.base_url {
            Some(url) => given.base_url(url),
            None => given.with_env(),
        };
        endpoint.checked().map(Self)
    }

    /// Sends requests to another server, without any key or header that came from the environment.
    /// A bad URL is an error from `encode`.
    #[must_use]
    pub fn base_url(self, url: impl AsRef<str>) -> Self {
        Self(self.0.without_env_secrets().base_url(url.as_ref()))
    }
}

/// The settings of an [`Any`], for a configuration file. `Debug` prints only the API's name.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The API to use.
    pub api: Name,
    /// The API's address, if it is not the provider's own.
    pub base_url: Option<String>,
    /// The API key.
    pub key: Option<String>,
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config").field("api", &self.api).finish_non_exhaustive()
    }
}

/// The name of an API: `anthropic`, `openai` (Responses), `openai-chat`, `gemini`,
/// `vertex-gemini` (with a key), `foundry`, `azure`, `azure-chat`, `compatible`, and with their features
/// `bedrock`, `openai-decisions` and `gemini-decisions`. Parse or deserialize it.
///
/// `vertex-gemini` takes its key from `GOOGLE_API_KEY` or else `GEMINI_API_KEY`, unless one is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(&'static str);

static NAMES: &[(&str, &Service)] = &[
    ("anthropic", &providers::ANTHROPIC),
    ("openai", &providers::RESPONSES),
    ("openai-chat", &providers::CHAT),
    ("gemini", &providers::GEMINI),
    ("vertex-gemini", &vertex::VERTEX_GEMINI),
    ("foundry", &foundry::FOUNDRY),
    ("azure", &azure::AZURE),
    ("azure-chat", &azure::AZURE_CHAT),
    #[cfg(feature = "bedrock")]
    ("bedrock", &super::bedrock::BEDROCK),
    ("compatible", &compatible::COMPATIBLE),
    #[cfg(feature = "decisions")]
    ("openai-decisions", &super::decisions::OPENAI_DECISIONS),
    #[cfg(feature = "decisions")]
    ("gemini-decisions", &super::decisions::GEMINI_DECISIONS),
];

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = text.trim().replace('_', "-");
        NAMES
            .iter()
            .find_map(|(name, _)| name.eq_ignore_ascii_case(&wanted).then_some(Self(name)))
            .ok_or_else(|| {
                let names = Vec::from_iter(NAMES.iter().map(|(name, _)| *name)).join(", ");
                Error::bad_request(
                    format!("the API's name is not one of {names}"),
                    "check its spelling",
                )
            })
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
