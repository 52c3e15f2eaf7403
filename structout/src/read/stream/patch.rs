//! The difference between two writings of a partial, as a JSON Patch.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::ser::{Error as _, Serialize, SerializeStruct, Serializer};
use structout_core::json::{self, Document, Json, Step, Value, push_step};

use super::partial::{Cursors, Omission, View};

/// What has changed in a partial value, from [`Parser::patch`](super::Parser::patch).
///
/// It serializes and displays as a JSON Patch (RFC 6902): a list of `add`, `replace` and `remove`
/// operations. That standard cannot add to a string, so there is one more, `append`, whose `value` is the
/// text to put at the end of the string at `path`. A list only ever gets items at its end, or is replaced.
///
/// ```
/// let mut parser = structout::stream::Parser::<Vec<String>>::new();
/// parser.push(br#"["Du"#)?;
/// assert_eq!(parser.patch().to_string(), r#"[{"op":"replace","path":"","value":["Du"]}]"#);
///
/// parser.push(br#"ne","Em"#)?;
/// assert_eq!(
///     parser.patch().to_string(),
///     r#"[{"op":"append","path":"/0","value":"ne"},{"op":"add","path":"/1","value":"Em"}]"#,
/// );
/// assert!(parser.patch().is_empty());
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(transparent)]
pub struct Patch(Vec<Operation>);

impl Patch {
    /// Whether nothing has changed, so that there is nothing to send.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Compact JSON, on one line.
impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Operation {
    op: &'static str,
    path: String,
    json: Option<String>,
}

impl Serialize for Operation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let length = 2 + usize::from(self.json.is_some());
        let mut operation = serializer.serialize_struct("Operation", length)?;
        operation.serialize_field("op", self.op)?;
        operation.serialize_field("path", &self.path)?;
        if let Some(json) = &self.json {
            let value =
                json::parse(json).map_err(|_| S::Error::custom("a value nests too deeply"))?;
            operation.serialize_field("value", &value.root())?;
        }
        operation.end()
    }
}

/// What the patches so far add up to.
#[derive(Default)]
pub(super) struct Sent {
    /// The last writing of the partial. The lock is only there to keep a parser `Sync`.
    written: Mutex<Option<Document>>,
    cursors: Cursors,
}

impl Sent {
    /// The patch that leads to `view`. With `is_standard` it has no `append`.
    pub(super) fn advance(&mut self, view: &View<'_>, is_standard: bool) -> Patch {
        let written = self.written.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.cursors.begin_writing(is_standard);
        let mut new = view.abridged(&mut self.cursors);
        let mut differ = Differ::default();
        if written.as_ref().and_then(|old| differ.value(old.root(), new.root())).is_none() {
            self.cursors = Cursors::default();
            new = view.abridged(&mut self.cursors);
            differ = Differ::default();
            differ.set("replace", new.root()).expect("nothing is left out with no cursors");
        }
        *written = Some(new);
        Patch(differ.operations)
    }
}

/// Each method gives `None` if something that it must send has been left out.
#[derive(Default)]
struct Differ {
    operations: Vec<Operation>,
    path: String,
}

impl Differ {
    fn value(&mut self, old: Json<'_>, new: Json<'_>) -> Option<()> {
        let is_text =
            matches!(old.value(), Value::Text(_)) || Omission::of(old) == Some(Omission::Text);
        match (Omission::of(new), skipped(old).zip(skipped(new))) {
            (Some(Omission::All), _) => Some(()),
            (Some(Omission::Text), _) => {
                let more = new.children().next().filter(|_| is_text)?;
                if more.value() == Value::Text("") { Some(()) } else { self.set("append", more) }
            }
            (_, Some((before, now))) if old.value() == new.value() && before <= now => {
                match new.value() {
                    Value::List => self.list(old, before, new, now),
                    Value::Object => self.object(old, new, now == 0),
                    _ => Some(()),
                }
            }
            _ => self.set("replace", new),
        }
    }

    /// `before` and `now` are the indices of the first items that the two lists have.
    fn list(&mut self, old: Json<'_>, before: usize, new: Json<'_>, now: usize) -> Option<()> {
        let old_length = before + old.children().count();
        if !(now..=now + new.children().count()).contains(&old_length) {
            return self.set("replace", new);
        }
        let mut old_items = old.children().skip(now - before);
        for (index, item) in (now..).zip(new.children()) {
            self.member(Step::Index(index), old_items.next(), Some(item))?;
        }
        Some(())
    }

    fn object(&mut self, old: Json<'_>, new: Json<'_>, is_all_there: bool) -> Option<()> {
        let mut old_members = HashMap::<_, _>::from_iter(old.entries());
        for (key, member) in new.entries() {
            self.member(Step::Key(key), old_members.remove(key), Some(member))?;
        }
        for (key, _) in
            old.entries().filter(|(key, _)| is_all_there && old_members.contains_key(key))
        {
            self.member(Step::Key(key), None, None)?;
        }
        Some(())
    }

    fn member(
        &mut self,
        step: Step<'_>,
        old: Option<Json<'_>>,
        new: Option<Json<'_>>,
    ) -> Option<()> {
        let length = self.path.len();
        push_step(&mut self.path, step);
        match (old, new) {
            (Some(old), Some(new)) => self.value(old, new)?,
            (None, Some(new)) => self.set("add", new)?,
            (_, None) => self.push("remove", None),
        }
        self.path.truncate(length);
        Some(())
    }

    fn set(&mut self, op: &'static str, value: Json<'_>) -> Option<()> {
        let is_whole = value.all().all(|part| Omission::of(part).is_none());
        is_whole.then(|| self.push(op, serde_json::to_string(&value).ok()))
    }

    fn push(&mut self, op: &'static str, json: Option<String>) {
        self.operations.push(Operation { op, path: self.path.clone(), json });
    }
}

/// How many items or entries a value lacks at its start, unless it only stands for another.
fn skipped(json: Json<'_>) -> Option<usize> {
    match Omission::of(json) {
        None => Some(0),
        Some(Omission::Items(count)) => Some(count),
        Some(Omission::Text | Omission::All) => None,
    }
}
