//! What serde will read, according to serde's own attribute parser.

use std::collections::HashSet;

use proc_macro2::Span;
use quote::{ToTokens, quote};
use serde_derive_internals::ast as serde;
use serde_derive_internals::attr::{self, Identifier, TagType};
use serde_derive_internals::{Ctxt, Derive, replace_receiver};
use syn::{DeriveInput, Ident, Type};

use super::attributes::Attributes;
use super::borrows;
use super::foreign::{self, Site};
use super::keys::Position;
use super::rules::refuse_generic_patterns;
use super::wire::{self, Wires, owned, same_type};
use crate::ast::{
    Body, Borrowing, Conversion, DefaultValue, Field, Fields, Replaced, Role, Rules, Source, Style,
    Tagging, Variant, Withheld,
};
use crate::errors::Errors;
use crate::tokens::{Wrapper, is_from_prelude, mentions, optional, spelled, unwrapped};

/// How serde reads an item.
pub(super) struct Reading {
    pub(super) body: Body,
    pub(super) conversion: Conversion,
    pub(super) withheld: Withheld,
    pub(super) borrowing: Option<Borrowing>,
}

impl Reading {
    fn faulty() -> Self {
        Self {
            body: Body::Faulty,
            conversion: Conversion::default(),
            withheld: Withheld::default(),
            borrowing: None,
        }
    }
}

pub(super) fn reading(
    input: &DeriveInput,
    role: Role,
    attributes: &mut Attributes,
    errors: &mut Errors,
) -> Reading {
    let mut input = input.clone();
    replace_receiver(&mut input);
    let context = Ctxt::new();
    let private = Ident::new("__private", Span::call_site());
    let container = serde::Container::from_ast(&context, &input, Derive::Deserialize, &private);
    let (Some(()), Some(container)) = (errors.keep(context.check()), container) else {
        return Reading::faulty();
    };
    let attrs = &container.attrs;
    let own_form = attributes.wire.as_ref().filter(|_| attributes.has_own_form(true));
    let form = own_form
        .or(attributes.stand_in.as_ref())
        .or(attrs.type_from())
        .or(attrs.type_try_from())
        .cloned();
    if let Some(message) = undescribable(&container, form.is_some()) {
        errors.at(&input.ident, message);
        return Reading::faulty();
    }
    let mut reader = Reader {
        container: &container,
        role,
        reshape: attributes.reshape.is_some(),
        ignored: attributes.ignored.clone(),
        variables: Vec::new(),
        wires: Wires::default(),
        withheld: Withheld::default(),
        errors,
    };
    reader.wires.are_own = matches!(attributes.wire, Some(Type::Infer(_))) || attributes.incomplete;
    let body = reader.body(form.as_ref(), &attributes.rules);
    let Reader { wires, withheld, .. } = reader;
    wires.report(errors);
    let body = with_rules(body, std::mem::take(&mut attributes.rules), errors);
    if let Some((_, key)) = &attributes.max_depth
        && !matches!(
            body,
            Body::Enum(..) | Body::Struct(Fields { style: Style::Named, .. }) | Body::Faulty
        )
    {
        errors.at(key, "`max_depth` needs named fields or variants to leave out\nhelp: put it on a struct or an enum that this type holds");
    }
    // A type with `wire` has a `Deserialize` of its own, which need not borrow as serde's would.
    let borrowing = borrows::find(&container).filter(|_| !attributes.has_own_form(true));
    Reading { body, conversion: conversion(&container, form.is_some()), withheld, borrowing }
}

