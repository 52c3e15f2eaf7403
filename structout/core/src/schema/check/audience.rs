//! Sets of providers, and how messages name them.

use crate::schema::dialect::{Dialect, TARGETS};
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Link, Shape};
use crate::text::{Text, each, say};

/// The dialects that must accept a type.
#[derive(Clone, Copy)]
pub(super) struct Audience(pub(super) [Option<&'static Dialect>; TARGETS.len()]);

/// Splits an [`Audience`] into those that fail a test and those that pass.
macro_rules! split {
    ($audience:expr, |$dialect:ident| $accepts:expr) => {{
        let mut refusing = $audience;
        let mut accepting = $audience;
        let mut index = 0;
        while index < refusing.0.len() {
            if let Some($dialect) = refusing.0[index] {
                if $accepts { refusing.0[index] = None } else { accepting.0[index] = None }
            }
            index += 1;
        }
        (refusing, accepting)
    }};
}
pub(super) use split;

impl Audience {
    const ALL: Self = {
        let mut all = [None; TARGETS.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = Some(TARGETS[index]);
            index += 1;
        }
        Self(all)
    };

    pub(super) const fn only(dialect: &'static Dialect) -> Self {
        let mut one = [None; TARGETS.len()];
        one[0] = Some(dialect);
        Self(one)
    }

    pub(super) const fn of(shape: &Shape) -> Self {
        match shape.providers {
            None => Self::ALL,
            Some(_) => split!(Self::ALL, |dialect| dialect.is_target_of(shape)).1,
        }
    }

    /// The providers that a type and all its parts target.
    pub(super) const fn common_to(link: Link) -> Self {
        split!(Self::ALL, |dialect| !reaches(link, Goal::NotFor(dialect.key))).1
    }

    pub(super) const fn len(self) -> usize {
        let mut len = 0;
        each!(dialect in &self.0 => {
            len += dialect.is_some() as usize;
        });
        len
    }

    pub(super) const fn first(self) -> Option<&'static Dialect> {
        each!(dialect in &self.0 => {
            if dialect.is_some() {
                return *dialect;
            }
        });
        None
    }

    pub(super) const fn is_empty(self) -> bool {
        self.first().is_none()
    }

    pub(super) const fn list(self, out: &mut Text) {
        let mut left = self.len();
        each!(dialect in &self.0 => {
            if let Some(dialect) = dialect {
                left -= 1;
                say!(out, dialect.name, match left { 0 => "", 1 => " and ", _ => ", " });
            }
        });
    }

    /// Writes "A rejects" or "A and B reject".
    pub(super) const fn name(self, verb: &str, out: &mut Text) {
        self.list(out);
        say!(out, " ", verb, if self.len() == 1 { "s" } else { "" });
    }

    /// Suggests targeting only these providers, if there are any.
    pub(super) const fn offer(self, out: &mut Text) {
        if !self.is_empty() {
            out.push(", or narrow the type with ");
            self.attribute(out);
        }
    }

    /// Notes that prompting still reaches every provider once the type targets only these.
    pub(super) const fn offer_prompting(self, out: &mut Text) {
        out.push("\nnote: with ");
        self.attribute(out);
        out.push(", Request::prompted can still ask any provider for it");
    }

    pub(super) const fn attribute(self, out: &mut Text) {
        say!(out, "#[structout(providers(", if self.is_empty() { "none" } else { "" });
        self.keys(out);
        out.push("))]");
    }

    pub(super) const fn keys(self, out: &mut Text) {
        let mut separator = "";
        each!(dialect in &self.0 => {
            if let Some(dialect) = dialect {
                say!(out, separator, dialect.key);
                separator = ", ";
            }
        });
    }
}
