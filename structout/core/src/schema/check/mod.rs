//! The compile errors that need to see more than one type.
//!
//! The derive calls these from `const _` items that carry the span of the user's token. A walk
//! only writes its message, and the panic comes last, in a `#[track_caller]` function: a panic
//! further down would print a note for each frame.

mod audience;
#[doc(hidden)]
pub mod contents;
mod limits;
mod merge;
mod misfit;
mod parameter;
mod recursion;
mod reshape;
mod rivals;
mod rules;
mod spelled;
mod structure;
mod tools;
mod untagged;
mod wire;

use self::audience::{Audience, split};
use self::reshape::Place;
pub use self::rivals::decoy;
pub use self::spelled::{bounds, plain_field};
pub use self::wire::{Wrapper, wire};
use crate::schema::dialect::Dialect;
use crate::shape::graph::{Goal, find};
use crate::shape::{Field, Link, Shape, Summary, Variant};
use crate::text::names::same_but_for_case;
use crate::text::{Piece, Text, each, say};

/// Writes a message unless there is one already, and then returns.
macro_rules! fail {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        if $out.is_empty() {
            $crate::text::say!($out, $($piece),+);
        }
        return;
    }};
}
use fail;

/// Runs a check, and panics if the check has written a message.
macro_rules! report {
    (|$out:ident| $check:expr) => {{
        let $out: &mut Text = &mut Text::<[u8; 2048]>::new();
        $check;
        if !$out.is_empty() {
            panic!("{}", $out.as_str());
        }
    }};
}

/// Checks a field's type. `variant` is its variant's index, or `None` in a struct.
#[track_caller]
pub const fn field(owner: Link, variant: Option<usize>, index: usize) {
    let may_recur = !matches!(owner.summary(), Some(Summary { may_recur: false, .. }));
    let member = Member::at(owner, variant, index);
    let audience = Audience::of(owner.shape());
    report!(|out| {
        member.check(audience, 0, may_recur, out);
        reshape::merge_errors(owner, Place::Field(variant, index), audience, out);
    });
}

/// Checks a field's rules. `spelled` is its type as the user wrote it, without an outer `Option`.
#[track_caller]
pub const fn field_rules(owner: Link, variant: Option<usize>, index: usize, spelled: &str) {
    report!(|out| rules::check(
        &Member::at(owner, variant, index),
        spelled,
        Audience::of(owner.shape()),
        out
    ));
}

/// Reports a type that hides something, where another type's shape stands in for its own.
#[track_caller]
pub const fn withheld(_owner: Link, replaced: Option<Link>, ending: &str) {
    if let Some(link) = replaced
        && let Some(route) = find(link, Goal::Withholding)
    {
        let name = route.end.shape().name;
        report!(|out| say!(
            out,
            "a model could give what schemars' `skip` hides in `",
            name,
            "`, ",
            ending
        ));
    }
}

/// As [`withheld`], for the `contents` of a type that has no shape of its `own` to search.
#[track_caller]
pub const fn withheld_inside(
    owner: Link,
    own: Option<Link>,
    contents: &[Option<Link>],
    ending: &str,
) {
    if own.is_none() {
        each!(link in contents => {
            withheld(owner, *link, ending);
        });
    }
}

/// Checks a variant, apart from its fields.
#[track_caller]
pub const fn variant(owner: Link, index: usize) {
    let audience = Audience::of(owner.shape());
    report!(|out| {
        structure::variant(owner, index, audience, out);
        reshape::merge_errors(owner, Place::Variant(index), audience, out);
    });
}

/// Reports two variants whose names differ only by case, if that matters to a provider.
#[track_caller]
pub const fn twins(owner: Link, first: &str, second: &str) {
    if same_but_for_case(first, second) {
        report!(|out| structure::twins(first, second, Audience::of(owner.shape()), out));
    }
}

/// Checks a derived type's size.
#[track_caller]
pub const fn size(owner: Link) {
    if limits::fits_every_provider(owner) {
        return;
    }
    report!(|out| limits::check(owner, Audience::of(owner.shape()), true, out));
}

/// Checks a variant of a set of tools, apart from its fields.
#[track_caller]
pub const fn tool(owner: Link, index: usize) {
    report!(|out| tools::parameters(owner, index, Audience::of(owner.shape()), out));
}

