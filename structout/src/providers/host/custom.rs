use std::marker::PhantomData;

use structout_core::schema::provider::{self};
use structout_core::schema::variety::Dialects;

use super::compatible::COMPATIBLE;
use super::providers::{ANTHROPIC, CHAT, GEMINI, RESPONSES};
use crate::api::{Ability, Any, Api, Sealed};
use crate::providers::endpoint::{BoxError, Credentials, Endpoint, Service};

/// A host that you describe: the protocol that it speaks, its URL, how a request is authorized, and
/// what it lacks. `P` is the [provider](crate::provider) whose schema rules it follows.
///
/// Each constructor takes a name and a base URL, which the protocol's usual path follows. The name
/// is in spans, replies and saved histories, and tells whose thinking a turn holds. No environment
/// variable is read.
///
/// ```
/// use structout::api::{Ability, Api, Host};
///
/// let api = Host::chat("gateway", "https://llm.example.com/v1")
///     .without(Ability::Streams)
///     .authorize(|request| {
///         request.headers_mut().insert("x-gateway-key", "secret".parse()?);
///         Ok(())
///     });
/// let outgoing = api.encode(&structout::Request::text("gpt-5.6-terra").user("Hello."))?;
/// assert_eq!(outgoing.uri(), "https://llm.example.com/v1/chat/completions");
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Host<P>(Endpoint, PhantomData<fn() -> P>);

impl Host<provider::Anthropic> {
    /// A host of Anthropic's Messages API, at `/v1/messages`.
    pub fn messages(name: &'static str, base_url: impl AsRef<str>) -> Self {
        Self::like(&ANTHROPIC, name, base_url.as_ref()).without(Ability::LargeSchemas)
    }
}

impl Host<provider::OpenAi> {
    /// A host of OpenAI's Responses API, at `/responses`.
    pub fn responses(name: &'static str, base_url: impl AsRef<str>) -> Self {
        Self::like(&RESPONSES, name, base_url.as_ref())
    }

    /// A host of OpenAI's own models on the Chat API, at `/chat/completions`.
    pub fn chat(name: &'static str, base_url: impl AsRef<str>) -> Self {
        Self::like(&CHAT, name, base_url.as_ref())
    }
}

impl Host<provider::Compatible> {
    /// A host of other models on the Chat API, treated as [`Compatible`](super::Compatible) treats one.
    ///
    /// It starts without [`SchemasWithTools`](Ability::SchemasWithTools) and
    /// [`Breakpoints`](Ability::Breakpoints), and [`with`](Self::with) gives either back.
    pub fn compatible(name: &'static str, base_url: impl AsRef<str>) -> Self {
        Self::like(&COMPATIBLE, name, base_url.as_ref())
    }
}

impl Host<provider::Gemini> {
    /// A host of Gemini's API, at `/v1beta/{model}:generateContent`. Here `{model}` starts with `models/`.
    pub fn generate_content(name: &'static str, base_url: impl AsRef<str>) -> Self {
        Self::like(&GEMINI, name, base_url.as_ref())
    }
}

impl<P> Host<P> {
    pub(super) fn like(usual: &Service, name: &'static str, base_url: &str) -> Self {
        let service = Service {
            name,
            default_base_url: "",
            base_url_variable: "",
            named_url: None,
            batches: None,
            ..*usual
        };
        Self(Endpoint::new(&service, "").base_url(base_url), PhantomData)
    }

    /// Sets what follows the base URL, for a whole response and for a stream. `{model}` stands for
    /// the model's name, percent-encoded. A path that is not valid is an error from `encode`.
    ///
    /// A key in a segment or in the query is blanked out of errors, as it is for the base URL.
    pub fn paths(self, whole: &str, streamed: &str) -> Self {
        let rooted = |path: &str| match path.trim().trim_start_matches('/') {
            "" => String::new(),
            rest => format!("/{rest}"),
        };
        Self(self.0.paths([whole, streamed].map(rooted)), PhantomData)
    }

    /// Has `authorize` add a key, a token or a signature to each attempt, once its URL, its headers
    /// and its body are final.
    ///
    /// What it adds to the headers or the URL is blanked out of errors, even where a server repeats it.
    /// A client does that for any number of calls at once, and `decode` for the last 32 requests that
    /// `encode` gave. Prefer a header to the query: the `Debug` of the `http::Request` from `encode`
    /// hides such a header, but prints its URL.
    ///
    /// Its own error is the source of an [`Auth`](crate::ErrorKind::Auth) error, and nothing is sent
    /// then. It should return at once, above all under the async client.
    pub fn authorize(
        mut self,
        authorize: impl Fn(&mut http::Request<Vec<u8>>) -> Result<(), BoxError> + Send + Sync + 'static,
    ) -> Self {
        self.0.credentials = Credentials::function(authorize);
        self
    }

    /// Says that the host lacks something that its protocol allows.
    pub fn without(mut self, ability: Ability) -> Self {
        self.0.service.abilities = self.0.service.abilities.without(ability);
        self
    }

    /// Says that the host has an ability that its kind is taken to lack. For instance, some
    /// compatible servers can enforce a schema beside tools.
    pub fn with(mut self, ability: Ability) -> Self {
        self.0.service.abilities = self.0.service.abilities.with(ability);
        self
    }
}

impl<P: Dialects + Clone> Api for Host<P> {
    type Provider = P;
}

impl<P> Sealed for Host<P> {
    fn endpoint(&self) -> &Endpoint {
        &self.0
    }
}

impl<P> From<Host<P>> for Any {
    fn from(host: Host<P>) -> Self {
        Self(host.0)
    }
}
