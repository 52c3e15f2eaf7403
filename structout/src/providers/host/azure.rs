use super::api;
use super::providers::{CHAT, RESPONSES};
use crate::Error;
use crate::providers::endpoint::{Credentials, Endpoint, KeyHeader, Service};
use crate::request::conversation::Ability;

/// Azure OpenAI's `v1` API. A request's model is the name of a deployment.
///
/// It speaks Responses, or Chat after [`chat`](Self::chat). The base URL is the resource's
/// endpoint, with or without `/openai/v1`.
///
/// ```
/// use structout::api::{Api, Azure};
///
/// let api = Azure::new("https://my-resource.openai.azure.com", "key").chat();
/// let outgoing = api.encode(&structout::Request::text("my-deployment").user("Hello."))?;
/// assert_eq!(outgoing.uri().path(), "/openai/v1/chat/completions");
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Azure(pub(super) Endpoint);

api!(Azure for OpenAi);

pub(super) static AZURE: Service = Service {
    name: "azure.ai.openai",
    default_base_url: "",
    base_url_variable: "AZURE_OPENAI_ENDPOINT",
    paths: ["/openai/v1/responses"; 2],
    root: "/openai/v1",
    key_variables: &[
        ("AZURE_OPENAI_AD_TOKEN", KeyHeader::Bearer),
        ("AZURE_OPENAI_API_KEY", KeyHeader::Named("api-key")),
    ],
    // OpenAI's header variables are not read, as they may hold a key that is not meant for Azure.
    header_variables: &[],
    // OpenAI returns encrypted reasoning unasked, and Azure does not.
    abilities: RESPONSES.abilities.with(Ability::EncryptedReasoning),
    batches: None,
    ..RESPONSES
};

pub(super) static AZURE_CHAT: Service = Service {
    protocol: CHAT.protocol,
    paths: ["/openai/v1/chat/completions"; 2],
    abilities: CHAT.abilities,
    ..AZURE
};

impl Azure {
    /// Uses a resource's endpoint and its key.
    pub fn new(endpoint: impl AsRef<str>, key: impl AsRef<str>) -> Self {
        Self(Endpoint::new(&AZURE, key.as_ref())).base_url(endpoint)
    }

    /// Reads `AZURE_OPENAI_ENDPOINT`, and `AZURE_OPENAI_AD_TOKEN` or else `AZURE_OPENAI_API_KEY`.
    ///
    /// # Errors
    ///
    /// If the endpoint is missing, or any is malformed.
    pub fn from_env() -> Result<Self, Error> {
        Endpoint::new(&AZURE, "").with_env().checked().map(Self)
    }

    /// Uses Chat Completions in place of Responses.
    #[must_use]
    pub fn chat(self) -> Self {
        Self(self.0.switch_to(&AZURE_CHAT))
    }

    /// Uses Microsoft Entra tokens in place of a key. The function is called for every attempt,
    /// and should return a cached token at once.
    #[must_use]
    pub fn tokens<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        mut self,
        token: impl Fn() -> Result<String, E> + Send + Sync + 'static,
    ) -> Self {
        self.0.credentials = Credentials::tokens(token);
        self
    }
}
