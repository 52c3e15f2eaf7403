//! What a violation's pointer may show in a log, and to those who get a value only as it serializes.
//!
//! Steps are judged by their names alone, so a name that is private anywhere in a type is so everywhere.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use crate::json::unescape_step;
use crate::shape::{Kind, Link, Shape, Tagging};

/// A longer number is taken for a map's key, and not for an index.
const LONGEST_INDEX: usize = 5;

/// The pointers that stand in for a violation's own. They play no part when violations are compared.
#[derive(Clone, Debug, Default)]
pub(super) struct Discretion {
    /// The pointer of what holds a field that is never serialized, if the violation is in one.
    pub(super) serialized: Option<String>,
    /// The pointer with `*` for each key that is data.
    pub(super) logged: Option<String>,
}

impl PartialEq for Discretion {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Discretion {}

impl Hash for Discretion {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// The keys that a type declares.
#[derive(Default)]
pub(super) struct Names {
    all: HashSet<&'static str>,
    private: HashSet<&'static str>,
    has_keys_as_data: bool,
    /// A private field is flattened, so any key that is data may be in it.
    has_private_data: bool,
}

impl Names {
    pub(super) fn of(output: Link) -> Self {
        let mut names = Self::default();
        for shape in output.reachable() {
            names.all.extend(keys(shape));
            names.has_keys_as_data |= takes_any_key(shape);
            for field in shape.fields().iter().filter(|it| it.serialized.is_none() || it.guarded) {
                if field.flatten {
                    names.private.extend(field.link.reachable().flat_map(keys));
                    names.has_private_data |= field.link.reachable().any(takes_any_key);
                } else {
                    names.private.extend([field.name].iter().chain(field.aliases));
                }
            }
            let variants = shape.variants().iter().filter(|it| it.serialized.is_none());
            names.private.extend(variants.flat_map(|it| [&it.name].into_iter().chain(it.aliases)));
        }
        names
    }

    pub(super) fn discretion(&self, pointer: &str) -> Discretion {
        let mut serialized = None;
        let mut logged = String::new();
        let mut start = 0;
        for step in pointer.split('/').skip(1) {
            let key = unescape_step(step);
            let is_index = key.len() <= LONGEST_INDEX && key.parse::<usize>().is_ok();
            let is_declared = self.all.contains(&*key);
            let is_data = self.has_keys_as_data && !is_index && !is_declared;
            // What looks like an index can be a key of a private map too.
            if self.private.contains(&*key) || self.has_private_data && !is_declared {
                serialized.get_or_insert_with(|| pointer[..start].to_owned());
            }
            logged.extend(["/", if is_data { "*" } else { step }]);
            start += 1 + step.len();
        }
        Discretion { serialized, logged: Some(logged) }
    }
}

fn takes_any_key(shape: &Shape) -> bool {
    matches!(shape.kind, Kind::Map(_) | Kind::Any)
}

fn keys(shape: &'static Shape) -> impl Iterator<Item = &'static str> {
    let fields = shape.fields().iter().map(|it| (it.name, it.aliases));
    let variants = shape.variants().iter().map(|it| (it.name, it.aliases));
    let tags = match shape.kind {
        Kind::Enum(Tagging::Internal(tag), _) => vec![tag],
        Kind::Enum(Tagging::Adjacent(tag, content), _) => vec![tag, content],
        _ => Vec::new(),
    };
    let named = fields.chain(variants);
    named.flat_map(|(name, aliases)| [name].into_iter().chain(aliases.iter().copied())).chain(tags)
}
