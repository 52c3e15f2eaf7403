//! Amazon Bedrock, and the signatures that AWS takes in place of a key.

use std::fmt;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use structout_core::schema::provider;

use super::providers::ANTHROPIC;
use super::sigv4::{AccessKey, sign};
use super::{Host, api};
use crate::providers::endpoint::{
    BoxError, Credentials, Endpoint, KeyHeader, NamedUrl, Service, label, segment, variable,
};
use crate::providers::protocol::converse::Converse;
use crate::request::conversation::Abilities;
use crate::{Error, ErrorKind};

/// Amazon Bedrock's Converse API. Needs the feature `bedrock`.
///
/// A request's model is the id or the ARN of a model or of an inference profile. Schemas follow
/// Anthropic's rules.
///
/// ```
/// use structout::api::{Api, Bedrock};
///
/// let request = structout::Request::text("us.amazon.nova-micro-v1:0").user("Hello.");
/// let outgoing = Bedrock::new("us-east-1", "key").encode(&request)?;
/// assert_eq!(outgoing.uri().host(), Some("bedrock-runtime.us-east-1.amazonaws.com"));
/// # Ok::<(), structout::Error>(())
/// ```
///
#[doc = include_str!("docs/bedrock.md")]
#[derive(Clone, Debug)]
pub struct Bedrock(pub(super) Endpoint);

api!(Bedrock for Anthropic);

const REGION_VARIABLES: &[&str] = &["AWS_REGION", "AWS_DEFAULT_REGION"];
const KEY_ID_VARIABLE: &str = "AWS_ACCESS_KEY_ID";
/// The service's name in a signature.
const SIGNING_NAME: &str = "bedrock";

pub(super) static BEDROCK: Service = Service {
    name: "aws.bedrock",
    protocol: &Converse,
    default_base_url: "",
    base_url_variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    named_url: Some(NamedUrl {
        before: "https://bedrock-runtime.",
        after: ".amazonaws.com",
        variables: REGION_VARIABLES,
    }),
    paths: ["/model/{model}/converse", "/model/{model}/converse-stream"],
    model_path: segment,
    root: "",
    key_variables: &[("AWS_BEARER_TOKEN_BEDROCK", KeyHeader::Bearer)],
    signer_from_env: Some((KEY_ID_VARIABLE, signer_from_env)),
    headers: &[],
    header_variables: &[],
    abilities: Abilities::USUAL,
    batches: None,
    ..ANTHROPIC
};

impl Bedrock {
    /// Uses a Bedrock API key in a region such as `us-east-1`. A bad region is an error from `encode`.
    pub fn new(region: impl AsRef<str>, key: impl AsRef<str>) -> Self {
        Self(Endpoint::new(&BEDROCK, key.as_ref()).named(region.as_ref()))
    }

    /// Signs requests with SigV4. Temporary credentials expire, so the function is called for every
    /// attempt. It should return cached ones at once, above all under the async client.
    ///
    /// The function's error is the source of an [`Auth`](crate::ErrorKind::Auth) error. A signature
    /// covers the URL, the body, `content-type` and the headers that start with `x-amz`. A request with
    /// its own `Authorization` header is not signed.
    ///
    /// ```
    /// use structout::api::{AwsCredentials, Bedrock};
    ///
    /// let api = Bedrock::signed("us-east-1", || {
    ///     Ok::<_, std::io::Error>(AwsCredentials::new("id", "secret", Some("session token")))
    /// });
    /// ```
    pub fn signed<E: Into<BoxError> + 'static>(
        region: impl AsRef<str>,
        credentials: impl Fn() -> Result<AwsCredentials, E> + Send + Sync + 'static,
    ) -> Self {
        let mut api = Self::new(&region, "");
        api.0.credentials =
            Credentials::function(signer(region.as_ref(), SIGNING_NAME, credentials));
        api
    }

    /// Reads `AWS_REGION` or else `AWS_DEFAULT_REGION`, `AWS_ENDPOINT_URL_BEDROCK_RUNTIME`, and the key
    /// `AWS_BEARER_TOKEN_BEDROCK`. With no key it signs with [`AwsCredentials::from_env`].
    ///
    /// `~/.aws`, `AWS_PROFILE`, `AWS_ENDPOINT_URL`, single sign-on and instance roles are not read: use
    /// [`signed`](Self::signed) with credentials from a crate such as `aws-config`.
    ///
    /// # Errors
    ///
    /// If the region or the credentials are needed and missing, or any is malformed.
    pub fn from_env() -> Result<Self, Error> {
        let endpoint = Endpoint::new(&BEDROCK, "").with_env();
        // Building a request now also finds what is missing to sign one, such as the region.
        endpoint.post(endpoint.base()?.clone(), &HeaderMap::new(), Vec::new())?;
        Ok(Self(endpoint))
    }
}

