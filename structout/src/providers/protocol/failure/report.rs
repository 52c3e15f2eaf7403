//! What an error's body says.
//!
//! Every provider nests its error under `error`, and compatible servers and gateways vary the rest
//! freely, so one tolerant reader serves all of them.

use std::time::Duration;

use http::StatusCode;
use serde_json::Value;

use super::signs::{CODE_HEADER, CODE_POINTERS, OUTPUT_POINTER, REASON_POINTERS, STATUS_POINTERS};

/// How many wrapped errors and listed faults are read, which bounds the work on any body.
const MOST_PARTS: u8 = 64;

#[derive(Default)]
pub(super) struct Report {
    /// The status, or `None` for an error that came inside a 200 and names no status.
    pub(super) status: Option<StatusCode>,
    /// The error's codes, the most specific first.
    pub(super) codes: Vec<String>,
    pub(super) message: Option<String>,
    pub(super) request_id: Option<String>,
    pub(super) retry_after: Option<Duration>,
    /// The ids of the quotas that were exceeded.
    pub(super) quotas: Vec<String>,
    /// The model's output, if the provider discarded it.
    pub(super) output: Option<String>,
    parts_read: u8,
}

impl Report {
    /// Reads a response's error, or returns `None` if neither its status nor its body reports one.
    pub(super) fn read(response: &http::Response<Vec<u8>>) -> Option<Self> {
        let status = Some(response.status()).filter(|status| !status.is_success());
        let text = String::from_utf8_lossy(response.body());
        let body = serde_json::from_str(&text).unwrap_or_else(|_| plain_text(response));
        let body = body.get(0).unwrap_or(&body);
        // OpenRouter puts an error that came in the middle of the output in its choice.
        let choice = &body["choices"][0];
        let body = if choice["error"].is_object() { choice } else { body };
        if status.is_none() && body["error"].is_null() {
            return None;
        }
        let request_id = body["request_id"].as_str().map(str::to_owned);
        let mut report = Self { status, request_id, ..Self::default() };
        let code = response.headers().get(CODE_HEADER).and_then(|value| value.to_str().ok());
        report.codes.extend(code.and_then(|code| code.split(':').next()).map(str::to_owned));
        report.take(body);
        Some(report)
    }

    /// Takes in an error in any of its forms, and the errors that it wraps.
    fn take(&mut self, error: &Value) {
        if error.is_null() || self.parts_read == MOST_PARTS {
            return;
        }
        self.parts_read += 1;
        match error {
            Value::String(text) => match serde_json::from_str(text) {
                Ok(wrapped @ (Value::Object(_) | Value::Array(_))) => self.take(&wrapped),
                _ => self.say(text),
            },
            Value::Array(faults) => {
                for one in faults.iter() {
                    self.take(one);
                }
            }
            Value::Object(_) if error["error"].is_object() => self.take(&error["error"]),
            Value::Object(_) => {
                self.take_facts(error);
                if let Some(fault) = pydantic_fault(error) {
                    self.say(&fault);
                }
                self.take(&error["error"]);
                let reasons = REASON_POINTERS.iter().filter_map(|pointer| error.pointer(pointer));
                for reason in reasons {
                    self.take(reason);
                }
            }
            _ => {}
        }
    }

    fn take_facts(&mut self, error: &Value) {
        let text = |pointer: &str| Some(error.pointer(pointer)?.as_str()?.to_owned());
        // A wrapped error is taken after its wrapper, and its codes are the more specific.
        self.codes.splice(..0, CODE_POINTERS.iter().filter_map(|pointer| text(pointer)));
        self.output = self.output.take().or_else(|| text(OUTPUT_POINTER));
        self.status = self.status.or_else(|| {
            let mut numbers = STATUS_POINTERS.iter().filter_map(|at| error.pointer(at)?.as_u64());
            numbers.find_map(|number| StatusCode::from_u16(number.try_into().ok()?).ok())
        });
        // Gemini has a list of details.
        for detail in error["details"].as_array().into_iter().flatten() {
            self.retry_after = self.retry_after.or_else(|| {
                let seconds = detail["retryDelay"].as_str()?.strip_suffix('s')?;
                Duration::try_from_secs_f64(seconds.parse().ok()?).ok()
            });
            let quotas = detail["violations"].as_array().into_iter().flatten();
            self.quotas.extend(quotas.filter_map(|quota| Some(quota["quotaId"].as_str()?.into())));
        }
    }

    fn say(&mut self, reason: &str) {
        match &mut self.message {
            None => self.message = Some(reason.to_owned()),
            // Mistral gives the same faults under two keys.
            Some(message) if message.contains(reason) => {}
            Some(message) => message.extend([": ", reason]),
        }
    }
}

/// The reason for a rejected request, from a server that gives it as text and not as a page.
fn plain_text(response: &http::Response<Vec<u8>>) -> Value {
    let text = str::from_utf8(response.body()).unwrap_or_default().trim();
    let is_rejection = matches!(response.status().as_u16(), 400 | 422);
    if is_rejection && text.starts_with(char::is_alphanumeric) { text.into() } else { Value::Null }
}

/// One fault that a server written with pydantic found, without the input that it quotes.
fn pydantic_fault(fault: &Value) -> Option<String> {
    let step = |step: &Value| step.as_str().map_or_else(|| step.to_string(), str::to_owned);
    let problem = fault["msg"].as_str()?;
    let path: Vec<_> = fault["loc"].as_array().into_iter().flatten().map(step).collect();
    Some(if path.is_empty() { problem.into() } else { format!("{}: {problem}", path.join(".")) })
}
