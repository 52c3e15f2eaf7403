use structout_core::schema::variety::Variety;

use super::api;
use super::providers::CHAT;
use crate::Error;
use crate::providers::endpoint::{Endpoint, Service};
use crate::providers::protocol::chat::Chat;
use crate::request::conversation::Ability;

/// A server that speaks OpenAI's Chat API, such as llama.cpp, vLLM, Ollama or OpenRouter.
///
/// These constrain the output to the schema but never show it to the model, so it is put in the
/// system text too. It is written without the keywords and patterns that they fail on. Any type
/// that targets OpenAI can be used.
///
/// - The rules that the schema leaves out, such as unanchored patterns, are stated in words.
/// - Where a server ignores the schema altogether, as llama.cpp does on Responses and Messages, the
///   error is [`Invalid`](crate::ErrorKind::Invalid) and says so.
/// - These servers call no tool while they have a schema to enforce. So beside tools, the output's type
///   is only shown, as for [prompted JSON](crate::Request::prompted).
/// - Ollama drops a `$ref` in a tool's parameters, so shared types are written in place there, and a
///   recursive one as far as its first repeat.
/// - A reply with no finish reason is read only if it is a whole JSON object, or calls whose arguments
///   are. In a stream, `[DONE]` must follow it. Any other is a
///   [`Transport`](crate::ErrorKind::Transport) error.
///
/// ```
/// use structout::api::{Api, Compatible};
///
/// let local = Compatible::new("http://127.0.0.1:8080/v1", "");
/// let outgoing = local.encode(&structout::Request::text("qwen3").user("Hello."))?;
/// assert_eq!(outgoing.uri(), "http://127.0.0.1:8080/v1/chat/completions");
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compatible(pub(super) Endpoint);

api!(Compatible for Compatible);

pub(super) static COMPATIBLE: Service = Service {
    name: "openai_compatible",
    protocol: &Chat { compatible: true },
    variety: Variety::Compatible,
    default_base_url: "",
    // A server that holds a model to a schema leaves it no way to call a tool.
    abilities: CHAT.abilities.without(Ability::Breakpoints).without(Ability::SchemasWithTools),
    batches: None,
    ..CHAT
};

impl Compatible {
    /// Uses a base URL, which usually ends in `/v1`. With an empty key no credentials are sent.
    pub fn new(base_url: impl AsRef<str>, key: impl AsRef<str>) -> Self {
        Self(Endpoint::new(&COMPATIBLE, key.as_ref())).base_url(base_url)
    }

    /// Reads `OPENAI_BASE_URL`, and `OPENAI_API_KEY` if it is set.
    ///
    /// # Errors
    ///
    /// If the URL is missing, or either is malformed.
    pub fn from_env() -> Result<Self, Error> {
        Endpoint::new(&COMPATIBLE, "").with_env().checked().map(Self)
    }
}
