//! The Gemini API's batches, from a file.

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::Counts;
use super::dialect::{Dialect, State, counts, unreadable};
use super::remote::{Exchange, Remote};
use crate::Error;
use crate::client::Backoff;
use crate::providers::endpoint::segment;
use crate::providers::protocol::batch::{CANCELED, EXPIRED, Format};
use crate::providers::protocol::gemini::batch::FORMAT;

pub(super) struct Gemini {
    /// The API's version, such as `v1beta`.
    pub(super) version: String,
}

impl Gemini {
    /// The path of a resource whose `name` is `collection/id`.
    fn resource(&self, collection: &str, name: &str) -> String {
        let id =
            name.strip_prefix(collection).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
        format!("/{}/{collection}/{}", self.version, segment(id))
    }

    /// Uploads the requests, and returns the file's name. An upload session takes its bytes only
    /// once, so each try starts a new one.
    async fn upload(&self, remote: &Remote, tag: &str, requests: &[u8]) -> Result<String, Error> {
        let path = format!("/upload/{}/files", self.version);
        let file = json!({"file": {"displayName": tag, "mimeType": "application/jsonl"}});
        let headers = vec![
            ("x-goog-upload-protocol", "resumable".to_owned()),
            ("x-goog-upload-command", "start".to_owned()),
            ("x-goog-upload-header-content-length", requests.len().to_string()),
            ("x-goog-upload-header-content-type", "application/jsonl".to_owned()),
        ];
        let start = Exchange { headers, ..remote.post(&path, file.to_string().into_bytes())? };
        let session = remote.send(&start).await?;
        let given = session
            .headers()
            .get("x-goog-upload-url")
            .ok_or_else(|| unreadable("address to upload to"))?;
        // A gateway passes on Google's own address, so there only its query is used, at the
        // gateway's address.
        let query = given.to_str().unwrap_or_default().split_once('?').unwrap_or_default().1;
        let mut bytes = remote.post(&format!("{path}?{query}"), requests.to_vec())?;
        bytes.uri = Remote::beside(&start.uri, given).unwrap_or(bytes.uri);
        bytes.headers = vec![
            ("x-goog-upload-command", "upload, finalize".to_owned()),
            ("x-goog-upload-offset", "0".to_owned()),
        ];
        let uploaded = remote.send(&bytes).await?;
        let name = uploaded.body()["file"]["name"].as_str();
        Ok(name.ok_or_else(|| unreadable("name for the file"))?.to_owned())
    }
}

impl Dialect for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn prepare<'a>(
        &'a self,
        remote: &'a Remote,
        tag: &'a str,
        model: &'a str,
        requests: Vec<u8>,
    ) -> BoxFuture<'a, Result<Exchange, Error>> {
        Box::pin(async move {
            let mut backoff = Backoff::default();
            let file = loop {
                match self.upload(remote, tag, &requests).await {
                    Ok(name) => break name,
                    Err(error) => remote.wait(error, &mut backoff).await?,
                }
            };
            let model = (remote.endpoint.service.model_path)(model);
            let batch = json!({"batch": {"displayName": tag, "inputConfig": {"fileName": file}}});
            remote.post(
                &format!("/{}/{model}:batchGenerateContent", self.version),
                batch.to_string().into_bytes(),
            )
        })
    }

    fn id<'a>(&self, batch: &'a Value) -> Option<&'a str> {
        batch["name"].as_str()
    }

    fn path(&self, id: &str) -> String {
        self.resource("batches", id)
    }

    fn cancel_path(&self, id: &str) -> String {
        self.path(id) + ":cancel"
    }

    fn state(&self, batch: &Value) -> Option<State> {
        let file = batch["metadata"]["output"]["responsesFile"].as_str();
        let file = file.or(batch["response"]["responsesFile"].as_str());
        let files =
            Vec::from_iter(file.map(|name| self.resource("files", name) + ":download?alt=media"));
        Some(match batch["metadata"]["state"].as_str()?.rsplit('_').next()? {
            "FAILED" if files.is_empty() => State::Failed(batch["error"].clone()),
            "SUCCEEDED" | "FAILED" => State::Ended(files, None),
            "EXPIRED" => State::Ended(files, Some(EXPIRED)),
            "CANCELLED" => State::Ended(files, Some(CANCELED)),
            _ => State::Running,
        })
    }

    fn counts(&self, batch: &Value) -> Option<Counts> {
        counts(&batch["metadata"]["batchStats"], "successfulRequestCount", &["failedRequestCount"])
    }

    fn next_page(&self, page: Option<&Value>) -> Option<String> {
        let first = format!("/{}/batches?pageSize=100", self.version);
        let Some(page) = page else { return Some(first) };
        let token = page["nextPageToken"].as_str().filter(|token| !token.is_empty())?;
        Some(format!("{first}&pageToken={}", segment(token)))
    }

    fn listed<'a>(&self, page: &'a Value) -> &'a Value {
        &page["operations"]
    }

    fn is_from(&self, batch: &Value, tag: &str, _: u64) -> Option<bool> {
        Some(batch["metadata"]["displayName"] == tag)
    }
}
