//! The comments on a type: its description, and its rules in few words.

use structout_core::json::Json;
use structout_core::rule::{Format, Keyword, Number};

use super::text;

/// Lines with no line break in them, none of which is blank.
#[derive(Default, PartialEq)]
pub(super) struct Notes(Vec<String>);

impl Notes {
    pub(super) fn of(schema: Json<'_>) -> Self {
        let description = text(schema, "description").unwrap_or_default();
        let lines = description.split(LINE_BREAKS).filter(|line| !line.trim().is_empty());
        let mut notes = Self(lines.map(str::to_owned).collect());
        let rules = rules(schema).join(", ");
        if !rules.is_empty() {
            notes.append(Self(vec![rules]));
        }
        notes
    }

    pub(super) fn lines(&self) -> &[String] {
        &self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn put_first(&mut self, first: Self) {
        let later = std::mem::replace(self, first);
        self.append(later);
    }

    /// Two notes of one line each share it.
    fn append(&mut self, later: Self) {
        if let ([first], [second]) = (&mut *self.0, &*later.0) {
            let separator = if first.ends_with('.') { " " } else { "; " };
            first.extend([separator, second]);
        } else {
            self.0.extend(later.0);
        }
    }

    /// Says what the notes are about.
    pub(super) fn about(mut self, subject: &str) -> Self {
        for (index, line) in self.0.iter_mut().enumerate() {
            // The lines on an enum's values are clear without it, and can be many.
            if index == 0 || !line.starts_with("- ") {
                line.insert_str(0, &format!("{subject}: "));
            }
        }
        self
    }
}

/// What ends a comment in TypeScript.
const LINE_BREAKS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

fn rules(schema: Json<'_>) -> Vec<String> {
    let operand = |keyword: Keyword| schema.get(keyword.name()).map(|it| it.to_string());
    let range = |min, max: Keyword| {
        let (words, last) = match (operand(min), operand(max)) {
            (Some(min), Some(max)) if min == max => ("exactly".to_owned(), max),
            (Some(min), Some(max)) => (format!("{min} to"), max),
            (Some(min), None) => (">=".to_owned(), min),
            (None, max) => ("<=".to_owned(), max?),
        };
        let unit = max.unit(Number::parse(&last).unwrap_or(Number::ZERO));
        Some(format!("{words} {last}{unit}"))
    };
    let is_tuple = schema.get("prefixItems").is_some();
    let rules = [
        operand(Keyword::ExclusiveMinimum).map(|bound| format!("> {bound}")),
        range(Keyword::Minimum, Keyword::Maximum),
        operand(Keyword::ExclusiveMaximum).map(|bound| format!("< {bound}")),
        operand(Keyword::MultipleOf).map(|step| format!("a multiple of {step}")),
        range(Keyword::MinLength, Keyword::MaxLength),
        range(Keyword::MinItems, Keyword::MaxItems).filter(|_| !is_tuple),
        operand(Keyword::UniqueItems).map(|_| "no repeats".to_owned()),
        text(schema, Keyword::Format.name())
            .map(|name| Format::known(name).map_or(name, |format| format.in_words).to_owned()),
        text(schema, Keyword::Pattern.name()).map(regex_literal),
    ];
    rules.into_iter().flatten().collect()
}

fn regex_literal(pattern: &str) -> String {
    let mut literal = String::from("/");
    for letter in pattern.chars() {
        match LINE_BREAKS.contains(&letter) {
            true => literal += &format!("\\u{:04x}", u32::from(letter)),
            false => literal.push(letter),
        }
    }
    literal + "/"
}
