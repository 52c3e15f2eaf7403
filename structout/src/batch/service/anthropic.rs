//! Anthropic's Message Batches.

use futures_util::future::BoxFuture;
use serde_json::Value;

use super::Counts;
use super::dialect::{Dialect, State, counts, page_after};
use super::remote::{Exchange, Remote};
use crate::Error;
use crate::providers::endpoint::segment;
use crate::providers::protocol::batch::Format;
use crate::providers::protocol::messages::batch::{FORMAT, PATH};

pub(super) struct Anthropic;

impl Dialect for Anthropic {
    fn name(&self) -> &'static str {
        "anthropic"
    }

    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn prepare<'a>(
        &'a self,
        remote: &'a Remote,
        _: &'a str,
        _: &'a str,
        requests: Vec<u8>,
    ) -> BoxFuture<'a, Result<Exchange, Error>> {
        Box::pin(async { remote.post(PATH, requests) })
    }

    fn path(&self, id: &str) -> String {
        format!("{PATH}/{}", segment(id))
    }

    /// The batch's own `results_url` is not used, as the key would go wherever it points.
    fn state(&self, batch: &Value) -> Option<State> {
        Some(match batch["processing_status"].as_str()? {
            "ended" => State::Ended(vec![self.path(self.id(batch)?) + "/results"], None),
            _ => State::Running,
        })
    }

    fn counts(&self, batch: &Value) -> Option<Counts> {
        counts(&batch["request_counts"], "succeeded", &["errored", "canceled", "expired"])
    }

    fn next_page(&self, page: Option<&Value>) -> Option<String> {
        page_after(PATH, "after_id", page)
    }

    /// Anthropic's batches carry no tag of ours, so any batch of the right size may be the one.
    fn is_from(&self, batch: &Value, _: &str, requests: u64) -> Option<bool> {
        let counts = batch["request_counts"].as_object()?.values().filter_map(Value::as_u64);
        (counts.fold(0, u64::saturating_add) != requests || !batch["archived_at"].is_null())
            .then_some(false)
    }
}
