//! Strings that fit a length, a pattern, a format or an example.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

const CHARACTERS: [char; 10] = ['a', 'Z', '7', ' ', '"', '\\', '\n', 'é', '語', '🦀'];

pub fn string(schema: &Value, description: &str, rng: &mut Rng) -> String {
    let min = schema["minLength"].as_u64().unwrap_or(0) as usize;
    let max = schema["maxLength"].as_u64().map_or(min + 40, |max| max as usize);
    if let Some(pattern) = schema["pattern"].as_str() {
        // In JSON Schema these classes are ASCII.
        let hir =
            regex_syntax::parse(&pattern.replace(r"\d", "[0-9]").replace(r"\w", "[0-9A-Za-z_]"))
                .expect("a valid pattern");
        let others = schema.get("allOf").map(|all| crate::oracles::validator(&all[0]));
        let fits = |text: &String| {
            (min..=max).contains(&text.chars().count())
                && others.as_ref().is_none_or(|others| others.is_valid(&text.as_str().into()))
                && (!description.contains("real date")
                    || text[..10].parse::<jiff::civil::Date>().is_ok())
        };
        return (0..1000).map(|_| matching(&hir, rng)).find(fits).expect("some string fits");
    }
    let examples = match (schema["format"].as_str(), description.split_once("such as ")) {
        (Some(format), _) => examples_of(format).to_vec(),
        (None, Some((_, examples))) => examples.trim_end_matches('.').split(" or ").collect(),
        (None, None) => {
            let length = [min, max, rng.usize(min..=max)][rng.usize(..3)];
            return (0..length).map(|_| CHARACTERS[rng.usize(..CHARACTERS.len())]).collect();
        }
    };
    examples[rng.usize(..examples.len())].to_owned()
}

fn examples_of(format: &str) -> &'static [&'static str] {
    match format {
        "date-time" => {
            &["2025-03-14T09:30:00Z", "1969-12-31T23:59:59.125Z", "0001-01-01T00:00:00Z"]
        }
        "date" => &["2024-02-29", "0001-01-01", "9999-12-31"],
        "time" => &["09:30:00Z", "23:59:59.5+01:00"],
        "duration" => &["P3DT4H", "PT1S", "P2W"],
        "email" => &["ada@example.com", "first.last+tag@mail.example.org"],
        "hostname" => &["example.com", "a-b.example"],
        "uri" => &["https://example.com/a?b=c#d", "urn:isbn:0451450523"],
        "ipv4" => &["192.0.2.1", "255.255.255.255"],
        "ipv6" => &["2001:db8::1", "::"],
        "uuid" => &["67e55044-10b1-426f-9247-bb680e5fe0c8", "00000000-0000-0000-0000-000000000000"],
        _ => panic!("no examples of the format {format}"),
    }
}

fn matching(hir: &Hir, rng: &mut Rng) -> String {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => String::new(),
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let range = rng.choice(class.ranges()).expect("a class is not empty");
            rng.char(range.start()..=range.end()).into()
        }
        HirKind::Class(Class::Bytes(_)) => unreachable!("the parser is in Unicode mode"),
        HirKind::Repetition(repeat) => {
            let count = rng.u32(repeat.min..=repeat.max.unwrap_or(repeat.min + 5));
            (0..count).map(|_| matching(&repeat.sub, rng)).collect()
        }
        HirKind::Capture(group) => matching(&group.sub, rng),
        HirKind::Concat(parts) => parts.iter().map(|part| matching(part, rng)).collect(),
        HirKind::Alternation(options) => matching(&options[rng.usize(..options.len())], rng),
    }
}
