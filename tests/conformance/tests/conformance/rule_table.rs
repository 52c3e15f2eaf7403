//! The table of rules in `docs/providers.md` says what the schemas do.

use structout_conformance::{dialects::Written, schemas};

const PAGE: &str = include_str!("../../../../docs/providers.md");

/// The table's line for each rule, from the schemas of a field that has it.
macro_rules! rows {
    ($($keyword:literal: $ty:ident $(<$item:ty>)?, [$($rule:tt)*];)*) => {
        [$({
            types! { struct Probe { #[structout($($rule)*)] field: $ty $(<$item>)? } }
            row(stringify!($($rule)*), stringify!($ty), $keyword, &schemas!(Probe))
        }),*]
    };
}

fn row(rule: &str, ty: &str, keyword: &str, schemas: &[Written]) -> String {
    let cell = |written: &Written| {
        let field = &written.json["properties"]["field"];
        match (field.get(keyword), field.get("description")) {
            (Some(_), None) => "keyword",
            (None, Some(_)) => "words",
            (Some(_), Some(_)) => "both",
            (None, None) => "lost",
        }
    };
    let cells: Vec<_> = schemas.iter().map(cell).collect();
    format!("| `{rule}` | `{ty}` | `{keyword}` | {} |", cells.join(" | "))
}

#[test]
fn the_page_has_these_rows_and_no_others() {
    let rows = rows! {
        "minimum": i64, [range(min = 1)];
        "maximum": i64, [range(max = 9007199254740991)];
        "maximum": i64, [range(max = 9007199254740992)];
        "exclusiveMinimum": f64, [range(exclusive_min = 0)];
        "exclusiveMaximum": f64, [range(exclusive_max = 1)];
        "multipleOf": i64, [multiple_of = 5];
        "minLength": String, [length(min = 1)];
        "maxLength": String, [length(max = 1000)];
        "maxLength": String, [length(max = 1001)];
        "minItems": Vec<bool>, [length(min = 1)];
        "minItems": Vec<bool>, [length(min = 2)];
        "maxItems": Vec<bool>, [length(max = 900)];
        "maxItems": Vec<bool>, [length(max = 901)];
        "uniqueItems": Vec<bool>, [unique];
        "pattern": String, [pattern = "^a{1,100}$"];
        "pattern": String, [pattern = "^a{1,101}$"];
        "pattern": String, [pattern = r"^\d+$"];
        "pattern": String, [pattern = "^.+$"];
        "pattern": String, [pattern = "^é+$"];
        "pattern": String, [pattern = "word"];
        "pattern": String, [pattern = r"\bword"];
        "format": String, [format = "date-time"];
        "format": String, [format = "date"];
        "format": String, [format = "time"];
        "format": String, [format = "duration"];
        "format": String, [format = "email"];
        "format": String, [format = "hostname"];
        "format": String, [format = "ipv4"];
        "format": String, [format = "ipv6"];
        "format": String, [format = "uuid"];
        "format": String, [format = "uri"];
    };
    let table = PAGE.lines().skip_while(|line| !line.starts_with("| Rule |")).skip(2);
    let documented: Vec<_> = table.take_while(|line| line.starts_with('|')).collect();
    assert!(documented == rows, "the table should read:\n{}", rows.join("\n"));
}
