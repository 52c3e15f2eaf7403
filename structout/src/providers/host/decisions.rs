//! The providers' decision APIs.

use super::api;
use super::providers::{GEMINI, RESPONSES};
use crate::Error;
use crate::providers::endpoint::{Endpoint, Service};
use crate::providers::protocol::{gemini_decisions, openai_decisions};
use crate::request::conversation::{Abilities, Ability};

const ABILITIES: Abilities = Abilities::USUAL.without(Ability::Streams);

macro_rules! decision_api {
    ($(#[$doc:meta])* $api:ident, $service:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $api(Endpoint);

        api!($api for Decisions);

        impl $api {
            /// Uses `key` at the provider's own address.
            pub fn new(key: impl AsRef<str>) -> Self {
                Self(Endpoint::new(&$service, key.as_ref()))
            }

            /// Takes the key and the base URL from the variables that the provider's other APIs read.
            ///
            /// # Errors
            ///
            /// If any is malformed, or if neither a key nor a base URL is set.
            pub fn from_env() -> Result<Self, Error> {
                Endpoint::new(&$service, "").with_env().checked().map(Self)
            }
        }
    };
}

decision_api! {
    /// OpenAI's decision API, which writes no text and answers questions with probabilities. Needs the
    /// feature `decisions`.
    ///
    /// Each field is a question, with its name and its doc comments as the instructions:
    ///
    /// | Field | Asked as |
    /// |---|---|
    /// | A `bool` | Yes or no |
    /// | An enum of unit variants, or a string with `choice` | A choice, of 2 to 255 |
    /// | An integer with a `range` of up to 255 numbers | A score. The value is the likeliest level, and not the mean. |
    /// | An `Option` of one of those | A choice, with one more answer for `None` |
    /// | A struct | Its fields. An optional one is first asked whether it is there, and its fields are no surer than that. |
    ///
    /// Any other field fails `cargo build`, as do more than 400 questions. Through [`Any`](super::Any), or with
    /// a run-time schema, that is an error from `encode`. So are tools, an effort and a temperature.
    ///
    /// Every reply has its [confidence](crate::Reply::confidence). A refusal of any question is
    /// [`Refused`](crate::ErrorKind::Refused). An answer that fails a check is not asked again, as the
    /// model would give the same. There are no batches.
    ///
    /// ```
    /// use structout::api::{Api, OpenAiDecisions};
    ///
    /// #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// struct Triage {
    ///     /// Whether the customer is losing money.
    ///     urgent: bool,
    /// }
    ///
    /// let api = OpenAiDecisions::new("key");
    /// let request = structout::Request::<Triage>::new("gpt-6-luna").user("Checkout is down!");
    /// assert_eq!(api.encode(&request)?.uri(), "https://api.openai.com/v1/decisions");
    ///
    /// let body = r#"{"answers":[{"type":"predicate","name":"/urgent","probability":0.75}]}"#;
    /// let reply = api.decode(&request, &http::Response::new(body.into()))?;
    /// assert!(reply.value.urgent && reply.confidence("/urgent") > Some(0.7));
    /// # Ok::<(), structout::Error>(())
    /// ```
    OpenAiDecisions, OPENAI_DECISIONS
}

pub(super) static OPENAI_DECISIONS: Service = Service {
    protocol: &openai_decisions::OpenAiDecisions,
    paths: ["/decisions"; 2],
    abilities: ABILITIES,
    batches: None,
    ..RESPONSES
};

decision_api! {
    /// Gemini's decision API, which takes the types that [`OpenAiDecisions`] does. Needs the feature
    /// `decisions`.
    ///
    /// It has no turns, so a request can have no examples, and the system text goes before the input.
    ///
    /// ```
    /// use structout::api::{Api, GeminiDecisions};
    ///
    /// let request = structout::Request::<bool>::new("a-decision-model").user("Is this urgent? No.");
    /// assert_eq!(GeminiDecisions::new("key").encode(&request)?.uri().path(), "/v1beta/decisions");
    /// # Ok::<(), structout::Error>(())
    /// ```
    GeminiDecisions, GEMINI_DECISIONS
}

pub(super) static GEMINI_DECISIONS: Service = Service {
    protocol: &gemini_decisions::GeminiDecisions,
    // Questions are made from the shape, and a run-time schema's form for OpenAI keeps the most of that.
    variety: RESPONSES.variety,
    paths: ["/v1beta/decisions"; 2],
    abilities: ABILITIES,
    batches: None,
    ..GEMINI
};
