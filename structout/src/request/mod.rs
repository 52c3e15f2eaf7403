//! A conversation with Rust types: what its answer is, how that is asked for, and its tools.

mod checks;
#[cfg(feature = "confidence")]
pub(crate) mod confidence;
pub(crate) mod conversation;
#[cfg(feature = "dynamic")]
mod dynamic;
pub(crate) mod examples;
#[cfg(feature = "excerpt")]
pub mod excerpt;
pub mod mode;
mod output;
#[cfg(feature = "quote")]
mod sources;
pub mod tools;

use std::fmt;
use std::marker::PhantomData;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use http::{Extensions, HeaderMap, HeaderName, HeaderValue};
use serde::Serialize;
use serde::de::DeserializeOwned;
use structout_core::obstacle::{Requesting, Usable};

pub(crate) use self::output::Output;
use crate::request::conversation::{
    Attachment, Cache, Conversation, Effort, History, Message, ModelTurn, Part,
};
use crate::request::mode::{Ask, Strict};
use crate::request::tools::NoTools;
use crate::{Choice, Error, StructuredOutput, read};

/// A conversation whose answer is a `T`. Any [`Api`](crate::api::Api) that `T` targets encodes it.
///
/// `K` is its [tools](Self::tools), and `M` the [way](crate::mode) in which it asks.
///
/// The builder never fails: `encode` reports the first mistake. `Debug` prints no prompt.
///
/// ```
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { stars: u8 }
/// let request = structout::Request::<Review>::new("claude-opus-5")
///     .system("Rate the review.")
///     .user("It broke on the first day.")
///     .max_tokens(500)
///     .effort(structout::Effort::Low);
/// ```
///
#[doc = include_str!("docs/added_fields.md")]
#[must_use]
pub struct Request<T, K = NoTools, M = Strict> {
    pub(crate) conversation: Conversation,
    /// How to ask if the schema is refused as too complex, or the server takes none.
    pub(crate) prompted: Option<Ask>,
    output: PhantomData<Marker<T, K, M>>,
}

/// A function type, so that a request is `Send` and `Sync` whatever `T`, `K` and `M` are. It is
/// invariant in `T`, which `read::Slot` relies on.
type Marker<T, K, M> = fn(T) -> (T, K, M);

impl<T> Request<T> {
    /// Starts a request to `model`, named as its provider names it.
    pub fn new<Proof>(model: impl Into<String>) -> Self
    where
        T: Usable<Requesting, Proof>,
    {
        Self::holding(Conversation::new(model.into()), None)
    }
}

impl<T, K, M> Request<T, K, M> {
    pub(crate) fn holding(conversation: Conversation, prompted: Option<Ask>) -> Self {
        Self { conversation, prompted, output: PhantomData }
    }

