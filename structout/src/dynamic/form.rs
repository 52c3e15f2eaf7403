//! A schema as one provider gets it: the shape that passes the provider's checks with the least of
//! it turned into words or JSON text, and that is not many times longer than the schema.

use structout_core::schema::dialect::{
    COMPATIBLE, Dialect, LARGE_ENUM, Placement, Recursion, STANDARD,
};
use structout_core::schema::node::Node;
use structout_core::schema::rules::RuleWriter;
use structout_core::schema::survey::Survey;
use structout_core::schema::totals::{Measure, Totals};
use structout_core::schema::variety::Variety;
use structout_core::schema::write::write_at_run_time;
use structout_core::schema::{Template, check};
use structout_core::shape::Link;
use structout_core::shape::arena::Arena;

use super::import::{Bounds, Depth, Imported, Refusal, import};
use super::names::respell_parameters;
use super::source::{Source, too_large};
use crate::Error;

/// The most levels in a shape. The schema writer takes a large stack frame for each, and this many
/// fit any thread.
const DEEPEST: u64 = 20;
/// The most levels in a shape that keeps long cycles whole, which is made on a larger stack. A
/// route through all the models of a cycle is deep, although no value need be.
const DEEPEST_CYCLE: u64 = 32;

/// A form's budget is this many times the schema's bytes, and no less than the smallest budget.
const MOST_GROWTH: usize = 9;
const SMALLEST_BUDGET: usize = 4 << 10;

pub(super) struct Form {
    pub(super) template: Template,
    /// The index of each keyword or subschema that the provider does not enforce.
    pub(super) unenforced: Vec<usize>,
}

/// The form for prompting, and then each provider's.
pub(super) fn all(source: &Source, is_tool: bool, arena: &mut Arena) -> Result<Vec<Form>, Error> {
    // Only references can make a form grow faster than its schema.
    let budget = match source.all_targets().next() {
        Some(_) => SMALLEST_BUDGET.max(MOST_GROWTH * source.document.root().to_string().len()),
        None => usize::MAX,
    };
    let mut fitter = Fitter { source, is_tool, budget, arena };
    let too_complex =
        || too_large("is too large to describe once its unions and `$ref`s are worked out");
    let (plain, shown) = match fitter.best(&STANDARD) {
        Ok(Some(plain)) => plain,
        Ok(None) | Err(Refusal::TooMuchWork) => return Err(too_complex()),
        Err(Refusal::NoValueFits) => {
            let problem =
                if is_tool { "no object fits the schema" } else { "no value fits the schema" };
            return Err(Error::bad_request(problem, "correct it"));
        }
    };
    let mut forms = vec![fitter.form(&plain, shown, &STANDARD)];
    for dialect in Variety::ALL.map(Variety::dialect) {
        let draft =
            takes(dialect, &plain).then(|| fitter.draft(&plain, dialect, dialect)).flatten();
        let form = match draft.filter(|draft| fitter.is_short_enough(&plain, draft, dialect)) {
            Some(draft) => Some(fitter.form(&plain, draft, dialect)),
            None => {
                let own = fitter.best(dialect).ok().flatten();
                own.map(|(own, draft)| fitter.form(&own, draft, dialect))
            }
        };
        forms.push(match form {
            Some(form) => form,
            None => fitter.refused(&plain, dialect).ok_or_else(too_complex)?,
        });
    }
    Ok(forms)
}

fn takes(dialect: &'static Dialect, imported: &Imported) -> bool {
    (dialect.keeps_case || !imported.has_twins)
        && check::accepts(imported.link, &imported.definitions, dialect)
}

/// How much of a schema one try at a form keeps.
#[derive(Clone, Copy)]
struct Plan {
    levels: u64,
    cuts_repeats: bool,
}

/// A shape that has been written out.
struct Draft {
    link: Link,
    totals: Totals,
    json: String,
}

impl Draft {
    /// The bytes that it takes in a request, at most. A prompt holds it in a string, with escapes.
    fn size(&self) -> usize {
        self.json.len() + self.json.matches(['"', '\\']).count()
    }
}

struct Fitter<'a> {
    source: &'a Source,
    is_tool: bool,
    budget: usize,
    arena: &'a mut Arena,
}

