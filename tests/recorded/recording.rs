//! Finds and replays recordings: `<api>/<name>.json`, each with a `status` and a `response` text.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use structout::api::{self, Api};
use structout::provider::{Anthropic, Gemini, OpenAi};
use structout::{Error, Reply, Request, Targets};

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
    status: u16,
    response: String,
}

impl Recording {
    /// `name` is such as `gemini/structured`.
    pub fn load(name: &str) -> Self {
        let path = folder().join(format!("{name}.json"));
        let text = fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
        Self { name: name.to_owned(), ..serde_json::from_str(&text).unwrap() }
    }

    /// Every recording that is not a stream and whose file name starts with `prefix`.
    pub fn all(prefix: &str) -> Vec<Self> {
        let mut found = Vec::new();
        for api in APIS {
            for entry in fs::read_dir(folder().join(api)).unwrap() {
                let path = entry.unwrap().path();
                let stem = path.file_stem().unwrap().to_str().unwrap();
                if stem.starts_with(prefix) && !stem.contains("stream") {
                    found.push(Self::load(&format!("{api}/{stem}")));
                }
            }
        }
        assert!(!found.is_empty(), "no recording starts with {prefix}");
        found
    }

    pub fn body(&self) -> Value {
        serde_json::from_str(&self.response).unwrap()
    }

    pub fn decode<T: Output>(&self) -> Result<Reply<T>, Error> {
        let request = Request::<T>::new("model").user("question");
        let body = self.response.clone().into_bytes();
        let response = http::Response::builder().status(self.status).body(body).unwrap();
        match self.name.split('/').next().unwrap() {
            "anthropic" => api::Anthropic::new("key").decode(&request, &response),
            "openai-chat" => api::OpenAiChat::new("key").decode(&request, &response),
            "openai-responses" => api::OpenAiResponses::new("key").decode(&request, &response),
            "gemini" => api::Gemini::new("key").decode(&request, &response),
            other => panic!("no API is called {other}"),
        }
    }
}

fn folder() -> PathBuf {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/recorded");
    let folder = env::var_os("STRUCTOUT_RECORDINGS").map_or_else(default, PathBuf::from);
    assert!(folder.is_dir(), "no recordings in {}: set STRUCTOUT_RECORDINGS", folder.display());
    folder
}
