//! The providers' own APIs.

use serde_json::value::RawValue;
use structout_core::schema::provider::{self};
use structout_core::schema::variety::Variety;
use structout_core::schema::{Budget, Output, Written};

use super::api;
use crate::providers::endpoint::HeaderVariable::{Lines, One};
use crate::providers::endpoint::{Batches, Endpoint, KeyHeader, Service, segment};
use crate::providers::protocol::body;
use crate::providers::protocol::chat::Chat;
use crate::providers::protocol::gemini::GenerateContent;
use crate::providers::protocol::messages::Messages;
use crate::providers::protocol::plan::Format;
use crate::providers::protocol::responses::Responses;
use crate::read::Filling;
use crate::request::conversation::{Abilities, Ability};
use crate::{Error, Targets};

macro_rules! provider_api {
    ($(#[$doc:meta])* $api:ident for $provider:ident, $service:ident, $format_key:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $api(pub(super) Endpoint);

        api!($api for $provider);

        impl $api {
            /// Uses `key` at the provider's own address. With an empty key no credentials are
            /// sent, which needs a [`base_url`](Self::base_url).
            pub fn new(key: impl AsRef<str>) -> Self {
                Self(Endpoint::new(&$service, key.as_ref()))
            }

            /// Takes the key, the base URL and any headers from the variables that the official SDK reads.
            ///
            /// # Errors
            ///
            /// If any is malformed, or if neither a key nor a base URL is set.
            pub fn from_env() -> Result<Self, Error> {
                Endpoint::new(&$service, "").with_env().checked().map(Self)
            }

            #[doc = concat!("The value of `", $format_key, "` that asks for a `T`, for requests built by hand.")]
            ///
            /// Put it in a struct that derives `Serialize`. `serde_json::json!` sorts keys, and the
            /// model writes fields in the schema's order.
            ///
            /// ```
            /// # #[derive(structout::StructuredOutput)]
            /// # struct Review { stars: u8 }
            #[doc = concat!("let format = structout::api::", stringify!($api), "::format::<Review>();")]
            /// assert!(format.get().contains(r#""required":["stars"]"#));
            /// ```
            pub fn format<T: Targets<provider::$provider>>() -> Box<RawValue> {
                // `schema` fails to compile for a type with a choice, whose values only a request
                // has.
                let name = structout_core::schema::<T, provider::$provider>().name();
                let template = Written::<Output<T>, provider::$provider>::TEMPLATE;
                let schema = Filling::new(None, Budget::spare_beside(&template)).fill(&template);
                let format = Format { name, schema: schema.expect("it has no choice") };
                body::fragment(|object| $service.protocol.write_format(object, &format))
            }
        }
    };
}

provider_api! {
    /// Anthropic's Messages API.
    ///
    /// `from_env` reads `ANTHROPIC_API_KEY`, or else the bearer token `ANTHROPIC_AUTH_TOKEN`, and
    /// `ANTHROPIC_BASE_URL`. A base URL does not end in `/v1`. `ANTHROPIC_CUSTOM_HEADERS` holds lines
    /// of `Name: value`, which replace structout's headers and give way to a request's own. Anthropic's
    /// profiles and workload identity are not supported.
    ///
    /// The token limit defaults to 16,000.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    ///
    /// let request = structout::Request::text("claude-opus-5").user("Hello.");
    /// let outgoing = Anthropic::new("key").encode(&request)?;
    /// assert_eq!(outgoing.uri(), "https://api.anthropic.com/v1/messages");
    /// # Ok::<(), structout::Error>(())
    /// ```
    Anthropic for Anthropic, ANTHROPIC, "output_config.format"
}

pub(super) static ANTHROPIC: Service = Service {
    name: "anthropic",
    protocol: &Messages { on_vertex: false },
    variety: Variety::Anthropic,
    default_base_url: "https://api.anthropic.com",
    base_url_variable: "ANTHROPIC_BASE_URL",
    named_url: None,
    paths: ["/v1/messages"; 2],
    root: "",
    model_path: segment,
    key_variables: &[
        ("ANTHROPIC_API_KEY", KeyHeader::Named("x-api-key")),
        ("ANTHROPIC_AUTH_TOKEN", KeyHeader::Bearer),
    ],
    headers: &[("anthropic-version", "2023-06-01")],
    header_variables: &[Lines("ANTHROPIC_CUSTOM_HEADERS")],
    signer_from_env: None,
    version_variable: None,
    abilities: Abilities::USUAL.with(Ability::LargeSchemas),
    batches: Some(Batches::Anthropic),
};

provider_api! {
    /// OpenAI's Responses API.
    ///
    /// `from_env` reads `OPENAI_API_KEY`, `OPENAI_BASE_URL`, `OPENAI_ORG_ID`, `OPENAI_PROJECT_ID` and
    /// `OPENAI_CUSTOM_HEADERS`, which holds lines of `Name: value`. A base URL ends in `/v1`. Requests
    /// say `store: false` unless that field is set.
    ///
    /// ```
    /// use structout::api::{Api, OpenAiResponses};
    ///
    /// let request = structout::Request::text("gpt-5.6-terra").user("Hello.");
    /// let outgoing = OpenAiResponses::new("key").encode(&request)?;
    /// assert_eq!(outgoing.uri(), "https://api.openai.com/v1/responses");
    /// # Ok::<(), structout::Error>(())
    /// ```
    OpenAiResponses for OpenAi, RESPONSES, "text.format"
}

pub(super) static RESPONSES: Service = Service {
    name: "openai",
    protocol: &Responses,
    variety: Variety::OpenAi,
    default_base_url: "https://api.openai.com/v1",
    base_url_variable: "OPENAI_BASE_URL",
    named_url: None,
    paths: ["/responses"; 2],
    root: "",
    model_path: segment,
    key_variables: &[("OPENAI_API_KEY", KeyHeader::Bearer)],
    headers: &[],
    header_variables: &[
        One("OPENAI_ORG_ID", "openai-organization"),
        One("OPENAI_PROJECT_ID", "openai-project"),
        Lines("OPENAI_CUSTOM_HEADERS"),
    ],
    signer_from_env: None,
    version_variable: None,
    abilities: Abilities::USUAL,
    batches: Some(Batches::OpenAiResponses),
};

provider_api! {
    /// OpenAI's Chat Completions API. For other servers that speak it, see
    /// [`Compatible`](super::Compatible).
    ///
    /// `from_env` reads the same variables as for [`OpenAiResponses`]. A base URL ends in `/v1`.
    ///
    /// ```
    /// use structout::api::{Api, OpenAiChat};
    ///
    /// let request = structout::Request::text("gpt-5.6-terra").user("Hello.");
    /// let outgoing = OpenAiChat::new("key").encode(&request)?;
    /// assert_eq!(outgoing.uri(), "https://api.openai.com/v1/chat/completions");
    /// # Ok::<(), structout::Error>(())
    /// ```
    OpenAiChat for OpenAi, CHAT, "response_format"
}

pub(super) static CHAT: Service = Service {
    protocol: &Chat { compatible: false },
    paths: ["/chat/completions"; 2],
    batches: Some(Batches::OpenAiChat),
    ..RESPONSES
};

provider_api! {
    /// Google's Gemini API, `generateContent`.
    ///
    /// `from_env` reads `GOOGLE_API_KEY`, or else `GEMINI_API_KEY`, and `GOOGLE_GEMINI_BASE_URL`. A
    /// base URL has no version in it: that is `v1beta`, or else `GOOGLE_GENAI_API_VERSION`. A model's
    /// name may start with `models/` or `tunedModels/`.
    ///
    /// ```
    /// use structout::api::{Api, Gemini};
    ///
    /// let request = structout::Request::text("gemini-3.8-flash").user("Hello.");
    /// let outgoing = Gemini::new("key").encode(&request)?;
    /// assert_eq!(outgoing.uri().path(), "/v1beta/models/gemini-3.8-flash:generateContent");
    /// # Ok::<(), structout::Error>(())
    /// ```
    Gemini for Gemini, GEMINI, "generationConfig"
}

const GOOGLE_KEY: KeyHeader = KeyHeader::Named("x-goog-api-key");

pub(super) static GEMINI: Service = Service {
    name: "gcp.gemini",
    protocol: &GenerateContent,
    variety: Variety::Gemini,
    default_base_url: "https://generativelanguage.googleapis.com",
    base_url_variable: "GOOGLE_GEMINI_BASE_URL",
    named_url: None,
    paths: ["/v1beta/{model}:generateContent", "/v1beta/{model}:streamGenerateContent?alt=sse"],
    root: "",
    model_path: in_collection,
    key_variables: &[("GOOGLE_API_KEY", GOOGLE_KEY), ("GEMINI_API_KEY", GOOGLE_KEY)],
    headers: &[],
    header_variables: &[],
    signer_from_env: None,
    version_variable: Some("GOOGLE_GENAI_API_VERSION"),
    // Its batches have been seen to ignore a schema.
    abilities: Abilities::USUAL.without(Ability::SchemasInBatches),
    batches: Some(Batches::Gemini),
};

/// A model's path in Google's APIs: `models/gemini` for both `gemini` and `models/gemini`.
pub(super) fn in_collection(model: &str) -> String {
    match model.split_once('/') {
        Some((collection @ ("models" | "tunedModels"), name)) => {
            format!("{collection}/{}", segment(name))
        }
        _ => format!("models/{}", segment(model)),
    }
}