    /// Adds to the system text. A second call adds a paragraph.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    ///
    /// let request = structout::Request::text("claude-opus-5")
    ///     .system("Be brief.")
    ///     .system("Answer in French.")
    ///     .user("Hello.");
    /// let outgoing = Anthropic::new("key").encode(&request)?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["system"], "Be brief.\n\nAnswer in French.");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn system(mut self, text: impl Into<String>) -> Self {
        self.conversation.push_system(text.into());
        self
    }

    /// Adds text from the user. Calls in a row are parts of one turn.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    ///
    /// let request = structout::Request::text("claude-opus-5").user("Translate:").user("Bonjour.");
    /// let outgoing = Anthropic::new("key").encode(&request)?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["messages"][0]["content"][1]["text"], "Bonjour.");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn user(mut self, text: impl Into<String>) -> Self {
        self.conversation.push_user(Part::text(text.into()));
        self
    }

    /// Adds an image or a PDF to the user's turn. Models read best with it before the text.
    ///
    /// Chat takes no PDF by URL, Bedrock and Claude on Vertex AI take no URL at all, and Claude takes
    /// only JPEG, PNG, GIF and WebP images.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    /// use structout::{Attachment, Request};
    /// # let bytes = b"%PDF-1.7";
    ///
    /// let request = Request::text("claude-opus-5").attach(Attachment::pdf(bytes)).user("Sum up.");
    /// let outgoing = Anthropic::new("key").encode(&request)?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["messages"][0]["content"][0]["type"], "document");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn attach(mut self, attachment: Attachment) -> Self {
        self.conversation.attach(attachment);
        self
    }

    /// Marks a cache breakpoint after what was added last, so that the provider can read the prompt
    /// up to there from its cache. Anthropic takes up to four breakpoints, and OpenAI takes them
    /// from GPT-5.6 on. Other models cache with no marks.
    ///
    /// OpenAI keeps `FiveMinutes` for 30 minutes and `OneHour` for 12 hours. On Responses, a breakpoint
    /// after an assistant turn moves to the user turn before it.
    ///
    /// A breakpoint after [`resume`](Self::resume) replaces those in the history's turns, so that they
    /// do not pile up. The last of those stays beside a single new one of the same lifetime.
    ///
    /// Any change to the schema or the tools breaks the cache, even one to a description or to the
    /// values of a choice.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    /// use structout::{Cache, Request};
    /// # let handbook = "A long text that every request shares.";
    ///
    /// let shared = Request::text("claude-opus-5").system(handbook).cache(Cache::OneHour);
    /// let outgoing = Anthropic::new("key").encode(&shared.clone().user("Can I work abroad?"))?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["system"][0]["cache_control"]["ttl"], "1h");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cache(mut self, lifetime: Cache) -> Self {
        self.conversation.mark_cache(lifetime);
        self
    }

    /// Adds an earlier answer from the model. A user turn must follow it, since a schema rules out a
    /// prefill. For a few-shot example, use [`example`](Self::example).
    pub fn assistant(mut self, text: impl Into<String>) -> Self {
        self.conversation.push(Message::Model(ModelTurn::saying(text.into())));
        self
    }

    /// Goes on from `history`, whichever API, output type and tools it came from.
    ///
    /// Add the next turn after this. The request's own turns must be the start of the history, or
    /// `encode` fails, as they would be lost. The history's system text holds unless the request has
    /// its own. The model, the tools, the choices and all other settings are this request's.
    /// [`History`] says what happens on another API, and to calls that wait.
    ///
    /// ```
    /// # #[cfg(feature = "blocking")] {
    /// use structout::{Request, api, blocking::Client, testing::Script};
    ///
    /// let script = Script::new().answer("Paris.").answer("The Seine.");
    /// let client = Client::new(api::Anthropic::new("key")).transport(script.clone());
    ///
    /// let first = client.send(&Request::text("claude-opus-5").user("The capital of France?"))?;
    /// let next = Request::text("claude-opus-5").resume(first.history()).user("And its river?");
    /// assert_eq!(client.send(&next)?.value, "The Seine.");
    /// assert!(script.requests()[1].body().contains("Paris."));
    /// # }
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn resume(mut self, history: &History) -> Self {
        let mut history = history.clone();
        let examples = &self.conversation.examples;
        examples::restate(examples, examples.notation, &mut history);
        self.conversation.resume(&history);
        self
    }

    /// Gives the values of the fields with `#[structout(choice = name)]`, in the output and in tools.
    ///
    /// ```
    /// #[derive(serde::Deserialize, structout::StructuredOutput)]
    /// struct Route {
    ///     #[structout(choice = "teams")]
    ///     team: String,
    /// }
    ///
    /// let request = structout::Request::<Route>::new("claude-opus-5")
    ///     .choices("teams", [("payments", "Cards and invoices."), ("web", "The site.")]);
    /// assert_eq!(request.parse(r#"{"team":"Web"}"#)?.team, "web");
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn choices(mut self, name: &str, values: impl IntoIterator<Item: Into<Choice>>) -> Self {
        self.conversation.choices.set(name, values.into_iter().map(Into::into).collect());
        self
    }

    /// Reads JSON as [`parse`](crate::parse) does, with this request's [choices](Self::choices), sources
    /// and [checks](Self::check).
    ///
    /// ```
    /// use structout::{ErrorKind, Request};
    /// # #[derive(Debug, serde::Deserialize, structout::StructuredOutput)]
    /// # struct Review { stars: u8 }
    ///
    /// let request = Request::<Review>::new("claude-opus-5")
    ///     .check(|review| if review.stars > 0 { Ok(()) } else { Err("give at least one star") });
    /// assert_eq!(request.parse(r#"{"stars":4}"#)?.stars, 4);
    /// assert_eq!(request.parse(r#"{"stars":0}"#).unwrap_err().kind(), ErrorKind::Invalid);
    /// # Ok::<(), structout::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`parse`](crate::parse), and [`Check`](crate::ErrorKind::Check) if a check itself fails.
    pub fn parse(&self, text: &str) -> Result<T, Error>
    where
        T: StructuredOutput + DeserializeOwned,
    {
        read::parse_with(text, &self.conversation.given())
    }

    /// Limits the tokens that the model writes, thinking included.
    pub fn max_tokens(mut self, limit: u32) -> Self {
        self.conversation.max_tokens = Some(limit);
        self
    }

    /// Says how much the model thinks, in the words of whichever API gets the request. For a model
    /// that is known to have no such setting, `encode` fails.
    ///
    /// Gemini 2.5 gets a budget of 1,024, 8,192 or 24,576 tokens. Claude's `thinking` is a switch of
    /// its own, for [`field`](Self::field).
    pub fn effort(mut self, effort: Effort) -> Self {
        self.conversation.effort = Some(effort);
        self
    }

    /// Sets the sampling temperature, in the place where whichever API gets the request has it.
    /// Claude and Bedrock take 0 to 1, and the others 0 to 2.
    ///
    /// Many of the newest models refuse or ignore a temperature, and for them `encode` fails. A
    /// GPT model that takes one only without reasoning has its reasoning turned off, so it cannot
    /// have an [`effort`](Self::effort) too.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api, OpenAiResponses};
    /// use structout::{ErrorKind, Request};
    ///
    /// let request = |model| Request::text(model).temperature(0.2).user("Hello.");
    /// let outgoing = OpenAiResponses::new("key").encode(&request("gpt-5.6-terra"))?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["temperature"], 0.2);
    ///
    /// let error = Anthropic::new("key").encode(&request("claude-opus-5")).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::BadRequest);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn temperature(mut self, temperature: impl Into<f64>) -> Self {
        let temperature = temperature.into();
        // Widening `0.3f32` gives 0.30000001192092896, which is not what was written.
        let narrow = Some(temperature as f32).filter(|narrow| f64::from(*narrow) == temperature);
        let written = narrow.and_then(|narrow| narrow.to_string().parse().ok());
        self.conversation.temperature = written.or(Some(temperature));
        self
    }

    /// Sets a field of the provider's request body. Dots in `name` lead into nested objects.
    ///
    /// Objects merge, with ours and with earlier calls, and keep their key order. Any other value
    /// replaces an earlier one or a default of ours. `encode` fails if the field would replace the
    /// output format or something that another method has set.
    ///
    /// ```
    /// use structout::api::{Api, Gemini};
    ///
    /// let request = structout::Request::text("gemini-3.8-flash")
    ///     .field("generationConfig.seed", 7)
    ///     .user("Hello.");
    /// let outgoing = Gemini::new("key").encode(&request)?;
    /// let body: serde_json::Value = serde_json::from_slice(outgoing.body())?;
    /// assert_eq!(body["generationConfig"]["seed"], 7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn field(mut self, name: &str, value: impl Serialize) -> Self {
        match serde_json::value::to_raw_value(&value) {
            Ok(json) => self.conversation.set_field(name, json),
            Err(error) => {
                self.conversation.note_mistake(format!("field `{name}` is not JSON: {error}"));
            }
        }
        self
    }

    /// Sets an HTTP header, in place of any of that name. Its value is kept out of errors, unless
    /// it is one ordinary word, such as `production`, under a name that suggests no credential.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    ///
    /// let request = structout::Request::text("claude-opus-5").header("x-team", "ops").user("Hi.");
    /// let outgoing = Anthropic::new("key").encode(&request)?;
    /// assert_eq!(outgoing.headers()["x-team"], "ops");
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn header(
        mut self,
        name: impl TryInto<HeaderName>,
        value: impl TryInto<HeaderValue>,
    ) -> Self {
        self.conversation.set_header(name.try_into().ok(), value.try_into().ok());
        self
    }

    /// Adds `value` to the [extensions](http::Extensions) of each HTTP request that is made from this one.
    /// It is never sent. A transport of your own can tell by it which request it has.
    ///
    /// ```
    /// use structout::api::{Anthropic, Api};
    ///
    /// #[derive(Clone)]
    /// struct Tenant(u32);
    ///
    /// let request = structout::Request::text("claude-opus-5").extension(Tenant(7)).user("Hi.");
    /// let outgoing = Anthropic::new("key").encode(&request)?;
    /// assert!(matches!(outgoing.extensions().get(), Some(Tenant(7))));
    /// # Ok::<(), structout::Error>(())
    /// ```
    pub fn extension(mut self, value: impl Clone + Send + Sync + 'static) -> Self {
        let earlier = self.conversation.extensions.as_deref();
        let mut extensions = earlier.map(|it| Extensions::clone(it)).unwrap_or_default();
        extensions.insert(value);
        self.conversation.extensions = Some(Arc::new(AssertUnwindSafe(extensions)));
        self
    }

    /// The headers that were [set](Self::header) on this request.
    pub fn http_headers(&self) -> &HeaderMap {
        &self.conversation.headers
    }

    /// The limit from [`max_tokens`](Self::max_tokens), or from a [`field`](Self::field) with any API's
    /// name for it.
    pub fn token_limit(&self) -> Option<u32> {
        self.conversation.token_limit()
    }

    /// The name of the model that the request is for.
    pub fn model(&self) -> &str {
        &self.conversation.model
    }

    /// A rough count of the prompt's tokens, for a budget: four bytes of text make a token, and an
    /// attachment makes 1,500. The schema is not counted.
    pub fn estimated_input_tokens(&self) -> u64 {
        self.conversation.input_tokens()
    }
}

impl<T, K, M> Clone for Request<T, K, M> {
    fn clone(&self) -> Self {
        Self::holding(self.conversation.clone(), self.prompted)
    }
}

impl<T, K, M> fmt::Debug for Request<T, K, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("output", &std::any::type_name::<T>())
            .field("model", &self.conversation.model)
            .field("turns", &self.conversation.history.messages.len())
            .field("max_tokens", &self.conversation.max_tokens)
            .finish_non_exhaustive()
    }
}