/// Moves the rules that are written on a type to the single value that the type is read from.
fn with_rules(body: Body, rules: Rules, errors: &mut Errors) -> Body {
    let Some(key) = rules.own.iter().find(|key| **key != "custom") else { return body };
    match body {
        Body::Faulty => body,
        _ if rules.has_customs() => {
            errors.at(rules.tokens, "`inner(custom = …)` does not belong on a type\nhelp: check the items in a `custom` function that takes the whole value");
            body
        }
        Body::Converted(wire) => {
            let field = Field {
                member: 0.into(),
                vis: syn::Visibility::Inherited,
                name: "0".to_owned(),
                aliases: Vec::new(),
                description: None,
                ty: (*wire).clone(),
                source: Source::Wire(wire),
                wire_check: None,
                is_required: false,
                deserialize_with: None,
                serialized: Some("0".to_owned()),
                serialize_with: None,
                skip_serializing_if: None,
                rules,
                default: None,
                flatten: false,
                reshape: false,
            };
            Body::Struct(Fields { style: Style::Newtype, list: vec![field], ..Fields::default() })
        }
        Body::Struct(mut fields)
            if fields.style == Style::Newtype
                && !fields.list[0].rules.has_data()
                && !fields.list[0].rules.has_customs() =>
        {
            fields.list[0].rules = rules;
            Body::Struct(fields)
        }
        _ => {
            errors.at(
                &rules.tokens,
                format_args!("`{key}` does not belong on this type\nhelp: put it on a field"),
            );
            body
        }
    }
}

fn conversion(container: &serde::Container<'_>, on_reading: bool) -> Conversion {
    let attrs = &container.attrs;
    let data = &container.data;
    let is_fallible = attrs.type_try_from().is_some();
    let hides = |field: &serde::Field<'_>| {
        field.attrs.skip_serializing() || field.attrs.serialize_with().is_some()
    };
    let on_writing = attrs.type_into().is_some()
        || (on_reading && data.all_fields().any(hides))
        || matches!(data, serde::Data::Enum(all) if all.iter().any(|one| one.attrs.serialize_with().is_some()));
    Conversion {
        on_reading,
        is_fallible,
        on_writing,
        is_bounded: attrs.de_bound().is_some(),
        is_transparent: attrs.transparent(),
    }
}

