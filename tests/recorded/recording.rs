//! Finds and replays recordings: `<api>/<name>.json`, each with a `status` and a `response` text.

use std::path::PathBuf;
use std::{env, fs};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use structout::api::{self, Api};
use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{Error, Reply, Request, Targets};

use crate::coverage::Outcome;

const APIS: [&str; 4] = ["anthropic", "openai-chat", "openai-responses", "gemini"];

/// A type that every API can decode.
pub trait Output:
    Targets<Anthropic> + Targets<OpenAi> + Targets<Gemini> + DeserializeOwned
{
}
impl<T: Targets<Anthropic> + Targets<OpenAi> + Targets<Gemini> + DeserializeOwned> Output for T {}

#[derive(Deserialize)]
pub struct Recording {
    #[serde(skip)]
    pub name: String,
    #[serde(default)]
    pub request: Value,
    pub status: u16,
    pub response: String,
}

impl Recording {
    /// `name` is such as `gemini/structured`.
    pub fn load(name: &str) -> Self {
        let path = folder().join(format!("{name}.json"));
        let text = fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
        Self { name: name.to_owned(), ..serde_json::from_str(&text).unwrap() }
    }

    /// Every recording that is not a stream and that should end in `outcome`.
    pub fn all(outcome: Outcome) -> Vec<Self> {
        Self::matching(|stem| !stem.ends_with("_stream") && Outcome::of(stem) == outcome)
    }

    pub fn streams() -> Vec<Self> {
        Self::matching(|stem| stem.ends_with("_stream"))
    }

    fn matching(is_wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut found = Vec::new();
        for api in APIS {
            for entry in fs::read_dir(folder().join(api)).unwrap() {
                let path = entry.unwrap().path();
                let stem = path.file_stem().unwrap().to_str().unwrap();
                if is_wanted(stem) {
                    found.push(Self::load(&format!("{api}/{stem}")));
                }
            }
        }
        assert!(!found.is_empty(), "no recording matches");
        found
    }

    pub fn body(&self) -> Value {
        serde_json::from_str(&self.response).unwrap()
    }

    pub fn decode_with<A: Api, T: Targets<A::Provider> + DeserializeOwned>(
        &self,
        api: A,
    ) -> Result<Reply<T>, Error> {
        let request = Request::<T>::new("model").user("question");
        let body = self.response.clone().into_bytes();
        let response = http::Response::builder().status(self.status).body(body).unwrap();
        api.decode(&request, &response)
    }

    pub fn decode<T: Output>(&self) -> Result<Reply<T>, Error> {
        match self.name.split('/').next().unwrap() {
            "anthropic" => self.decode_with(api::Anthropic::new("key")),
            "openai-chat" => self.decode_with(api::OpenAiChat::new("key")),
            "openai-responses" => self.decode_with(api::OpenAiResponses::new("key")),
            "gemini" => self.decode_with(api::Gemini::new("key")),
            other => panic!("no API is called {other}"),
        }
    }
}

pub fn folder() -> PathBuf {
    env::var_os("STRUCTOUT_RECORDINGS").expect("STRUCTOUT_RECORDINGS names their folder").into()
}
