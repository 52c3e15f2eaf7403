//! A schema as one provider gets it: the shape that passes the provider's checks with the least of
//! it turned into words or JSON text.

use std::sync::{Mutex, PoisonError};

use super::import::{Bounds, Imported, Refusal, import};
use super::source::{Source, too_large};
use crate::Error;
use crate::schema::dialect::{Dialect, LARGE_ENUM, Placement, Recursion, STANDARD};
use crate::schema::node::Node;
use crate::schema::rules::RuleWriter;
use crate::schema::survey::Survey;
use crate::schema::totals::Measure;
use crate::schema::variety::Variety;
use crate::schema::write::{LARGEST, write};
use crate::schema::{Template, check};
use crate::shape::arena::Arena;
use crate::text::Text;

/// The most levels in a shape. The schema writer takes a large stack frame for each, and this many
/// fit any thread.
const DEEPEST: u64 = 20;

pub(super) struct Form {
    pub(super) template: Template,
    /// The index of each keyword or subschema that the provider does not enforce.
    pub(super) unenforced: Vec<usize>,
}

/// The form for prompting, and then each provider's.
pub(super) fn all(source: &Source, is_tool: bool, arena: &mut Arena) -> Result<Vec<Form>, Error> {
    let mut fitter = Fitter { source, is_tool, arena };
    let too_complex =
        || too_large("is too large to describe once its unions and `$ref`s are worked out");
    let (plain, shown) = match fitter.plain() {
        Ok(Some(plain)) => plain,
        Ok(None) | Err(Refusal::TooMuchWork) => return Err(too_complex()),
        Err(Refusal::NoValueFits) => {
            let problem =
                if is_tool { "no object fits the schema" } else { "no value fits the schema" };
            return Err(Error::bad_request(problem, "correct it"));
        }
    };
    let mut forms = vec![shown];
    for dialect in Variety::ALL.map(Variety::dialect) {
        let form = match takes(dialect, &plain) {
            true => fitter.form(&plain, dialect),
            false => {
                let own = fitter.fit(dialect, DEEPEST).ok().flatten();
                own.and_then(|own| fitter.form(&own, dialect))
            }
        };
        // If no shape suits the provider, its requests are prompted with the first form.
        let refused = Template { dialect, is_refused: true, ..forms[0].template };
        forms.push(form.unwrap_or_else(|| Form { template: refused, unenforced: vec![0] }));
    }
    Ok(forms)
}

fn takes(dialect: &'static Dialect, imported: &Imported) -> bool {
    (dialect.keeps_case || !imported.has_twins)
        && check::accepts(imported.link, &imported.definitions, dialect)
}

struct Fitter<'a> {
    source: &'a Source,
    is_tool: bool,
    arena: &'a mut Arena,
}

impl Fitter<'_> {
    /// Makes the form for prompting, with fewer levels if it comes out too long. A shape that is
    /// cut off is written again for each level that it occurs at, so fewer levels can be much
    /// shorter.
    fn plain(&mut self) -> Result<Option<(Imported, Form)>, Refusal> {
        for levels in [DEEPEST, DEEPEST / 2, DEEPEST / 4] {
            let Some(imported) = self.fit(&STANDARD, levels)? else { break };
            if let Some(form) = self.form(&imported, &STANDARD) {
                return Ok(Some((imported, form)));
            }
        }
        Ok(None)
    }

    /// Imports the schema until `dialect` takes it. Each try gives up more: a level for the root's
    /// wrapper, then recursion, and then long enums.
    fn fit(&mut self, dialect: &'static Dialect, levels: u64) -> Result<Option<Imported>, Refusal> {
        let levels = levels.min(dialect.limits.get(Measure::NestedObjects));
        let tries = [
            (dialect.recursion, levels, usize::MAX),
            (dialect.recursion, levels - 1, usize::MAX),
            (Recursion::Refused, levels - 1, usize::MAX),
            (Recursion::Refused, levels - 1, LARGE_ENUM as usize),
            (Recursion::Refused, levels - 1, 20),
        ];
        for (recursion, levels, longest_enum) in tries {
            let bounds = Bounds { dialect, recursion, levels, longest_enum };
            let imported = import(self.source, self.is_tool, bounds, self.arena)?;
            if takes(dialect, &imported) {
                return Ok(Some(imported));
            }
        }
        Ok(None)
    }

    /// Writes the schema for `dialect`, or returns `None` if it comes out too long.
    fn form(&mut self, imported: &Imported, dialect: &'static Dialect) -> Option<Form> {
        // A `Text` holds its buffer inline, and this one is too large for a stack.
        static PAGE: Mutex<Text<[u8; LARGEST]>> = Mutex::new(Text::new());
        let (link, survey) = (imported.link, Survey::of(imported.link));
        let json = {
            let page: &mut Text = &mut *PAGE.lock().unwrap_or_else(PoisonError::into_inner);
            page.clear();
            write(link, self.is_tool, false, dialect, &survey, page);
            (page.len() <= LARGEST).then(|| self.arena.text(page.as_str()))?
        };
        let (mut unenforced, writer) =
            (imported.loose.clone(), RuleWriter::new(dialect, &survey.totals));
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
        let (name, totals) = (link.shape().schema_name, self.arena.keep(survey.totals));
        Some(Form {
            template: Template { name, link, json, totals, dialect, is_refused: false },
            unenforced,
        })
    }
}
