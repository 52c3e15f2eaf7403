//! Claude and Gemini on Google's Vertex AI.

use super::api;
use super::providers::{ANTHROPIC, GEMINI, in_collection};
use crate::Error;
use crate::providers::endpoint::{
    BoxError, Credentials, Endpoint, Service, label, segment, variable,
};
use crate::providers::protocol::messages::Messages;
use crate::request::conversation::{Abilities, Ability};

/// Claude on Google's Vertex AI.
///
/// Google's access tokens expire, so this takes a function, and calls it for every attempt. It
/// should return a cached token at once, above all under the async client.
///
/// Claude has no structured output there until the organization policy
/// `constraints/vertexai.allowedPartnerModelFeatures` allows it. Until then a request is
/// [`SchemaRejected`](crate::ErrorKind::SchemaRejected), and the error names the value to add.
/// [Prompted JSON](crate::Request::prompted) works without it.
///
/// ```
/// use structout::api::{Api, Vertex};
/// # fn current_token() -> std::io::Result<String> { Ok("token".into()) }
///
/// let api = Vertex::new("my-project", "us-east5", current_token)?;
/// let outgoing = api.encode(&structout::Request::text("claude-opus-5").user("Hello."))?;
/// assert_eq!(outgoing.uri().host(), Some("us-east5-aiplatform.googleapis.com"));
/// assert_eq!(outgoing.headers()["authorization"], "Bearer token");
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vertex(pub(super) Endpoint);

api!(Vertex for Anthropic);

static VERTEX: Service = Service {
    name: "gcp.vertex_ai",
    protocol: &Messages { on_vertex: true },
    default_base_url: "",
    base_url_variable: "ANTHROPIC_VERTEX_BASE_URL",
    paths: [""; 2],
    model_path: in_collection,
    key_variables: &[],
    headers: &[],
    abilities: Abilities::USUAL.without(Ability::AttachmentUrls),
    batches: None,
    ..ANTHROPIC
};

impl Vertex {
    /// Uses a project in a region such as `us-east5`, `us`, `eu` or `global`.
    ///
    /// # Errors
    ///
    /// If the project is blank, or the region is not the name of one.
    pub fn new<E: Into<BoxError>>(
        project: impl AsRef<str>,
        region: impl AsRef<str>,
        token: impl Fn() -> Result<String, E> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let variables = ["ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"];
        let (host, project) = locate(project.as_ref(), region.as_ref(), variables)?;
        let publisher = format!("{project}/publishers/anthropic");
        let paths =
            ["rawPredict", "streamRawPredict"].map(|it| format!("{publisher}/{{model}}:{it}"));
        let mut endpoint =
            Endpoint::new(&VERTEX, "").base_url(&format!("https://{host}/v1")).paths(paths);
        endpoint.credentials = Credentials::tokens(token);
        Ok(Self(endpoint))
    }

    /// Reads `ANTHROPIC_VERTEX_PROJECT_ID`, `CLOUD_ML_REGION`, `ANTHROPIC_VERTEX_BASE_URL` and
    /// `ANTHROPIC_CUSTOM_HEADERS`.
    ///
    /// # Errors
    ///
    /// If one of the first two is missing, or any is malformed.
    pub fn from_env<E: Into<BoxError>>(
        token: impl Fn() -> Result<String, E> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let [project, region] = ["ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"]
            .map(|name| variable(name).unwrap_or_default());
        Self::new(project, region, token)?.0.with_env().checked().map(Self)
    }
}

/// Gemini on Google's Vertex AI. It takes tokens as [`Vertex`] does, or an API key.
///
/// A model's name is a bare one of Google's, `publisher/model`, or a whole name that starts with
/// `publishers/` or, for a tuned model, `projects/`. Give the location that a tuned model is in. A base
/// URL has no version in it.
///
/// ```
/// use structout::api::{Api, VertexGemini};
/// # fn current_token() -> std::io::Result<String> { Ok("token".into()) }
///
/// let api = VertexGemini::new("my-project", "global", current_token)?;
/// let outgoing = api.encode(&structout::Request::text("gemini-3.8-flash").user("Hello."))?;
/// assert!(outgoing.uri().path().starts_with("/v1beta1/projects/my-project/locations/global/"));
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct VertexGemini(pub(super) Endpoint);

