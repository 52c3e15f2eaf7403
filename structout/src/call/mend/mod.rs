//! Asks again for only the faulty places of a long answer, and puts the model's patch into it.
//!
//! All of this follows the JSON of the schema that was sent, so derived and run-time types are alike
//! here. Nothing here can make an answer pass: the mended one is read and checked as any other is.

mod events;
mod faults;
mod patch;
mod places;
mod schema;

use std::fmt::Write;
use std::sync::Arc;

use structout_core::json::{self, Json};
use structout_core::rule::Rules;
use structout_core::schema::Template;
use structout_core::schema::totals::Measure;
use structout_core::shape::graph::{Goal, reaches};
use structout_core::shape::{Field, Link, Shape};

pub(super) use self::events::Mending;
use self::faults::Faulty;
use self::patch::count_values;
pub(super) use self::patch::whole_answer;
#[cfg(feature = "confidence")]
pub(super) use self::patch::{Mended, Origin};
use self::places::Opened;
use super::Query;
use super::asking::type_instructions;
use super::enforcement::Enforcement;
use crate::providers::protocol::model::is_claude;
use crate::read::Shown;
use crate::request::conversation::{Draft, Place};
use crate::request::mode::{Asking, Kind};
use crate::request::tools::listing;
use crate::{Usage, Violations};

/// A patch must spare the model at least this many bytes. For less, a new schema is not worth the time
/// that a provider takes to compile it.
const LEAST_SAVED_BYTES: usize = 500;
const BYTES_PER_TOKEN: usize = 4;
/// How many input tokens cost as much as one of output.
const OUTPUT_PRICE: usize = 5;
/// The shortest prompt that providers cache unasked.
const FEWEST_CACHED_TOKENS: u64 = 1024;
/// How much of an item is repeated to the model, in characters.
const LONGEST_EXCERPT: usize = 400;

impl Query<'_> {
    /// The draft that the response may be a patch for.
    pub(super) fn draft(&self) -> Option<&Arc<Draft>> {
        let variety = self.endpoint.service.variety;
        let draft = self.conversation.draft.as_ref();
        draft.filter(|draft| draft.variety == variety && self.output.kind.is_json())
    }

    /// The draft to mend, or `None` if the whole answer is cheaper or safer to ask for.
    /// `earlier_turns` come before the answer `text`.
    pub(super) fn plan_mending(
        &self,
        text: &str,
        violations: &Violations,
        usage: Usage,
        earlier_turns: usize,
    ) -> Option<Draft> {
        if text.len() <= LEAST_SAVED_BYTES || !self.output.kind.is_json() {
            return None;
        }
        let Asking::Schema(template) = self.asking().ok()? else { return None };
        let enforcement = self.enforcement();
        let context = self.context(enforcement.mode);
        let Faulty { json, faults } =
            faults::as_written(self, text, template.link, violations, &context)?;
        let answer = patch::parse(&json)?;
        let mut filling = self.filling(enforcement.spare_unions);
        let shown = json::parse(&Shown::of(&template).filled(&template, filling).ok()?).ok()?;
        let opened =
            places::open(&faults, answer.root(), shown.root(), &proving_keys(template.link))?;
        let instructions = match self.shows_type(enforcement.mode) {
            true => type_instructions(&schema::of_patch(&opened, answer.root(), shown.root())?),
            false => String::new(),
        };
        let question = question(&faults, &opened, &instructions);

        let mut extra_input = question.len();
        let mut schema = None;
        if enforcement.mode == Kind::Strict {
            let whole = filling.fill(&template).ok()?;
            let own = schema::of_patch(&opened, answer.root(), json::parse(&whole).ok()?.root())?;
            let most_unions = most_unions(&template, &enforcement);
            if !schema::fits(json::parse(&own).ok()?.root(), template.dialect, most_unions) {
                return None;
            }
            let uncached =
                usize::try_from(self.cached_tokens(usage)).ok()?.checked_mul(BYTES_PER_TOKEN)?;
            extra_input =
                uncached.checked_add(extra_input + own.len().saturating_sub(whole.len()))?;
            schema = Some(own);
        }
        let saved = json.len().saturating_sub(opened.iter().map(Opened::patch_bytes).sum());
        if saved < LEAST_SAVED_BYTES || saved * OUTPUT_PRICE <= extra_input {
            return None;
        }

        let place = |it: Opened<'_>| Place {
            pointer: it.pointer,
            may_be_withdrawn: it.may_be_withdrawn,
            values: it.value.map_or(0, count_values),
        };
        Some(Draft {
            places: opened.into_iter().map(place).collect(),
            json,
            repairs: context.take_repairs().0,
            question,
            variety: self.endpoint.service.variety,
            schema,
            earlier_turns,
        })
    }

    /// How much of the prompt the next request would read from a cache, if its schema stayed the same.
    fn cached_tokens(&self, usage: Usage) -> u64 {
        let conversation = &*self.conversation;
        let mut bytes = 0;
        let mut marked = 0;
        for part in conversation.history.parts() {
            bytes += part.text_len();
            marked = if part.cache.is_some() { bytes } else { marked };
        }
        let input = usage.input_tokens.max(conversation.input_tokens());
        let caches_unasked = !is_claude(&conversation.model) && !self.is_compatible();
        // Such a host says nothing of its cache before a hit, and a hit is not certain.
        let unmarked = if caches_unasked && input >= FEWEST_CACHED_TOKENS { input / 2 } else { 0 };
        let reported = usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
        reported.max((marked / BYTES_PER_TOKEN) as u64).max(unmarked)
    }
}

/// The keys of the fields that are a quote or hold one.
fn proving_keys(output: Link) -> Vec<&'static str> {
    let is_proving = |field: &&Field| {
        field.rules.is_some_and(Rules::has_quote) || reaches(field.link, Goal::Quote)
    };
    output.reachable().flat_map(Shape::fields).filter(is_proving).map(|field| field.name).collect()
}

/// How many unions a patch's schema can have in place of those of the output's.
fn most_unions(output: &Template, enforcement: &Enforcement<'_>) -> u64 {
    let own = output.totals.get(Measure::Unions);
    let defaults =
        enforcement.tools.iter().map(|(it, _)| it.parameters.totals.get(Measure::Absences));
    match enforcement.spare_unions {
        // All of a patch's unions can be in one object, which may hold one less than a request.
        0 => own.saturating_sub(1),
        spare => own.saturating_add(spare.saturating_sub(defaults.sum())),
    }
}

fn question(faults: &Violations, opened: &[Opened<'_>], instructions: &str) -> String {
    let mut question = format!("Your answer is not valid:\n{}", listing(faults));
    // A model cannot count to an index, so it is shown the item that it is to mend.
    let mut items = Vec::from_iter(opened.iter().filter_map(|place| place.item.as_ref()));
    items.dedup_by_key(|(pointer, _)| pointer);
    for (pointer, item) in items {
        writeln!(question, "{pointer} is {}", excerpt(*item)).expect("a string takes any text");
    }
    question += "Give only these places again, corrected, each under its path.";
    if opened.iter().any(|place| place.may_be_withdrawn) {
        question += " Give null for an item that nothing in the source supports.";
    }
    if !instructions.is_empty() {
        question.extend([" ", instructions]);
    }
    question
}

fn excerpt(item: Json<'_>) -> String {
    let mut text = item.to_string();
    if let Some((end, _)) = text.char_indices().nth(LONGEST_EXCERPT) {
        text.replace_range(end.., "…");
    }
    text
}