impl Host<provider::Anthropic> {
    /// A host of Bedrock's Converse API, at `/model/{model}/converse`. Needs the feature `bedrock`.
    pub fn converse(name: &'static str, base_url: impl AsRef<str>) -> Self {
        Self::like(&BEDROCK, name, base_url.as_ref())
    }
}

impl<P> Host<P> {
    /// Signs requests as [`Bedrock::signed`] does, for an AWS service such as `bedrock` or
    /// `bedrock-mantle`. It takes the place of [`authorize`](Self::authorize). Needs the feature `bedrock`.
    pub fn signed<E: Into<BoxError> + 'static>(
        self,
        region: impl AsRef<str>,
        service: &'static str,
        credentials: impl Fn() -> Result<AwsCredentials, E> + Send + Sync + 'static,
    ) -> Self {
        self.authorize(signer(region.as_ref(), service, credentials))
    }
}

/// An AWS access key, for [`Bedrock::signed`]. `Debug` prints no part of it.
#[derive(Clone)]
pub struct AwsCredentials(AccessKey);

impl AwsCredentials {
    /// Credentials from their parts, of which only temporary ones have a session token. A malformed
    /// part is an error from `encode`.
    pub fn new(access_key_id: &str, secret_access_key: &str, session_token: Option<&str>) -> Self {
        Self(AccessKey {
            id: access_key_id.trim().to_owned(),
            secret: secret_access_key.trim().to_owned(),
            session_token: session_token
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(str::to_owned),
        })
    }

    /// Reads `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and `AWS_SESSION_TOKEN`.
    ///
    /// # Errors
    ///
    /// If one of the first two is missing.
    pub fn from_env() -> Result<Self, Error> {
        let required = |name| {
            let missing = || Error::new(ErrorKind::Auth, format!("{name} is not set"), "set it");
            variable(name).ok_or_else(missing)
        };
        let id = required(KEY_ID_VARIABLE)?;
        let secret = required("AWS_SECRET_ACCESS_KEY")?;
        Ok(Self::new(&id, &secret, variable("AWS_SESSION_TOKEN").as_deref()))
    }

    fn check(&self) -> Result<(), Error> {
        let AccessKey { id, secret, session_token } = &self.0;
        let is_valid =
            |part: &String| !part.is_empty() && part.bytes().all(|it| it.is_ascii_graphic());
        if [id, secret].into_iter().chain(session_token).all(is_valid) {
            return Ok(());
        }
        let problem = "a part of the AWS credentials is empty or holds a space or a character that is not printable ASCII";
        Err(Error::new(ErrorKind::Auth, problem, "copy them again"))
    }
}

impl fmt::Debug for AwsCredentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AwsCredentials").finish_non_exhaustive()
    }
}

type Request = http::Request<Vec<u8>>;

fn signer_from_env() -> Credentials {
    let region = REGION_VARIABLES.iter().find_map(|name| variable(name)).unwrap_or_default();
    Credentials::function(signer(&region, SIGNING_NAME, AwsCredentials::from_env))
}

/// Signs a request that has no `Authorization` header of its own.
fn signer<E: Into<BoxError>, F: Fn() -> Result<AwsCredentials, E>>(
    region: &str,
    service: &'static str,
    credentials: F,
) -> impl Fn(&mut Request) -> Result<(), BoxError> + use<E, F> {
    let region = label(region);
    move |request| {
        if request.headers().contains_key(AUTHORIZATION) {
            return Ok(());
        }
        let region = region.as_deref().ok_or_else(|| {
            let problem = "the region to sign for (AWS_REGION) is not set or not valid";
            Error::bad_request(problem, "give one such as us-east-1")
        })?;
        let credentials = credentials().map_err(Into::into)?;
        credentials.check()?;
        sign(request, region, service, &credentials.0)
    }
}
