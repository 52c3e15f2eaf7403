//! Says a schema as a TypeScript type, with its descriptions and rules as comments. That takes far fewer
//! tokens than JSON Schema, and models have seen more of it.
//!
//! It reads only what our own schema writer gives. Nothing is indented, as that would cost a token a line.

mod names;
mod notes;

use std::collections::HashSet;

use structout_core::json::{Json, Value};
use structout_core::schema::write::NULL_IS_ABSENT;

use self::names::Names;
use self::notes::Notes;

/// The type that `schema` describes, and after it each type that it names.
pub(crate) fn of(schema: Json<'_>) -> String {
    let names = Names::of(schema);
    let writer = Writer { names: &names };
    let mut root = writer.in_place(schema);
    let mut declarations = String::new();
    for (name, definition) in names.declarations() {
        let own = writer.in_place(definition);
        // A schema's root cannot be a `$ref`, so a recursive one is there twice.
        if own == root {
            root = Type::bare(name);
        }
        declarations += "\n";
        declarations += &own.line(&format!("type {name} = "));
    }
    root.line("") + &declarations
}

/// A type, with the comments that have no place in it yet.
#[derive(PartialEq)]
struct Type {
    code: String,
    notes: Notes,
    is_union: bool,
}

impl Type {
    fn bare(code: impl Into<String>) -> Self {
        Self { code: code.into(), notes: Notes::default(), is_union: false }
    }

    fn union(code: String) -> Self {
        Self { is_union: true, ..Self::bare(code) }
    }

    fn described(mut self, schema: Json<'_>) -> Self {
        self.notes.put_first(Notes::of(schema));
        self
    }

    fn is_short(&self) -> bool {
        self.notes.is_empty() && !self.code.contains('\n')
    }

    /// The code, to go on after. The last branch of a long union can end in a comment.
    fn closed_code(&self) -> String {
        if self.code.starts_with('\n') { format!("{}\n", self.code) } else { self.code.clone() }
    }

    /// The collection of this type, whose comments say that they are about `each` of its parts.
    fn within(self, each: &str, collection: impl FnOnce(&str) -> String) -> Self {
        let code = collection(&self.closed_code());
        Self { notes: self.notes.about(each), ..Self::bare(code) }
    }

    /// The type after `start`, with its comments. Only a line break can follow it.
    fn line(&self, start: &str) -> String {
        let code = &self.code;
        let start = if code.starts_with('\n') { start.trim_end() } else { start };
        match self.notes.lines() {
            [only] if !code.contains('\n') => format!("{start}{code} // {only}"),
            lines => String::from_iter(lines.iter().map(|it| format!("// {it}\n"))) + start + code,
        }
    }
}

struct Writer<'a> {
    names: &'a Names<'a>,
}

impl Writer<'_> {
    fn value(&self, schema: Json<'_>) -> Type {
        self.names.of_repeat(schema).map_or_else(|| self.in_place(schema), Type::bare)
    }

    fn in_place(&self, schema: Json<'_>) -> Type {
        self.undescribed(schema).described(schema)
    }

    /// The type of a property that is left out in place of null.
    fn without_null(&self, schema: Json<'_>) -> Type {
        let Some(branches) = schema.get("anyOf") else { return self.value(schema) };
        let others = branches.children().filter(|branch| text(*branch, "type") != Some("null"));
        self.union(others).described(schema)
    }

    fn undescribed(&self, schema: Json<'_>) -> Type {
        if let Some(name) = text(schema, "$ref").and_then(|it| self.names.of_reference(it)) {
            return Type::bare(name);
        }
        if let Some(branches) = schema.get("anyOf") {
            return self.union(branches.children());
        }
        if let Some(values) = schema.get("enum") {
            let values = Vec::from_iter(values.children().map(|value| value.to_string()));
            return Type::union(values.join("|"));
        }
        match text(schema, "type") {
            Some("object") => self.object(schema),
            Some("array") => self.list(schema),
            Some(scalar) => Type::bare(scalar),
            None => Type::bare("any"),
        }
    }

    fn union<'s>(&self, branches: impl Iterator<Item = Json<'s>>) -> Type {
        let mut branches = Vec::from_iter(branches.map(|branch| self.value(branch)));
        let is_null = |branch: &Type| branch.code == "null" && branch.notes.is_empty();
        let mut notes = Notes::default();
        if let [first, rest @ ..] = &mut *branches
            && rest.iter().all(is_null)
        {
            notes = std::mem::take(&mut first.notes);
        }
        let code = if branches.iter().all(|branch| branch.notes.is_empty()) {
            Vec::from_iter(branches.into_iter().map(|branch| branch.closed_code())).join("|")
        } else {
            String::from_iter(branches.iter().map(|branch| format!("\n{}", branch.line("| "))))
        };
        Type { notes, ..Type::union(code) }
    }

    fn object(&self, schema: Json<'_>) -> Type {
        let Some(properties) = schema.get("properties") else {
            let Some(values) = schema.get("additionalProperties") else {
                return Type::bare("object");
            };
            return self.value(values).within("Each value", |it| format!("Record<string, {it}>"));
        };
        let required = schema.get("required").into_iter().flat_map(Json::all_strings);
        let required = HashSet::<_>::from_iter(required);
        let is_null_absent = schema.get(NULL_IS_ABSENT).is_some();
        let members = properties.entries().map(|(key, value)| match required.contains(key) {
            true => (format!("{}: ", spelled(key)), self.value(value)),
            false if is_null_absent => (format!("{}?: ", spelled(key)), self.without_null(value)),
            false => (format!("{}?: ", spelled(key)), self.value(value)),
        });
        enclosed(["{", "}"], "", members.collect())
    }

    fn list(&self, schema: Json<'_>) -> Type {
        if let Some(items) = schema.get("prefixItems") {
            let items = items.children().map(|item| (String::new(), self.value(item)));
            return enclosed(["[", "]"], ",", items.collect());
        }
        let item = schema.get("items").map_or(Type::bare("any"), |item| self.value(item));
        let is_union = item.is_union;
        item.within(
            "Each item",
            |it| if is_union { format!("({it})[]") } else { format!("{it}[]") },
        )
    }
}

/// Puts the members between brackets: on one line, unless one has a comment. `separator` is what must
/// stand between two lines.
fn enclosed([opening, closing]: [&str; 2], separator: &str, members: Vec<(String, Type)>) -> Type {
    if members.iter().all(|(_, member)| member.is_short()) {
        let members = Vec::from_iter(members.into_iter().map(|(start, it)| start + &it.code));
        return Type::bare(format!("{opening}{}{closing}", members.join(", ")));
    }
    let mut code = opening.to_owned();
    for (index, (start, member)) in members.iter().enumerate() {
        let separator = if index == 0 { "" } else { separator };
        code += "\n";
        code += &member.line(&format!("{separator}{start}"));
    }
    Type::bare(code + "\n" + closing)
}

/// A key, in quotes unless it is an identifier.
fn spelled(key: &str) -> String {
    let is_identifier = key.starts_with(|first: char| !first.is_ascii_digit())
        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_identifier { key.to_owned() } else { serde_json::Value::from(key).to_string() }
}

fn text<'a>(schema: Json<'a>, keyword: &str) -> Option<&'a str> {
    if let Value::Text(text) = schema.get(keyword)?.value() { Some(text) } else { None }
}
