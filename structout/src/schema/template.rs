//! A schema with holes for the values of its `choice` fields, and how they are filled.

use std::borrow::Cow;

use super::dialect::{Dialect, LARGE_ENUM, is_refused_in_a_literal};
use super::totals::{Measure, Totals};
use crate::shape::rule::{ChoiceList, Choices};
use crate::{Error, ErrorKind};

/// Stands on both sides of a hole, whose first letter says what goes in it and whose rest is the
/// list's name. JSON has no raw control characters.
pub(super) const HOLE: &str = "\u{1}";
pub(super) const VALUES: &str = "v";
pub(super) const DESCRIPTIONS: &str = "d";

/// The constant part of a schema.
#[derive(Clone, Copy)]
pub struct Template {
    pub(crate) name: &'static str,
    pub(super) json: &'static str,
    pub(super) totals: &'static Totals,
    pub(super) dialect: &'static Dialect,
}

impl Template {
    /// Returns the schema, or why there can be none.
    #[inline]
    pub(crate) fn fill(&self, choices: &Choices) -> Result<Cow<'static, str>, Error> {
        if self.totals.get(Measure::Choices) == 0 {
            Ok(self.json.into())
        } else {
            self.fill_holes(choices).map(Cow::Owned)
        }
    }

    /// The key of its dialect.
    #[cfg(feature = "snapshot")]
    pub(crate) fn key(&self) -> &'static str {
        self.dialect.key
    }

    /// The schema with `<name>` as the one value of each choice.
    #[cfg(feature = "snapshot")]
    pub(crate) fn with_named_holes(&self) -> String {
        let piece = |(index, piece): (usize, &'static str)| match piece.strip_prefix(VALUES) {
            _ if index % 2 == 0 => Cow::from(piece),
            Some(name) => to_json(&[format!("<{name}>")]).into(),
            None => "".into(),
        };
        self.json.split(HOLE).enumerate().map(piece).collect()
    }

    fn fill_holes(&self, choices: &Choices) -> Result<String, Error> {
        let mut totals = *self.totals;
        let mut json = String::with_capacity(2 * self.json.len());
        let mut pieces = self.json.split(HOLE);
        json.extend(pieces.next());
        while let (Some(hole), Some(after)) = (pieces.next(), pieces.next()) {
            let (content, name) = hole.split_at(1);
            let list = choices.usable(name).map_err(Error::unusable_choice)?;
            if content == VALUES {
                self.check(list, &mut totals).map_err(|(problem, next_step)| {
                    let problem = format!("the choice \"{name}\" {problem}");
                    Error::new(ErrorKind::BadRequest, problem, next_step)
                })?;
                let values: Vec<_> = list.choices.iter().map(|choice| &choice.value).collect();
                json += &to_json(&values);
            } else {
                for choice in list.choices.iter().filter(|choice| !choice.description.is_empty()) {
                    let line = to_json(&format!("\n- {}: {}", choice.value, choice.description));
                    json += &line[1..line.len() - 1];
                }
            }
            json += after;
        }
        Ok(json)
    }

    /// Adds one use of a list to the totals. An error is the problem and the way out.
    fn check(&self, list: &ChoiceList, totals: &mut Totals) -> Result<(), (String, &'static str)> {
        let provider = self.dialect.name;
        let values = || list.choices.iter().map(|choice| &choice.value);
        if let Some((first, second)) = list.twins(true).filter(|_| !self.dialect.keeps_case) {
            let problem = format!(
                "has values at {first} and {second} that differ only by case, and {provider} may answer in either"
            );
            return Err((problem, "keep one of them, or spell them apart"));
        }
        if let Some(index) = values().position(|value| {
            !self.dialect.any_literal && value.bytes().any(is_refused_in_a_literal)
        }) {
            let problem = format!(
                "has a quote or a line break in its value at {index}, which {provider} rejects"
            );
            return Err((problem, "spell that value without it"));
        }
        let characters = values().map(|value| value.chars().count() as u64).sum();
        totals.count(Measure::EnumValues, list.choices.len() as u64);
        totals.count(Measure::Characters, characters);
        if list.choices.len() as u64 > LARGE_ENUM {
            totals.raise(Measure::LargeEnum, characters);
        }
        for (measure, what) in [
            (Measure::EnumValues, "enum values"),
            (Measure::Characters, "characters in keys and enum values"),
            (Measure::LargeEnum, "characters in one large enum"),
        ] {
            let (count, limit) = (totals.get(measure), self.dialect.limits.get(measure));
            if count > limit {
                let problem =
                    format!("brings the schema to {count} {what}, and {provider} allows {limit}");
                return Err((
                    problem,
                    "offer only the likely values, or use Request::prompted if the choice is in the answer",
                ));
            }
        }
        Ok(())
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("strings always serialize")
}
