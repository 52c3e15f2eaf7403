//! One readable file for all of a type's schemas.

use crate::dialects::Written;
use serde_json::Value;

const WIDTH: usize = 100;

pub fn check(name: &str, schemas: &[Written]) {
    let mut sections = Vec::new();
    for (index, written) in schemas.iter().enumerate() {
        let is_same = |other: &&Written| other.text == written.text;
        if !schemas[..index].iter().any(|other| is_same(&other)) {
            let dialects: Vec<_> =
                schemas.iter().filter(is_same).map(|other| other.dialect).collect();
            sections.push(format!("# {}\n{}", dialects.join(", "), lay_out(&written.json, 0)));
        }
    }
    insta::with_settings!({ snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, sections.join("\n\n"));
    });
}

/// Keeps on one line whatever fits there.
fn lay_out(value: &Value, indent: usize) -> String {
    let compact = value.to_string();
    let (open, parts, close): (_, Vec<_>, _) = match value {
        _ if indent + compact.len() <= WIDTH => return compact,
        Value::Array(items) if !items.iter().all(Value::is_string) => {
            ('[', items.iter().map(|item| lay_out(item, indent + 2)).collect(), ']')
        }
        Value::Object(members) => {
            let member = |(key, value): (&String, _)| {
                format!("{}: {}", Value::from(key.as_str()), lay_out(value, indent + 2))
            };
            ('{', members.iter().map(member).collect(), '}')
        }
        _ => return compact,
    };
    let margin = " ".repeat(indent);
    format!("{open}\n{margin}  {}\n{margin}{close}", parts.join(&format!(",\n{margin}  ")))
}
