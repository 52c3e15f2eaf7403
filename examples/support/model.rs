//! The options that say which model to call.

use structout::{Error, Request, api};

// Each example has an argument called `input`, which is what the model gets.
#[derive(clap::Args)]
#[group(id = "call")]
pub struct Model {
    /// Call an API such as anthropic, openai, openai-chat, gemini, azure or compatible,
    /// with the key from its usual variable
    #[arg(long, required = false, requires = "input")]
    provider: api::Name,
    /// Call this server instead; it needs no key
    #[arg(long, requires = "provider", value_name = "URL")]
    base_url: Option<String>,
    /// The model to ask
    #[arg(long, requires = "provider")]
    model: Option<String>,
    /// The most tokens that the model may write in one reply
    #[arg(long, requires = "provider", value_name = "N")]
    max_tokens: Option<u32>,
}

impl Model {
    /// The API, with the key and the address from its variables unless an address is given.
    pub fn api(&self) -> Result<api::Any, Error> {
        api::Any::new(&api::Config {
            api: self.provider,
            base_url: self.base_url.clone(),
            key: None,
        })
    }

    /// The request that `build` makes from the model's name, with the token limit.
    pub fn request<T, K, M>(
        &self,
        build: impl FnOnce(&str) -> Request<T, K, M>,
    ) -> Request<T, K, M> {
        let request = build(self.model.as_deref().unwrap_or(usual_model(self.provider)));
        match self.max_tokens {
            Some(limit) => request.max_tokens(limit),
            None => request,
        }
    }
}

/// The model to ask where none is named.
pub fn usual_model(provider: api::Name) -> &'static str {
    match &*provider.to_string() {
        "anthropic" | "foundry" => "claude-opus-5",
        "bedrock" => "us.anthropic.claude-sonnet-4-6",
        "gemini" | "vertex-gemini" => "gemini-3.8-flash",
        "openai-decisions" => "gpt-6-luna",
        "gemini-decisions" => "gemini-3.8-flash",
        "compatible" => "local",
        _ => "gpt-5.6-terra",
    }
}
