//! Rules on text that JSON Schema has no keyword for. All but `quote` come from other crates' attributes.

use std::net::IpAddr;

use super::{Constant, Keyword, Number, Pattern};
use crate::text::{Text, mix, mix_text, say};

/// A rule that every provider is told in words.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Demand {
    /// The least length of a string in that unit, or of a list in items.
    AtLeast(Unit, Constant),
    /// The greatest length of a string in that unit, or of a list in items.
    AtMost(Unit, Constant),
    Prefix(&'static str),
    Suffix(&'static str),
    Contains(&'static str),
    DoesNotContain(&'static str),
    /// A further pattern, where another one already has the `pattern` keyword.
    Pattern(&'static Pattern),
    Ascii,
    Alphanumeric,
    NonControlCharacter,
    Ip,
    /// The name of the request's source that the string must occur in.
    Quote(&'static str),
}

/// What a length counts, where that is not code points.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Bytes,
    Utf16,
}

impl Unit {
    pub fn count(self, text: &str) -> usize {
        match self {
            Self::Bytes => text.len(),
            Self::Utf16 => text.encode_utf16().count(),
        }
    }
}

impl Demand {
    /// The attribute key that gives this rule.
    pub const fn key(&self) -> &'static str {
        match self {
            Self::AtLeast(..) | Self::AtMost(..) => "length",
            Self::Prefix(_) => "prefix",
            Self::Suffix(_) => "suffix",
            Self::Contains(_) => "contains",
            Self::DoesNotContain(_) => "does_not_contain",
            Self::Pattern(_) => "pattern",
            Self::Ascii => "ascii",
            Self::Alphanumeric => "alphanumeric",
            Self::NonControlCharacter => "non_control_character",
            Self::Ip => "ip",
            Self::Quote(_) => "quote",
        }
    }

    pub const fn length(&self) -> Option<(Unit, Constant)> {
        match *self {
            Self::AtLeast(unit, bound) | Self::AtMost(unit, bound) => Some((unit, bound)),
            _ => None,
        }
    }

    /// The limit in items or code points that follows from a length, which a provider can enforce.
    pub(crate) const fn implied(&self, is_list: bool) -> Option<(Keyword, Number)> {
        Some(match (*self, is_list) {
            (Self::AtLeast(_, bound), true) => (Keyword::MinItems, bound.exact),
            (Self::AtMost(_, bound), true) => (Keyword::MaxItems, bound.exact),
            (Self::AtMost(_, bound), false) => (Keyword::MaxLength, bound.exact),
            (Self::AtLeast(unit, bound), false) => {
                let widest = if let Unit::Bytes = unit { 4 } else { 2 };
                (Keyword::MinLength, Number::unsigned((bound.float as u128).div_ceil(widest)))
            }
            _ => return None,
        })
    }

    /// Whether the [implied](Self::implied) limit says all that this rule does. For example, at
    /// least one byte is the same as at least one character.
    pub const fn is_implied(&self, is_list: bool) -> bool {
        match *self {
            Self::AtLeast(_, bound) => is_list || bound.float <= 1.0,
            Self::AtMost(..) => is_list,
            _ => false,
        }
    }

    pub(crate) fn is_met(&self, text: &str) -> bool {
        let order = |unit: Unit, bound: Constant| {
            Number::unsigned(unit.count(text) as u128).compare(bound.exact)
        };
        match *self {
            Self::AtLeast(unit, bound) => order(unit, bound).is_ge(),
            Self::AtMost(unit, bound) => order(unit, bound).is_le(),
            Self::Prefix(part) => text.starts_with(part),
            Self::Suffix(part) => text.ends_with(part),
            Self::Contains(part) => text.contains(part),
            Self::DoesNotContain(part) => !text.contains(part),
            Self::Pattern(pattern) => (pattern.matches)(text),
            Self::Ascii => text.is_ascii(),
            Self::Alphanumeric => text.chars().all(char::is_alphanumeric),
            Self::NonControlCharacter => !text.contains(char::is_control),
            Self::Ip => text.parse::<IpAddr>().is_ok(),
            // Only a request has the source, so a quote is checked when a reply is read.
            Self::Quote(_) => true,
        }
    }

    /// The rule's text operand, such as a prefix or a source's name. Sentences quote it, and hashes
    /// include it.
    pub const fn part(&self) -> Option<&'static str> {
        match *self {
            Self::Prefix(part)
            | Self::Suffix(part)
            | Self::Contains(part)
            | Self::DoesNotContain(part)
            | Self::Quote(part) => Some(part),
            Self::Pattern(pattern) => Some(pattern.source),
            Self::AtLeast(..)
            | Self::AtMost(..)
            | Self::Ascii
            | Self::Alphanumeric
            | Self::NonControlCharacter
            | Self::Ip => None,
        }
    }

    /// Writes the words after "must". The caller appends the rule's `part` in quotes, if it has
    /// one.
    pub(crate) const fn requirement(&self, out: &mut Text) {
        out.push(match self {
            Self::AtLeast(..) => "have at least ",
            Self::AtMost(..) => "have at most ",
            Self::Prefix(_) => "start with ",
            Self::Suffix(_) => "end with ",
            Self::Contains(_) => "contain ",
            Self::DoesNotContain(_) => "not contain ",
            Self::Pattern(_) => "match the regular expression ",
            Self::Ascii => "have only ASCII characters",
            Self::Alphanumeric => "have only letters and digits",
            Self::NonControlCharacter => "have no control characters, such as line breaks",
            Self::Ip => "be an IPv4 or IPv6 address",
            Self::Quote(_) => "be copied word for word from the source ",
        });
        if let Some((unit, bound)) = self.length() {
            let plural = if bound.float == 1.0 { "" } else { "s" };
            match unit {
                Unit::Bytes => say!(out, bound.exact, " byte", plural, " in UTF-8"),
                Unit::Utf16 => say!(out, bound.exact, " code unit", plural, " in UTF-16"),
            }
        }
    }

    /// What follows "must".
    pub fn in_words(&self) -> String {
        let words: &mut Text = &mut Text::<[u8; 128]>::new();
        self.requirement(words);
        let part = self.part().map(|part| format!("\"{part}\"")).unwrap_or_default();
        [words.as_str(), &part].concat()
    }

    pub(super) const fn mix_into(&self, hash: u64) -> u64 {
        let hash = mix_text(hash, self.key());
        match (self.length(), self.part()) {
            (Some((_, bound)), _) => mix(hash, bound.float.to_bits()),
            (_, Some(part)) => mix_text(hash, part),
            _ => hash,
        }
    }
}
