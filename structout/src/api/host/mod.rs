//! Who serves models, and where. Each is a [`Service`], and a public type that holds its [`Endpoint`].

mod any;
mod azure;
mod compatible;
mod credentials;
mod endpoint;
mod environment;
mod extras;
mod providers;
mod vertex;

pub use self::any::{Any, Config, Name};
pub use self::azure::Azure;
pub use self::compatible::Compatible;
use self::credentials::KeyHeader;
pub(crate) use self::endpoint::Endpoint;
use self::environment::HeaderVariable;
pub(super) use self::extras::reasons;
pub use self::providers::{Anthropic, Gemini, OpenAiChat, OpenAiResponses};
pub use self::vertex::Vertex;
use super::protocol::Protocol;
use crate::request::Extra;
use crate::schema::provider::Variety;

/// The facts of one way to reach a model.
pub(crate) struct Service {
    /// OpenTelemetry's `gen_ai.provider.name`.
    #[cfg_attr(
        not(all(feature = "tracing", any(feature = "client", feature = "blocking"))),
        expect(dead_code)
    )]
    pub(crate) name: &'static str,
    pub(crate) protocol: &'static dyn Protocol,
    pub(crate) variety: Variety,
    /// Empty where there is none.
    default_base_url: &'static str,
    base_url_variable: &'static str,
    /// What follows the base URL.
    path: &'static str,
    /// Where the model's name follows the path, what follows the name: for a whole response, and for a stream.
    methods: Option<[&'static str; 2]>,
    /// Where a key may be, in order of preference. A key that is given goes in the first named
    /// header, or else is a bearer token.
    key_variables: &'static [(&'static str, KeyHeader)],
    headers: &'static [(&'static str, &'static str)],
    /// Later ones win, and all win over `headers`.
    header_variables: &'static [HeaderVariable],
    /// Names a version to use in place of `path`.
    version_variable: Option<&'static str>,
    /// The fields that we add unasked, less the exceptions in `extras.rs`.
    extras: &'static [Extra],
}

/// Makes a newtype of [`Endpoint`] an [`Api`](super::Api).
macro_rules! api {
    ($api:ident for $provider:ident) => {
        api!($api for $provider, without base_url);

        impl $api {
            /// Sends requests to another server. A bad URL is an error from `encode`.
            #[must_use]
            pub fn base_url(self, url: impl AsRef<str>) -> Self {
                Self(self.0.base_url(url.as_ref()))
            }
        }
    };
    ($api:ident for $provider:ident, without base_url) => {
        impl $crate::api::Api for $api {
            type Provider = $crate::schema::provider::$provider;
        }

        impl $crate::api::Sealed for $api {
            fn endpoint(&self) -> &Endpoint {
                &self.0
            }
        }
    };
}
use api;
