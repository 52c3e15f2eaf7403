//! The lines of a journal. `docs/stored-formats.md` describes the format.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::batch::Rounds;
use crate::{ErrorKind, Usage};

/// Version 1 has the same keys. Its texts were read by other rules, which `recorded.rs` allows for.
pub(super) const VERSION: u32 = 2;
pub(super) const BAD_INPUT: &str = "bad_input";

/// An outcome, an input between two batches, or the state of a batch.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Record {
    /// This is `None` in the records of the first release's `triage`, which have no hashes either.
    pub(super) version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) outcome: Option<String>,
    /// The model's own text, where reading the value's JSON would not be the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) raw_output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) can_retry: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) input_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) settings_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rounds: Option<Rounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) batch: Option<BatchStep>,
    /// The value's JSON, which stands under the key that `outcome` names.
    #[serde(skip)]
    pub(super) value: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub(super) enum BatchStep {
    /// This is written before the provider is asked to create the batch, as the response may be
    /// lost.
    Planned(Plan),
    Created {
        tag: String,
        id: String,
    },
    /// The batch's results are in the journal, or the batch never ran.
    Closed {
        tag: String,
    },
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Plan {
    /// A random name for the batch, with which the id of each of its requests starts.
    pub(super) tag: String,
    pub(super) service: String,
    /// The line numbers of the batch's inputs, as inclusive ranges.
    pub(super) lines: Vec<(u64, u64)>,
    pub(super) input_hash: String,
    pub(super) output_hash: String,
    pub(super) settings_hash: String,
    /// An estimate of the tokens that the batch will cost.
    pub(super) tokens: u64,
}

impl Plan {
    pub(super) fn holds(&self, line: u64) -> bool {
        let later = &self.lines[self.lines.partition_point(|(_, last)| *last < line)..];
        later.first().is_some_and(|(first, _)| *first <= line)
    }

    pub(super) fn len(&self) -> u64 {
        self.lines.iter().map(|(first, last)| last.saturating_sub(*first) + 1).sum()
    }

    pub(super) fn line_of(&self, request_id: &str) -> Option<u64> {
        let line = request_id.strip_prefix(&self.tag)?.strip_prefix('-')?.parse().ok()?;
        self.holds(line).then_some(line)
    }
}

impl Record {
    pub(super) fn new() -> Self {
        Self { version: Some(VERSION), ..Self::default() }
    }

    pub(super) fn is_before_version_2(&self) -> bool {
        self.version < Some(2)
    }

    /// Reads a record, or says what is wrong with the line. The error never quotes the line, which
    /// holds outputs.
    pub(super) fn parse(line: &[u8]) -> Result<Self, &'static str> {
        const FOREIGN: &str = "is not a record of a journal";
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let members: HashMap<String, &RawValue> =
            serde_json::from_slice(line).map_err(|_| FOREIGN)?;
        let version = members.get("version").and_then(|version| version.get().parse().ok());
        if version > Some(VERSION) {
            return Err("is from a later release of structout");
        }
        let mut record: Self = serde_json::from_slice(line).map_err(|_| FOREIGN)?;
        if let (Some(outcome), None) = (&record.outcome, &record.error) {
            record.value = Some(members.get(outcome).ok_or(FOREIGN)?.get().to_owned());
        }
        let is_of_an_input = record.outcome.is_some() != record.rounds.is_some();
        match (record.line.map(u32::try_from), &record.batch) {
            (Some(Ok(1..)), None) if is_of_an_input => Ok(record),
            (None, Some(_)) => Ok(record),
            _ => Err(FOREIGN),
        }
    }

    pub(super) fn to_line(&self) -> String {
        let mut line = serde_json::to_string(self).expect("a record always serializes");
        if let (Some(key), Some(value)) = (&self.outcome, &self.value) {
            line.pop();
            line += &format!(",{}:{value}}}", serde_json::Value::from(&**key));
        }
        // A record must be one line, but raw JSON may be indented. A bare line break in JSON is
        // only ever white space, so it is safe to remove.
        line.replace(['\n', '\r'], "") + "\n"
    }

    /// Whether `key` can hold a value: no other member or outcome has that name.
    pub(super) fn is_free(key: &str) -> bool {
        const OWN: &str = "version line id outcome raw_output error can_retry usage model input_hash output_hash settings_hash rounds batch bad_input";
        !OWN.split(' ').any(|own| own == key) && kind_named(key).is_none()
    }

    /// Whether the same request could succeed if it were sent again.
    pub(super) fn can_retry(&self) -> bool {
        use ErrorKind::{Invalid, Refused, TooLarge, Truncated};
        // A record with no version lacks `can_retry`, so its kind decides. `auth` and `bad_request`
        // are retried, as a wrong key or model name gave those on every line.
        let by_kind = || {
            let kind = self.outcome.as_deref().and_then(kind_named);
            !matches!(kind, None | Some(Refused | Truncated | Invalid | TooLarge))
        };
        self.error.is_some() && self.can_retry.unwrap_or_else(by_kind)
    }
}

/// The kind that an `outcome` names, among those that one request can end with.
pub(super) fn kind_named(outcome: &str) -> Option<ErrorKind> {
    use ErrorKind::*;
    let kinds = [
        Refused,
        Truncated,
        Invalid,
        SchemaRejected,
        BadRequest,
        Auth,
        RateLimited,
        Server,
        Timeout,
        Transport,
        Protocol,
        TooLarge,
        Canceled,
    ];
    kinds.into_iter().find(|kind| kind.as_str() == outcome)
}
