//! OpenAI's Batch API, for Chat and Responses alike.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::Counts;
use super::dialect::{Dialect, State, counts, page_after, unreadable};
use super::remote::{Exchange, Remote};
use crate::Error;
use crate::providers::endpoint::segment;
use crate::providers::protocol::batch::{CANCELED, EXPIRED, Format};
use crate::providers::protocol::openai::batch::{CHAT, RESPONSES};

pub(super) struct OpenAi {
    pub(super) is_chat: bool,
}

impl Dialect for OpenAi {
    fn name(&self) -> &'static str {
        if self.is_chat { "openai-chat" } else { "openai" }
    }

    fn format(&self) -> &'static Format {
        if self.is_chat { &CHAT } else { &RESPONSES }
    }

    fn prepare<'a>(
        &'a self,
        remote: &'a Remote,
        tag: &'a str,
        _: &'a str,
        mut requests: Vec<u8>,
    ) -> BoxFuture<'a, Result<Exchange, Error>> {
        Box::pin(async move {
            // The tag is a safe boundary, as a boundary follows a carriage return and the requests
            // hold none.
            let part = format!("--{tag}\r\nContent-Disposition: form-data; name=");
            let head = format!(
                "{part}\"purpose\"\r\n\r\nbatch\r\n{part}\"file\"; filename=\"{tag}.jsonl\"\r\nContent-Type: application/jsonl\r\n\r\n"
            );
            requests.splice(..0, head.into_bytes());
            requests.extend(format!("\r\n--{tag}--\r\n").into_bytes());
            let headers = vec![("content-type", format!("multipart/form-data; boundary={tag}"))];
            let file = remote
                .send_with_retry(&Exchange { headers, ..remote.post("/files", requests)? })
                .await?;
            let batch = json!({
                "input_file_id": file.body()["id"].as_str().ok_or_else(|| unreadable("id for the file"))?,
                "endpoint": if self.is_chat { "/v1/chat/completions" } else { "/v1/responses" },
                "completion_window": "24h",
                "metadata": {"structout": tag},
            });
            remote.post("/batches", batch.to_string().into_bytes())
        })
    }

    fn path(&self, id: &str) -> String {
        format!("/batches/{}", segment(id))
    }

    fn state(&self, batch: &Value) -> Option<State> {
        let files =
            ["output_file_id", "error_file_id"].into_iter().filter_map(|key| batch[key].as_str());
        let files: Vec<_> = files.map(|id| format!("/files/{}/content", segment(id))).collect();
        Some(match batch["status"].as_str()? {
            "failed" if files.is_empty() => State::Failed(batch["errors"]["data"][0].clone()),
            "completed" | "failed" => State::Ended(files, None),
            "expired" => State::Ended(files, Some(EXPIRED)),
            "cancelled" => State::Ended(files, Some(CANCELED)),
            _ => State::Running,
        })
    }

    fn counts(&self, batch: &Value) -> Option<Counts> {
        counts(&batch["request_counts"], "completed", &["failed"])
    }

    fn next_page(&self, page: Option<&Value>) -> Option<String> {
        page_after("/batches", "after", page)
    }

    fn is_from(&self, batch: &Value, tag: &str, _: u64) -> Option<bool> {
        Some(batch["metadata"]["structout"] == tag)
    }
}
