//! The methods that set up a client, which are the same for both.

/// Writes those methods into the `impl` of a `Client` with the fields `api`, `shared` and `transport`.
/// `$path` is that type's path in the samples, and `$wrap` makes its `Transport` of a `Network`.
macro_rules! builder_methods {
    ($path:literal, $wrap:expr) => {
        /// A client for `api` with the default [`Options`]. Nothing is sent yet.
        pub fn new(api: A) -> Self {
            Self::with_options(api, Options::new())
        }

        /// A client for `api` with other limits.
        ///
        /// ```
        /// use std::time::Duration;
        #[doc = concat!("use structout::{api, client::Options, ", $path, "};")]
        ///
        /// let options = Options::new().retries(5).deadline(Duration::from_secs(60));
        /// let client = Client::with_options(api::Anthropic::new("key"), options);
        /// ```
        pub fn with_options(api: A, options: Options) -> Self {
            let network = $crate::client::network::Network::new(options.connect_timeout);
            Self {
                api: Arc::new(api),
                shared: Shared::new(options),
                transport: Opaque(Arc::new($wrap(network))),
            }
        }

        /// Sends with an HTTP client of your own, or a [`Script`](crate::testing::Script).
        ///
        /// ```
        #[doc = concat!("use structout::{api, testing::Script, ", $path, "};")]
        ///
        /// let client = Client::new(api::Anthropic::new("key")).transport(Script::new().answer("Hello."));
        /// ```
        #[must_use]
        pub fn transport(self, transport: impl Transport) -> Self {
            Self { transport: Opaque(Arc::new(transport)), ..self }
        }

        /// Puts a transport of your own in front of the client's present one, as to record or count
        /// what is sent.
        #[must_use]
        pub fn wrap_transport<W: Transport>(
            self,
            wrap: impl FnOnce(Arc<dyn Transport>) -> W,
        ) -> Self {
            let wrapper = wrap(Arc::clone(&self.transport.0));
            self.transport(wrapper)
        }

        /// Changes the client's options. It keeps its connections, and so its
        /// [`connect_timeout`](Options::connect_timeout), and shares its pace with its clones.
        ///
        /// ```
        #[doc = concat!("use structout::{api, ", $path, "};")]
        ///
        /// let client = Client::new(api::Anthropic::new("key"));
        /// let impatient = client.clone().map_options(|options| options.retries(0));
        /// ```
        #[must_use]
        pub fn map_options(mut self, change: impl FnOnce(Options) -> Options) -> Self {
            self.shared.options = change(self.shared.options);
            self
        }

        /// Adds a model on any API to ask when those before it give no answer. From here on, the client
        /// takes the types that target every provider.
        ///
        /// | The error | The next model is asked |
        /// |---|---|
        /// | `RateLimited`, `Server`, `Timeout`, `Transport` | After the retries, or at once if the server asks for a wait of over eight seconds |
        /// | `Invalid` | After asking again |
        /// | `Auth`, `SchemaRejected`, `TooLarge`, `Protocol`, a 404 | At once |
        /// | `Refused` | Only with [`Options::fall_back_on_refusal`] |
        /// | None, but the answer is less sure than a request's `fall_back_below` | At once |
        /// | `Truncated`, `Check` | Never |
        /// | Any other `BadRequest` | Only if it came from a fallback, which may lack what the request needs |
        ///
        /// - [`Reply::answered_by`] says who answered. Usage and attempts are summed over the models,
        ///   and one [deadline](Options::deadline) covers them all. If none answers, the error is the
        ///   last one's.
        /// - A model that cannot be sent the request, as Chat cannot a PDF's URL, is passed over.
        /// - A fallback gets the request's fields only if it speaks the same protocol, and its headers
        ///   only if it is the same host at the same base URL. `max_tokens`, `effort` and `temperature`
        ///   go to all.
        /// - In a tool loop the [conversation](crate::tools::History) moves with its results, so no
        ///   tool runs twice, and the loop stays with the model that answered.
        ///
        /// ```
        #[doc = concat!("use structout::{api, ", $path, "};")]
        ///
        /// let client = Client::new(api::Anthropic::new("key"))
        ///     .fall_back_to(api::OpenAiResponses::new("key"), "gpt-5.6-terra");
        /// ```
        #[must_use]
        pub fn fall_back_to(self, api: impl Api, model: impl Into<String>) -> Client<Any> {
            let Self { api: first, shared, transport } = self;
            let client = Client { api: Arc::new(Any(first.endpoint().clone())), shared, transport };
            client.fall_back_within(Any(api.endpoint().clone()), model)
        }

        /// Like [`fall_back_to`](Self::fall_back_to), for an API with the same schema rules, such as this
        /// one. The client goes on taking the types that target only that provider.
        #[must_use]
        pub fn fall_back_within(
            mut self,
            api: impl Api<Provider = A::Provider>,
            model: impl Into<String>,
        ) -> Self {
            self.shared.add_fallback(api.endpoint().clone(), model.into());
            self
        }

        /// The API that the client asks first.
        pub fn api(&self) -> &A {
            &self.api
        }
    };
}

pub(super) use builder_methods;
