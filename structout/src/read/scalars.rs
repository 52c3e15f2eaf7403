//! The guided path's numbers and strings.

use std::fmt::Write;

use super::enums::listed;
use super::guide::{Guide, Pass, Place};
use super::json::{Json, write_string};
use crate::shape::rule::{Constraint, Keyword, Number};
use crate::shape::{Kind, Shape};
use crate::validate::{Inspector, Rule};

impl Guide<'_> {
    /// Also reports any value that is not of its shape's kind.
    pub(super) fn scalar(&mut self, json: &Json<'_>, shape: &Shape, place: &Place) {
        match (shape.kind, json) {
            (Kind::Null, Json::Null)
            | (Kind::Bool, Json::Bool(_))
            | (Kind::Parsed, Json::Text(_)) => {}
            (Kind::Text, Json::Text(text)) => {
                for rules in self.rules(place) {
                    self.validator.text(text, rules);
                }
                if let Some(name) = place.rules.choice().filter(|_| self.pass != Pass::Trial) {
                    return self.choice(text, name);
                }
            }
            (Kind::Integer { min, max }, Json::Number(digits)) => {
                return self.integer(digits, min, max, place);
            }
            (Kind::Float { max }, Json::Number(digits)) => self.float(digits, max, shape, place),
            (Kind::Decimal, Json::Text(digits)) => self.decimal(digits, place),
            (Kind::Decimal, Json::Number(digits)) => {
                // As a string, it does not pass through an `f64`.
                self.distance.other_forms += 1;
                return self.scalar(&Json::Text((*digits).into()), shape, place);
            }
            (kind, _) => return self.mismatch(json, expected(kind, place)),
        }
        json.write(&mut self.out);
    }

    fn choice(&mut self, text: &str, name: &str) {
        let Some(list) = self.context.choices.get(name) else {
            return self.validator.report(
                Rule::Choice,
                format_args!("cannot be checked, as the choice \"{name}\" has no values"),
            );
        };
        match list.named(text) {
            Some(value) => write_string(value, &mut self.out),
            None => {
                let values = list.choices.iter().map(|choice| &*choice.value);
                self.validator.report(Rule::Choice, format_args!("must be {}", listed(values)));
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
            return self.validator.report(Rule::Type, "must be a whole number");
        }
        let mark = self.validator.mark();
        for rules in self.rules(place) {
            // The outermost rules are the field's own, and the ones that a model needs to hear.
            if self.validator.mark() == mark {
                self.validator.number(value, rules);
            }
        }
        let outside = match (value.compare(min).is_lt(), value.compare(max).is_gt()) {
            (true, _) => Constraint::Limit(Keyword::Minimum, min),
            (_, true) => Constraint::Limit(Keyword::Maximum, max),
            _ => {
                let start = self.out.len();
                write!(self.out, "{value}").expect("a string takes any text");
                self.distance.other_forms +=
                    usize::from(self.pass == Pass::Trial && self.out[start..] != *digits);
                return;
            }
        };
        if self.validator.mark() == mark {
            self.validator.broke(outside, None);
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

    fn decimal(&mut self, digits: &str, place: &Place) {
        if let Some(value) = Number::parse(digits) {
            for rules in self.rules(place) {
                self.validator.number(value, rules);
            }
        }
    }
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
        _ => "an object",
    }
}
