//! Translates the rules of schemars, garde and validator into ours.

use proc_macro2::TokenStream;
use quote::ToTokens;
use structout_pattern::Syntax;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, LitStr, Type};

use super::values::{Needs, needs};
use super::{Entry, Origin, Reader};
use crate::ast::{Demand, Pattern, Rules};
use crate::parse::attributes::Attributes;
use crate::parse::keys::Position;
use crate::tokens::{Wrapper, is_from_prelude, optional, spelled, unwrapped};

pub(super) const KEYS: &[&str] = &[
    "range",
    "length",
    "pattern",
    "regex",
    "format",
    "email",
    "url",
    "ip",
    "ipv4",
    "ipv6",
    "contains",
    "does_not_contain",
    "prefix",
    "suffix",
    "ascii",
    "alphanumeric",
    "non_control_character",
    "required",
    "inner",
    "multiple_of",
    "unique",
];

/// The keywords in `extend(…)` that are numbers, each with our key and the method that sets it.
const KEYWORDS: [(&str, &str, &str); 9] = [
    ("minimum", "range", "min"),
    ("maximum", "range", "max"),
    ("exclusiveMinimum", "range", "exclusive_min"),
    ("exclusiveMaximum", "range", "exclusive_max"),
    ("multipleOf", "multiple_of", "multiple_of"),
    ("minLength", "length", "length_min"),
    ("maxLength", "length", "length_max"),
    ("minItems", "length", "length_min"),
    ("maxItems", "length", "length_max"),
];

/// The type that a rule is on, as far as its spelling shows, and the `Option`s spelled around it.
type Spelling<'a> = (Option<&'a Type>, usize);

