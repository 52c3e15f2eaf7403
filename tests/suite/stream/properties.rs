//! The fuzz target's checks, on seeded documents.

#[path = "../../fuzz/src/outputs.rs"]
mod outputs;
#[path = "../../fuzz/src/promises.rs"]
mod promises;

use std::collections::BTreeMap;
use std::fs;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use structout::{Streamable, StructuredOutput};

use self::outputs::{Flat, Host, Plain, Tables, Tagged};
use self::promises::CHECKS;
pub(super) use self::promises::{apply, check};
use crate::support::Random;

impl Random {
    fn sizes(&mut self) -> [usize; 3] {
        [1 + self.below(4), self.below(20), self.below(60)]
    }

    /// Writes `value` with its keys in any order, and with any white space and escapes.
    fn write(&mut self, value: &Value, out: &mut String) {
        out.push_str(self.pick(&["", "", "", " ", "\r\n\t"]));
        match value {
            Value::String(text) => self.write_text(text, out),
            Value::Array(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { "," });
                    self.write(item, out);
                }
                out.push(']');
            }
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().collect();
                out.push('{');
                while !members.is_empty() {
                    let (key, member) = members.swap_remove(self.below(members.len()));
                    self.write_text(key, out);
                    out.push_str(self.pick(&[":", " :"]));
                    self.write(member, out);
                    out.push_str(if members.is_empty() { "" } else { "," });
                }
                out.push('}');
            }
            scalar => out.push_str(&scalar.to_string()),
        }
        out.push_str(self.pick(&["", "", "", " "]));
    }

    fn write_text(&mut self, text: &str, out: &mut String) {
        out.push('"');
        for letter in text.chars() {
            if self.below(6) == 0 {
                out.extend(
                    letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")),
                );
            } else {
                let quoted = Value::from(letter.to_string()).to_string();
                out.push_str(&quoted[1..quoted.len() - 1]);
            }
        }
        out.push('"');
    }

    fn damage(&mut self, bytes: &mut Vec<u8>) {
        let at = self.below(bytes.len() + 1);
        let end = bytes.len().min(at + self.below(24));
        match self.below(5) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(at..end)),
            2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            3 => bytes[at..end].make_ascii_uppercase(),
            _ => bytes.insert(at, self.pick(b"{}[],:\"\\-+.e0 u\n\0\xc3\xff")),
        }
    }
}

/// Each seed of the fuzz target, written anew many times, with the check for its output.
fn for_documents(mut test: impl FnMut(promises::Check, String, &mut Random)) {
    let folder =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/seeds/parser")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let seeds: BTreeMap<_, _> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    assert!(seeds.len() >= CHECKS.len());
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    for seed in seeds.values() {
        let value = serde_json::from_slice(&seed[2..]).unwrap();
        for _ in 0..150 {
            let mut text = String::new();
            random.write(&value, &mut text);
            test(CHECKS[usize::from(seed[0] - b'0')], text, &mut random);
        }
    }
}

#[test]
fn a_valid_document_streams_to_its_value_however_it_is_written_and_split() {
    for_documents(|check, text, random| assert!(check(text.as_bytes(), &random.sizes()), "{text}"));
}

#[test]
fn a_damaged_document_fails_as_it_does_in_serde_json_and_parse() {
    let (mut refused, mut accepted) = (0, 0);
    for_documents(|check, text, random| {
        let mut bytes = text.into_bytes();
        for _ in 0..3 {
            random.damage(&mut bytes);
            *if check(&bytes, &random.sizes()) { &mut accepted } else { &mut refused } += 1;
        }
    });
    assert!(refused > 1000 && accepted > 100, "{refused} refused, {accepted} accepted");
}

#[test]
fn a_key_in_another_case_is_its_field_and_can_repeat_it() {
    let rest = r#""count":1,"note":null,"level":"Low","marks":[],"hosts":[]"#;
    for keys in [
        r#""title":"a","Title":"b""#,
        r#""Title":"b","title":"a""#,
        r#""Title":"b","name":"a""#,
        r#""NAME":"b","TITLE":"a""#,
    ] {
        assert!(!check::<Plain>(format!("{{{keys},{rest}}}").as_bytes(), &[1]));
    }
    assert!(check::<Plain>(format!(r#"{{"NAME":"a",{rest}}}"#).as_bytes(), &[1]));
    let tags = r#"{"internal":[{"To":"a","then":null,"Kind":"Go"}],"adjacent":[{"C":"b","T":"Text"}],"external":[]}"#;
    assert!(check::<Tagged>(tags.as_bytes(), &[1]));
    let flat =
        r#"{"result":{"Left":"l","TO":"x","ID":"x","Address":"192.0.2.1","up":true,"KIND":"Go"}}"#;
    assert!(check::<Flat>(flat.as_bytes(), &[1]));
}

#[test]
fn a_maps_key_is_shown_only_when_it_is_whole() {
    let text = r#"{"names":[{"value":"v","key":"abc"}],"ids":[],"levels":[]}"#;
    assert!(check::<Tables>(text.as_bytes(), &[1]));
}

#[test]
fn finish_judges_all_that_was_pushed_even_after_a_fault() {
    assert!(!check::<Plain>(br#"{"title":"a\qbc","count":1}"#, &[1]));
}

#[test]
fn finish_refuses_what_only_serde_takes_under_a_tag() {
    #[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput, Streamable)]
    #[structout(show_partial)]
    #[serde(tag = "kind")]
    #[structout(providers(openai))]
    enum Step {
        Go { speed: f32, via: Option<Host> },
    }
    let reads = |step: &str| check::<Vec<Step>>(format!("[{step}]").as_bytes(), &[1]);
    assert!(reads(r#"{"kind":"Go","speed":1.5,"via":null}"#));
    for step in [
        r#"{"kind":"Go","speed":1e39,"via":null}"#,
        r#"{"kind":"Go","speed":999999999999999999999999999999999999999,"via":null}"#,
        r#"{"kind":"Go","speed":1,"vai":null}"#,
        r#"{"kind":"Go","speed":1,"via":["192.0.2.1",true]}"#,
        r#"{"kind":0,"speed":1,"via":null}"#,
        r#"["Go",1,null]"#,
    ] {
        assert!(!reads(step), "{step}");
    }
}

#[test]
fn a_bare_number_is_finished_with_nothing_after_it() {
    assert!(check::<u8>(b"3", &[1]));
}

#[test]
fn an_alias_names_its_label_before_an_untagged_string_takes_it() {
    assert!(check::<outputs::Untagged>(br#""top""#, &[1]));
}
