//! Reads a serialized report of any version. The rustdoc of `Report` describes the format.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, de};

use super::report::{Counts, Report, Scored, VERSION};

/// The parts of a report that its sums are made from.
#[derive(Deserialize)]
pub(super) struct StoredReport {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    samples: Vec<Scored>,
    sources: Vec<String>,
    custom_fields: Option<BTreeSet<String>>,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        0 => Err(de::Error::custom("no report has the version 0")),
        version @ 1..=VERSION => Ok(version),
        _ => Err(de::Error::custom("the report is from a later release of structout")),
    }
}

impl From<StoredReport> for Report {
    fn from(stored: StoredReport) -> Self {
        let StoredReport { version, mut samples, sources, custom_fields } = stored;
        // Version 1 scored a failure of the server as the model's mistake.
        if version == 1 {
            for sample in &mut samples {
                if sample.failure.as_ref().is_some_and(|failure| !failure.is_model_failure()) {
                    sample.values.clear();
                    sample.counts = Counts::default();
                }
            }
        }
        Self::new(samples, sources, custom_fields)
    }
}