impl Reader<'_> {
    pub(super) fn rule_on_field(&mut self, entry: &Entry, ours: &mut Attributes) {
        match (&*entry.name, self.site.ty) {
            ("dive" | "nested", Some(ty)) => self.refuse_if_lost(entry, ours.other_form(ty)),
            (name, _) if self.origin.own_keys().contains(&name) => {}
            _ if self.position != Position::Field => self.unknown(entry),
            ("required" | "required_nested", Some(ty)) if optional(ty).is_some() => {
                ours.required = true;
                self.refuse_if_lost(entry, None);
            }
            ("required", Some(ty)) if self.origin == Origin::Schemars => {
                if !is_from_prelude(ty) {
                    ours.rules.spelled_options = Some(("required", 0));
                    ours.rules.foreign.push("required");
                    entry.to_tokens(&mut ours.rules.tokens);
                }
            }
            (_, ty) => {
                let known = ours.rules.foreign.len();
                self.rule(entry, (ty, 0), &mut ours.rules);
                if ours.rules.foreign.len() == known {
                    return;
                }
                entry.to_tokens(&mut ours.rules.tokens);
                // A `wire` type loses the rule only if the field has `deserialize_with`. Otherwise
                // serde keeps the lists and the text that the rule is about.
                let form = ty.and_then(|ty| ours.other_form(ty)).filter(|_| self.site.has_reader);
                if self.origin != Origin::Schemars {
                    self.refuse_if_lost(entry, form);
                }
            }
        }
    }

    /// Refuses a rule on a value that the schema does not describe, because the field is read as
    /// `form` or the whole item is read as another type.
    fn refuse_if_lost(&mut self, entry: &Entry, form: Option<&Type>) {
        let (subject, form) = match (self.site.read_as, form) {
            (Some(form), _) => ("type", spelled(form)),
            (None, Some(form)) => ("field", spelled(form)),
            (None, None) => return,
        };
        let key = &entry.name;
        let problem = format!(
            "this {subject} is read as `{form}`, but `{key}` is about the value that is made of it, so structout would not check it"
        );
        let instead = format!(
            "to keep it, check it in a #[structout(custom = …)] function or with a rule of ours on `{form}`, and add #[structout(ignore({key}))] here"
        );
        self.refuse(entry, key, problem, &instead);
    }

    fn adopted(&self, key: &'static str, rules: &mut Rules) {
        rules.foreign.push(key);
        if self.origin != Origin::Schemars {
            rules.on_value.push(key);
        }
    }

    fn rule(&mut self, entry: &Entry, spelling: Spelling<'_>, rules: &mut Rules) {
        let has = |flag: &str| entry.nested().iter().any(|it| it.name == flag && it.is_on());
        match &*entry.name {
            name if self.ignores(name) || self.origin.own_keys().contains(&name) => {}
            "range" if self.is_free("range", rules) => self.bounds(entry, "range", rules),
            "length" if self.is_free("length", rules) => self.bounds(entry, "length", rules),
            "range" | "length" => {}
            "pattern" | "regex" => self.pattern(entry, &entry.name, rules),
            "email" => self.format(entry, "email", rules),
            "url" => self.format(entry, "uri", rules),
            "ipv4" => self.format(entry, "ipv4", rules),
            "ipv6" => self.format(entry, "ipv6", rules),
            "ip" if has("v4") != has("v6") => {
                self.format(entry, if has("v4") { "ipv4" } else { "ipv6" }, rules)
            }
            "ip" if self.is_free("format", rules) => self.flag("ip", "Ip", rules),
            "ip" => {}
            "ascii" => self.flag("ascii", "Ascii", rules),
            "alphanumeric" => self.flag("alphanumeric", "Alphanumeric", rules),
            "non_control_character" => {
                self.flag("non_control_character", "NonControlCharacter", rules)
            }
            "prefix" => self.part(entry, "prefix", "Prefix", rules),
            "suffix" => self.part(entry, "suffix", "Suffix", rules),
            "contains" => self.part(entry, "contains", "Contains", rules),
            "does_not_contain" => self.part(entry, "does_not_contain", "DoesNotContain", rules),
            "inner" => self.inner(entry, spelling, rules),
            "required" => self.refuse(
                entry,
                "required",
                "structout follows `required` only on a field whose type is spelled `Option<…>`",
                "if it is never to be `None`, remove the `Option`",
            ),
            _ => self.unknown(entry),
        }
    }

    /// Whether our own attribute neither has this key nor ignores it.
    fn is_free(&self, key: &str, rules: &Rules) -> bool {
        !self.ignores(key) && !rules.own.contains(&key)
    }

    fn inner(&mut self, entry: &Entry, (ty, options): Spelling<'_>, rules: &mut Rules) {
        let mut inside = ty.and_then(unwrapped);
        // garde's `inner` steps into an `Option` as it does into a list, whereas our rules see
        // through an `Option`.
        while let Some((Wrapper::Option, value)) = inside {
            if self.origin == Origin::Garde {
                for entry in &entry.nested() {
                    self.rule(entry, (Some(value), options + 1), rules);
                }
                return;
            }
            inside = unwrapped(value);
        }
        let inner = rules.inner.get_or_insert_default();
        let known = inner.foreign.len();
        for entry in entry.nested() {
            self.rule(&entry, (inside.map(|(_, item)| item), 0), inner);
        }
        if inner.foreign.len() > known {
            rules.foreign.push("inner");
            if self.origin == Origin::Garde && inside.is_none() {
                rules.spelled_options = Some(("inner", options));
            }
        }
    }

    fn bounds(&mut self, entry: &Entry, key: &'static str, rules: &mut Rules) {
        let mut unit = (key == "length" && self.origin == Origin::Garde).then_some("Bytes");
        let mut bounds = Vec::new();
        for argument in entry.nested() {
            let methods: &[_] = match (key, &*argument.name) {
                (_, "message" | "code") | ("length", "simple" | "bytes") => continue,
                ("length", name @ ("chars" | "utf16")) => {
                    unit = (name == "utf16").then_some("Utf16");
                    continue;
                }
                ("length", "graphemes") => {
                    return self.refuse(entry, key, "structout cannot count graphemes", "give a limit in code points with #[structout(length(…))], which replaces this one");
                }
                ("length", "min") => &["length_min"],
                ("length", "max") => &["length_max"],
                ("length", "equal") => &["length_min", "length_max"],
                ("range", "min") => &["min"],
                ("range", "max") => &["max"],
                ("range", "equal") => &["min", "max"],
                ("range", "exclusive_min") => &["exclusive_min"],
                ("range", "exclusive_max") => &["exclusive_max"],
                (_, name) => {
                    return self.refuse(
                        entry,
                        key,
                        format_args!("structout does not know `{name}` in `{key}(…)`"),
                        "",
                    );
                }
            };
            if let Some(value) = self.number(&argument, key) {
                bounds.extend(methods.iter().map(|method| (*method, value.clone())));
            }
        }
        for (method, value) in bounds {
            match unit {
                Some(unit) => {
                    let side = if method == "length_min" { "AtLeast" } else { "AtMost" };
                    rules.demands.push(Demand::Length(side, unit, value));
                }
                None => rules.numbers.push((method, value)),
            }
            self.adopted(key, rules);
        }
    }

    fn number(&mut self, entry: &Entry, key: &str) -> Option<Expr> {
        let is_number = |value: &Expr| match value {
            Expr::Lit(ExprLit { lit, .. }) => matches!(lit, Lit::Int(_) | Lit::Float(_)),
            _ => true,
        };
        self.constant(entry, entry.code().filter(is_number), key)
    }

    /// The value, if it is a constant. One that needs the validator's variables is left to that
    /// validator and gives `None` with no error. Any other is an error.
    fn constant(&mut self, entry: &Entry, value: Option<Expr>, key: &str) -> Option<Expr> {
        let variables = match self.origin {
            Origin::Garde => self.site.variables,
            Origin::Validator => &["args".to_owned()],
            Origin::Schemars => &[],
        };
        match value.as_ref().map(|value| needs(value, variables)) {
            Some(Needs::Nothing) => return value,
            Some(Needs::Validator) if self.origin != Origin::Schemars => {}
            _ => self.refuse(entry, key, "structout writes a schema when the program compiles, and cannot take this value then", "use a literal or the name of a constant"),
        }
        None
    }

    fn part(&mut self, entry: &Entry, key: &'static str, variant: &'static str, rules: &mut Rules) {
        if let Some(part) = self.constant(entry, syn::parse2(entry.argument("pattern")).ok(), key) {
            rules.demands.push(Demand::Part(variant, part));
            self.adopted(key, rules);
        }
    }

    fn format(&mut self, entry: &Entry, name: &str, rules: &mut Rules) {
        if !self.is_free("format", rules) {
            return;
        }
        let first = rules.format.get_or_insert_with(|| LitStr::new(name, entry.span())).value();
        if first == name {
            return self.adopted("format", rules);
        }
        let problem =
            format!("this string has the format \"{first}\" already, and can have only one");
        let instead =
            "name the one that is meant in #[structout(format = \"…\")], which replaces both";
        self.refuse(entry, &entry.name, problem, instead);
    }

    /// Adopts a pattern. `key` is the name that an error offers for `ignore(…)`.
    fn pattern(&mut self, entry: &Entry, key: &str, rules: &mut Rules) {
        if !self.is_free("pattern", rules) {
            return;
        }
        // In `regex = "NAME"`, the string is the path of a static.
        let source = if entry.name == "regex" && !entry.is_list {
            TokenStream::new()
        } else {
            entry.argument("pattern")
        };
        let translated = match (syn::parse2::<LitStr>(source), self.origin) {
            (Ok(source), Origin::Schemars) => structout_pattern::translate(&source.value()),
            (Ok(source), _) => super::regex::translate(&source.value()),
            (Err(_), Origin::Schemars) => Err("structout needs the text of a pattern when the program compiles\nhelp: give it as a literal or a `const &str` in #[structout(pattern = …)], which replaces this one".to_owned()),
            // A regex in a static has no text to read here, so it is left to the validator, like a
            // custom function.
            (Err(_), _) => return,
        };
        match translated {
            Ok(pattern) => {
                match &rules.pattern {
                    None => rules.pattern = Some(Pattern::Literal(pattern)),
                    Some(Pattern::Literal(first))
                        if first.wire == pattern.wire && pattern.syntax != Syntax::Unicode => {}
                    Some(_) => rules.demands.push(Demand::Pattern(Pattern::Literal(pattern))),
                }
                self.adopted("pattern", rules);
            }
            Err(problem) => self.refuse(entry, key, problem, ""),
        }
    }

    /// Takes a keyword of `extend(…)` if it is one of our rules, and returns whether it is.
    /// schemars applies `extend` last, so it replaces a bound, pattern or format that is there.
    pub(super) fn rule_keyword(&mut self, entry: &Entry, rules: &mut Rules) -> bool {
        let number = KEYWORDS.iter().find(|(keyword, ..)| *keyword == entry.name);
        match (&*entry.name, number, syn::parse2::<LitStr>(entry.value.clone())) {
            (_, Some(&(_, key, method)), _) => {
                if self.is_free(key, rules)
                    && let Some(value) = self.number(entry, "extend")
                {
                    rules.numbers.retain(|(known, _)| *known != method);
                    rules.numbers.push((method, value));
                    rules.foreign.push(key);
                }
            }
            ("pattern", ..) => {
                if self.is_free("pattern", rules) {
                    rules.pattern = None;
                }
                self.pattern(entry, "extend", rules);
            }
            ("format", _, Ok(name)) => {
                if self.is_free("format", rules) {
                    rules.format = None;
                }
                self.format(entry, &name.value(), rules);
            }
            ("uniqueItems", ..) => {
                if entry.is_on() && self.is_free("unique", rules) {
                    rules.unique = true;
                    rules.foreign.push("unique");
                }
            }
            _ => return false,
        }
        entry.to_tokens(&mut rules.tokens);
        true
    }

    fn flag(&self, key: &'static str, variant: &'static str, rules: &mut Rules) {
        if !rules.foreign.contains(&key) {
            rules.demands.push(Demand::Flag(variant));
        }
        self.adopted(key, rules);
    }
}
