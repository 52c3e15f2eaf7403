//! Rewrites one part of a document, for a stream to give to the user's code.

use structout_core::json::{Document, Json, Value};
use structout_core::schema::agreement;
use structout_core::shape::{Field, Link};

use super::objects::Members;
use super::values::{Guide, Pass, Place};
use crate::read::context::Context;
use crate::read::table::{Group, Table};

/// What a part of a document is read as.
#[derive(Clone, Copy)]
pub(in crate::read) enum Holder {
    Field(&'static Field, Place),
    Value(Link, Place),
    /// A type whose keys lie among those of an object of this shape.
    Merged(&'static Group, Link),
}

impl Holder {
    /// Whether a reader that may be written by hand is given a variant, or a value with rules.
    pub(in crate::read) fn has_own_reader(self) -> bool {
        match self {
            Self::Field(field, _) => {
                agreement::may_change_a_variant(field) || Table::has_own_reader(field.link)
            }
            Self::Value(link, _) | Self::Merged(_, link) => Table::has_own_reader(link),
        }
    }
}

/// The JSON that serde would be given, or `None` if reading would refuse `json` before that. A
/// conversion may rely on its rules, so they are checked here.
pub(in crate::read) fn plain(
    json: Json<'_>,
    holder: Holder,
    context: &Context<'_>,
) -> Option<Document> {
    rewritten(json, holder, context, Pass::Quick)
}

/// As [`plain`], by any pass.
pub(in crate::read) fn rewritten(
    json: Json<'_>,
    holder: Holder,
    context: &Context<'_>,
    pass: Pass,
) -> Option<Document> {
    let mut guide = Guide::new(json, context, pass);
    guide.labels_variants = holder.has_own_reader();
    match holder {
        Holder::Field(field, place) => guide.field(json, field, &place),
        Holder::Value(link, place) => guide.value(json, link, &place),
        Holder::Merged(group, object) => {
            let start = guide.out.push(Value::Object);
            guide.merge(&mut Members::of(json, object), group);
            guide.out.close(start, 0);
        }
    }
    (guide.validator.mark() == 0).then_some(guide.out)
}
