use super::api;
use super::providers::ANTHROPIC;
use crate::Error;
use crate::providers::endpoint::{BoxError, Credentials, Endpoint, KeyHeader, NamedUrl, Service};
use crate::request::conversation::Abilities;

/// Claude on Microsoft's Azure Foundry. A request's model is the name of a deployment.
///
/// A base URL is the resource's endpoint, with or without `/anthropic`. At any other address, such as
/// a gateway's, only `/v1/messages` is added.
///
/// ```
/// use structout::api::{Api, Foundry};
///
/// let api = Foundry::new("my-resource", "key");
/// let outgoing = api.encode(&structout::Request::text("my-deployment").user("Hello."))?;
/// assert_eq!(outgoing.uri(), "https://my-resource.services.ai.azure.com/anthropic/v1/messages");
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Foundry(pub(super) Endpoint);

api!(Foundry for Anthropic);

pub(super) static FOUNDRY: Service = Service {
    name: "azure.ai.inference",
    default_base_url: "",
    base_url_variable: "ANTHROPIC_FOUNDRY_BASE_URL",
    named_url: Some(NamedUrl {
        before: "https://",
        after: ".services.ai.azure.com",
        variables: &["ANTHROPIC_FOUNDRY_RESOURCE"],
    }),
    paths: ["/anthropic/v1/messages"; 2],
    root: "/anthropic",
    key_variables: &[("ANTHROPIC_FOUNDRY_API_KEY", KeyHeader::Named("x-api-key"))],
    abilities: Abilities::USUAL,
    batches: None,
    ..ANTHROPIC
};

impl Foundry {
    /// Uses a resource's name and its key. A bad name is an error from `encode`.
    pub fn new(resource: impl AsRef<str>, key: impl AsRef<str>) -> Self {
        Self(Endpoint::new(&FOUNDRY, key.as_ref()).named(resource.as_ref()))
    }

    /// Reads `ANTHROPIC_FOUNDRY_BASE_URL` or else `ANTHROPIC_FOUNDRY_RESOURCE`,
    /// `ANTHROPIC_FOUNDRY_API_KEY` and `ANTHROPIC_CUSTOM_HEADERS`.
    ///
    /// # Errors
    ///
    /// If there is no address, or any is malformed. A missing key is an error from `encode`, so that
    /// [`tokens`](Self::tokens) can follow this.
    pub fn from_env() -> Result<Self, Error> {
        Endpoint::new(&FOUNDRY, "").with_env().checked_but_for_key().map(Self)
    }

    /// Uses Microsoft Entra tokens in place of a key. The function is called for every attempt,
    /// and should return a cached token at once.
    #[must_use]
    pub fn tokens<E: Into<BoxError>>(
        mut self,
        token: impl Fn() -> Result<String, E> + Send + Sync + 'static,
    ) -> Self {
        self.0.credentials = Credentials::tokens(token);
        self
    }
}
