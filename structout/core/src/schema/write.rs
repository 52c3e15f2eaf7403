//! Writes a shape as compact JSON Schema in one dialect.

use super::branch::{Branch, Branches, Form};
use super::dialect::{Dialect, Recursion};
use super::is_wrapped;
use super::node::{Docs, Node};
use super::object::{Key, Object, Value};
use super::rules::{Description, Placed, RuleWriter, quote};
use super::survey::{MOST_DEFINITIONS, Survey};
use super::template::{DEFAULT, FIELD, FIELD_END, HOLE, NULLABLE_FIELD};
use super::totals::Measure;
use crate::shape::graph::{Goal, reaches};
use crate::shape::{Absence, EMPTY, Field, Kind, Link, Marker, Presence, Tagging};
use crate::text::{Text, byte_count, each, same, say};

/// The most bytes that a schema can have.
pub(crate) const LARGEST: usize = 768 << 10;

/// A keyword of a prompt's schema. Null for a property that is not required only leaves it out.
pub const NULL_IS_ABSENT: &str = "nullIsAbsent";

const NULL: &str = "{\"type\":\"null\"}";

pub const fn write(
    output: Link,
    is_tool: bool,
    is_constant: bool,
    dialect: &Dialect,
    survey: &Survey,
    out: &mut Text,
) {
    let mut writer = Writer {
        dialect,
        rules: RuleWriter::new(dialect, &survey.totals),
        survey,
        out,
        definitions: [None; MOST_DEFINITIONS],
        defined: 0,
        avoids_refs: is_tool && !dialect.refs_in_tools,
        is_in_cycle: false,
        is_constant,
    };
    writer.root(output);
}

/// Writes a request's schema, or returns `None` if it is longer than `LARGEST`.
pub fn write_at_run_time(
    output: Link,
    is_tool: bool,
    dialect: &Dialect,
    survey: &Survey,
) -> Option<String> {
    use std::sync::{Mutex, PoisonError};

    // A `Text` holds its buffer inline, and this one is too large for a stack.
    static PAGE: Mutex<Text<[u8; LARGEST]>> = Mutex::new(Text::zeroed());
    let page: &mut Text = &mut *PAGE.lock().unwrap_or_else(PoisonError::into_inner);
    page.clear();
    write(output, is_tool, false, dialect, survey, page);
    (page.len() <= LARGEST).then(|| page.as_str().to_owned())
}

struct Writer<'a> {
    dialect: &'a Dialect,
    rules: RuleWriter<'a>,
    survey: &'a Survey,
    out: &'a mut Text,
    /// The types that a `$ref` has been written for, in order.
    definitions: [Option<Node>; MOST_DEFINITIONS],
    defined: usize,
    /// Shared types are written at each use, and a recursive one as far as its first repeat.
    avoids_refs: bool,
    is_in_cycle: bool,
    /// The schema has no holes, and offers nothing that plain serde would not read.
    is_constant: bool,
}

