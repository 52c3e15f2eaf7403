//! What a violation's pointer may show in a log, and to those who get a value only as it serializes.
//!
//! A log gets only the steps that the type explains. For serializing, a name that is private anywhere in a type
//! is so everywhere.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use crate::json::unescape_step;
use crate::schema::{WRAPPER, is_wrapped};
use crate::shape::{Kind, Link, Presence, Shape, Tagging};

/// The pointers that stand in for a violation's own. They play no part when violations are compared.
#[derive(Clone, Debug, Default)]
pub(super) struct Discretion {
    /// The pointer of what holds a field that is never serialized, if the violation is in one.
    pub(super) serialized: Option<String>,
    /// The pointer with `*` for each key that is data.
    pub(super) logged: Option<String>,
    /// A key that the message repeats, though the type does not declare it.
    pub(super) stray_key: Option<String>,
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
    /// A private field is flattened, so any key that is data may be in it.
    has_private_data: bool,
}

impl Names {
    pub(super) fn of(output: Link) -> Self {
        let mut names = Self::default();
        for shape in output.reachable() {
            names.all.extend(keys(shape));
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

    /// The pointer of what holds the first private step of `pointer`, if it has one.
    pub(super) fn holder(&self, pointer: &str) -> Option<String> {
        let mut start = 0;
        for step in pointer.split('/').skip(1) {
            let key = unescape_step(step);
            // What looks like an index can be a key of a private map too.
            if self.private.contains(&*key) || self.has_private_data && !self.all.contains(&*key) {
                return Some(pointer[..start].to_owned());
            }
            start += 1 + step.len();
        }
        None
    }
}

/// `pointer` with `*` for each step that is not a declared key or an index at its place in `output`.
pub fn logged_pointer(output: Link, pointer: &str) -> String {
    let mut logged = String::new();
    let mut places = vec![output];
    for (depth, step) in pointer.split('/').skip(1).enumerate() {
        let key = unescape_step(step);
        let mut descent = Descent { key: &key, ..Descent::default() };
        for link in &places {
            descent.enter(*link);
        }
        if depth == 0 && key == WRAPPER && is_wrapped(output) {
            descent.declare(output);
        }
        let is_shown = descent.is_declared || descent.is_index && !descent.is_data;
        logged.extend(["/", if is_shown { step } else { "*" }]);
        places = descent.next;
    }
    logged
}

/// What one step is, in all the shapes that can stand at its place.
#[derive(Default)]
struct Descent<'a> {
    key: &'a str,
    is_declared: bool,
    is_index: bool,
    is_data: bool,
    next: Vec<Link>,
    entered: HashSet<*const Shape>,
}

impl Descent<'_> {
    fn declare(&mut self, next: Link) {
        self.is_declared = true;
        self.next.push(next);
    }

    fn is(&self, name: &str, aliases: &[&str]) -> bool {
        self.key == name || aliases.contains(&self.key)
    }

    fn enter(&mut self, link: Link) {
        let shape = link.shape();
        if !self.entered.insert(shape) {
            return;
        }
        match shape.kind {
            Kind::Optional(inner) | Kind::Wire(inner, _) => self.enter(inner),
            Kind::Newtype([only]) => self.enter(only.link),
            Kind::Enclosing { link, .. } => self.enter(link()),
            Kind::List(item) | Kind::Set(item) => {
                self.is_index |= self.key.parse::<usize>().is_ok();
                self.next.push(item);
            }
            Kind::Map(entry) => {
                self.is_data = true;
                self.next.extend(entry.shape().fields().last().map(|value| value.link));
                // A pointer into what the model wrote can lead through a list of entries.
                self.next.extend(self.key.parse::<usize>().ok().map(|_| entry));
            }
            Kind::Any => {
                self.is_data = true;
                self.next.push(link);
            }
            Kind::Struct(fields) | Kind::Tuple(fields) => {
                for field in fields {
                    if field.flatten || matches!(field.presence, Presence::Others | Presence::Whole)
                    {
                        self.enter(field.link);
                    }
                    if !field.flatten && self.is(field.name, field.aliases) {
                        self.declare(field.link);
                    }
                }
            }
            Kind::Enum(tagging, variants) => {
                for variant in variants {
                    let content = variant.link();
                    match tagging {
                        _ if variant.untagged => self.enter(content),
                        Tagging::External if self.is(variant.name, variant.aliases) => {
                            self.declare(content)
                        }
                        Tagging::Internal(tag) | Tagging::Adjacent(tag, _) if self.key == tag => {
                            self.is_declared = true
                        }
                        Tagging::Internal(_) => self.enter(content),
                        Tagging::Adjacent(_, key) if self.key == key => self.declare(content),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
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