api!(VertexGemini for Gemini);

pub(super) static VERTEX_GEMINI: Service = Service {
    name: VERTEX.name,
    default_base_url: "https://aiplatform.googleapis.com",
    base_url_variable: "GOOGLE_VERTEX_BASE_URL",
    paths: ["/v1beta1/{model}:generateContent", "/v1beta1/{model}:streamGenerateContent?alt=sse"],
    model_path: with_publisher,
    abilities: GEMINI.abilities.without(Ability::HostedInvocations),
    batches: None,
    ..GEMINI
};

impl VertexGemini {
    /// Uses a project in a location such as `global`, `us`, `eu` or `us-central1`.
    ///
    /// # Errors
    ///
    /// If the project is blank, or the location is not the name of one.
    pub fn new<E: Into<BoxError>>(
        project: impl AsRef<str>,
        location: impl AsRef<str>,
        token: impl Fn() -> Result<String, E> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let variables = ["GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"];
        let (host, project) = locate(project.as_ref(), location.as_ref(), variables)?;
        let paths =
            VERTEX_GEMINI.paths.map(|it| it.replace("/{model}", &format!("{project}/{{model}}")));
        let mut endpoint =
            Endpoint::new(&VERTEX_GEMINI, "").base_url(&format!("https://{host}")).paths(paths);
        endpoint.credentials = Credentials::tokens(token);
        Ok(Self(endpoint))
    }

    /// Uses an API key, which needs no project and no location.
    pub fn with_key(key: impl AsRef<str>) -> Self {
        Self(Endpoint::new(&VERTEX_GEMINI, key.as_ref()))
    }

    /// Reads `GOOGLE_CLOUD_PROJECT`, `GOOGLE_CLOUD_LOCATION` (or else uses `global`),
    /// `GOOGLE_VERTEX_BASE_URL` and `GOOGLE_GENAI_API_VERSION`.
    ///
    /// # Errors
    ///
    /// If the project is missing, or any is malformed.
    pub fn from_env<E: Into<BoxError>>(
        token: impl Fn() -> Result<String, E> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let project = variable("GOOGLE_CLOUD_PROJECT").unwrap_or_default();
        let location = variable("GOOGLE_CLOUD_LOCATION").unwrap_or_else(|| "global".into());
        Self::new(project, location, token)?.0.with_env().checked().map(Self)
    }
}

/// Returns the name of the region's host, and the project's path there. `variables` are only named
/// in errors.
fn locate(project: &str, region: &str, variables: [&str; 2]) -> Result<(String, String), Error> {
    let region = label(region).ok_or_else(|| {
        let problem = format!("the Vertex AI region ({}) is not valid", variables[1]);
        Error::bad_request(problem, "give one such as us-east5 or global")
    })?;
    if project.trim().trim_matches('.').is_empty() {
        let problem = format!("there is no Vertex AI project ({})", variables[0]);
        return Err(Error::bad_request(problem, "give its id"));
    }
    let host = match &*region {
        "global" => "aiplatform.googleapis.com".to_owned(),
        "us" | "eu" => format!("aiplatform.{region}.rep.googleapis.com"),
        _ => format!("{region}-aiplatform.googleapis.com"),
    };
    Ok((host, format!("/projects/{}/locations/{region}", segment(project.trim()))))
}

/// A model's path on Vertex AI. `x/y` is the model `y` of the publisher `x`, and a bare name is
/// Google's.
fn with_publisher(model: &str) -> String {
    match model.split_once('/').unwrap_or(("google", model)) {
        ("projects" | "publishers" | "models", _) => {
            Vec::from_iter(model.split('/').map(segment)).join("/")
        }
        (publisher, name) => format!("publishers/{}/models/{}", segment(publisher), segment(name)),
    }
}