impl Writer<'_> {
    const fn root(&mut self, output: Link) {
        let node = Node::root(output);
        if is_wrapped(output) {
            let node = Node { docs: Docs::NONE, ..node };
            self.branch(None, &Branch { node, form: Form::Object(Object::wrapping(output)) });
        } else {
            let Some(branch) = &Branches::of(&node).next() else { return self.out.push("{}") };
            self.branch(Some(&node), branch);
        }
        self.is_in_cycle = true;
        let mut index = 0;
        while index < self.defined {
            self.out.push(if index == 0 { ",\"$defs\":{\"" } else { ",\"" });
            self.definition_name(index);
            self.out.push("\":");
            let Some(definition) = self.definitions[index] else { unreachable!() };
            self.value(&definition, true);
            index += 1;
        }
        self.out.push(if index == 0 { "}" } else { "}}" });
    }

    /// Marks the start of a field whose default is computed, and returns whether it did. The caller
    /// writes the value, as doing that here would cost the const evaluator one more frame for each
    /// level.
    const fn open_field(&mut self, node: &Node) -> bool {
        let Absence::Computed(default) = node.absence() else { return false };
        if self.is_constant {
            return false;
        }
        say!(self.out, HOLE, if node.nullable { NULLABLE_FIELD } else { FIELD }, default.id, HOLE);
        true
    }

    /// How the model can give no value here. For an `Option<Option<T>>` this includes its marker,
    /// if the provider's limits have room for all the schema's markers.
    const fn absence(&self, node: &Node) -> (Absence, Option<Marker>) {
        let absence = node.absence();
        match absence {
            Absence::Marked(marker)
                if !self.is_constant && node.nullable && self.fits_markers() =>
            {
                (absence, Some(marker))
            }
            _ => (absence, None),
        }
    }

    const fn fits_markers(&self) -> bool {
        let totals = &self.survey.totals;
        let limits = &self.dialect.limits;
        let count = Marker::ALL.len() as u64 * totals.get(Measure::Absences);
        let characters = count * Marker::Unchanged.key().len() as u64;
        totals.get(Measure::Properties) + count <= limits.get(Measure::Properties)
            && totals.get(Measure::Characters) + characters <= limits.get(Measure::Characters)
            && totals.get(Measure::NestedObjects) < limits.get(Measure::NestedObjects)
    }

    /// Tells the model what to do if it has no value for the field.
    const fn tell_absence(
        absence: Absence,
        marker: Option<Marker>,
        is_constant: bool,
        description: &mut Description<'_>,
    ) {
        match (absence, marker) {
            // With nothing to put in a text or a list, a model leaves it empty unasked.
            (Absence::Told(words), _) if !same(words, EMPTY) => {
                let out = description.part("\\n");
                out.push("Default: ");
                out.push_escaped(words);
                out.push(".");
            }
            (Absence::Computed(_), _) if !is_constant => {
                let out = description.part("\\n");
                say!(out, HOLE, DEFAULT, HOLE);
            }
            (_, Some(marker)) => description.line(marker.sentence()),
            (Absence::Marked(Marker::Unchanged), _) if is_constant => {
                description.line("Null clears it.");
            }
            _ => {}
        }
    }

    const fn value(&mut self, node: &Node, inline: bool) {
        // A schema this long is refused anyway, and shared types could make the rest very slow to
        // write.
        if self.out.len() > LARGEST {
            return;
        }
        if !inline && self.survey.is_in_defs(node) {
            return self.shared(node);
        }
        let mut branches = Branches::of(node);
        let Some(first) = &branches.next() else { return self.out.push("{}") };
        if branches.has_more() {
            self.describe(Some(node), None, &None);
            self.out.push("\"anyOf\":[");
            self.branch(None, first);
            while let Some(branch) = &branches.next() {
                self.out.push("},");
                self.branch(None, branch);
            }
        } else {
            self.branch(Some(node), first);
            if !node.nullable {
                return self.out.push_ascii(b'}');
            }
        }
        self.out.push_ascii(b'}');
        self.close_union(node);
        self.out.push_ascii(b'}');
    }

    const fn shared(&mut self, node: &Node) {
        if !self.avoids_refs {
            self.reference(node);
        } else if !self.survey.is_recursive || !is_on_cycle(node.link) {
            self.value(node, true);
        } else if self.is_in_cycle {
            self.reference(node);
        } else {
            self.is_in_cycle = true;
            self.value(node, true);
            self.is_in_cycle = false;
        }
    }

    const fn close_union(&mut self, node: &Node) {
        let (_, marker) = self.absence(node);
        if marker.is_some() {
            self.marker(Marker::Clear);
        }
        if let Some(Marker::Unchanged) = marker {
            self.marker(Marker::Unchanged);
        } else if node.nullable {
            say!(self.out, ",", NULL);
        }
        self.out.push("]");
    }

    const fn marker(&mut self, marker: Marker) {
        say!(self.out, r#",{"type":"object","properties":{""#, marker.key(), "\":", NULL);
        say!(self.out, r#"},"required":[""#, marker.key(), r#""],"additionalProperties":false}"#);
    }

    /// Opens a schema and describes a value, one of its branches, or both where there is only one.
    const fn describe(
        &mut self,
        node: Option<&Node>,
        branch: Option<&Branch>,
        rules: &Option<Placed<'_>>,
    ) {
        let (absence, marker) = match node {
            Some(node) => self.absence(node),
            None => (Absence::Plain, None),
        };
        self.out.push_ascii(b'{');
        let mut description = Description::new(self.out);
        if let Some(node) = node {
            description.lines(&node.docs);
            description.line(node.type_description());
        }
        if let Some(branch) = branch {
            if branch.node.docs.len > 0 {
                description.lines(&branch.node.docs);
            }
            match &branch.form {
                Form::Null => {}
                Form::Plain if is_embedded(&branch.node) => {
                    let what = if branch.node.shape.is_any_object() {
                        "A JSON object"
                    } else {
                        "Any JSON value"
                    };
                    let out = description.part("\\n");
                    say!(out, what, ", written as JSON text inside this string.");
                }
                Form::Plain => {
                    if let Some(rules) = rules {
                        rules.sentences(&mut description);
                    }
                }
                Form::Object(object) => description.lines(&object.docs),
                Form::Labels(variants) => each!(variant in variants => {
                    if variant.is_label(Tagging::External) && byte_count(variant.description) > 0 {
                        let out = description.part("\\n");
                        out.push("- ");
                        out.push_escaped(variant.name);
                        out.push(": ");
                        out.push_escaped(variant.description);
                    }
                }),
            }
        }
        if !matches!(absence, Absence::Plain) {
            Self::tell_absence(absence, marker, self.is_constant, &mut description);
        }
        description.finish();
    }

    /// Writes a branch without its closing brace. `whole` is the value, if this is its only branch.
    const fn branch(&mut self, whole: Option<&Node>, branch: &Branch) {
        let node = &branch.node;
        let rules = match branch.form {
            Form::Plain if !node.rules.is_empty() => Some(self.rules.place(node)),
            _ => None,
        };
        self.describe(whole, Some(branch), &rules);
        if let Some(Node { nullable: true, .. }) = whole {
            self.out.push("\"anyOf\":[{");
        }
        match &branch.form {
            Form::Null => self.out.push("\"type\":\"null\""),
            Form::Labels(variants) => {
                let mut opening = "\"type\":\"string\",\"enum\":[\"";
                each!(variant in variants => {
                    if variant.is_label(Tagging::External) {
                        self.out.push(opening);
                        self.out.push_escaped(variant.name);
                        opening = "\",\"";
                    }
                });
                self.out.push("\"]");
            }
            Form::Object(object) => {
                let positional = matches!(node.shape.kind, Kind::Tuple(_)) && !node.reshape;
                self.out.push(if positional {
                    "\"type\":\"array\",\"prefixItems\":["
                } else {
                    "\"type\":\"object\",\"properties\":{"
                });
                let mut properties = object.properties();
                let mut count = 0usize;
                while let Some(property) = &properties.next() {
                    if count > 0 {
                        self.out.push_ascii(b',');
                    }
                    count += 1;
                    if !positional {
                        quote(property.name, self.out);
                        self.out.push_ascii(b':');
                    }
                    match &property.value {
                        Value::Node(node) => {
                            let is_open = self.open_field(node);
                            self.value(node, false);
                            if is_open {
                                say!(self.out, HOLE, FIELD_END, HOLE);
                            }
                        }
                        Value::Tag(variant) => {
                            self.out.push("{\"type\":\"string\",\"enum\":[");
                            quote(variant.name, self.out);
                            self.out.push("]}");
                        }
                    }
                }
                if positional {
                    say!(self.out, "],\"minItems\":", count, ",\"maxItems\":", count);
                } else {
                    self.required(object);
                }
            }
            Form::Plain => {
                match (&node.shape.kind, &node.item()) {
                    (Kind::Map(_), Some(entry)) if !node.reshape => {
                        self.out.push("\"type\":\"object\",\"additionalProperties\":");
                        let value = &entry.shape.fields()[1];
                        self.value(&Node::of_field(value, &entry.scope, entry.rules, false), false);
                    }
                    (_, Some(item)) => {
                        self.out.push("\"type\":\"array\",\"items\":");
                        self.value(item, false);
                    }
                    (_, None) => self.out.push(scalar(node)),
                }
                if let Some(rules) = &rules {
                    rules.keywords(self.out);
                }
            }
        }
    }

    const fn required(&mut self, object: &Object) {
        self.out.push("},\"required\":[");
        let mut properties = object.properties();
        let mut is_first = true;
        let mut takes_null_for_absent = false;
        while let Some(key) = &properties.next_key() {
            if self.dialect.is_for_prompt
                && self.dialect.is_standard()
                && matches!(key.field, Some(Field { presence: Presence::Optional, .. }))
            {
                takes_null_for_absent = true;
            } else if !self.is_optional(key) {
                if !is_first {
                    self.out.push_ascii(b',');
                }
                quote(key.name, self.out);
                is_first = false;
            }
        }
        self.out.push("],\"additionalProperties\":false");
        if takes_null_for_absent {
            say!(self.out, ",\"", NULL_IS_ABSENT, "\":true");
        }
    }

    /// A property is left out of `required` where it has a default that the model cannot be told,
    /// and where a dialect needs that for recursion.
    const fn is_optional(&self, key: &Key<'_>) -> bool {
        if let Some(field @ Field { default: Some(_), .. }) = key.field
            && (self.dialect.is_standard()
                || self.is_constant
                    && self.survey.totals.get(Measure::Absences) <= self.dialect.most_optional
                    && matches!(
                        field.absence(),
                        Absence::Computed(_) | Absence::Marked(Marker::Unchanged)
                    ))
        {
            return true;
        }
        if !self.survey.is_recursive {
            return false;
        }
        match (self.dialect.recursion, key.field, key.owner) {
            (Recursion::ThroughOptional, Some(field), Some(owner)) => {
                let is_unrolled = owner.shape().max_depth > 0;
                field.is_omittable() && !is_unrolled && reaches(field.link, Goal::Cycle(owner))
            }
            _ => false,
        }
    }

    const fn reference(&mut self, node: &Node) {
        self.out.push("{");
        let (absence, marker) = self.absence(node);
        let mut description = Description::new(self.out);
        description.lines(&node.docs);
        Self::tell_absence(absence, marker, self.is_constant, &mut description);
        let described = description.finish();
        let in_union = node.nullable || (described && !self.dialect.description_beside_ref);
        say!(self.out, if in_union { "\"anyOf\":[{" } else { "" }, "\"$ref\":\"#/$defs/");
        let index = self.define(node);
        self.definition_name(index);
        self.out.push("\"}");
        if in_union {
            self.close_union(node);
            self.out.push("}");
        }
    }

    const fn define(&mut self, node: &Node) -> usize {
        let mut index = 0;
        while index < self.defined {
            if matches!(&self.definitions[index], Some(defined) if defined.key() == node.key()) {
                return index;
            }
            index += 1;
        }
        self.definitions[index] =
            Some(Node { docs: Docs::NONE, nullable: false, field: None, ..*node });
        self.defined += 1;
        index
    }

    /// Writes a definition's name, with its index if the name is taken. Instances of a generic
    /// type, and types in different modules, can share a name.
    const fn definition_name(&mut self, index: usize) {
        let (earlier, [Some(node), ..]) = self.definitions.split_at(index) else { unreachable!() };
        self.out.push(node.shape.schema_name);
        each!(other in earlier => {
            if matches!(other, Some(other) if same(other.shape.schema_name, node.shape.schema_name)) {
                return say!(self.out, ".", index);
            }
        });
    }
}

const fn is_embedded(node: &Node) -> bool {
    node.embeds && matches!(node.shape.kind, Kind::Any)
}

const fn is_on_cycle(link: Link) -> bool {
    let mut index = 0;
    while let Some(edge) = link.shape().edge(index) {
        if reaches(edge.link, Goal::Type(link)) {
            return true;
        }
        index += 1;
    }
    false
}

const fn scalar(node: &Node) -> &'static str {
    match node.shape.kind {
        Kind::Null => "\"type\":\"null\"",
        Kind::Bool => "\"type\":\"boolean\"",
        Kind::Integer { .. } => "\"type\":\"integer\"",
        Kind::Float { .. } => "\"type\":\"number\"",
        Kind::Text | Kind::Parsed | Kind::Decimal => "\"type\":\"string\"",
        _ if is_embedded(node) => "\"type\":\"string\"",
        _ if node.shape.is_any_object() => "\"type\":\"object\"",
        _ => r#""type":["object","array","string","number","boolean","null"]"#,
    }
}
