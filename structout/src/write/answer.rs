//! A value in the form that its schema gives it, before it is written as JSON or as tags.

use std::rc::Rc;

use structout_core::json::{Step, pointer_of, push_step};
use structout_core::shape::Marker;

#[derive(Clone, PartialEq)]
pub(super) enum Answer {
    Null {
        /// Whether the type can be a list. An empty tag would then be an empty list, so null is
        /// spelled out.
        may_be_a_list: bool,
    },
    Marker {
        marker: Marker,
        /// Whether serde gave a unit. A serializer that writes `None` as a unit writes `Some(None)`
        /// as `None`, and this keeps the two from comparing equal.
        is_unit: bool,
    },
    /// A number or a boolean.
    Literal(String),
    /// A string, with the name of the choice that it must be one of.
    Text(String, Option<&'static str>),
    /// A free-form value as JSON text, and whether that goes inside a string.
    Any(String, bool),
    Parts(Container, Rc<[Part]>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    List,
    Object,
    /// A tuple that is not reshaped, which is a list in JSON.
    Tuple,
    /// A map that is not reshaped. Its parts are its entries, each with a key and a value.
    Map,
}

#[derive(PartialEq)]
pub(super) struct Part {
    /// The part's key. An item of a list has none.
    pub(super) key: Option<&'static str>,
    pub(super) value: Answer,
    /// A reader would give this same value if the field were left out.
    pub(super) is_implied: bool,
    /// The user's own serializer wrote or skipped this part, so it may not read back as the same
    /// value.
    pub(super) is_doubtful: bool,
}

/// Why a value cannot be written. It never quotes the value.
#[derive(Clone)]
pub(super) struct Fault {
    pub(super) pointer: String,
    pub(super) problem: String,
}

impl Fault {
    pub(super) fn new(problem: &str) -> Self {
        Self { pointer: String::new(), problem: problem.to_owned() }
    }

    pub(super) fn under(mut self, step: Step<'_>) -> Self {
        self.pointer.insert_str(0, &pointer_of([step]));
        self
    }
}

impl Part {
    pub(super) fn new(key: Option<&'static str>, value: Answer) -> Self {
        Self { key, value, is_implied: false, is_doubtful: false }
    }

    fn step(&self, index: usize) -> Step<'static> {
        self.key.map_or(Step::Index(index), Step::Key)
    }
}

impl Answer {
    pub(super) fn parts(&self) -> &[Part] {
        if let Self::Parts(_, parts) = self { parts } else { &[] }
    }

    /// Shows each part at any depth, with its pointer.
    pub(super) fn visit(&self, pointer: &mut String, show: &mut dyn FnMut(&str, &Part)) {
        let length = pointer.len();
        for (index, part) in self.parts().iter().enumerate() {
            push_step(pointer, part.step(index));
            show(pointer, part);
            part.value.visit(pointer, show);
            pointer.truncate(length);
        }
    }

    /// Fails at the first place where `other` differs.
    pub(super) fn compare(&self, other: &Self) -> Result<(), Fault> {
        let differs = || Err(Fault::new("would be read back as another value"));
        let (Self::Parts(kind, own), Self::Parts(other_kind, others)) = (self, other) else {
            return if self == other { Ok(()) } else { differs() };
        };
        if kind != other_kind || !own.iter().map(|it| it.key).eq(others.iter().map(|it| it.key)) {
            return differs();
        }
        own.iter().zip(&**others).enumerate().try_for_each(|(index, (own, other))| {
            own.value.compare(&other.value).map_err(|fault| fault.under(own.step(index)))
        })
    }
}