/// Checks the name of a field in a variant of a set of tools.
#[track_caller]
pub const fn parameter(owner: Link, variant: Option<usize>, index: usize) {
    let member = Member::at(owner, variant, index);
    report!(|out| parameter::direct(&member, Audience::of(owner.shape()), out));
}

/// Checks the name of one of a set of tools.
#[track_caller]
pub const fn tool_name(owner: Link, name: &str) {
    report!(|out| tools::name(name, Audience::of(owner.shape()), out));
}

/// Checks the budgets that a set of tools shares, with an output if there is one.
#[track_caller]
pub const fn tool_budgets(owner: Link, output: Option<Link>) {
    let audience = match output {
        Some(output) => {
            split!(Audience::common_to(output), |dialect| dialect.is_target_of(owner.shape())).1
        }
        None => Audience::of(owner.shape()),
    };
    report!(|out| tools::budgets(owner, output, audience, out));
}

/// Checks a type that no derive has seen whole, for every provider that it targets.
#[track_caller]
pub const fn instance(output: Link) {
    report!(|out| whole(output, Audience::common_to(output), out));
}

/// Checks a type before its schema is written.
#[track_caller]
pub const fn output(output: Link, dialect: &'static Dialect) {
    report!(|out| whole(output, Audience::only(dialect), out));
}

/// Whether a shape that was made at run time passes the checks that the derive would have placed
/// on each of its `definitions`.
pub fn accepts(output: Link, definitions: &[Link], dialect: &'static Dialect) -> bool {
    let audience = Audience::only(dialect);
    let out: &mut Text = &mut Text::<[u8; 0]>::new();
    whole(output, audience, out);
    let is_recursive = crate::schema::survey::Survey::of(output).is_recursive;
    for &owner in definitions {
        let mut members = Vec::from_iter((0..owner.shape().fields().len()).map(|at| (None, at)));
        for (index, variant) in owner.shape().variants().iter().enumerate() {
            // The checks of untagged variants are about serde, which never reads a run-time shape.
            match variant.untagged {
                true => members.push((Some(index), 0)),
                false => structure::variant(owner, index, audience, out),
            }
        }
        for member in members.into_iter().map(|(variant, at)| Member::at(owner, variant, at)) {
            structure::field(&member, audience, 0, out);
            if !out.is_empty()
                || is_recursive && recursion::Cycle::refused(&member, audience).is_some()
            {
                return false;
            }
        }
    }
    out.is_empty()
}

/// Whether every provider takes a tool of this name.
pub fn is_tool_name(name: &str) -> bool {
    crate::schema::dialect::TARGETS.iter().all(|dialect| tools::takes_name(dialect, name))
}

const fn whole(output: Link, audience: Audience, out: &mut Text) {
    structure::output(output, audience, out);
    if out.is_empty() {
        limits::check(output, audience, false, out);
    }
}

/// A field, with the type and the variant that it belongs to.
#[derive(Clone, Copy)]
struct Member {
    owner: Link,
    variant: Option<&'static Variant>,
    /// The struct, or the content of the variant.
    parent: &'static Shape,
    index: usize,
    field: &'static Field,
}

impl Member {
    const fn at(owner: Link, variant: Option<usize>, index: usize) -> Self {
        let (variant, parent) = match variant {
            Some(variant) => {
                let variant = &owner.shape().variants()[variant];
                (Some(variant), variant.link().shape())
            }
            None => (None, owner.shape()),
        };
        Self { owner, variant, parent, index, field: &parent.fields()[index] }
    }

    const fn check(&self, audience: Audience, depth: usize, may_recur: bool, out: &mut Text) {
        structure::field(self, audience, depth, out);
        if self.field.flatten {
            merge::flattened(self, out);
        }
        merge::buffered(self, out);
        if may_recur && self.field.link.shape().has_edges() {
            recursion::check(self, audience, out);
        }
    }
}

impl Piece<&Member> {
    /// Writes `Type.field` or `Type::Variant.field`, quoted.
    const fn write(self, out: &mut Text) {
        say!(out, "`", self.0.owner.shape().name);
        if let Some(variant) = self.0.variant {
            say!(out, "::", variant.ident);
        }
        say!(out, ".", self.0.field.ident, "`");
    }
}
