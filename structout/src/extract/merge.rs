//! Merges the parts' answers by the type, and writes the whole as JSON.

use std::collections::HashMap;
use std::ops::Range;

use super::copies::Copies;
use super::join::join;
use super::node::{Node, Reading};
use super::placement::place;
use super::split::Part;
use crate::Quote;
use crate::excerpt::Single;

/// What one part gives for a place in the value.
pub(super) struct Version {
    pub(super) part: usize,
    pub(super) node: Node,
    /// It is in a copy of another part's item, and so only fills what that part has left out.
    pub(super) is_copy: bool,
}

pub(super) enum Merged {
    Absent {
        is_null: bool,
    },
    /// The different values that parts give. They disagree unless there is just one.
    Single(Vec<Candidate>),
    Object(Vec<(String, Merged)>),
    List(Vec<Merged>),
    /// Parts give values of different kinds, such as two variants.
    Mixed(Vec<Merged>),
}

pub(super) struct Candidate {
    pub(super) value: Single,
    /// The parts that give it.
    pub(super) parts: Vec<usize>,
    /// What the first of those quotes in the fields beside it.
    pub(super) evidence: Vec<Range<usize>>,
}

pub(super) struct Merger<'a> {
    pub(super) parts: &'a [Part],
    pub(super) copies: &'a Copies,
    /// The document's name.
    document: &'a str,
}

/// `readings` are in the order of the text.
pub(super) fn merge(
    mut readings: Vec<Reading>,
    copies: &Copies,
    document: &str,
) -> (Vec<Part>, Merged) {
    place(&mut readings, copies, document);
    let (parts, nodes): (Vec<_>, Vec<_>) =
        readings.into_iter().map(|it| (it.part, it.node)).unzip();
    let versions = nodes.into_iter().enumerate();
    let versions = versions.map(|(part, node)| Version { part, node, is_copy: false }).collect();
    let merged = Merger { parts: &parts, copies, document }.merge(versions, &HashMap::new());
    (parts, merged)
}

/// For each part, the places that the single values of an object quote.
type Evidence = HashMap<usize, Vec<Range<usize>>>;

type Members = Vec<(String, Node)>;

impl Merger<'_> {
    fn merge(&self, versions: Vec<Version>, evidence: &Evidence) -> Merged {
        let mut needs_null = versions.is_empty();
        let mut has_no_repeats = false;
        let mut singles = Vec::new();
        let mut objects = Vec::new();
        let mut lists = Vec::new();
        for Version { part, node, is_copy } in versions {
            match node {
                Node::Absent { is_null } => needs_null |= is_null,
                Node::Single(single) => singles.push((part, single, is_copy)),
                Node::Object(members) => objects.push((part, members, is_copy)),
                Node::List { items, is_set } => {
                    has_no_repeats |= is_set;
                    lists.push((part, items));
                }
            }
        }
        let mut kinds = Vec::new();
        if !singles.is_empty() {
            kinds.push(Merged::Single(candidates(singles, evidence)));
        }
        if !objects.is_empty() {
            kinds.push(self.object(objects));
        }
        if !lists.is_empty() {
            let items = join(lists, has_no_repeats, self).into_iter();
            kinds.push(Merged::List(items.map(|it| self.merge(it, &Evidence::new())).collect()));
        }
        match kinds.len() {
            0 => Merged::Absent { is_null: needs_null },
            1 => kinds.remove(0),
            _ => Merged::Mixed(kinds),
        }
    }

    fn object(&self, objects: Vec<(usize, Members, bool)>) -> Merged {
        let mut evidence = Evidence::new();
        let mut positions = HashMap::new();
        let mut members: Vec<(String, Vec<Version>)> = Vec::new();
        for (part, own, is_copy) in objects {
            for (key, node) in own {
                if let Node::Single(single) = &node {
                    evidence.entry(part).or_default().extend(quoted(single, self.document));
                }
                let position = *positions.entry(key.clone()).or_insert(members.len());
                if position == members.len() {
                    members.push((key, Vec::new()));
                }
                members[position].1.push(Version { part, node, is_copy });
            }
        }
        let member = |(key, versions)| (key, self.merge(versions, &evidence));
        Merged::Object(members.into_iter().map(member).collect())
    }
}

fn candidates(mut singles: Vec<(usize, Single, bool)>, evidence: &Evidence) -> Vec<Candidate> {
    if singles.iter().any(|(.., is_copy)| !is_copy) {
        singles.retain(|(.., is_copy)| !is_copy);
    }
    let is_alone = singles.len() == 1;
    let mut positions = HashMap::new();
    let mut candidates: Vec<Candidate> = Vec::with_capacity(1);
    for (part, mut value, _) in singles {
        let position =
            *positions.entry(std::mem::take(&mut value.meaning)).or_insert(candidates.len());
        if position == candidates.len() {
            let evidence = evidence.get(&part).filter(|_| !is_alone).cloned().unwrap_or_default();
            candidates.push(Candidate { value, parts: Vec::new(), evidence });
        }
        candidates[position].parts.push(part);
    }
    candidates
}

/// The places that `single` quotes in `document`.
pub(super) fn quoted<'a>(
    single: &'a Single,
    document: &'a str,
) -> impl Iterator<Item = Range<usize>> + 'a {
    let quotes = single.citations.iter().map(|citation| &citation.quote);
    quotes.filter(move |quote| quote.source == document).map(|quote| quote.range.clone())
}

/// The pointer of the member `key` of the value at `pointer`.
pub(super) fn pointer_to(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// A value as JSON, with its quotes.
#[derive(Default)]
pub(super) struct Written {
    pub(super) json: String,
    pub(super) quotes: Vec<Quote>,
}

impl Written {
    pub(super) fn of(merged: Merged) -> Self {
        let mut written = Self::default();
        written.value(merged, "");
        written
    }

    fn value(&mut self, merged: Merged, pointer: &str) {
        match merged {
            Merged::Absent { .. } => self.json += "null",
            Merged::Single(mut candidates) if candidates.len() == 1 => {
                let Single { json, citations, .. } = candidates.remove(0).value;
                self.json += &json;
                for mut quote in citations.into_iter().map(|citation| citation.quote) {
                    quote.pointer.insert_str(0, pointer);
                    self.quotes.push(quote);
                }
            }
            Merged::Single(candidates) => {
                let each = candidates.into_iter().map(|candidate| Merged::Single(vec![candidate]));
                self.value(Merged::Mixed(each.collect()), pointer);
            }
            Merged::Mixed(all) => {
                self.value(
                    Merged::Object(vec![("candidates".to_owned(), Merged::List(all))]),
                    pointer,
                );
            }
            Merged::Object(members) => {
                let given = members
                    .into_iter()
                    .filter(|it| !matches!(it.1, Merged::Absent { is_null: false }));
                self.json.push('{');
                for (index, (key, member)) in given.enumerate() {
                    self.json.extend((index > 0).then_some(','));
                    self.json += &format!("{}:", serde_json::Value::from(&*key));
                    self.value(member, &pointer_to(pointer, &key));
                }
                self.json.push('}');
            }
            Merged::List(items) => {
                self.json.push('[');
                for (index, item) in items.into_iter().enumerate() {
                    self.json.extend((index > 0).then_some(','));
                    self.value(item, &format!("{pointer}/{index}"));
                }
                self.json.push(']');
            }
        }
    }
}
