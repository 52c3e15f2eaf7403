//! Writes a JSON body straight into its buffer, merging in the user's own fields.

use serde::Serialize;
use serde_json::value::RawValue;

use crate::Error;
use crate::request::conversation::{Field, Fields};

/// Writes one object: the members that `members` gives, then those of `user_fields`.
pub(crate) fn write(
    capacity: usize,
    user_fields: &Fields,
    members: impl FnOnce(&mut Object<'_>),
) -> Result<Vec<u8>, Error> {
    let mut out = Vec::with_capacity(capacity);
    match write_object(&mut out, user_fields, members) {
        None => Ok(out),
        Some(name) => Err(Error::bad_request(
            format!("field `{name}` clashes with what structout writes"),
            "remove it, or use the Request method that sets it",
        )),
    }
}

/// Writes an object that stands alone.
pub(crate) fn fragment(members: impl FnOnce(&mut Object<'_>)) -> Box<RawValue> {
    let mut out = Vec::new();
    write_object(&mut out, Fields::NONE, members);
    serde_json::from_slice(&out).expect("the writer gives JSON")
}

/// Returns the dotted name of the first user field that clashes with one of ours.
fn write_object(
    out: &mut Vec<u8>,
    user_fields: &Fields,
    members: impl FnOnce(&mut Object<'_>),
) -> Option<String> {
    out.push(b'{');
    let mut object = Object { out, user_fields, merged: Vec::new(), clash: None };
    members(&mut object);
    object.close()
}

/// An open JSON object. Keys are literals that need no escaping.
pub(crate) struct Object<'a> {
    out: &'a mut Vec<u8>,
    user_fields: &'a Fields,
    /// The keys of the user's fields that are already dealt with, and that `close` must not write
    /// again.
    merged: Vec<&'static str>,
    clash: Option<String>,
}

impl Object<'_> {
    pub(crate) fn value(&mut self, key: &'static str, value: &(impl Serialize + ?Sized)) {
        self.reserve(key);
        self.key(key);
        self.serialize(value);
    }

    /// Writes a string, with the same bytes as `value` but several times faster on a long text.
    pub(crate) fn text(&mut self, key: &'static str, text: &str) {
        self.json(key, "\"");
        escape(self.out, text.as_bytes());
        self.out.push(b'"');
    }

    /// Splices in text that is already JSON.
    pub(crate) fn json(&mut self, key: &'static str, json: &str) {
        self.reserve(key);
        self.key(key);
        self.out.extend_from_slice(json.as_bytes());
    }

    /// Writes a string from pieces that need no escaping, such as base64.
    pub(crate) fn plain(&mut self, key: &'static str, pieces: &[&str]) {
        self.json(key, "\"");
        for piece in pieces.iter() {
            self.out.extend_from_slice(piece.as_bytes());
        }
        self.out.push(b'"');
    }

    /// Like `json`, unless the user has set this field.
    pub(crate) fn default_json(&mut self, key: &'static str, json: &str) {
        if self.user_fields.get(key).is_none() {
            self.json(key, json);
        }
    }

    /// Like `value`, unless the user has set this field.
    pub(crate) fn default_value(&mut self, key: &'static str, value: &(impl Serialize + ?Sized)) {
        if self.user_fields.get(key).is_none() {
            self.value(key, value);
        }
    }

    /// Writes `true` if `is_set`, and otherwise nothing. Either way the user cannot set the field.
    pub(crate) fn flag(&mut self, key: &'static str, is_set: bool) {
        if is_set { self.json(key, "true") } else { self.reserve(key) }
    }

    /// Leaves out a field that the user has set to null, and tells whether it did.
    pub(crate) fn omit_if_null(&mut self, key: &'static str) -> bool {
        let is_null = self.user_fields.json(key) == Some("null");
        self.merged.extend(is_null.then_some(key));
        is_null
    }

    /// Makes it an error for the user to set this field.
    pub(crate) fn reserve(&mut self, key: &'static str) {
        if self.user_fields.get(key).is_some() {
            self.clash.get_or_insert_with(|| key.to_owned());
        }
    }

    pub(crate) fn object(&mut self, key: &'static str, members: impl FnOnce(&mut Object<'_>)) {
        let user_fields = if let Some(Field::Object(fields)) = self.user_fields.get(key) {
            self.merged.push(key);
            fields
        } else {
            self.reserve(key);
            Fields::NONE
        };
        self.key(key);
        if let Some(inner) = write_object(self.out, user_fields, members) {
            self.clash.get_or_insert_with(|| format!("{key}.{inner}"));
        }
    }

    pub(crate) fn array(&mut self, key: &'static str, items: impl FnOnce(&mut Array<'_>)) {
        self.reserve(key);
        self.key(key);
        self.out.push(b'[');
        items(&mut Array { out: self.out });
        self.out.push(b']');
    }

    /// Like `array`, and the items of a list that the user has set for this key follow ours.
    pub(crate) fn shared_array(&mut self, key: &'static str, items: impl FnOnce(&mut Array<'_>)) {
        let theirs = self.user_fields.json(key);
        let theirs = theirs.and_then(|json| json.strip_prefix('[')?.strip_suffix(']'));
        let Some(theirs) = theirs.map(str::trim) else { return self.array(key, items) };
        self.merged.push(key);
        self.key(key);
        self.out.push(b'[');
        let mut array = Array { out: self.out };
        items(&mut array);
        if !theirs.is_empty() {
            array.json(theirs);
        }
        self.out.push(b']');
    }

    fn key(&mut self, key: &'static str) {
        separate(self.out);
        self.out.push(b'"');
        self.out.extend_from_slice(key.as_bytes());
        self.out.extend_from_slice(b"\":");
    }

    fn serialize(&mut self, value: &(impl Serialize + ?Sized)) {
        serde_json::to_writer(&mut *self.out, value)
            .expect("strings, numbers and JSON text always serialize into a Vec");
    }

    fn close(mut self) -> Option<String> {
        for (key, field) in self.user_fields.iter() {
            if !self.merged.contains(&key) {
                separate(self.out);
                self.serialize(key);
                self.out.push(b':');
                self.serialize(field);
            }
        }
        self.out.push(b'}');
        self.clash
    }
}

