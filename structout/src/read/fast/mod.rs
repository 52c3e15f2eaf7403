//! Reads a document in one pass of serde, where that gives what the guided path would.
//!
//! Most types only need a strict `deserializer`. But serde reads a tagged or flattened value from a
//! buffer of its own, where nothing can make it strict. For those types the `reader` notes what
//! serde is given, and the value counts only if that `outline` is exactly what the shape asks for.
//!
//! An output is read through a `source`, so that the guided path can share its visitors.

#[macro_use]
mod deserializer;
mod outline;
mod reader;
mod source;

use serde::de::DeserializeOwned;
use structout_core::json::{Content, Json};
use structout_core::schema::{WRAPPER, is_wrapped};
use structout_core::shape::Link;
use structout_core::shape::graph::{Care, care_of};

use self::reader::Reader;
use self::source::Source;
use crate::StructuredOutput;

pub(super) fn read<T: StructuredOutput + DeserializeOwned>(text: &str) -> Option<T> {
    // The compiler would instantiate the reader in the other arm of a plain `match`, only to drop it.
    let read: fn(&str) -> Option<T> = const {
        match care_of::<T>() {
            Care::Serde | Care::Outline => read_strictly::<T>,
            Care::Guide => |_| None,
        }
    };
    read(text)
}

fn read_strictly<T: StructuredOutput + DeserializeOwned>(text: &str) -> Option<T> {
    let is_wrapped = const { is_wrapped(T::SHAPE) };
    let mut reader = Reader::new(text, const { matches!(care_of::<T>(), Care::Outline) });
    if is_wrapped {
        open_wrapper(&mut reader);
    }
    match T::deserialize(Source::Text(&mut reader)) {
        Ok(value) if finish(&mut reader, T::SHAPE, is_wrapped) => Some(value),
        _ => None,
    }
}

/// Reads a document with the visitors that [`read`] has compiled.
pub(super) fn read_document<T: DeserializeOwned>(json: Json<'_>) -> serde_json::Result<T> {
    T::deserialize(Source::Document(json))
}

/// Takes all that comes before the output in its wrapper.
fn open_wrapper(reader: &mut Reader<'_>) {
    let is_open = reader.open(b'{').is_some() && reader.has_key();
    if is_open && matches!(reader.string(), Some(Content::Borrowed(WRAPPER))) {
        reader.colon();
    } else {
        reader.fail();
    }
}

/// Takes all that comes after the output, and says whether the value counts.
fn finish(reader: &mut Reader<'_>, output: Link, is_wrapped: bool) -> bool {
    if is_wrapped {
        reader.close(b'}', 0);
    }
    reader.is_finished()
        && reader.outline().is_none_or(|outline| outline.is_exactly(output, is_wrapped))
}
