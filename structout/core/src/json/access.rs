//! Gives serde the items of a list and the members of an object.
//!
//! serde's own adapters would work, but this code is compiled for every type that is read, and they
//! take several times as many functions.

use serde::de::{Deserialize, DeserializeSeed, Error as _, Expected, MapAccess, SeqAccess};
use serde_json::Error;

use super::document::Json;

/// What is left of a list's items, or of an object's keys and values in turn.
pub struct Children<'de> {
    parent: Json<'de>,
    next: usize,
    end: usize,
    taken: usize,
    /// The value of the key that was given last.
    value: Option<Json<'de>>,
}

impl<'de> Children<'de> {
    #[inline]
    pub(super) fn of(parent: Json<'de>) -> Self {
        Self { parent, next: parent.index() + 1, end: parent.end(), taken: 0, value: None }
    }

    #[inline]
    fn child(&mut self) -> Option<Json<'de>> {
        let child = (self.next < self.end).then(|| self.parent.document.at(self.next))?;
        self.next = child.end();
        Some(child)
    }

    #[inline]
    pub fn item(&mut self) -> Option<Json<'de>> {
        self.child().inspect(|_| self.taken += 1)
    }

    #[inline]
    pub fn key(&mut self) -> Option<Json<'de>> {
        let key = self.item();
        self.value = self.child();
        key
    }

    #[inline]
    pub fn value(&mut self) -> Json<'de> {
        self.value.take().expect("serde asks for a key before its value")
    }

    /// Fails if the visitor has stopped before the end.
    #[inline]
    pub fn finish(&self) -> Option<Error> {
        if self.next < self.end {
            return Some(self.too_many());
        }
        self.parent.visited();
        None
    }

    #[cold]
    fn too_many(&self) -> Error {
        let (count, whole) = match self.parent.entries().count() {
            0 => (self.parent.children().count(), "sequence"),
            members => (members, "map"),
        };
        let plural = if self.taken == 1 { "" } else { "s" };
        let expected = format!("{} element{plural} in {whole}", self.taken);
        Error::invalid_length(count, &expected.as_str() as &dyn Expected)
    }
}

/// Reads a child if there is one. It avoids `Result::map`, which would be one more function to
/// compile for each type.
macro_rules! read_if_any {
    ($child:expr, |$json:ident| $read:expr) => {
        match $child {
            Some($json) => match $read {
                Ok(value) => Ok(Some(value)),
                Err(error) => Err(error),
            },
            None => Ok(None),
        }
    };
}

impl<'de> SeqAccess<'de> for &mut Children<'de> {
    type Error = Error;

    #[inline]
    fn next_element<T: Deserialize<'de>>(&mut self) -> Result<Option<T>, Error> {
        read_if_any!(self.item(), |item| T::deserialize(item))
    }

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        read_if_any!(self.item(), |item| seed.deserialize(item))
    }
}

impl<'de> MapAccess<'de> for &mut Children<'de> {
    type Error = Error;

    #[inline]
    fn next_key<K: Deserialize<'de>>(&mut self) -> Result<Option<K>, Error> {
        read_if_any!(self.key(), |key| K::deserialize(key))
    }

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        read_if_any!(self.key(), |key| seed.deserialize(key))
    }

    #[inline]
    fn next_value<V: Deserialize<'de>>(&mut self) -> Result<V, Error> {
        V::deserialize(self.value())
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.value())
    }
}