/// A derive sees only the derives that are listed in a later attribute than its own.
fn derives_repr(input: &DeriveInput) -> bool {
    let derives = input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    mentions(quote!(#(#derives)*), &|ident| ident == "Deserialize_repr")
}

fn undescribable(container: &serde::Container<'_>, is_converted: bool) -> Option<String> {
    let attrs = &container.attrs;
    let message = match (&container.data, attrs.tag()) {
        _ if attrs.remote().is_some() => {
            "a `remote` definition is never read itself, so it has no schema\nhelp: derive on a plain copy of it, and name that with #[structout(wire = …)] on the field"
        }
        _ if !matches!(attrs.identifier(), Identifier::No) => {
            "an identifier enum reads keys, not values\nhelp: remove `field_identifier` or `variant_identifier`"
        }
        _ if !is_converted && derives_repr(container.original) => {
            let reprs = container.original.attrs.iter().filter(|it| it.path().is_ident("repr"));
            let repr = reprs.filter_map(|repr| repr.parse_args::<Ident>().ok()).next_back();
            let number = repr.map_or("i64".to_owned(), |repr| repr.to_string());
            return Some(format!(
                "`Deserialize_repr` reads a number, but the schema would offer the names of the variants\nhelp: add #[structout(wire = {number})], and the model is told each number with its variant"
            ));
        }
        _ if attrs.is_packed() => {
            "the fields of a packed struct cannot be borrowed to be validated\nhelp: remove `packed`"
        }
        (serde::Data::Struct(..), TagType::Internal { .. }) if !is_converted => {
            "serde writes the `tag` of a struct but never reads it\nhelp: remove it, or make the struct a variant of an enum with that tag"
        }
        (serde::Data::Enum(variants), _)
            if !is_converted
                && variants.iter().all(|variant| variant.attrs.skip_deserializing()) =>
        {
            "this enum has no variant that serde reads, so no document would fit\nhelp: add one"
        }
        _ => return None,
    };
    Some(message.to_owned())
}

struct Reader<'a> {
    container: &'a serde::Container<'a>,
    role: Role,
    reshape: bool,
    /// What `ignore` names on the type, and on the variant that is being read.
    ignored: Vec<Ident>,
    /// The names that garde binds around the fields that are being read.
    variables: Vec<String>,
    wires: Wires,
    withheld: Withheld,
    errors: &'a mut Errors,
}

impl Reader<'_> {
    /// `form` is the type that the whole item is read from, if it is not read by its own parts.
    fn body(&mut self, form: Option<&Type>, rules: &Rules) -> Body {
        let attrs = &self.container.attrs;
        match (form, &self.container.data) {
            // A newtype that is converted from its own field's type is described by that field.
            (Some(wire), serde::Data::Struct(_, fields)) if matches!(fields.as_slice(), [field] if same_type(field.ty, wire)) => {
                Body::Struct(self.fields(serde::Style::Newtype, fields, false))
            }
            (Some(wire), _) => {
                // One of our rules on the type replaces other crates' rules with the same key on
                // its fields.
                self.ignored.extend(rules.own.iter().map(|key| Ident::new(key, Span::call_site())));
                self.converted(wire)
            }
            (None, serde::Data::Struct(_, fields)) if attrs.transparent() => {
                let at = fields.iter().position(|field| field.attrs.transparent()).unwrap_or(0);
                Body::Struct(self.fields(serde::Style::Newtype, &fields[at..=at], false))
            }
            (None, serde::Data::Struct(serde::Style::Newtype, fields))
                if fields[0].attrs.skip_deserializing() =>
            {
                self.errors.at(fields[0].original, "serde reads the field of a newtype even when it is skipped\nhelp: remove #[serde(skip)]");
                Body::Faulty
            }
            (None, serde::Data::Struct(style, fields)) => {
                Body::Struct(self.fields(*style, fields, false))
            }
            (None, serde::Data::Enum(variants)) => {
                let tagging = match attrs.tag() {
                    TagType::External | TagType::None => Tagging::External,
                    TagType::Internal { tag } => Tagging::Internal(tag.clone()),
                    TagType::Adjacent { tag, content } => {
                        Tagging::Adjacent(tag.clone(), content.clone())
                    }
                };
                let mut names = HashSet::new();
                let offered = Vec::from_iter(
                    variants.iter().filter_map(|variant| self.variant(variant, &mut names)),
                );
                if offered.is_empty()
                    && (self.withheld.collects || !self.withheld.variants.is_empty())
                {
                    self.errors.at(&self.container.ident, "schemars' `skip` hides every variant of this enum, so no document would fit\nhelp: to offer them, add #[structout(ignore(skip))] to the type");
                    return Body::Faulty;
                }
                Body::Enum(tagging, offered)
            }
        }
    }

    fn converted(&mut self, wire: &Type) -> Body {
        match &self.container.data {
            serde::Data::Struct(_, fields) => self.converted_fields(fields, wire),
            serde::Data::Enum(variants) => {
                for variant in variants.iter().filter(|it| !it.attrs.skip_deserializing()) {
                    let site =
                        Site { ignored: &self.ignored, read_as: Some(wire), ..Site::default() };
                    let attributes = Attributes::parse(
                        &variant.original.attrs,
                        Position::Variant,
                        Some(site),
                        self.errors,
                    );
                    self.cannot_hide(&attributes, wire);
                    let outer = self.ignored.len();
                    self.ignored.extend(attributes.ignored);
                    self.converted_fields(&variant.fields, wire);
                    self.ignored.truncate(outer);
                }
            }
        }
        Body::Converted(Box::new(owned(wire)))
    }

    /// Whether serde itself converts the item, so that it reads none of the item's own parts.
    fn is_converted_by_serde(&self) -> bool {
        let attrs = &self.container.attrs;
        attrs.type_from().or(attrs.type_try_from()).is_some()
    }

    /// Reports schemars' `skip` on a part of an item that is read as `wire`.
    fn cannot_hide(&mut self, attributes: &Attributes, wire: &Type) {
        if attributes.hidden.is_some() && !self.is_converted_by_serde() {
            let obstacle = format!(
                "this type is read as `{}`, through which a model could give what is hidden\nhelp: if serde need not read it either, use #[serde(skip)]",
                spelled(wire)
            );
            self.hide(attributes, Some(&obstacle));
        }
    }

    /// Has the compiler check that `ty`, which is read as `wire`, hides nothing.
    fn replace(&mut self, ty: &Type, wire: &Type, attributes: &Attributes, fix: &str) {
        let mut ignored = self.ignored.iter().chain(&attributes.ignored);
        if !is_from_prelude(ty) && !ignored.any(|key| key == "skip" || key == "schemars") {
            let wire = spelled(wire);
            let ending = format!(
                "since this is read as `{wire}`\nhelp: if serde reads it in its own form, {fix}\nhelp: if `{wire}` cannot give it, or a model may, add #[structout(ignore(skip))] to the field"
            );
            self.withheld.replaced.push(Replaced { ty: ty.clone(), ending });
        }
    }

    fn converted_fields(&mut self, fields: &[serde::Field<'_>], wire: &Type) {
        self.bind(fields);
        for field in fields {
            let attributes = self.attributes(field, Some(wire));
            self.cannot_hide(&attributes, wire);
            if !self.is_converted_by_serde() && !field.attrs.skip_deserializing() {
                self.replace(field.ty, wire, &attributes, "remove the type's `with` or `wire`");
            }
            if let Some(key) = attributes.first_key {
                let name = spelled(wire);
                let help = match &*key.to_string() {
                    "custom" => {
                        "put `custom` on the type, with a function that takes `&Self`".to_owned()
                    }
                    "wire" | "enforced" => "remove it".to_owned(),
                    _ if is_from_prelude(wire) => {
                        format!("move the attribute to the type, where it is about the `{name}`")
                    }
                    _ => format!(
                        "move the attribute to a field of `{name}`, or to this type if it is about the whole `{name}`"
                    ),
                };
                self.errors.at(key, format_args!("this type is read as a `{name}`, so its own fields are not in the schema\nhelp: {help}"));
            }
        }
    }

    fn bind(&mut self, fields: &[serde::Field<'_>]) {
        let members = fields.iter().map(|field| &field.member);
        self.variables = foreign::garde_variables(&self.container.original.attrs, members);
    }

    fn attributes(&mut self, field: &serde::Field<'_>, read_as: Option<&Type>) -> Attributes {
        let site = Site {
            ignored: &self.ignored,
            name: Some(&field.attrs.name().deserialize_name().value),
            ty: Some(field.ty),
            has_reader: reader_of(field).is_some(),
            read_as,
            only_field: None,
            variables: &self.variables,
        };
        let site = (!field.attrs.skip_deserializing()).then_some(site);
        let mut attributes =
            Attributes::parse(&field.original.attrs, Position::Field, site, self.errors);
        refuse_generic_patterns(&mut attributes.rules, self.container.generics, self.errors);
        foreign::check_ignored(&attributes.ignored, field.original, self.errors);
        attributes
    }

    fn variant(
        &mut self,
        variant: &serde::Variant<'_>,
        names: &mut HashSet<String>,
    ) -> Option<Variant> {
        let position = if self.role == Role::Tools { Position::Tool } else { Position::Variant };
        let attrs = &variant.attrs;
        let name = attrs.name().deserialize_name().value.clone();
        let site = Site { ignored: &self.ignored, name: Some(&name), ..Site::default() };
        let site = (!attrs.skip_deserializing()).then_some(site);
        let attributes = Attributes::parse(&variant.original.attrs, position, site, self.errors);
        foreign::check_ignored(&attributes.ignored, variant.original, self.errors);
        if attrs.skip_deserializing() {
            self.skipped(&attributes);
            return None;
        }
        let aliases = others(attrs.aliases(), &name);
        let untagged = attrs.untagged() || matches!(self.container.attrs.tag(), TagType::None);
        if attributes.hidden.is_some() {
            let is_last = matches!(&self.container.data, serde::Data::Enum(all) if all.last().is_some_and(|last| last.ident == variant.ident));
            let obstacle = (untagged && !is_last).then_some("serde tries this untagged variant before the later ones, so a model could reach it\nhelp: make it the last variant");
            self.hide(&attributes, obstacle);
            self.is_taken(&name, &aliases, names, &variant.ident);
            if untagged {
                self.withheld.collects = true;
            } else {
                self.withheld.variants.extend(aliases.into_iter().chain([name]));
            }
            return None;
        }
        let outer = self.ignored.len();
        self.ignored.extend_from_slice(&attributes.ignored);
        let mut fields = self.fields(
            variant.style,
            &variant.fields,
            attributes.reshape.is_some() || attributes.incomplete,
        );
        self.ignored.truncate(outer);
        if attrs.deserialize_with().is_some() {
            self.errors.at(&variant.ident, "`deserialize_with` hides what this variant looks like in JSON\nhelp: move it to a field, where `wire` can say what it reads");
            for field in &mut fields.list {
                field.source = Source::Faulty;
            }
        }
        if !untagged && self.is_taken(&name, &aliases, names, &variant.ident) {
            return None;
        }
        Some(Variant {
            tool: attributes.tool.unwrap_or_else(|| super::tools::name(self.container, variant)),
            ident: variant.ident.clone(),
            name,
            aliases,
            description: attributes.description,
            fields,
            untagged,
            other: attrs.other(),
            is_default: variant.original.attrs.iter().any(|it| it.path().is_ident("default")),
            serialized: (!attrs.skip_serializing())
                .then(|| attrs.name().serialize_name().value.clone()),
        })
    }

    fn fields(
        &mut self,
        style: serde::Style,
        fields: &[serde::Field<'_>],
        reshape: bool,
    ) -> Fields {
        self.bind(fields);
        let mut names = HashSet::new();
        let mut all = Fields::default();
        let mut list: Vec<Field> = fields
            .iter()
            .filter_map(|field| self.field(field, style, &mut names, &mut all))
            .collect();
        let style = match style {
            serde::Style::Struct => Style::Named,
            serde::Style::Tuple => Style::Tuple,
            serde::Style::Newtype if !list.is_empty() => Style::Newtype,
            serde::Style::Newtype | serde::Style::Unit => Style::Unit,
        };
        let mut reshape = reshape || self.reshape;
        if style == Style::Tuple {
            reshape |= list.iter().any(|field| field.reshape);
            for (position, field) in list.iter_mut().enumerate() {
                field.name = position.to_string();
                if let Some(name) = &mut field.serialized {
                    name.clone_from(&field.name);
                }
            }
        }
        let denies_unknown = style == Style::Named && self.container.attrs.deny_unknown_fields();
        Fields { style, list, reshape, denies_unknown, ..all }
    }

    /// Reads one field. A field that is hidden from the model is noted in `all`, and gives `None`.
    fn field(
        &mut self,
        field: &serde::Field<'_>,
        style: serde::Style,
        names: &mut HashSet<String>,
        all: &mut Fields,
    ) -> Option<Field> {
        let attrs = &field.attrs;
        let name = attrs.name().deserialize_name().value.clone();
        let attributes = self.attributes(field, None);
        if attrs.skip_deserializing() || attributes.hidden.is_some() {
            let is_empty = is_from_prelude(field.ty)
                || optional(field.ty).is_some()
                || mentions(field.ty.to_token_stream(), &|ident| ident == "PhantomData");
            let has_function = matches!(attrs.default(), attr::Default::Path(_));
            all.fills_skipped |=
                !is_empty || has_function || !self.container.attrs.default().is_none();
        }
        if attrs.skip_deserializing() {
            self.skipped(&attributes);
            return None;
        }
        let aliases = others(attrs.aliases(), &name);
        if !attrs.flatten() && self.is_taken(&name, &aliases, names, &field.member) {
            return None;
        }
        let deserialize_with = reader_of(field);
        let default = self.default(field);
        if attributes.hidden.is_some() {
            let is_omittable =
                default.is_some() || (optional(field.ty).is_some() && deserialize_with.is_none());
            let obstacle = if attrs.flatten() && deserialize_with.is_none() && is_map(field.ty) {
                all.collects = true;
                None
            } else if attrs.flatten() || !matches!(style, serde::Style::Struct) {
                Some(
                    "only a field with a key of its own, or a flattened field that is spelled as a map, can be hidden from the model\nhelp: if serde need not read it either, use #[serde(skip)]",
                )
            } else {
                all.hidden.extend(aliases.into_iter().chain([name]));
                (!is_omittable).then_some("this field is hidden from the model, but serde requires it, so no reply could be read\nhelp: add #[serde(default)]")
            };
            self.hide(&attributes, obstacle);
            return None;
        }
        let source = self.wires.source(
            (&field.member, field.ty),
            deserialize_with,
            &attributes,
            self.errors,
        );
        if let Some(wire) = attributes.other_form(field.ty) {
            self.replace(field.ty, wire, &attributes, "say so with #[structout(wire = _)]");
        }
        let wire_check =
            wire::check(field.ty, &source, &attributes).filter(|_| deserialize_with.is_none());
        Some(Field {
            member: field.member.clone(),
            vis: field.original.vis.clone(),
            name,
            aliases,
            description: attributes.description,
            ty: field.ty.clone(),
            wire_check,
            is_required: attributes.required,
            source,
            deserialize_with: deserialize_with.cloned(),
            serialized: (!attrs.skip_serializing())
                .then(|| attrs.name().serialize_name().value.clone()),
            serialize_with: attrs.serialize_with().cloned(),
            skip_serializing_if: attrs.skip_serializing_if().cloned(),
            rules: attributes.rules,
            default: default.filter(|_| !attributes.required),
            flatten: attrs.flatten(),
            reshape: attributes.reshape.is_some(),
        })
    }

    fn default(&self, field: &serde::Field<'_>) -> Option<DefaultValue> {
        let member = &field.member;
        Some(DefaultValue::Given(match (field.attrs.default(), self.container.attrs.default()) {
            (attr::Default::Default, _) => return Some(DefaultValue::OfType),
            (attr::Default::Path(function), _) => quote!(#function()),
            (_, attr::Default::Default) => {
                quote!(<Self as ::core::default::Default>::default().#member)
            }
            (_, attr::Default::Path(function)) => {
                quote!({ let __whole: Self = #function(); __whole.#member })
            }
            (attr::Default::None, attr::Default::None) => return None,
        }))
    }

    /// Reports schemars' `skip` where it cannot be honoured: there is an `obstacle`, or one of our
    /// keys would have no effect.
    fn hide(&mut self, attributes: &Attributes, obstacle: Option<&str>) {
        let conflict = attributes.first_key.as_ref().map(|key| format!("this is hidden from the model, so `{key}` would have no effect\nhelp: remove `{key}`"));
        if let (Some(skip), Some(problem)) = (&attributes.hidden, obstacle.or(conflict.as_deref()))
        {
            self.errors.at(
                skip,
                format_args!(
                    "{problem}\nhelp: to show it to the model, add #[structout(ignore({}))]",
                    skip.name
                ),
            );
        }
    }

    fn skipped(&mut self, attributes: &Attributes) {
        if let Some(key) = &attributes.first_key {
            self.errors.at(
                key,
                format_args!(
                    "serde skips this, so `{key}` would have no effect\nhelp: remove one of the two"
                ),
            );
        }
    }

    fn is_taken(
        &mut self,
        name: &String,
        aliases: &[String],
        names: &mut HashSet<String>,
        at: impl ToTokens,
    ) -> bool {
        let taken = aliases.iter().chain([name]).find(|name| !names.insert((*name).clone()));
        if let Some(taken) = taken {
            let help = if taken == name {
                "choose another with #[serde(rename = \"…\")]"
            } else {
                "remove that alias"
            };
            self.errors.at(at, format_args!("the name {taken:?} is taken, so serde would read this as the earlier one\nhelp: {help}"));
        }
        taken.is_some()
    }
}

/// The field's `deserialize_with`. serde adds one of its own for a borrowed `Cow`, which reads the
/// same JSON and so does not count.
fn reader_of<'a>(field: &'a serde::Field<'_>) -> Option<&'a syn::ExprPath> {
    field.attrs.deserialize_with().filter(|function| function.path.segments[0].ident != "_serde")
}

/// Whether `ty` is spelled as a type that takes any keys and requires none.
fn is_map(ty: &Type) -> bool {
    let ty = optional(ty).unwrap_or(ty);
    let last = if let Type::Path(ty) = ty { ty.path.segments.last() } else { None };
    matches!(unwrapped(ty), Some((Wrapper::Map, _)))
        || last.is_some_and(|last| last.ident == "Map" || last.ident == "Value")
}

fn others<'a>(
    names: impl IntoIterator<Item = &'a serde_derive_internals::name::Name>,
    name: &str,
) -> Vec<String> {
    names.into_iter().map(|alias| alias.value.clone()).filter(|alias| alias != name).collect()
}
