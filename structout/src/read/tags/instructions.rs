//! Tells a model which tags to write, from a type's fields, descriptions and rules.

use std::collections::HashMap;

use structout_core::schema::branch::{Branch, Branches, Form};
use structout_core::schema::node::Node;
use structout_core::schema::object::{Object, Value};
use structout_core::schema::{WRAPPER, is_wrapped};
use structout_core::shape::{Absence, Kind, Link, Tagging};

use super::layout::same_name;
use super::tokens::{ITEM, plain_name};
use crate::Error;
use crate::read::choices::Choices;

const OPENING: &str = "Give your answer in the XML tags listed below, as <tag>value</tag>, with no attributes. \
Write each tag once, apart from <item>, and close it. Leave out an optional tag that has no value, but write at least one tag, empty if need be. \
Text inside a tag is read as it is, so do not escape it. \
A tag that starts a line is your answer. Write any other text before the tags, and do not mention or quote them in it.";

/// Returns the instructions, or why there can be none.
pub(crate) fn instructions(output: Link, choices: &Choices) -> Result<String, Error> {
    let mut outline = Outline {
        text: OPENING.to_owned(),
        choices,
        described: HashMap::new(),
        labels: Vec::new(),
    };
    let root = Node::root(output);
    match Branches::of(&root).next() {
        Some(Branch { form: Form::Object(object), node }) if !is_wrapped(output) => {
            outline.text.push_str("\n\nThe answer:");
            outline.notes([
                root.docs.as_slice(),
                &[root.shape.description],
                node.docs.as_slice(),
                object.docs.as_slice(),
            ]);
            outline.described.insert(root.key(), "the answer".to_owned());
            outline.properties(&object, 0)?;
        }
        _ => {
            outline.text.push('\n');
            outline.tag(WRAPPER, &root, 0)?;
        }
    }
    for label in outline.labels.iter().rev().filter(|label| label.is_referred_to) {
        outline.text.insert_str(label.offset, &format!(" {}", outline.described[&label.key]));
    }
    Ok(outline.text)
}

struct Outline<'a> {
    text: String,
    choices: &'a Choices,
    /// The label of each struct and enum that has been described. Later uses refer to it, which
    /// also ends recursion.
    described: HashMap<u64, String>,
    labels: Vec<Label>,
}

/// A place in the text for a type's name. The name is written only if a later line refers to it,
/// since a model can take it for a tag.
struct Label {
    key: u64,
    offset: usize,
    is_referred_to: bool,
}

/// A field's name with `_` for each character that a tag cannot hold. The reader ignores
/// separators.
pub(crate) fn spelled(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_")
}

/// Fails if a reader could not tell which field the tag for `name` is.
fn check_name(name: &str, earlier: &[&str]) -> Result<(), Error> {
    let is_twin = |other: &&&str| {
        same_name(name, other) && (spelled(name) != name || spelled(other) != **other)
    };
    let problem = match earlier.iter().find(is_twin) {
        Some(twin) => format!("the keys {twin:?} and {name:?} would have the same tag"),
        None if plain_name(name).is_empty() => format!("the key {name:?} has no letter for a tag"),
        None => return Ok(()),
    };
    Err(Error::bad_request(problem, "rename it, or use Request::prompted"))
}

