//! Writes a value as an untidy model might write its JSON.

use std::ops::Range;

use serde_json::Value;

use crate::dice::Dice;

const LEAD_INS: &[&str] =
    &["", "Here it is:\n", "Bien sûr ! Voici : ", "结果：", "With {braces}.\n"];

const THINKING: &[&str] = &[
    "\n",
    "<think>Maybe {\"title\": \"no\"}, or [{\"full_name\": </think>",
    "<Thinking>\n{{{\n</Thinking>\n",
];

/// The fields that take no string, so that their value can come inside one.
const NOT_TEXT: &[&str] =
    &["top_score", "author", "readers", "age", "labels", "grid", "weights", "is_saved", "parts"];

/// Also returns where the document is.
pub fn write(value: &Value, dice: &mut Dice) -> (String, Range<usize>) {
    let (opening, closing) =
        dice.pick(&[("", ""), ("```json\n", "\n```\n"), ("~~~\r\n", "\r\n~~~")]);
    let before =
        dice.several(2, |dice| dice.pick(THINKING)).concat() + dice.pick(LEAD_INS) + opening;
    let document = json(value, dice);
    let after = dice.several(2, |dice| dice.pick(THINKING)).concat();
    (format!("{before}{document}{closing}{after}"), before.len()..before.len() + document.len())
}

fn json(value: &Value, dice: &mut Dice) -> String {
    let (opening, members, closing): (_, Vec<_>, _) = match value {
        Value::Array(items) => ('[', items.iter().map(|item| json(item, dice)).collect(), ']'),
        Value::Object(fields) => {
            let fields = dice.shuffled(fields).into_iter();
            ('{', fields.map(|(key, value)| member(key, value, dice)).collect(), '}')
        }
        scalar => return scalar.to_string(),
    };
    let space = dice.pick(&["", " ", "\r\n\t"]);
    let comma = if !members.is_empty() && dice.one_in(5) { "," } else { "" };
    format!("{opening}{space}{}{comma}{space}{closing}", members.join(&format!(",{space}")))
}

fn member(key: &str, value: &Value, dice: &mut Dice) -> String {
    let text = json(value, dice);
    match NOT_TEXT.contains(&key) && dice.one_in(5) {
        true => format!("\"{key}\": {}", Value::String(text)),
        false => format!("\"{key}\":{text}"),
    }
}