impl Fitter<'_> {
    /// The first shape that `dialect` takes and that is within the budget. A shape that is cut off
    /// is written again for each level that it occurs at, so cutting more can be much shorter.
    fn best(&mut self, dialect: &'static Dialect) -> Result<Option<(Imported, Draft)>, Refusal> {
        let mut best: Option<(Imported, Draft)> = None;
        for plan in self.plans(dialect) {
            let can_cut_repeats = !plan.cuts_repeats && self.source.has_repeats();
            let imported = match self.fit(dialect, plan) {
                Ok(Some(imported)) => imported,
                Ok(None) | Err(Refusal::TooMuchWork) if can_cut_repeats => continue,
                Err(refusal) if best.is_none() => return Err(refusal),
                _ => break,
            };
            if plan.levels > DEEPEST && imported.has_json_text {
                continue;
            }
            let Some(draft) = self.draft(&imported, dialect, dialect) else { continue };
            if self.is_short_enough(&imported, &draft, dialect) {
                return Ok(Some((imported, draft)));
            }
            if best.as_ref().is_none_or(|(_, best)| self.improves(&draft, best, dialect)) {
                best = Some((imported, draft));
            }
        }
        Ok(best)
    }

    /// The plans to try, each of which keeps less than the one before.
    fn plans(&self, dialect: &Dialect) -> Vec<Plan> {
        let mut plans = Vec::new();
        if self.source.has_long_cycles() && !matches!(dialect.recursion, Recursion::Refused) {
            plans.push(Plan { levels: DEEPEST_CYCLE, cuts_repeats: false });
        }
        if self.source.has_repeats() {
            plans.push(Plan { levels: DEEPEST, cuts_repeats: false });
        }
        plans.extend([DEEPEST, 10, 5, 3].map(|levels| Plan { levels, cuts_repeats: true }));
        plans
    }

    fn budget(&self, dialect: &Dialect) -> usize {
        // A compatible server gets an output's schema twice: as the format, and in the prompt.
        let is_sent_twice = dialect.name == COMPATIBLE.name && !self.is_tool;
        if is_sent_twice { self.budget / 2 } else { self.budget }
    }

    /// A shape with no cycle and nothing cut off is worth its length, even past the budget.
    fn is_short_enough(&self, imported: &Imported, draft: &Draft, dialect: &Dialect) -> bool {
        let is_whole = !self.source.is_recursive && !imported.has_json_text;
        is_whole || draft.size() <= self.budget(dialect)
    }

    /// Whether a shorter draft gains enough to replace one that is past the budget.
    fn improves(&self, shorter: &Draft, longer: &Draft, dialect: &Dialect) -> bool {
        shorter.size() <= self.budget(dialect).max(longer.size() / 2)
    }

    /// Imports the schema until `dialect` takes it. Each try gives up more: room for the root's
    /// wrapper, then recursion, and then long enums.
    fn fit(&mut self, dialect: &'static Dialect, plan: Plan) -> Result<Option<Imported>, Refusal> {
        let Plan { levels, cuts_repeats } = plan;
        let whole = Depth::new(levels, dialect.limits.get(Measure::NestedObjects));
        let wrapped = whole.checked_sub(Depth::OBJECT).unwrap_or(Depth::ZERO);
        let tries = [
            (dialect.recursion, whole, usize::MAX),
            (dialect.recursion, wrapped, usize::MAX),
            (Recursion::Refused, wrapped, usize::MAX),
            (Recursion::Refused, wrapped, LARGE_ENUM as usize),
            (Recursion::Refused, wrapped, 20),
        ];
        for (recursion, depth, longest_enum) in tries {
            let bounds = Bounds { dialect, recursion, depth, longest_enum, cuts_repeats };
            let imported = import(self.source, self.is_tool, bounds, self.arena)?;
            if takes(dialect, &imported) {
                return Ok(Some(imported));
            }
        }
        Ok(None)
    }

    /// Writes the shape in `dialect`, with keys that `provider` takes. It is `None` if it comes out
    /// too long.
    fn draft(
        &mut self,
        imported: &Imported,
        dialect: &Dialect,
        provider: &Dialect,
    ) -> Option<Draft> {
        let mut link = imported.link;
        if self.is_tool {
            link = respell_parameters(link, provider, self.arena).unwrap_or(link);
        }
        let inlined = written(link, &Survey::for_writing(link, provider), self.is_tool, dialect);
        if inlined.as_ref().is_some_and(|inlined| inlined.size() <= self.budget(provider)) {
            return inlined;
        }
        // Each shared part goes in `$defs`, even in a tool for a server that may ignore them.
        let shared = Survey::sharing_all(link);
        let has_room = shared.totals.get(Measure::Tangles) == 0;
        let shared = has_room.then(|| written(link, &shared, false, dialect)).flatten();
        match (shared, inlined) {
            (Some(shared), Some(inlined)) if !self.improves(&shared, &inlined, provider) => {
                Some(inlined)
            }
            (shared, inlined) => shared.or(inlined),
        }
    }

    /// The form for a provider that no shape suits. Its requests are prompted, and its tools are not
    /// strict.
    fn refused(&mut self, plain: &Imported, dialect: &'static Dialect) -> Option<Form> {
        let draft = self.draft(plain, &STANDARD, dialect)?;
        let template = Template { is_refused: true, ..self.template(draft, dialect) };
        Some(Form { template, unenforced: vec![0] })
    }

    fn form(&mut self, imported: &Imported, draft: Draft, dialect: &'static Dialect) -> Form {
        let mut unenforced = imported.loose.clone();
        let writer = RuleWriter::new(dialect, &draft.totals);
        for (link, origins) in &imported.ruled {
            let node = Node::root(*link);
            let placed = writer.place(&node);
            for (constraint, placement) in placed.all.as_slice().iter().zip(placed.placements) {
                if !matches!(placement, Placement::Keyword) {
                    let own =
                        origins.iter().filter(|(it, _)| *it as u8 == constraint.keyword() as u8);
                    unenforced.extend(own.map(|(_, index)| index));
                }
            }
        }
        unenforced.sort_unstable();
        unenforced.dedup();
        Form { template: self.template(draft, dialect), unenforced }
    }

    fn template(&mut self, draft: Draft, dialect: &'static Dialect) -> Template {
        Template {
            name: draft.link.shape().schema_name,
            link: draft.link,
            json: self.arena.text(draft.json),
            totals: self.arena.keep(draft.totals),
            dialect,
            is_refused: false,
        }
    }
}

fn written(link: Link, survey: &Survey, is_tool: bool, dialect: &Dialect) -> Option<Draft> {
    let json = write_at_run_time(link, is_tool, dialect, survey)?;
    Some(Draft { link, totals: survey.totals, json })
}
