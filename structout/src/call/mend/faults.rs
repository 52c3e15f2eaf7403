//! The faults of an answer by their places in what the model wrote. A violation's own pointer can lead
//! into the value instead, where a set has another order and a map has no entries.

use structout_core::json::{Json, Step, pointer_of};
use structout_core::schema::{WRAPPER, is_wrapped};
use structout_core::shape::Link;

use super::places::is_within;
use crate::call::Query;
use crate::read::{self, Context};
use crate::{Rule, Violation, Violations};

pub(super) struct Faulty {
    /// The answer as compact JSON, in its wrapper if the schema has one.
    pub(super) json: String,
    pub(super) faults: Violations,
}

/// Returns `None` if a fault can be about any part of the answer, or its place is not known.
pub(super) fn as_written(
    query: &Query<'_>,
    text: &str,
    output: Link,
    reported: &Violations,
    context: &Context<'_>,
) -> Option<Faulty> {
    let untyped = query.conversation.untyped();
    if !are_local(reported) || untyped.as_ref().is_some_and(|schema| schema.relates_values()) {
        return None;
    }
    let examine = |json: Json<'_>, was_wrapped: bool| {
        // A run-time schema's faults have been traced to what was written.
        let mut faults = match untyped {
            Some(_) => reported.clone(),
            None => joined(read::faults_in(json, output, was_wrapped, context)?, reported)?,
        };
        if !is_wrapped(output) {
            return Some(Faulty { json: json.to_string(), faults });
        }
        if !was_wrapped {
            faults = faults.under(&pointer_of([Step::Key(WRAPPER)]));
        }
        Some(Faulty { json: format!("{{\"{WRAPPER}\":{json}}}"), faults })
    };
    let faulty =
        read::with_document(text, output, is_wrapped(output), context, |json, was_wrapped| {
            Ok(examine(json, was_wrapped).filter(|_| !json.all().any(Json::has_comment)))
        });
    faulty.ok()?.filter(|faulty| are_local(&faulty.faults))
}

/// A request's check sees the whole value, so its fault can be about any part, wherever it points.
fn are_local(faults: &Violations) -> bool {
    let is_of_the_whole = |rule| matches!(rule, Rule::Check | Rule::Syntax | Rule::Nesting);
    !faults.has_more() && !faults.iter().map(Violation::rule).any(is_of_the_whole)
}

/// The faults that were `found` in the JSON, with those of the value that lie around them: a `custom`
/// function is not run on JSON that has a fault. It is `None` if the value has yet another.
fn joined(found: Violations, reported: &Violations) -> Option<Violations> {
    let mut all = found.clone();
    for fault in reported {
        let is_alike =
            |it: &Violation| it.rule() == fault.rule() && it.message() == fault.message();
        let is_around = found.iter().any(|it| is_within(it.pointer(), fault.pointer()));
        if fault.rule() == Rule::Custom && is_around {
            let own = Violations::one(fault.pointer().to_owned(), fault.rule(), fault.message());
            all = own.after(Some(all));
        } else if !found.iter().any(is_alike) {
            return None;
        }
    }
    Some(all)
}
