//! The keys of `#[schemars(…)]` that are not rules.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, LitStr, Path, Type};

use super::values::{Needs, json, needs};
use super::{Entry, Reader};
use crate::ast::Wording;
use crate::parse::attributes::{Attributes, is_schema_name};
use crate::parse::keys::{Position, split};
use crate::parse::wire::same_type;
use crate::tokens::mentions;

pub(super) const KEYS: &[&str] = &[
    "title",
    "description",
    "example",
    "extend",
    "transform",
    "with",
    "schema_with",
    "skip_deserializing",
];

/// With these, schemars describes another form than the one that serde reads.
pub(super) const SERDE_KEYS: &[&str] = &[
    "rename",
    "rename_all",
    "rename_all_fields",
    "tag",
    "content",
    "untagged",
    "flatten",
    "transparent",
    "remote",
    "from",
    "try_from",
    "default",
];

/// The texts that make up a description. Providers take no `title` and no `examples`, so these join
/// it.
#[derive(Default)]
pub(super) struct Texts {
    title: Option<TokenStream>,
    description: Option<TokenStream>,
    examples: Vec<String>,
}

impl Texts {
    pub(super) fn add_to(self, ours: &mut Attributes) {
        let own = self.description.clone().map(Wording::from).or(ours.description.take());
        let is_from_attribute = self.title.is_some()
            || self.description.is_some()
            || !self.examples.is_empty()
            || own.as_ref().is_some_and(|own| own.is_from_attribute);
        let (sent, written) = own.map(|own| (own.sent, own.written)).unzip();
        let written = written.flatten().and_then(|written| self.around(Some(written)));
        let sent = self.around(sent).or(written.as_ref().map(|_| quote!("")));
        ours.description = sent.map(|sent| Wording { sent, written, is_from_attribute });
    }

