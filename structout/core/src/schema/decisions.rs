//! What a decision API can be asked. It writes no text, and picks one of a few answers to each question.

use super::node::Node;
use crate::rule::{Constraint, Constraints, Keyword, Layers, Number};
use crate::shape::{Field, Kind, Link, Presence};
use crate::text::{Text, each, say};

/// OpenAI's limit. Gemini states none, and is held to the same.
pub const MOST_QUESTIONS: usize = 400;
pub const MOST_ANSWERS: usize = 255;
const DEEPEST: usize = 16;

/// What one value is asked as.
#[derive(Clone, Copy)]
pub enum Question {
    YesOrNo,
    /// One of an enum's variants.
    Label,
    /// One of the values that a request gives under this name.
    Choice(&'static str),
    /// A whole number within these bounds.
    Level(i64, i64),
    /// A question for each field.
    Fields(&'static [Field]),
}

/// The question for `node`, or what the value is and how to make it one.
pub const fn question(node: &Node) -> Result<Question, &'static str> {
    if node.tangled {
        return Err("holds itself\nhelp: ask for a type that does not");
    }
    match node.shape.kind {
        Kind::Bool => Ok(Question::YesOrNo),
        Kind::Struct(fields) => Ok(Question::Fields(fields)),
        Kind::Enum(tagging, variants) => {
            each!(variant in variants => {
                if !variant.is_label(tagging) {
                    return Err("is an enum with a tag or with data\nhelp: use an enum of unit variants");
                }
            });
            match variants.len() + node.nullable as usize {
                ..2 => Err("has only one value\nhelp: add a variant, or make it an Option"),
                2..=MOST_ANSWERS => Ok(Question::Label),
                _ => {
                    Err("has more than 255 values\nhelp: ask for a group first, and then within it")
                }
            }
        }
        Kind::Text => match node.rules.choice() {
            Some(name) => Ok(Question::Choice(name)),
            None => Err(
                "is free text\nhelp: make it an enum, or give its values with #[structout(choice = \"…\")]",
            ),
        },
        Kind::Integer { .. } => levels(node),
        Kind::Float { .. } | Kind::Decimal => {
            Err("is a fraction\nhelp: use an integer with #[structout(range(min = …, max = …))]")
        }
        Kind::List(_) | Kind::Set(_) | Kind::Map(_) | Kind::Tuple(_) => Err(
            "is a collection\nhelp: use a struct with a field for each item, such as a bool for each label",
        ),
        _ => Err("is no bool, enum, choice or small integer\nhelp: make it one of those"),
    }
}

const fn levels(node: &Node) -> Result<Question, &'static str> {
    // Up to here, a float holds every whole number.
    const LARGEST: f64 = 1e15;
    let mut min = -LARGEST;
    let mut max = LARGEST;
    let constraints = Constraints::new(&node.rules, false);
    each!(constraint in constraints.as_slice() => {
        match *constraint {
            Constraint::Limit(Keyword::Minimum, bound) => min = min.max(-floor(-float(bound))),
            Constraint::Limit(Keyword::ExclusiveMinimum, bound) => min = min.max(floor(float(bound)) + 1.0),
            Constraint::Limit(Keyword::Maximum, bound) => max = max.min(floor(float(bound))),
            Constraint::Limit(Keyword::ExclusiveMaximum, bound) => max = max.min(-floor(-float(bound)) - 1.0),
            _ => return Err("takes only some numbers of its range\nhelp: use an enum"),
        }
    });
    if matches!(node.shape.rules, Some(rules) if !rules.numbers.is_empty()) {
        return Err("takes only some numbers of its range\nhelp: use an enum of strings");
    }
    let count = max - min + 1.0 + node.nullable as u8 as f64;
    if count > MOST_ANSWERS as f64 || min <= -LARGEST || max >= LARGEST {
        Err(
            "can be more than 255 numbers\nhelp: narrow it with #[structout(range(min = …, max = …))]",
        )
    } else if count < 2.0 {
        Err("has only one value\nhelp: widen its range")
    } else {
        Ok(Question::Level(min as i64, max as i64))
    }
}

const fn float(number: Number) -> f64 {
    let mut scale = 1.0;
    let mut steps = number.exponent.unsigned_abs();
    while steps > 0 {
        scale *= 10.0;
        steps -= 1;
    }
    let size = if number.exponent < 0 {
        number.digits as f64 / scale
    } else {
        number.digits as f64 * scale
    };
    if number.negative { -size } else { size }
}

const fn floor(number: f64) -> f64 {
    let whole = number as i64 as f64;
    if whole > number { whole - 1.0 } else { whole }
}

/// The node of a field of the struct at `holder`.
pub const fn member(holder: &Node, field: &'static Field) -> Node {
    Node::of_field(field, &holder.scope, Layers::NONE, false)
}

/// Writes why a decision API cannot be asked for `output`, if it cannot.
pub const fn check(output: Link, out: &mut Text) {
    let name = output.shape().name;
    let count = count(&Node::root(output), [name, ""], 0, out);
    if out.is_empty() && (count == 0 || count > MOST_QUESTIONS) {
        say!(out, "`", name, "` has ", count, " questions, and a decision API takes 1 to 400");
        say!(out, "\nhelp: ask for it in several types");
    }
}

/// `place` is the names of a type and of its field.
const fn count(node: &Node, place: [&str; 2], depth: usize, out: &mut Text) -> usize {
    let is_marked = matches!(node.field, Some(field) if field.marker().is_some());
    let is_run_time_form =
        matches!(node.field, Some(Field { presence: Presence::Others | Presence::Whole, .. }));
    let fault = match question(node) {
        _ if is_marked => {
            "is an Option in an Option\nhelp: use an enum with a variant for each meaning"
        }
        _ if is_run_time_form => "is a free value\nhelp: list its properties",
        Ok(Question::Fields(_)) if depth > DEEPEST => {
            "nests too deeply\nhelp: ask for a flatter type"
        }
        Ok(Question::Fields([])) if depth > 0 => {
            "has no fields\nhelp: make it a bool, or leave it out"
        }
        Ok(Question::Fields(fields)) => {
            let mut sum = node.nullable as usize;
            each!(field in fields => {
                if out.is_empty() && sum <= MOST_QUESTIONS {
                    sum += count(&member(node, field), [node.shape.name, field.ident], depth + 1, out);
                }
            });
            return sum;
        }
        Ok(_) if matches!(node.field, Some(Field { flatten: true, .. })) => {
            "is a flattened enum\nhelp: give it a key of its own"
        }
        Ok(_) => return 1,
        Err(fault) => fault,
    };
    let [owner, field] = place;
    let dot = if owner.is_empty() || field.is_empty() { "" } else { "." };
    say!(
        out,
        "a decision API only picks from a few answers, and `",
        owner,
        dot,
        field,
        "` ",
        fault
    );
    say!(out, ", or use an API that writes text");
    0
}

/// Stops the build if a decision API cannot be asked for `output`.
#[track_caller]
pub const fn assert_decidable(output: Link) {
    let out: &mut Text = &mut Text::<[u8; 1024]>::new();
    check(output, out);
    if !out.is_empty() {
        panic!("{}", out.as_str());
    }
}
