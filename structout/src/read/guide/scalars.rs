//! Numbers, strings and bare words.

use structout_core::json::{Document, Json, RepairKind, Value};
use structout_core::rule::{Constraint, Keyword, Number, Rules};
use structout_core::shape::{Kind, Link, Shape};
use structout_core::text::names::{self, Likeness};
use structout_core::validate::{Inspector, Rule, Validator};

use super::values::{Guide, Pass, Place};
use crate::read::quote::Claim;
use crate::read::table::Table;
use crate::read::variants;

impl Guide<'_> {
    /// Reads a scalar, and reports any value that is not of its shape's kind.
    pub(super) fn scalar(&mut self, value: Value<'_>, shape: &Shape, place: &Place) {
        if let (Value::Text(text), false) = (value, self.pass == Pass::Trial) {
            check_form(text, shape, &mut self.validator);
        }
        match (shape.kind, value) {
            (Kind::Null, Value::Null)
            | (Kind::Bool, Value::Bool(_))
            | (Kind::Parsed, Value::Text(_))
            | (Kind::Any, Value::Null | Value::Bool(_) | Value::Number(_) | Value::Text(_)) => {}
            (Kind::Text, Value::Text(text)) => {
                for rules in self.rules(place) {
                    self.validator.text(text, rules);
                }
                if !place.rules.is_empty() && self.pass != Pass::Trial {
                    self.claim(text, place);
                }
                if let Some(name) = place.rules.choice()
                    && self.pass != Pass::Trial
                    && !self.context.is_from_a_sample()
                {
                    return self.choice(text, name);
                }
            }
            (Kind::Integer { min, max }, Value::Number(digits)) => {
                return self.integer(digits, min, max, place);
            }
            (Kind::Float { max }, Value::Number(digits)) => {
                self.float(digits, max, shape, place);
                // `serde_json::Number` is left as it was written, so that `5` does not become
                // `5.0`.
                if !shape.keeps_integers {
                    return self.out.push_float(digits);
                }
            }
            (Kind::Decimal, Value::Text(digits) | Value::Number(digits)) => {
                self.misfit.other_forms += usize::from(matches!(value, Value::Number(_)));
                if let Some(number) = Number::parse(digits) {
                    for rules in self.rules(place) {
                        self.validator.number(number, rules);
                    }
                }
                // A decimal goes to serde as a string, so that it is not rounded through an `f64`.
                self.out.push(Value::Text(digits));
                return;
            }
            (kind, _) => return self.mismatch(value, expected(kind, place)),
        }
        self.out.push(value);
    }

    /// Reads a word with no quotes as a literal, a label or a choice, and returns whether the type
    /// has such a meaning for it. It is never read as free text.
    #[cold]
    pub(super) fn word(&mut self, json: Json<'_>, word: &str, link: Link, place: &Place) -> bool {
        let forms = &Table::of(link).forms;
        let label = variants::find(forms.labels.iter().copied(), word, Likeness::Case).one();
        let choice = || self.context.choices.get(place.rules.choice()?)?.named(word);
        let name = label.map(|index| forms.labels[index].name).or_else(choice).map(Value::Text);
        let mut meaning = Document::default();
        match (literal(word).filter(|value| forms.admit(*value)), name) {
            (None, None) => return false,
            (Some(_), Some(_)) => self.report(Rule::Type, "must be null, a boolean or in quotes"),
            (Some(value), None) | (None, Some(value)) => {
                meaning.push(value);
                self.repairs.add(RepairKind::BareWord);
                self.in_place_of(json, |guide| guide.value(meaning.root(), link, place));
            }
        }
        true
    }

    /// Notes that the string which is written next must occur in the sources that its rules name.
    fn claim(&mut self, text: &str, place: &Place) {
        let first = self.claims.len();
        let index = self.out.mark().index;
        for source in place.rules.iter().flat_map(Rules::quoted_sources) {
            // A newtype and the field that holds it can both name a source.
            if self.claims[first..].iter().all(|claim| claim.source != source) {
                self.claims.push(Claim {
                    source,
                    text: text.into(),
                    pointer: String::new(),
                    index,
                });
            }
        }
    }

    fn choice(&mut self, text: &str, name: &str) {
        let Some(list) = self.context.choices.get(name) else {
            let message = format!("cannot be checked, as the choice \"{name}\" has no values");
            return self.report(Rule::Type, message);
        };
        match list.named(text) {
            Some(value) => _ = self.out.push(Value::Text(value)),
            None => {
                let values = list.choices.iter().map(|choice| &*choice.value);
                self.report(Rule::Choice, format_args!("must be {}", one_of(values)));
            }
        }
    }

    fn integer(&mut self, digits: &str, min: Number, max: Number, place: &Place) {
        let Some(value) = Number::parse(digits) else {
            return self
                .validator
                .report(Rule::Range, format_args!("must be a whole number from {min} to {max}"));
        };
        if !value.is_integer() {
            return self.report(Rule::Type, "must be a whole number");
        }
        let mark = self.validator.mark();
        for rules in self.rules(place) {
            // Only the first rules that fail are reported. They are the outermost, and so the
            // field's own.
            if self.validator.mark() == mark {
                self.validator.number(value, rules);
            }
        }
        let outside = match (value.compare(min).is_lt(), value.compare(max).is_gt()) {
            (true, _) => Constraint::Limit(Keyword::Minimum, min),
            (_, true) => Constraint::Limit(Keyword::Maximum, max),
            _ if digits != "-0" && !digits.contains(['.', 'e', 'E']) => {
                self.out.push(Value::Number(digits));
                return;
            }
            _ => {
                self.misfit.other_forms += 1;
                self.out.push(Value::Number(&value.to_string()));
                return;
            }
        };
        if self.validator.mark() == mark {
            self.validator.broke(&Rules::NONE, outside, None);
        }
    }

    fn float(&mut self, digits: &str, max: f64, shape: &Shape, place: &Place) {
        let double: f64 = digits.parse().unwrap_or(f64::NAN);
        let single = (max < f64::MAX).then_some(double as f32);
        if !single.map_or(double.is_finite(), f32::is_finite) {
            return self
                .validator
                .report(Rule::Range, format_args!("must be small enough for an {}", shape.name));
        }
        for rules in self.rules(place) {
            match single {
                Some(single) => self.validator.float(single, rules),
                None => self.validator.float(double, rules),
            }
        }
    }
}

