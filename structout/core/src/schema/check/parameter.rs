//! The name of a tool's parameter that a provider refuses, and a name like it that all take.

use super::{Audience, Member, split};
use crate::schema::branch::{Branch, Branches, Form};
use crate::schema::node::Node;
use crate::schema::object::Property;
use crate::shape::{Kind, Variant};
use crate::text::{Text, each, same, say};

/// A suggested name is cut to this length, which leaves room for a number after it.
const LONGEST_STEM: usize = 60;

/// Checks a field that is written in the tool's variant.
pub(super) const fn direct(member: &Member, audience: Audience, out: &mut Text) {
    if let (Some(tool), false) = (member.variant, member.field.flatten) {
        check(tool, member.field.name, member.field.ident, None, audience, out);
    }
}

/// Checks the parameters that come from a wrapped or a flattened type.
pub(super) const fn indirect(tool: &Variant, audience: Audience, out: &mut Text) {
    let root = Node::root(tool.parameters());
    let Some(Branch { form: Form::Object(object), .. }) = &Branches::of(&root).next() else {
        return;
    };
    let mut properties = object.properties();
    while let Some(Property { name, field, owner, .. }) = &properties.next() {
        if split!(audience, |dialect| dialect.takes_parameter(name)).0.is_empty()
            || is_direct(tool, name)
        {
            continue;
        }
        return match (field, owner) {
            (Some(field), Some(owner)) => {
                check(tool, name, field.ident, Some(owner.shape().name), audience, out)
            }
            _ => check(tool, name, "", None, audience, out),
        };
    }
}

const fn is_direct(tool: &Variant, name: &str) -> bool {
    let Kind::Struct(fields) = tool.parameters().shape().kind else { return false };
    each!(field in fields => {
        if !field.flatten && same(field.name, name) {
            return true;
        }
    });
    false
}

/// `ident` is the field's name in Rust, and is empty for a tag. `owner` is the type that has the
/// field, if the error does not point at it.
const fn check(
    tool: &Variant,
    name: &str,
    ident: &str,
    owner: Option<&str>,
    audience: Audience,
    out: &mut Text,
) {
    let (refusing, accepting) = split!(audience, |dialect| dialect.takes_parameter(name));
    if refusing.is_empty() {
        return;
    }
    refusing.name("reject", out);
    say!(out, " the parameter name \"", name, "\" of the tool `", tool.ident, "`");
    out.push("\nnote: a name has up to 64 ASCII letters, digits, `_`, `.` and `-`\nhelp: name it ");
    out.push(if ident.is_empty() { "\"" } else { "with #[serde(rename = \"" });
    suggest(tool, name, ident, out);
    out.push(if ident.is_empty() { "\"" } else { "\")]" });
    if let Some(owner) = owner {
        say!(out, " on `", owner, ".", ident, "`");
    }
    accepting.offer(out);
}

/// Writes a name that is made from the user's own, and that no other parameter of the tool has.
const fn suggest(tool: &Variant, name: &str, ident: &str, out: &mut Text) {
    let stem: &mut Text = &mut Text::<[u8; LONGEST_STEM]>::new();
    each!(source in &[name, ident, "parameter"] => {
        if stem.is_empty() {
            join_words(source, stem);
        }
    });
    let mut number = 1usize;
    loop {
        let candidate: &mut Text = &mut Text::<[u8; 64]>::new();
        candidate.push(stem.as_str());
        if number > 1 {
            say!(candidate, "_", number);
        }
        if !has_parameter(tool, candidate.as_str()) {
            return out.push(candidate.as_str());
        }
        number += 1;
    }
}

/// Writes the runs of allowed characters in `text` with `_` between them, so that `page[size]`
/// gives `page_size`.
const fn join_words(text: &str, out: &mut Text) {
    let mut is_after_gap = false;
    each!(byte in text.as_bytes() => {
        if !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'.' | b'-') {
            is_after_gap = !out.is_empty();
            continue;
        }
        if is_after_gap {
            out.push_ascii(b'_');
            is_after_gap = false;
        }
        out.push_ascii(*byte);
    });
}

const fn has_parameter(tool: &Variant, name: &str) -> bool {
    let root = Node::root(tool.parameters());
    let Some(Branch { form: Form::Object(object), .. }) = &Branches::of(&root).next() else {
        return false;
    };
    let mut properties = object.properties();
    while let Some(property) = &properties.next() {
        if same(property.name, name) {
            return true;
        }
    }
    false
}
