//! Compares values as JSON does, so that `unique` needs no `Hash` or `Eq` and takes linear time.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::{Hash, Hasher};

use super::validator::as_decimal;
use super::{Float, Inspector};
use crate::StructuredOutput;
use crate::json::Step;
use crate::rule::{Number, Rules};

/// Bytes that are equal exactly when two values are.
#[derive(Default)]
pub struct Fingerprint {
    bytes: Vec<u8>,
    incomparable: bool,
    /// The last scalar, spelled as a map's key. It is recorded only if this field starts as `Some`.
    name: Option<Option<String>>,
    /// The name of the first variant, which is recorded only if `name` is.
    variant: Option<String>,
}

impl Fingerprint {
    /// The fingerprint of each item.
    ///
    /// This is compiled for every type in a list, so it leaves the comparing to code that is not
    /// generic.
    pub(super) fn of_each<'a, T: StructuredOutput + 'a>(
        items: impl Iterator<Item = &'a T>,
    ) -> Vec<Self> {
        let mut all = Vec::new();
        for item in items {
            all.push(Self::taken(item));
        }
        all
    }

    /// As [`of_each`](Self::of_each). With `names_first`, the first item's variant is recorded.
    pub(super) fn of_slice<T: StructuredOutput>(mut items: &[T], names_first: bool) -> Vec<Self> {
        let mut all = Vec::new();
        while let [item, rest @ ..] = items {
            item.inspect(&Rules::NONE, Self::append(&mut all, names_first));
            items = rest;
        }
        all
    }

    fn append(all: &mut Vec<Self>, names_first: bool) -> &mut Self {
        let index = all.len();
        all.push(Self { name: (names_first && index == 0).then_some(None), ..Self::default() });
        &mut all[index]
    }

    /// The [`repeats`] among the fingerprints. Converted values are skipped, as the reader compares
    /// those on their JSON.
    pub(super) fn repeats(all: Vec<Self>) -> Vec<(usize, usize)> {
        repeats(all.into_iter().map(|one| (!one.incomparable).then_some(one.bytes)))
    }

    /// Whether two values are equal, or `None` if that depends on converted parts, which cannot be
    /// compared.
    pub fn are_equal<T: StructuredOutput>(one: &T, other: &T) -> Option<bool> {
        let one = Self::taken(one);
        let other = Self::taken(other);
        let is_equal = one.bytes == other.bytes;
        (!is_equal || !one.incomparable).then_some(is_equal)
    }

    fn taken<T: StructuredOutput>(value: &T) -> Self {
        let mut fingerprint = Self::default();
        value.inspect(&Rules::NONE, &mut fingerprint);
        fingerprint
    }

    pub(crate) fn key_name<K: StructuredOutput>(key: &K) -> Option<String> {
        let mut fingerprint = Self { name: Some(None), ..Self::default() };
        key.inspect(&Rules::NONE, &mut fingerprint);
        fingerprint.name.flatten()
    }

    pub(crate) fn variant_name<T: StructuredOutput>(value: &T) -> Option<String> {
        let mut fingerprint = Self { name: Some(None), ..Self::default() };
        value.inspect(&Rules::NONE, &mut fingerprint);
        fingerprint.variant
    }

    fn scalar(&mut self, kind: u8, value: impl Hash, name: impl Display) {
        (kind, value).hash(self);
        if let Some(slot) = &mut self.name {
            *slot = Some(name.to_string());
        }
    }

    fn seeks_variant(&self) -> bool {
        self.name.is_some() && self.variant.is_none()
    }

    fn sequence(&mut self, mut items: Vec<Self>) {
        if let Some(Self { variant: variant @ Some(_), .. }) = items.first_mut() {
            self.variant = variant.take();
        }
        self.collection(items, true);
    }

    fn collection(&mut self, parts: Vec<Self>, ordered: bool) {
        let mut parts = Vec::from_iter(parts.into_iter().map(|part| {
            self.incomparable |= part.incomparable;
            part.bytes
        }));
        if !ordered {
            parts.sort_unstable();
        }
        (b'[', parts).hash(self);
    }
}

/// The index of each item that repeats an earlier one, with the index of the earlier one.
pub fn repeats<K: Hash + Eq>(items: impl Iterator<Item = Option<K>>) -> Vec<(usize, usize)> {
    let mut seen = HashMap::new();
    items
        .enumerate()
        .filter_map(|(index, item)| Some((index, *seen.entry(item?).or_insert(index))))
        .filter(|(index, first)| index != first)
        .collect()
}

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a fingerprint is its bytes")
    }
}

impl crate::sealed::Sealed for Fingerprint {}

impl Inspector for Fingerprint {
    fn variant(&mut self, name: &str) {
        if self.name.is_some() {
            self.variant.get_or_insert_with(|| name.to_owned());
        }
        self.text(name, &Rules::NONE);
    }

    fn check<E: Display>(&mut self, _: impl FnOnce() -> Result<(), E>) {}

    fn opaque<T: Hash + ?Sized>(&mut self, value: &T) {
        (b'o', value).hash(self);
    }

    fn converted(&mut self) {
        self.incomparable = true;
    }

    fn number(&mut self, value: Number, _: &Rules) {
        let Number { negative, digits, exponent } = value.reduced();
        self.scalar(b'n', (negative, digits, exponent), value);
    }

    fn float<F: Float>(&mut self, value: F, rules: &Rules) {
        match as_decimal(value) {
            Some(number) => self.number(number, rules),
            None => self.opaque(&value.into().to_bits()),
        }
    }

    fn text(&mut self, value: &str, _: &Rules) {
        self.scalar(b't', value, value);
    }

    fn list<'a, T: StructuredOutput + 'a>(
        &mut self,
        items: impl ExactSizeIterator<Item = &'a T> + Clone,
        ordered: bool,
        _: &Rules,
    ) {
        if self.seeks_variant() {
            self.variant = items.clone().next().and_then(Self::variant_name);
        }
        self.collection(Self::of_each(items), ordered);
    }

    fn slice<T: StructuredOutput>(&mut self, items: &[T], _: &Rules) {
        self.sequence(Self::of_slice(items, self.seeks_variant()));
    }

    fn map<'a, K, V>(&mut self, entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>, _: &Rules)
    where
        K: StructuredOutput + 'a,
        V: StructuredOutput + 'a,
    {
        let entries = entries.map(|(key, value)| {
            let mut entry = Self::taken(key);
            value.inspect(&Rules::NONE, &mut entry);
            entry
        });
        self.collection(entries.collect(), false);
    }

    fn enter(&mut self, _: Step<'_>) -> usize {
        self.bytes.push(b'(');
        self.bytes.len()
    }

    fn leave(&mut self, _: usize, _: Step<'_>) {
        self.bytes.push(b')');
    }
}
