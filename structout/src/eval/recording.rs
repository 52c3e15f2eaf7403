//! The file that keeps a run's responses. The rustdoc of `Eval::record` describes the format.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::{fault, numbered_lines};
use crate::Error;

const VERSION: u32 = 1;

/// The response that one request got, as it is recorded.
#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Exchange {
    /// A hash of the request, which is not kept itself.
    pub(super) request: String,
    /// `None` if no response came.
    pub(super) status: Option<u16>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) headers: BTreeMap<String, String>,
    #[serde(with = "body")]
    pub(super) body: Vec<u8>,
    /// What kept the response from ending, if anything did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) cut: Option<Cut>,
    pub(super) latency_ms: u64,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cut {
    Timeout,
    Broken,
}

/// Stores a body as text, or in base64 if it is not UTF-8, as the frames of a Bedrock stream are
/// not.
mod body {
    use serde::{Deserializer, Serializer, de};

    use super::{BASE64_STANDARD, Deserialize, Engine, Serialize};

    #[derive(Deserialize, Serialize)]
    #[serde(untagged)]
    enum Stored {
        Text(String),
        Bytes { base64: String },
    }

    pub(super) fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        let encoded = |_| Stored::Bytes { base64: BASE64_STANDARD.encode(bytes) };
        String::from_utf8(bytes.to_vec()).map_or_else(encoded, Stored::Text).serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(stored: D) -> Result<Vec<u8>, D::Error> {
        match Stored::deserialize(stored)? {
            Stored::Text(text) => Ok(text.into_bytes()),
            Stored::Bytes { base64 } => BASE64_STANDARD.decode(base64).map_err(de::Error::custom),
        }
    }
}

#[derive(Deserialize, Serialize)]
struct Line {
    version: u32,
    sample: String,
    exchanges: Vec<Exchange>,
}

/// The responses that each request got, in order, by the sample's id and the request's hash.
pub(super) type Recording = HashMap<(String, String), Vec<Exchange>>;

pub(super) fn read(path: &Path) -> Result<Recording, Error> {
    parse(&fs::read_to_string(path).map_err(|source| unusable(path, source))?)
}

fn parse(text: &str) -> Result<Recording, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    let mut recording = Recording::new();
    for (number, line) in numbered_lines(text) {
        if serde_json::from_str(line).is_ok_and(|Versioned { version }| version > VERSION) {
            let problem =
                format!("line {number} of the recording is from a later release of structout");
            return Err(fault(problem, "upgrade, or record it again in a new file"));
        }
        let Line { sample, exchanges, .. } = serde_json::from_str(line).map_err(|_| {
            let problem = format!("line {number} of the recording is not a sample's responses");
            fault(problem, "check the path, or delete that line")
        })?;
        let mut own = Recording::new();
        for exchange in exchanges {
            own.entry((sample.clone(), exchange.request.clone())).or_default().push(exchange);
        }
        recording.extend(own);
    }
    Ok(recording)
}

/// Adds a line for each sample as it ends, so a run that stops keeps what it has paid for.
pub(super) struct Writer<'a> {
    file: File,
    path: &'a Path,
}

impl<'a> Writer<'a> {
    /// Opens a recording to add to. It fails if the file holds anything else, which would be
    /// spoiled.
    pub(super) fn open(path: &'a Path) -> Result<Self, Error> {
        let failed = |source| unusable(path, source);
        let mut file =
            File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        let text = io::read_to_string(&file).map_err(failed)?;
        parse(&text)?;
        if !text.is_empty() && !text.ends_with('\n') {
            file.write_all(b"\n").map_err(failed)?;
        }
        Ok(Self { file, path })
    }

    pub(super) fn add(&mut self, sample: &str, exchanges: Vec<Exchange>) -> Result<(), Error> {
        let line = Line { version: VERSION, sample: sample.to_owned(), exchanges };
        let line = serde_json::to_string(&line).expect("a line always serializes") + "\n";
        self.file.write_all(line.as_bytes()).map_err(|source| unusable(self.path, source))
    }
}

fn unusable(path: &Path, source: io::Error) -> Error {
    let problem = format!("the recording {} cannot be used ({source})", path.display());
    fault(problem, "check the path").with_source(source)
}
