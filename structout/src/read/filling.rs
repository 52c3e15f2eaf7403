//! Fills the holes of a template with a request's choices, and with the defaults that only running code gives.

use std::borrow::Cow;
use std::collections::HashMap;

use structout_core::schema::dialect::{LARGE_ENUM, is_refused_in_a_literal};
use structout_core::schema::survey::Survey;
use structout_core::schema::template::{
    DEFAULT, DESCRIPTIONS, FIELD, FIELD_END, HOLE, NULLABLE_FIELD, Template, VALUES,
};
use structout_core::schema::totals::{Measure, Totals};
use structout_core::schema::write::write_at_run_time;
use structout_core::shape::{Absence, Field, Shape};

use crate::Error;
use crate::read::choices::{ChoiceList, Choices};

/// What a model can be told of a default.
pub(crate) enum Told {
    Json(String),
    /// The default changes from call to call or cannot be serialized, so the model can only ask for
    /// it with null.
    Unknown,
    /// The default breaks the field's rules, or null means something else, so the model must give a
    /// value.
    Invalid,
}

/// What goes into the holes.
#[derive(Clone, Copy)]
pub struct Filling<'a> {
    /// The request's lists. If this is `None`, each choice has `<name>` as its only value.
    pub(crate) choices: Option<&'a Choices>,
    pub(crate) tell: fn(&'static Field) -> Told,
    /// How many more fields the request has room to make nullable.
    pub(crate) spare_unions: u64,
    /// Whether a list's bounds go in its description, though the dialect has keywords for them.
    pub(crate) describes_list_bounds: bool,
}

impl Filling<'_> {
    /// Returns the template's schema, or why there can be none.
    #[inline]
    pub(crate) fn fill(&mut self, template: &Template) -> Result<Cow<'static, str>, Error> {
        if self.describes_list_bounds
            && let Some(json) = with_list_bounds_in_words(template)
        {
            self.fill_holes(template, &json).map(Cow::Owned)
        } else if template.totals.get(Measure::Choices) + template.totals.get(Measure::Absences)
            == 0
        {
            Ok(template.json.into())
        } else {
            self.fill_holes(template, template.json).map(Cow::Owned)
        }
    }

    pub(super) fn fill_holes(&mut self, template: &Template, text: &str) -> Result<String, Error> {
        let mut totals = *template.totals;
        let mut json = String::with_capacity(2 * text.len());
        let mut pieces = text.split(HOLE);
        json.extend(pieces.next());
        let defaults = defaults(template, self.tell);
        // `open` says for each enclosing field whether it was made nullable. `sentence` describes
        // the latest field's default.
        let mut open = Vec::new();
        let mut sentence = String::new();
        while let (Some(hole), Some(after)) = (pieces.next(), pieces.next()) {
            match hole.split_at(1) {
                (kind @ (FIELD | NULLABLE_FIELD), id) => {
                    let told = &defaults[&id.parse().expect("the writer gave a number")];
                    let has_room = self.spare_unions > 0;
                    let is_offered = kind == FIELD && has_room && matches!(told, Told::Unknown);
                    sentence = match told {
                        Told::Json(json) => format!("Default: {json}."),
                        _ if is_offered => "Give null for the default.".into(),
                        _ => String::new(),
                    };
                    self.spare_unions -= u64::from(is_offered);
                    json += if is_offered { r#"{"anyOf":["# } else { "" };
                    open.push(is_offered);
                }
                (FIELD_END, _) if open.pop() == Some(true) => json += r#",{"type":"null"}]}"#,
                (FIELD_END, _) => {}
                (DEFAULT, _) if sentence.is_empty() => {
                    json.truncate(json.strip_suffix("\\n").unwrap_or(&json).len())
                }
                (DEFAULT, _) => json += &escaped(&sentence),
                (content, name) => {
                    json += &choice(template, content, name, self.choices, &mut totals)?
                }
            }
            json += after;
        }
        Ok(json)
    }
}

/// Writes the schema anew, or returns `None` if that would not change it or make it too long.
#[cold]
fn with_list_bounds_in_words(template: &Template) -> Option<String> {
    if !template.has_list_bounds() {
        return None;
    }
    let dialect = template.dialect.without_list_bounds();
    write_at_run_time(template.link, false, &dialect, &Survey::for_writing(template.link, &dialect))
}

/// What can be told of each default that is computed, by its field's id.
fn defaults(template: &Template, tell: fn(&'static Field) -> Told) -> HashMap<u64, Told> {
    let mut told = HashMap::new();
    if template.totals.get(Measure::Absences) > 0 {
        for field in template.link.reachable().flat_map(Shape::fields) {
            if let Absence::Computed(default) = field.absence() {
                told.entry(default.id).or_insert_with(|| tell(field));
            }
        }
    }
    told
}

/// The values of a choice, or their descriptions.
fn choice(
    template: &Template,
    content: &str,
    name: &str,
    choices: Option<&Choices>,
    totals: &mut Totals,
) -> Result<String, Error> {
    let Some(choices) = choices else {
        return Ok(if content == VALUES { to_json(&[format!("<{name}>")]) } else { String::new() });
    };
    let list = choices.usable(name).map_err(Error::unusable_choice)?;
    if content == DESCRIPTIONS {
        let described = list.choices.iter().filter(|choice| !choice.description.is_empty());
        return Ok(described
            .map(|it| escaped(&format!("\n- {}: {}", it.value, it.description)))
            .collect());
    }
    check(template, list, totals).map_err(|(problem, next_step)| {
        Error::bad_request(format!("the choice \"{name}\" {problem}"), next_step)
    })?;
    Ok(to_json(&Vec::from_iter(list.choices.iter().map(|choice| &choice.value))))
}

/// Adds one use of a list to the totals. An error is the problem and the way out.
fn check(
    template: &Template,
    list: &ChoiceList,
    totals: &mut Totals,
) -> Result<(), (String, &'static str)> {
    let provider = template.dialect.name;
    let values = || list.choices.iter().map(|choice| &choice.value);
    if let Some((first, second)) = list.twins(true).filter(|_| !template.dialect.keeps_case) {
        let problem = format!(
            "has values at {first} and {second} that differ only by case, and {provider} may answer in either"
        );
        return Err((problem, "keep one of them, or spell them apart"));
    }
    if let Some(index) = values().position(|value| {
        !template.dialect.any_literal && value.bytes().any(is_refused_in_a_literal)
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
        let count = totals.get(measure);
        let limit = template.dialect.limits.get(measure);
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

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("strings always serialize")
}

/// The inside of a JSON string.
fn escaped(text: &str) -> String {
    let quoted = to_json(&text);
    quoted[1..quoted.len() - 1].to_owned()
}