/// Checks the form of a string that a type parses itself. The type's parser can take more than the
/// model was told, such as `05-01-26` for a date in the year 5.
fn check_form(text: &str, shape: &Shape, validator: &mut Validator) {
    if let (Kind::Text | Kind::Parsed | Kind::Decimal, Some(_), Some(rules)) =
        (shape.kind, shape.probe, shape.rules)
    {
        validator.text(text, rules);
    }
}

pub(in crate::read) fn has_its_form(text: &str, shape: &Shape) -> bool {
    let mut validator = Validator::counting();
    check_form(text, shape, &mut validator);
    validator.mark() == 0
}

/// The value of `True`, `False`, `None` and their like.
pub(in crate::read) fn literal(word: &str) -> Option<Value<'static>> {
    let yes = Value::Bool(true);
    let no = Value::Bool(false);
    let null = Value::Null;
    let known = [("true", yes), ("false", no), ("none", null), ("null", null)];
    names::find(known.into_iter(), word, Likeness::Case).one()
}

pub(super) fn one_of<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 30;
    let shown: Vec<_> = names.by_ref().take(MOST).map(|name| format!("{name:?}")).collect();
    let rest = if names.next().is_some() { " and the others in the schema" } else { "" };
    format!("one of {}{rest}", shown.join(", "))
}

fn expected(kind: Kind, place: &Place) -> &'static str {
    match kind {
        Kind::Null => "null",
        Kind::Bool => "true or false",
        Kind::Integer { .. } => "a whole number",
        Kind::Float { .. } => "a number",
        Kind::Text | Kind::Parsed | Kind::Decimal => "a string",
        Kind::List(_) | Kind::Set(_) => "a list",
        Kind::Map(_) if place.reshape => "a list",
        Kind::Tuple(_) if !place.reshape => "a list",
        Kind::Any => "a JSON value",
        _ => "an object",
    }
}
