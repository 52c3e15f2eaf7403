//! The types that are declared once and then named: a schema's definitions, and what it repeats.

use std::collections::{HashMap, HashSet};

use structout_core::json::Json;

/// A repeated object or enum whose schema has more bytes than this is shorter with a name.
const LONGEST_REPEATED: usize = 150;

#[derive(Default)]
pub(super) struct Names<'a> {
    declarations: Vec<(String, Json<'a>)>,
    /// The index of a declaration, by its key in `$defs`.
    defined: HashMap<&'a str, usize>,
    /// Whether each long schema so far has a declaration, by its text.
    repeats: HashMap<String, Option<usize>>,
    /// How often each stem has been given out.
    uses: HashMap<String, usize>,
    taken: HashSet<String>,
}

impl<'a> Names<'a> {
    pub(super) fn of(root: Json<'a>) -> Self {
        let mut names = Self { taken: ["Record".to_owned()].into(), ..Self::default() };
        let definitions = root.get("$defs").into_iter().flat_map(Json::entries);
        for (key, definition) in definitions.clone() {
            let index = names.declare(&pascal_case(key), definition);
            names.defined.insert(key, index);
        }
        // A recursive root is among the definitions too, and would make a repeat of each of its parts.
        let properties = |schema: Json<'_>| schema.get("properties").map(|it| it.to_string());
        let own = properties(root);
        if definitions.clone().all(|(_, definition)| properties(definition) != own) {
            names.find_repeats_in(root);
        }
        for (_, definition) in definitions {
            names.find_repeats_in(definition);
        }
        names
    }

    pub(super) fn declarations(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.declarations.iter().map(|(name, schema)| (&**name, *schema))
    }

    pub(super) fn of_reference(&self, reference: &str) -> Option<&str> {
        let index = self.defined.get(reference.strip_prefix("#/$defs/")?)?;
        Some(&self.declarations[*index].0)
    }

    pub(super) fn of_repeat(&self, schema: Json<'_>) -> Option<&str> {
        let index = (*self.repeats.get(&long_text(schema)?)?)?;
        Some(&self.declarations[index].0)
    }

    /// A union's members and a type with a choice are written at each use, with no `$ref`.
    fn find_repeats_in(&mut self, schema: Json<'a>) {
        let members = schema.get("properties").into_iter().flat_map(Json::entries).map(|it| it.1);
        let lists = ["anyOf", "prefixItems"].into_iter().filter_map(|keyword| schema.get(keyword));
        let others = ["items", "additionalProperties"].into_iter().filter_map(|it| schema.get(it));
        for part in members.chain(lists.flat_map(Json::children)).chain(others) {
            let Some(text) = long_text(part) else {
                self.find_repeats_in(part);
                continue;
            };
            match self.repeats.get(&text) {
                None => {
                    self.repeats.insert(text, None);
                    self.find_repeats_in(part);
                }
                Some(None) => {
                    let index = self.declare("Part", part);
                    self.repeats.insert(text, Some(index));
                }
                Some(Some(_)) => {}
            }
        }
    }

    fn declare(&mut self, stem: &str, schema: Json<'a>) -> usize {
        let uses = self.uses.entry(stem.to_owned()).or_default();
        let name = loop {
            *uses += 1;
            let name = if *uses == 1 { stem.to_owned() } else { format!("{stem}{uses}") };
            if self.taken.insert(name.clone()) {
                break name;
            }
        };
        self.declarations.push((name, schema));
        self.declarations.len() - 1
    }
}

/// The text of an object's or an enum's schema, if it is long enough to be worth a name.
fn long_text(schema: Json<'_>) -> Option<String> {
    schema.get("properties").or(schema.get("enum"))?;
    Some(schema.to_string()).filter(|text| text.len() > LONGEST_REPEATED)
}

/// The name for a key of `$defs`, which no built-in type such as `string` can be taken for.
fn pascal_case(key: &str) -> String {
    let stem = key.split('.').next().unwrap_or(key);
    let words = stem.split(|letter: char| !letter.is_ascii_alphanumeric());
    let capitalized = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    let name = String::from_iter(words.filter(|word| !word.is_empty()).map(capitalized));
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name
    } else {
        format!("T{name}")
    }
}