    /// Joins the title, `description` and the examples.
    fn around(&self, description: Option<TokenStream>) -> Option<TokenStream> {
        let examples =
            self.examples.iter().map(|example| format!("Example: {example}").into_token_stream());
        let literal =
            |text: &TokenStream| syn::parse2::<LitStr>(text.clone()).ok().map(|it| it.value());
        let texts = self.title.clone().into_iter().chain(description).chain(examples);
        let texts: Vec<_> =
            texts.filter(|text| literal(text).is_none_or(|it| !it.is_empty())).collect();
        match (&*texts, texts.iter().map(literal).collect::<Option<Vec<_>>>()) {
            ([], _) => None,
            ([only], _) => Some(only.clone()),
            (_, Some(lines)) => Some(lines.join("\n").into_token_stream()),
            ([first, rest @ ..], None) => {
                Some(quote!(__private::joined!(#first #(, "\n", #rest)*)))
            }
        }
    }
}

impl Reader<'_> {
    pub(super) fn schemars(
        &mut self,
        entry: &Entry,
        all: &[Attribute],
        texts: &mut Texts,
        ours: &mut Attributes,
    ) {
        let name = &*entry.name;
        let on_type = self.position == Position::Type;
        match name {
            _ if self.origin.own_keys().contains(&name) => {}
            // `!default` and `!with` change nothing here: every field is asked for, and `wire`
            // describes a field's reader.
            "default" | "with" if entry.is_negated => {}
            "default" if entry.value.is_empty() => {}
            _ if entry.is_negated => self.unlike_serde(entry),
            "title" | "description" => self.text(entry, name, texts, ours),
            "example" => self.example(entry, texts),
            "extend" => {
                for keyword in &entry.nested() {
                    self.keyword(keyword, texts, ours);
                }
            }
            "with" | "schema_with" if ours.has_own_form(on_type) => {}
            "with" if on_type || self.position == Position::Field => match entry.code::<Type>() {
                // `serde_as` adds this `with`, which only repeats what the field's reader says.
                Some(ty) if mentions(ty.to_token_stream(), &|ident| ident == "serde_with") => {}
                Some(ty) => ours.stand_in = Some(ty),
                None => self.unknown(entry),
            },
            "with" => self.refuse(
                entry,
                name,
                "structout describes a variant by its fields, so it cannot follow `with`",
                "move it to a field",
            ),
            "schema_with" | "transform" => {
                let problem = format!(
                    "`{name}` changes the schema when the program runs, but structout writes it when the program compiles"
                );
                let instead = "name a type with that schema, such as an enum of the allowed strings, in #[structout(wire = …)]";
                self.refuse(entry, name, problem, if name == "transform" { "" } else { instead });
            }
            "rename" if on_type => {
                let name = syn::parse2::<LitStr>(entry.value.clone()).map(|name| name.value());
                ours.name = ours.name.take().or(name.ok().filter(|name| is_schema_name(name)));
            }
            "transparent" if self.is_read_as_its_field(all, ours) => {}
            _ if SERDE_KEYS.contains(&name) => {
                let text =
                    syn::parse2::<LitStr>(entry.argument("deserialize")).map(|it| it.value());
                let is_serdes_name =
                    name == "rename" && text.is_ok_and(|it| Some(&*it) == self.site.name);
                if !is_serdes_name && !Entry::all(all, "serde").iter().any(|it| it.is_same(entry)) {
                    self.unlike_serde(entry);
                }
            }
            _ => self.rule_on_field(entry, ours),
        }
    }

    /// Whether serde reads this struct as its only field, even with no `transparent` of its own.
    fn is_read_as_its_field(&self, all: &[Attribute], ours: &Attributes) -> bool {
        let Some(field) = self.site.only_field else { return false };
        let serde = Entry::all(all, "serde");
        let conversion = serde.iter().find(|entry| matches!(&*entry.name, "from" | "try_from"));
        let wire = ours.wire.clone().filter(|_| ours.has_own_form(true));
        match wire.or_else(|| conversion?.code()) {
            Some(form) => same_type(&form, &field.ty),
            None => field.ident.is_none(),
        }
    }

    fn unlike_serde(&mut self, entry: &Entry) {
        let problem = format!(
            "serde is not told the same about `{}`, and the schema must describe what serde reads",
            entry.name
        );
        self.refuse(entry, &entry.name, problem, "if it is meant, say the same in #[serde(…)]");
    }

    fn text(&mut self, entry: &Entry, key: &str, texts: &mut Texts, ours: &Attributes) {
        if ours.has_own_description {
            return;
        }
        let slot = if entry.name == "title" { &mut texts.title } else { &mut texts.description };
        match syn::parse2::<Expr>(entry.value.clone()) {
            Ok(text) if needs(&text, &[]) == Needs::Nothing => {
                *slot = Some(text.into_token_stream())
            }
            _ => {
                let problem = format!(
                    "this `{}` is not a constant, and structout writes a schema when the program compiles",
                    entry.name
                );
                self.refuse(
                    entry,
                    key,
                    problem,
                    "give a constant with #[structout(description = …)]",
                );
            }
        }
    }

    fn example(&mut self, entry: &Entry, texts: &mut Texts) {
        // In schemars 0.8 a string here names a function, and later versions refuse a string that
        // looks like a path.
        let names_a_function =
            syn::parse2::<LitStr>(entry.value.clone()).is_ok_and(|it| it.parse::<Path>().is_ok());
        match json(entry.value.clone()).filter(|_| !names_a_function) {
            Some(example) => texts.examples.push(example),
            None => self.refuse(entry, "example", "this example is not a literal, and structout writes a schema when the program compiles", "write its value out, as in `example = &\"text\"` or `example = [1, 2]`"),
        }
    }

    /// One keyword of `extend(…)`.
    fn keyword(&mut self, entry: &Entry, texts: &mut Texts, ours: &mut Attributes) {
        let value = json(entry.value.clone());
        let items = match entry.value.clone().into_iter().last() {
            Some(TokenTree::Group(list)) => {
                split(list.stream()).into_iter().filter_map(json).collect()
            }
            _ => Vec::new(),
        };
        match (&*entry.name, value.as_deref()) {
            ("title" | "description", _) => self.text(entry, "extend", texts, ours),
            ("examples", Some(_)) if !items.is_empty() => texts.examples.extend(items),
            // These two keywords are true already: every object is closed, and an output or a
            // tool's parameters are always an object.
            ("additionalProperties", Some("false")) => {}
            ("type", Some("\"object\"")) if self.position == Position::Type => {}
            _ if self.position == Position::Field && self.rule_keyword(entry, &mut ours.rules) => {}
            (name, _) => self.refuse(
                entry,
                "extend",
                format_args!("structout cannot add \"{name}\" to a schema here"),
                "",
            ),
        }
    }
}
