//! The hosts that serve models. Each is a `Service`, and a public type that holds its `Endpoint`.

mod any;
mod azure;
#[cfg(feature = "bedrock")]
mod bedrock;
mod compatible;
mod custom;
#[cfg(feature = "decisions")]
mod decisions;
mod foundry;
mod providers;
#[cfg(feature = "bedrock")]
mod sigv4;
mod vertex;

pub use self::any::{Any, Config, Name};
pub use self::azure::Azure;
#[cfg(feature = "bedrock")]
pub use self::bedrock::{AwsCredentials, Bedrock};
pub use self::compatible::Compatible;
pub use self::custom::Host;
#[cfg(feature = "decisions")]
pub use self::decisions::{GeminiDecisions, OpenAiDecisions};
pub use self::foundry::Foundry;
pub use self::providers::{Anthropic, Gemini, OpenAiChat, OpenAiResponses};
pub use self::vertex::{Vertex, VertexGemini};

/// Makes a newtype of `Endpoint` an [`Api`](crate::api::Api).
macro_rules! api {
    ($api:ident for $provider:ident) => {
        api!($api for $provider, without conversions);

        impl From<$api> for $crate::api::Any {
            fn from(api: $api) -> Self {
                Self(api.0)
            }
        }

        impl $api {
            /// Sends requests to another server. A bad URL is an error from `encode`.
            #[must_use]
            pub fn base_url(self, url: impl AsRef<str>) -> Self {
                Self(self.0.base_url(url.as_ref()))
            }
        }
    };
    ($api:ident for $provider:ident, without conversions) => {
        impl $crate::api::Api for $api {
            type Provider = structout_core::schema::provider::$provider;
        }

        impl $crate::api::Sealed for $api {
            fn endpoint(&self) -> &Endpoint {
                &self.0
            }
        }
    };
}
use api;
