//! Reads one line of a results file, which may be damaged or too long.

use std::fmt;
use std::io::{self, BufRead, Read};

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::error::Category;

use crate::providers::protocol::batch::{Entry, Format};
use crate::{Error, ErrorKind};

const CHECK_THE_FILE: &str = "check that the file is this API's results, as downloaded";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The part of a batch's reader that does not depend on the output type, and so is compiled once.
#[derive(Clone)]
pub(crate) struct LineReader {
    pub(crate) format: &'static Format,
    pub(crate) max_bytes: usize,
}

impl LineReader {
    /// Moves the next line into `line`, or just enough of it to show that it is too long.
    /// Returns whether there was one.
    pub(crate) fn fill(&self, source: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
        line.clear();
        let room = (self.max_bytes as u64).saturating_add("\r\n".len() as u64);
        let length = Read::take(&mut *source, room).read_until(b'\n', line)?;
        if length as u64 == room && !line.ends_with(b"\n") {
            source.skip_until(b'\n')?;
        }
        Ok(length > 0)
    }

    /// Returns the line's id and its response, or `None` for a blank line.
    pub(crate) fn read(&self, number: u64, line: &[u8]) -> Option<Identified> {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let json = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
        let entry = if line.len() > self.max_bytes {
            Err(Error::new(
                ErrorKind::TooLarge,
                format!("line {number} is longer than {} bytes", self.max_bytes),
                "raise max_line_bytes",
            ))
        } else if json.trim_ascii().is_empty() {
            return None;
        } else {
            self.entry(number, json)
        };
        Some(match entry {
            Ok(Entry { custom_id, response }) => (Some(custom_id), response),
            Err(error) => (salvage_id(json), Err(error)),
        })
    }

    fn entry(&self, number: u64, json: &[u8]) -> Result<Entry, Error> {
        let bad_line = |fault: &str| {
            let mut error =
                Error::new(ErrorKind::Protocol, format!("line {number} {fault}"), CHECK_THE_FILE);
            error.0.response.body = Some(json.to_vec());
            error
        };
        let text = str::from_utf8(json).map_err(|_| bad_line("is not UTF-8"))?;
        // Serde's own message is not passed on, as it may quote the line.
        (self.format.read_line)(text).map_err(|error| match error.classify() {
            Category::Eof => bad_line("ends before its JSON does"),
            Category::Data => bad_line("is not a batch result"),
            _ => bad_line(&format!("is not JSON at column {}", error.column())),
        })
    }
}

/// Rewords the error for an unreadable reply so that it blames the line. The usual wording is for a
/// live call, and blames the base URL.
pub(super) fn blame_line(number: u64, error: Error) -> Error {
    if error.kind() != ErrorKind::Protocol || error.stop_reason().is_some() {
        return error;
    }
    error.reworded(format!("line {number} holds no reply in this API's format"), CHECK_THE_FILE)
}

type Identified = (Option<String>, Result<http::Response<Vec<u8>>, Error>);

/// The `custom_id` of a bad line, if the id comes before the place where the JSON breaks.
fn salvage_id(json: &[u8]) -> Option<String> {
    struct FindId<'a>(&'a mut Option<String>);

    impl<'de> Visitor<'de> for FindId<'_> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
            while let Some(key) = map.next_key::<String>()? {
                if key == "custom_id" {
                    *self.0 = Some(map.next_value()?);
                    break;
                }
                map.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }

    let mut id = None;
    // The line is known to be bad, so another error says nothing new.
    let _ = serde_json::Deserializer::from_slice(json).deserialize_map(FindId(&mut id));
    id
}
