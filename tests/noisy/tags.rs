//! Writes a value as an untidy model might write its tags.

use serde_json::Value;

use crate::dice::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Omit {
    /// Only closing tags whose place the next tag settles.
    Settled,
    /// Any closing tag, except where an element of the same name could take another's.
    Recklessly,
}

const PROSE: &[&str] = &[
    "",
    "\n",
    "\nHere is my answer.\n",
    "\nIf a < b, a Vec<u8> is <b>fine</b>.\n",
    "\nI use `<title>` and `</title>` here.\n",
    "<!-- <title>no</title> -->",
    "<think>Maybe <title>no</title>, or <top_score>1</think>",
    "<Thinking>\n<grid><item>\n</Thinking>",
];

pub fn write(value: &Value, dice: &mut Dice, omit: Omit) -> String {
    let mut writer = Writer { dice, omit, open: Vec::new() };
    let mut text = String::new();
    match value {
        Value::Object(fields) => {
            for (name, value) in writer.dice.shuffled(fields) {
                text += writer.dice.pick(PROSE);
                text += &writer.element(name, value, false);
            }
        }
        _ => text = writer.dice.pick(PROSE).to_owned() + &writer.element("result", value, false),
    }
    text += dice.pick(PROSE);
    if dice.one_in(3) { text.replace('\n', "\r\n") } else { text }
}

struct Writer<'a> {
    dice: &'a mut Dice,
    omit: Omit,
    open: Vec<String>,
}

impl Writer<'_> {
    fn element(&mut self, name: &str, value: &Value, can_stay_open: bool) -> String {
        let has_namesake = self.open.iter().any(|open| open == name);
        let is_settled = match value {
            Value::Array(_) => false,
            Value::Object(_) => {
                name == "item" && !has_namesake && self.open.last().unwrap() != "parts"
            }
            // In one variant it is text and in another a list, so an `<item>` can be its own.
            _ if name == "to" => false,
            _ => self.open.last().is_none_or(|parent| parent != name),
        };
        let may_omit = is_settled || (self.omit == Omit::Recklessly && name != "parts");
        let stays_open = can_stay_open && may_omit && self.dice.one_in(3);

        self.open.push(name.to_owned());
        let content = self.content(value);
        self.open.pop();

        let attributes = match content.is_empty() {
            true => "",
            false => self.dice.pick(&["", "", " id=\"1\"", " lang='a>b' n=2"]),
        };
        let (opening, closing) = (self.spelling(name), self.spelling(name));
        let [a, b, c] = [(); 3].map(|()| self.dice.pick(&["", "", " ", "\n  "]));
        match () {
            () if content.is_empty() && self.dice.one_in(2) => format!("<{opening}/>{c}"),
            () if stays_open => format!("<{opening}{attributes}>{a}{content}{b}"),
            () => format!("<{opening}{attributes}>{a}{content}{b}</{closing}>{c}"),
        }
    }

    fn content(&mut self, value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::Bool(_) | Value::Number(_) => value.to_string(),
            Value::String(text) if is_safe_raw(text) && !self.dice.one_in(5) => text.clone(),
            Value::String(text) => {
                format!("<![CDATA[{}]]>", text.replace("]]>", "]]]]><![CDATA[>"))
            }
            Value::Array(items) => {
                items.iter().map(|item| self.element("item", item, true)).collect()
            }
            Value::Object(fields) => {
                let mut text = String::new();
                for (name, value) in self.dice.shuffled(fields) {
                    if !value.is_null() || self.dice.one_in(2) {
                        text += &self.element(name, value, true);
                    }
                }
                text
            }
        }
    }

    fn spelling(&mut self, name: &str) -> String {
        match self.dice.below(8) {
            0 => name.to_uppercase(),
            1 => name.replace('_', " "),
            2 => name.replace('_', "-"),
            3 => format!(" {name} "),
            _ => name.to_owned(),
        }
    }
}

/// Whether text needs no CDATA to be itself.
fn is_safe_raw(text: &str) -> bool {
    !text.is_empty()
        && text.trim() == text
        && !text.contains('\n')
        && serde_json::from_str::<f64>(text).is_err()
        && !["title>", "note>", "item>", "think>", "<!", " `"]
            .iter()
            .any(|mark| text.contains(mark))
        && !text.starts_with('`')
}
