//! The lines of a journal. The rustdoc of `Journaled` describes the format.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::cost::{self, ByModel, Cost};
use super::input::Key;
use crate::batch::Rounds;
use crate::{Confidence, ErrorKind, Usage};

/// Earlier versions know an input by its line, and `migration.rs` gives their records keys. The texts
/// of version 1 were read by other rules, which `recorded.rs` allows for.
pub(super) const VERSION: u32 = 3;
pub(super) const BAD_INPUT: &str = "bad_input";
/// The name under which tokens are counted if an earlier version has not recorded their model.
const UNKNOWN_MODEL: &str = "unknown";

/// An outcome, an input that has none yet, the state of a batch, or a step of the migration.
#[derive(Default, Deserialize, Serialize)]
pub(super) struct Record {
    /// This is `None` in the records of the first release's `triage`, which have no hashes either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<Box<RawValue>>,
    /// How many inputs before this one have the same id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id_occurrence: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) outcome: Option<String>,
    /// The model's own text, where reading the value's JSON would not be the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) raw_output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) confidence_by_pointer: Option<Confidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) can_retry: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) usage: Option<Usage>,
    /// This is left out if all of the usage is `model`'s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) usage_by_model: Option<ByModel>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) attempt_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) input_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) model_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) settings_hash: Option<String>,
    /// This is 1 for a request of a batch that version 1 has left open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sent_by_version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rounds: Option<Rounds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) in_batch: Option<BatchRequest>,
    /// The status and the body of a result that came while its input was removed or changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) batch_response: Option<(u16, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) batch: Option<BatchStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) migration_step: Option<MigrationStep>,
    /// The value's JSON, which stands under the key that `outcome` names.
    #[serde(skip)]
    pub(super) value: Option<String>,
}

/// The request that asks for an input in a batch. It counts while that batch is open.
#[derive(Clone, Deserialize, Serialize)]
pub(super) struct BatchRequest {
    pub(super) tag: String,
    pub(super) number: u64,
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

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MigrationStep {
    /// The earlier version's last record for this `line` is that of the input with this `id`.
    Link,
    Done,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Plan {
    /// A random name for the batch, with which the id of each of its requests starts.
    pub(super) tag: String,
    pub(super) service: String,
    /// The numbers of the batch's requests, as inclusive ranges. Earlier versions used their lines.
    #[serde(alias = "lines")]
    pub(super) numbers: Vec<(u64, u64)>,
    /// An estimate of the tokens that the batch will cost.
    pub(super) tokens: u64,
    #[serde(flatten, skip_serializing)]
    pub(super) hashes: Option<PlanHashes>,
}

/// What earlier versions have recorded of a batch's inputs, in place of a record for each.
#[derive(Clone, Deserialize)]
pub(super) struct PlanHashes {
    pub(super) input_hash: String,
    pub(super) output_hash: String,
    pub(super) settings_hash: String,
}

impl Plan {
    pub(super) fn holds(&self, number: u64) -> bool {
        let later = &self.numbers[self.numbers.partition_point(|(_, last)| *last < number)..];
        later.first().is_some_and(|(first, _)| *first <= number)
    }

    pub(super) fn len(&self) -> u64 {
        let lengths = self.numbers.iter().map(|(first, last)| last.saturating_sub(*first));
        lengths.fold(0, |sum, length| sum.saturating_add(length).saturating_add(1))
    }

    pub(super) fn number_of(&self, request_id: &str) -> Option<u64> {
        let number = request_id.strip_prefix(&self.tag)?.strip_prefix('-')?.parse().ok()?;
        self.holds(number).then_some(number)
    }
}

impl Record {
    pub(super) fn new() -> Self {
        Self { version: Some(VERSION), ..Self::default() }
    }

    /// A record for the input with this `key`.
    pub(super) fn of(key: &Key, line: u64) -> Self {
        Self {
            line: Some(line),
            id: RawValue::from_string(key.id.clone()).ok(),
            id_occurrence: Some(key.occurrence).filter(|count| *count > 0),
            ..Self::new()
        }
    }

    pub(super) fn key(&self) -> Key {
        let id = self.id.as_deref().map_or("null", RawValue::get).to_owned();
        Key { id, occurrence: self.id_occurrence.unwrap_or(0) }
    }

    pub(super) fn is_known_by_line(&self) -> bool {
        self.version < Some(3)
    }

    pub(super) fn is_sent_by_version_1(&self) -> bool {
        self.sent_by_version.or(self.version) < Some(2)
    }

    pub(super) fn is_bad_input(&self) -> bool {
        self.outcome.as_deref() == Some(BAD_INPUT)
    }

    pub(super) fn cost(&self) -> Cost {
        let by_model = self.usage_by_model.clone().unwrap_or_else(|| {
            let mut by_model = ByModel::new();
            let model = self.model.as_deref().unwrap_or(UNKNOWN_MODEL);
            cost::add(&mut by_model, model, self.usage.unwrap_or_default());
            by_model
        });
        Cost { attempts: self.attempt_count.unwrap_or(0), model: self.model.clone(), by_model }
    }

    pub(super) fn with_cost(self, cost: &Cost) -> Self {
        let has_other_models = cost.by_model.keys().any(|it| Some(it) != cost.model.as_ref());
        Self {
            usage: Some(cost.usage()).filter(|usage| usage.total() > 0),
            usage_by_model: has_other_models.then(|| cost.by_model.clone()),
            attempt_count: Some(cost.attempts).filter(|count| *count > 0),
            model: cost.model.clone(),
            ..self
        }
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
        let is_valid = match (record.line, &record.batch, record.migration_step) {
            (Some(_), None, None) => record.outcome.is_some() != record.rounds.is_some(),
            (Some(_), None, Some(step)) => step == MigrationStep::Link,
            (None, None, Some(step)) => step == MigrationStep::Done,
            (None, Some(_), None) => true,
            _ => false,
        };
        if is_valid { Ok(record) } else { Err(FOREIGN) }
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
        const OWN: &str = "version line id id_occurrence outcome raw_output error can_retry usage \
            usage_by_model attempt_count model input_hash output_hash model_hash settings_hash \
            sent_by_version rounds in_batch batch_response batch migration_step bad_input \
            confidence_by_pointer";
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