impl Outline<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.text.extend(["\n", &"  ".repeat(depth), "- ", text]);
    }

    fn notes<const N: usize>(&mut self, groups: [&[&str]; N]) {
        for word in groups.into_iter().flatten().flat_map(|note| note.split_whitespace()) {
            self.text.extend([" ", word]);
        }
    }

    fn tag(&mut self, name: &str, node: &Node, depth: usize) -> Result<(), Error> {
        let tag = format!("<{}>", spelled(name));
        let has_default = node.field.is_some_and(|field| field.default.is_some());
        let presence = match (node.nullable || has_default, name == ITEM || name == WRAPPER) {
            (false, _) => "",
            (true, true) => " (may be empty)",
            (true, false) => " (optional)",
        };
        self.line(depth, &format!("{tag}{presence}:"));
        self.notes([node.docs.as_slice()]);
        self.text.push_str(match node.absence() {
            Absence::Plain => "",
            Absence::Told(_) | Absence::Computed(_) => " Leave it out for its default.",
            Absence::Marked(_) => {
                r#" Leave it out to keep it as it is. To clear it, write it empty with the attribute set_to="null"."#
            }
        });
        if node.shape.is_definition() {
            if let Some(place) = self.described.get(&node.key()) {
                self.text.extend([" Holds the same as ", place, " above."]);
                for label in &mut self.labels {
                    label.is_referred_to |= label.key == node.key();
                }
                return Ok(());
            }
            // Two instances of a generic type have the same name, so the second gets a number.
            let mut name = format!("[{}]", node.shape.name);
            if self.described.values().any(|taken| *taken == name) {
                name = format!("[{} {}]", node.shape.name, self.labels.len() + 1);
            }
            self.described.insert(node.key(), name);
            self.labels.push(Label {
                key: node.key(),
                offset: self.text.len(),
                is_referred_to: false,
            });
        }
        self.notes([&[node.type_description()]]);
        let several = Branches::several(node);
        if several {
            self.text.push_str(" Holds one of these forms:");
        }
        let mut branches = Branches::of(node);
        while let Some(branch) = branches.next() {
            if several {
                self.line(depth + 1, "Form:");
            }
            self.branch(&branch, depth + 1 + usize::from(several))?;
        }
        Ok(())
    }

    /// Describes one branch on the current line. Any further lines are indented by `depth`.
    fn branch(&mut self, branch: &Branch, depth: usize) -> Result<(), Error> {
        self.notes([branch.node.docs.as_slice()]);
        match &branch.form {
            Form::Null => self.text.push_str(" Empty."),
            Form::Labels(variants) => {
                let labels = variants.iter().filter(|variant| variant.is_label(Tagging::External));
                self.values(labels.map(|variant| (variant.name, variant.description)), depth);
            }
            Form::Object(object) => {
                self.notes([object.docs.as_slice()]);
                self.text.push_str(if object.properties().next().is_some() {
                    " Holds these tags:"
                } else {
                    " Empty."
                });
                self.properties(object, depth)?;
            }
            Form::Plain => self.plain(&branch.node, depth)?,
        }
        Ok(())
    }

    fn properties(&mut self, object: &Object, depth: usize) -> Result<(), Error> {
        let mut properties = object.properties();
        let mut names = Vec::new();
        while let Some(property) = properties.next() {
            check_name(property.name, &names)?;
            names.push(property.name);
            match &property.value {
                Value::Tag(variant) => self.line(
                    depth,
                    &format!("<{}>: Exactly {}", spelled(property.name), variant.name),
                ),
                Value::Node(node) => self.tag(property.name, node, depth)?,
            }
        }
        Ok(())
    }

    fn plain(&mut self, node: &Node, depth: usize) -> Result<(), Error> {
        self.text.push_str(match node.shape.kind {
            _ if node.rules.choice().is_some() => "",
            Kind::Null => " Empty.",
            Kind::Bool => " Either true or false.",
            Kind::Integer { .. } => " A whole number.",
            Kind::Float { .. } | Kind::Decimal => " A number.",
            Kind::Any if node.shape.is_any_object() => " A JSON object.",
            Kind::Any => " Any JSON value.",
            Kind::List(_) | Kind::Set(_) | Kind::Map(_) => {
                " Holds an <item> for each entry. Write it empty if there are none."
            }
            _ => " Text.",
        });
        let constraints = node.constraints();
        for constraint in constraints.as_slice().iter().filter(|it| !node.rules.is_of_width(it)) {
            self.text.extend([
                " Must ",
                &constraint.in_words(),
                if constraint.ends_in_a_pattern() { "" } else { "." },
            ]);
        }
        for demand in node.rules.iter().flat_map(|rules| rules.demands) {
            if !demand.is_implied(node.is_list()) {
                self.text.extend([" Must ", &demand.in_words(), "."]);
            }
        }
        if let Some(name) = node.rules.choice() {
            let choices = self.choices;
            self.values(
                choices
                    .usable(name)
                    .map_err(Error::unusable_choice)?
                    .choices
                    .iter()
                    .map(|choice| (&*choice.value, &*choice.description)),
                depth,
            );
        }
        node.item().map_or(Ok(()), |item| self.tag(ITEM, &item, depth))
    }

    fn values<'v>(&mut self, values: impl Iterator<Item = (&'v str, &'v str)>, depth: usize) {
        self.text.push_str(" One of:");
        for (value, description) in values {
            self.line(depth, value);
            if !description.is_empty() {
                self.text.push(':');
                self.notes([&[description]]);
            }
        }
    }
}
