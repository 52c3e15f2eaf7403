//! How each provider's batch service takes a batch, and what it says of one.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::remote::{Exchange, Remote};
use super::{Counts, anthropic, gemini, openai};
use crate::providers::endpoint::{Batches, Endpoint};
use crate::providers::protocol::batch::Format;
use crate::providers::protocol::completion::Cause;
use crate::{Error, ErrorKind};

pub(super) trait Dialect: Send + Sync {
    /// The service's name, which users store and so must not change.
    fn name(&self) -> &'static str;

    fn format(&self) -> &'static Format;

    /// Uploads the requests if the service needs that, and returns the one exchange that creates
    /// the batch.
    fn prepare<'a>(
        &'a self,
        remote: &'a Remote,
        tag: &'a str,
        model: &'a str,
        requests: Vec<u8>,
    ) -> BoxFuture<'a, Result<Exchange, Error>>;

    fn id<'a>(&self, batch: &'a Value) -> Option<&'a str> {
        batch["id"].as_str()
    }

    fn path(&self, id: &str) -> String;

    fn cancel_path(&self, id: &str) -> String {
        self.path(id) + "/cancel"
    }

    /// Reads a batch's state, or returns `None` if the object has none.
    fn state(&self, batch: &Value) -> Option<State>;

    /// What the provider says of the results of a batch that has ended.
    fn counts(&self, batch: &Value) -> Option<Counts>;

    /// The path of the next page in the list of all batches, or of the first if there is no `page`.
    /// Returns `None` after the last.
    fn next_page(&self, page: Option<&Value>) -> Option<String>;

    fn listed<'a>(&self, page: &'a Value) -> &'a Value {
        &page["data"]
    }

    /// Whether `batch` was created from the draft with this `tag` and this many `requests`. `None` if
    /// only its results can tell.
    fn is_from(&self, batch: &Value, tag: &str, requests: u64) -> Option<bool>;
}

pub(super) enum State {
    Running,
    /// The batch has ended. This holds the path of each file of results, and why a request may have
    /// no result.
    Ended(Vec<String>, Option<Cause>),
    /// None of the batch ran. This holds the provider's code and message.
    Failed(Value),
}

pub(super) fn of(endpoint: &Endpoint) -> Result<Arc<dyn Dialect>, Error> {
    Ok(match endpoint.service.batches {
        Some(Batches::Anthropic) => Arc::new(anthropic::Anthropic),
        Some(Batches::OpenAiChat) => Arc::new(openai::OpenAi { is_chat: true }),
        Some(Batches::OpenAiResponses) => Arc::new(openai::OpenAi { is_chat: false }),
        Some(Batches::Gemini) => {
            Arc::new(gemini::Gemini { version: endpoint.version().to_owned() })
        }
        None => {
            let host = endpoint.service.name;
            let problem = format!("structout has no batch service for the host {host}");
            return Err(Error::bad_request(
                problem,
                "use Anthropic's, OpenAI's or Gemini's own API, or live calls",
            ));
        }
    })
}

/// Reads counts from the members of an object. Gemini writes its numbers as strings, and leaves out a zero.
pub(super) fn counts(object: &Value, successes: &str, others: &[&str]) -> Option<Counts> {
    let count = |key: &str| {
        let number = &object[key];
        number.as_u64().or_else(|| number.as_str()?.parse().ok()).unwrap_or(0)
    };
    let successes = count(successes);
    let results = others.iter().map(|key| count(key)).fold(successes, u64::saturating_add);
    object.is_object().then_some(Counts { results, successes })
}

pub(super) fn unreadable(what: &str) -> Error {
    Error::new(
        ErrorKind::Protocol,
        format!("the batch service gave no {what}"),
        "check the base URL",
    )
}

/// The path of the next page, for a list that is paged by the id of its last item.
pub(super) fn page_after(path: &str, parameter: &str, page: Option<&Value>) -> Option<String> {
    let Some(page) = page else { return Some(format!("{path}?limit=100")) };
    let last =
        page["data"].as_array()?.last()?["id"].as_str().filter(|_| page["has_more"] == true)?;
    Some(format!("{path}?limit=100&{parameter}={}", crate::providers::endpoint::segment(last)))
}