/// An open JSON array of objects.
pub(crate) struct Array<'a> {
    out: &'a mut Vec<u8>,
}

impl Array<'_> {
    pub(crate) fn object(&mut self, members: impl FnOnce(&mut Object<'_>)) {
        separate(self.out);
        write_object(self.out, Fields::NONE, members);
    }

    /// Splices in elements that are already JSON.
    pub(crate) fn json(&mut self, json: &str) {
        separate(self.out);
        self.out.extend_from_slice(json.as_bytes());
    }
}

/// Writes a comma, unless the object or array has just opened. No JSON value ends in an opening
/// bracket, so the last byte tells.
fn separate(out: &mut Vec<u8>) {
    if !matches!(out.last(), Some(b'{' | b'[')) {
        out.push(b',');
    }
}

fn escape(out: &mut Vec<u8>, mut rest: &[u8]) {
    while let Some(at) = first_to_escape(rest) {
        out.extend_from_slice(&rest[..at]);
        match rest[at] {
            byte @ (b'"' | b'\\') => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b'\r' => out.extend(b"\\r"),
            b'\t' => out.extend(b"\\t"),
            0x08 => out.extend(b"\\b"),
            0x0c => out.extend(b"\\f"),
            byte => out.extend(format!("\\u{byte:04x}").bytes()),
        }
        rest = &rest[at + 1..];
    }
    out.extend_from_slice(rest);
}

fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    const BLOCK: usize = 16;
    let is_escaped = |&byte: &u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    // The fold has no early exit, so that the compiler can test a block with a few vector
    // instructions.
    let is_clean =
        |block: &&[u8; BLOCK]| !block.iter().fold(false, |any, byte| any | is_escaped(byte));
    let clean = bytes.as_chunks().0.iter().take_while(is_clean).count() * BLOCK;
    Some(clean + bytes[clean..].iter().position(is_escaped)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_as_serde_json_does() {
        for letter in ('\0'..='\u{100}').chain(['\u{2028}', '🦀']) {
            for offset in 0..34 {
                let text = format!("{}{letter}{letter}{}", "a".repeat(offset), "z".repeat(20));
                let ours = fragment(|object| object.text("key", &text));
                assert_eq!(ours.get(), serde_json::json!({ "key": text }).to_string());
            }
        }
    }
}
