//! AWS's binary event stream.
//!
//! A frame is its whole length, its headers' length, a checksum of those two, the headers, the
//! payload, and a checksum of all that came before. The lengths and checksums are big-endian `u32`s.

use serde_json::{Map, Value, json};

use crate::ErrorKind;
use crate::error::Cause;
use crate::providers::protocol::calls::quoted;
use crate::providers::protocol::stream::{Each, Framing, Message};

pub(super) const PRELUDE: usize = 12;
pub(super) const CHECKSUM: usize = 4;
/// The type of a header whose value is a string.
pub(super) const STRING: u8 = 7;

/// The limits of AWS's own parser.
const LONGEST_HEADERS: usize = 128 << 10;
const LONGEST_PAYLOAD: usize = 24 << 20;

const DAMAGED: Cause = Cause(
    ErrorKind::Transport,
    "a frame of the stream fails its checksum",
    "send the request again",
);
const MALFORMED: Cause = Cause(
    ErrorKind::Protocol,
    "a frame of the stream is not in AWS's event-stream format",
    "check the base URL and any proxy",
);
const OVERSIZED: Cause = Cause(
    ErrorKind::Protocol,
    "a frame of the stream has over 128 KiB of headers or 24 MiB of payload",
    "check the base URL and any proxy",
);

#[derive(Default)]
pub(super) struct Frames {
    /// The start of a frame whose end has not come.
    pending: Vec<u8>,
    has_had_frame: bool,
}

impl Framing for Frames {
    fn media_type(&self) -> &'static str {
        "application/vnd.amazon.eventstream"
    }

    fn push(&mut self, bytes: &[u8], each: Each<'_>) -> Result<(), Cause> {
        self.pending.extend_from_slice(bytes);
        if self.is_json() {
            return Ok(());
        }
        let mut rest = &self.pending[..];
        while let Some((frame, after)) = Frame::split(rest)? {
            rest = after;
            self.has_had_frame = true;
            let (name, data) = frame.event()?;
            if !each(Message { name, data: &data }) {
                break;
            }
        }
        self.pending.drain(..self.pending.len() - rest.len());
        Ok(())
    }

    fn whole_body(&self) -> Option<Vec<u8>> {
        self.is_json().then(|| self.pending.clone())
    }
}

impl Frames {
    /// Whether the server sent a JSON body in place of frames. No frame starts with `{`, which
    /// would make its length about 2 GiB.
    fn is_json(&self) -> bool {
        !self.has_had_frame && self.pending.starts_with(b"{")
    }
}

struct Frame<'a> {
    headers: &'a [u8],
    payload: &'a [u8],
}

impl<'a> Frame<'a> {
    /// The first frame and what follows it, if all of it has come.
    fn split(bytes: &'a [u8]) -> Result<Option<(Self, &'a [u8])>, Cause> {
        let Some(prelude) = bytes.get(..PRELUDE) else { return Ok(None) };
        let lengths = verified(prelude)?.as_chunks().0;
        let [whole, headers] = [0, 1].map(|at| u32::from_be_bytes(lengths[at]) as usize);
        let content = whole.checked_sub(PRELUDE + CHECKSUM);
        let payload = content.and_then(|it| it.checked_sub(headers)).ok_or(MALFORMED)?;
        if headers > LONGEST_HEADERS || payload > LONGEST_PAYLOAD {
            return Err(OVERSIZED);
        }
        let Some((frame, rest)) = bytes.split_at_checked(whole) else { return Ok(None) };
        let (headers, payload) = verified(frame)?[PRELUDE..].split_at(headers);
        Ok(Some((Self { headers, payload }, rest)))
    }

    /// The event's name, and its data as `{"<name>": payload}`. Every failure is named `error`.
    fn event(&self) -> Result<(&'a [u8], Vec<u8>), Cause> {
        let headers = strings(self.headers).ok_or(MALFORMED)?;
        let header = |name: &str| headers.iter().find(|it| it.0 == name.as_bytes()).map(|it| it.1);
        let text = |name| header(name).map(String::from_utf8_lossy);
        let error = match header(":message-type") {
            Some(b"event") => {
                let name = header(":event-type").ok_or(MALFORMED)?;
                let key = quoted(&String::from_utf8_lossy(name));
                return Ok((name, [b"{", key.as_bytes(), b":", self.payload, b"}"].concat()));
            }
            Some(b"exception") => exception(text(":exception-type").as_deref(), self.payload),
            Some(b"error") => {
                json!({"code": text(":error-code"), "message": text(":error-message")})
            }
            _ => return Err(MALFORMED),
        };
        Ok((b"error", json!({"error": error}).to_string().into_bytes()))
    }
}

/// An exception's members, with its name as the code.
fn exception(name: Option<&str>, payload: &[u8]) -> Value {
    let as_text = |_| Map::from_iter([("message".into(), String::from_utf8_lossy(payload).into())]);
    let mut members = serde_json::from_slice(payload).unwrap_or_else(as_text);
    // A stream has `throttlingException` where a whole response has `ThrottlingException`.
    let halves = name.and_then(|name| name.split_at_checked(1));
    let code = halves.map(|(first, rest)| first.to_ascii_uppercase() + rest);
    members.insert("code".into(), code.into());
    members.into()
}

/// The names and values of the headers that are strings. `None` if any header is malformed.
fn strings(mut rest: &[u8]) -> Option<Vec<(&[u8], &[u8])>> {
    let mut found = Vec::new();
    while let Some(&length) = rest.split_off_first() {
        let name = rest.split_off(..usize::from(length))?;
        let kind = *rest.split_off_first()?;
        let length = match kind {
            // True and false have no value beyond their type.
            0 | 1 => 0,
            // Integers of 8, 16 and 32 bits.
            2 => 1,
            3 => 2,
            4 => 4,
            // An integer of 64 bits, and a time.
            5 | 8 => 8,
            // Bytes and strings start with their length.
            6 | STRING => u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?),
            // A UUID.
            9 => 16,
            _ => return None,
        };
        let value = rest.split_off(..usize::from(length))?;
        found.extend((kind == STRING).then_some((name, value)));
    }
    Some(found)
}

/// Checks the checksum at the end of `bytes`, and returns the bytes before it.
fn verified(bytes: &[u8]) -> Result<&[u8], Cause> {
    let (content, checksum) = bytes.split_last_chunk().ok_or(MALFORMED)?;
    if crc32(content) == *checksum { Ok(content) } else { Err(DAMAGED) }
}

/// The CRC-32 that gzip uses too.
pub(super) fn crc32(bytes: &[u8]) -> [u8; CHECKSUM] {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    static TABLE: [u32; 256] = {
        let (mut table, mut byte) = ([0; 256], 0);
        while byte < table.len() {
            let mut sum = byte as u32;
            let mut bit = 0;
            while bit < u8::BITS {
                sum = (sum >> 1) ^ ((sum & 1) * POLYNOMIAL);
                bit = bit + 1;
            }
            (table[byte], byte) = (sum, byte + 1);
        }
        table
    };
    let step = |sum: u32, byte: &u8| (sum >> 8) ^ TABLE[usize::from(sum as u8 ^ byte)];
    (!bytes.iter().fold(u32::MAX, step)).to_be_bytes()
}
