//! Writes the closures with which the runtime calls the user's serde functions and checks on a
//! single value.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{ExprPath, GenericParam, PathArguments};

use super::generics::{Params, naming_self};
use super::inspect::{custom, customs};
use crate::ast::{Body, DefaultValue, Field, Item, Source, Style};
use crate::tokens::is_from_prelude;

pub(super) struct Hooks<'a> {
    pub(super) item: &'a Item<'a>,
}

impl Hooks<'_> {
    /// Whether `tokens` mean the same outside the item's `impl`, and with none of serde's bounds.
    fn can_name(&self, tokens: impl ToTokens) -> bool {
        !has_a_lifetime(tokens.to_token_stream()) && !Params::of(self.item).occur_in(&tokens)
    }

    fn can_run(&self, field: &Field) -> bool {
        let Field { ty, deserialize_with, serialize_with, skip_serializing_if, .. } = field;
        !matches!(field.source, Source::Faulty)
            && self.can_name(quote!(#ty #deserialize_with #serialize_with #skip_serializing_if))
    }

    /// The path `Maybe::<Item>`, unless the item is generic or has a serde `bound`.
    fn own(&self) -> Option<TokenStream> {
        let ident = self.item.ident;
        (self.item.generics.params.is_empty() && !self.item.conversion.is_bounded)
            .then(|| quote!(__private::Maybe::<#ident>))
    }

    /// The builder calls of the item's `Shape`.
    pub(super) fn of_item(&self) -> TokenStream {
        let Item { ident, conversion, body, .. } = self.item;
        let converted = (conversion.on_reading && matches!(body, Body::Struct(_)))
            .then(|| quote!(.converted()));
        let transparent = conversion.is_transparent.then(|| quote!(.transparent()));
        let hides = self.hides().map(|hides| quote!(.hides(#hides)));
        let probe = (conversion.is_fallible && self.item.generics.params.is_empty())
            .then(|| quote!(.read_by::<#ident>()));
        let Some(own) = self.own() else {
            let plain = self.is_plain().then(|| quote!(.plain()));
            let showing = quote!(.showing(&const { __private::Showing::UNKNOWN #plain }));
            return quote!(#converted #transparent #hides #showing #probe);
        };
        let shown = quote!(.shown(#own::SHOWING, #own::SERIALIZES));
        let checks = self.item.customs.iter().map(|function| custom(function, &quote!(__value)));
        let checks = (!self.item.customs.is_empty())
            .then(|| self.check(&quote!(#own::read(__json)), &checks.collect()));
        quote!(#converted #transparent #hides #shown #probe #checks)
    }

    /// The builder call of the item's `Link`.
    pub(super) fn of_link(&self) -> Option<TokenStream> {
        let instance =
            self.checked_instance().filter(|_| !matches!(self.item.body, Body::Faulty))?;
        Some(quote!(.agrees(#instance::AGREEMENT)))
    }

    /// The path `Maybe::<Item>` whose reader stands for the item's. A generic reader asks for the
    /// same whatever its parameters are, so any instance that is sure to exist will do.
    fn checked_instance(&self) -> Option<TokenStream> {
        let Item { ident, generics, conversion, .. } = self.item;
        let is_free =
            |param: &GenericParam| matches!(param, GenericParam::Type(it) if it.bounds.is_empty());
        let strings = generics.params.iter().map(|_| quote!(::std::string::String));
        let can_name = generics.params.iter().all(is_free)
            && generics.where_clause.as_ref().is_none_or(|_| generics.params.is_empty())
            && !conversion.is_bounded;
        can_name.then(|| quote!(__private::Maybe::<#ident<#(#strings),*>>))
    }

    /// The impl that gives a streamed item's `Showing`, unless the item is generic.
    pub(super) fn showing(&self) -> Option<TokenStream> {
        let own = self.own()?;
        let plain = self.is_plain().then(|| quote!(.plain()));
        let serializes = match self.hides() {
            Some(hides) => quote!(#hides || #own::SERIALIZES),
            None => quote!(#own::SERIALIZES),
        };
        let ident = self.item.ident;
        Some(quote! {
            #[automatically_derived]
            impl __private::Streamed for #ident {
                const SHOWING: &'static __private::Showing =
                    &__private::Showing::new(#serializes, #own::RESERIALIZE, #own::DEBUGS, #own::REDEBUG) #plain;
            }
        })
    }

    /// An attribute that changes all of the item's serialized form outweighs `show_partial`.
    fn is_plain(&self) -> bool {
        self.item.show_partial && self.hides().is_none()
    }

    /// The builder calls of a `Field`.
    pub(super) fn of_field(&self, field: &Field) -> TokenStream {
        let has_writing_code =
            field.serialize_with.is_some() || field.skip_serializing_if.is_some();
        if !is_converted(field) && !has_writing_code && !field.rules.has_customs() {
            return TokenStream::new();
        }
        let ty = &field.ty;
        let converted = field.deserialize_with.as_ref().map(|_| quote!(.converted()));
        let omits = field.skip_serializing_if.as_ref().filter(|test| is_emptiness(test));
        let omits = omits.map(|_| quote!(.omits_empty()));
        let guarded = self.field_guard(field);
        let guarded = guarded.map(|guarded| quote!(.guarded(#guarded)));
        if !self.can_run(field) {
            return quote!(#converted #omits #guarded);
        }
        let probe = match (&field.deserialize_with, &field.source) {
            (Some(function), _) => Some(quote! {
                .probe(::core::option::Option::Some(|__json| #function(__json).map(|_: #ty| ())))
            }),
            (None, Source::Wire(_)) => Some(quote!(.probe(__private::Maybe::<#ty>::PROBE))),
            (None, _) => None,
        };
        let misreading = match (&field.deserialize_with, &field.source) {
            (Some(function), _) => Some(quote! {
                .misreading(::core::option::Option::Some(|__link| {
                    __private::misreading(__link, |__asking| ::core::result::Result::<#ty, _>::is_ok(&#function(__asking)))
                }))
            }),
            (None, Source::Wire(_)) => {
                Some(quote!(.misreading(__private::Maybe::<#ty>::MISREADING)))
            }
            (None, _) => None,
        };
        let value = read(field);
        let has_own_reader =
            field.deserialize_with.is_some() && matches!(field.source, Source::OwnType);
        let read_variant = (has_own_reader && !is_from_prelude(ty))
            .then(|| quote!(.read_variant(|__json| #value.as_ref().map(__private::variant_name))));
        let size = is_converted(field)
            .then(|| quote!(.size(|__json| __private::Maybe::<#ty>::size(&#value?))));
        let checks = customs(&field.rules, &quote!(__value));
        let checks = (field.rules.has_customs() && self.can_name(&checks))
            .then(|| self.check(&value, &checks));
        quote!(#converted #omits #guarded #probe #misreading #read_variant #size #checks)
    }

    /// Says where a named field's default comes from, with a closure that writes it as JSON.
    pub(super) fn default(&self, field: &Field) -> Option<TokenStream> {
        let ty = &field.ty;
        let (is_of_type, value) = match field.default.as_ref()? {
            DefaultValue::OfType => (true, quote!(::core::default::Default::default())),
            DefaultValue::Given(value) => (false, value.clone()),
        };
        let place = self.item.fields().iter().position(|(.., other)| std::ptr::eq(*other, field));
        // A plain type needs no closure, as its shape alone tells its default.
        let is_plain =
            is_of_type && is_from_prelude(ty) && !is_converted(field) && !field.rules.has_data();
        let can_run = self.can_run(field) && (is_of_type || self.item.generics.params.is_empty());
        let write = if can_run && !is_plain {
            let value = naming_self(value, self.item.ident);
            let read = read(field);
            let serialize = serializer(field);
            let label = matches!(field.source, Source::OwnType)
                .then(|| quote!(.or_else(|| __private::Maybe::<#ty>::label(&__value))));
            quote!(::core::option::Option::Some(|__json| {
                let __value: #ty = match __json {
                    ::core::option::Option::Some(__json) => #read?,
                    ::core::option::Option::None => #value,
                };
                __private::written(|__serializer| (#serialize)(&__value, __serializer)) #label
            }))
        } else {
            quote!(::core::option::Option::None)
        };
        Some(quote!(.default_value(__LINK, #place, #is_of_type, #write)))
    }

    fn check(&self, read: &TokenStream, checks: &TokenStream) -> TokenStream {
        let checks = naming_self(checks.clone(), self.item.ident);
        quote! {
            .customs(|__json, __inspector| {
                if let ::core::option::Option::Some(__value) = &#read { #checks }
            })
        }
    }

    /// An expression that says whether an attribute changes how the whole item is serialized. `None`
    /// where it has no such attribute.
    fn hides(&self) -> Option<TokenStream> {
        if self.item.conversion.on_writing {
            return Some(quote!(true));
        }
        self.field_guard(self.newtype_field().filter(|field| field.serialize_with.is_some())?)
    }

    fn newtype_field(&self) -> Option<&Field> {
        let Body::Struct(fields) = &self.item.body else { return None };
        fields.list.first().filter(|_| fields.style == Style::Newtype)
    }

    fn field_guard(&self, field: &Field) -> Option<TokenStream> {
        let ty = &field.ty;
        let has_a_test = field.skip_serializing_if.as_ref().is_some_and(|test| !is_emptiness(test));
        match (&field.serialize_with, self.own()) {
            _ if field.serialized.is_none() => None,
            // Types that are only ever read have `with` too, so the field is guarded only if the
            // item is `Serialize`.
            (Some(_), Some(own)) if with_of(field).is_some() => Some(quote!(#own::SERIALIZES)),
            (function, _) if function.is_some() || has_a_test => Some(quote!(true)),
            _ if !is_converted(field) => None,
            _ if self.can_run(field) => Some(quote!(__private::Maybe::<#ty>::SERIALIZES)),
            // A function or a generic type's `Serialize`, which cannot be run here, may hide something.
            _ if Params::of(self.item).occur_in(ty) => Some(quote!(true)),
            _ => field.deserialize_with.as_ref().map(|_| quote!(true)),
        }
    }

    /// The last arguments of `View::guard_field`, for a field that the user's code may show.
    pub(super) fn show_field(&self, field: &Field) -> Option<TokenStream> {
        let is_converted = is_converted(field);
        if self.field_guard(field).is_none() && !is_converted {
            return None;
        }
        let none = quote!(::core::option::Option::None);
        if !self.can_run(field) {
            // The field's code cannot be named here, so the field is left out.
            return Some(quote!(|_| #none, #is_converted, |_, _| #none));
        }
        let ty = &field.ty;
        let read = read(field);
        let read = match field.source {
            Source::OwnType | Source::Required(_) => {
                quote!(__private::if_faithful::<#ty>(__json, #read?))
            }
            Source::Wire(_) | Source::Faulty => read,
        };
        let test = field.skip_serializing_if.iter();
        let function = serializer(field);
        Some(quote! {
            |__json| {
                let __value = #read?;
                #(if #test(&__value) { return #none; })*
                __private::written(|__serializer| (#function)(&__value, __serializer))
            },
            __private::Maybe::<#ty>::DEBUGS,
            |__json, __f| __private::Maybe::<#ty>::debug(&#read?, __f)
        })
    }
}

/// An expression that reads the field's value from `__json`, or gives `None`.
fn read(field: &Field) -> TokenStream {
    let ty = &field.ty;
    match &field.deserialize_with {
        Some(function) => quote!(::core::result::Result::<#ty, _>::ok(#function(__json))),
        None => quote!(__private::Maybe::<#ty>::read(__json)),
    }
}

fn is_converted(field: &Field) -> bool {
    field.deserialize_with.is_some() || matches!(field.source, Source::Wire(_))
}

pub(super) fn has_a_lifetime(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(punct) => punct.as_char() == '\'',
        TokenTree::Group(group) => has_a_lifetime(group.stream()),
        _ => false,
    })
}

/// The module or the type that the field's `with` names.
fn with_of(field: &Field) -> Option<syn::Path> {
    let reader = field.deserialize_with.as_ref()?;
    let writer = field.serialize_with.as_ref()?;
    let mut owner = writer.path.clone();
    let is_pair = reader.path.segments.last()?.ident == "deserialize"
        && owner.segments.pop()?.ident == "serialize";
    owner.segments.pop_punct();
    (is_pair && writer.qself.is_none()).then_some(owner)
}

/// The function that serializes a field. The module or type in `with` may have no `serialize`, and
/// the generated code must compile all the same.
fn serializer(field: &Field) -> TokenStream {
    let Field { ty, serialize_with, .. } = field;
    let owner = with_of(field);
    let Some((owner, last)) =
        owner.as_ref().and_then(|owner| Some((owner, owner.segments.last()?)))
    else {
        return serialize_with
            .as_ref()
            .map_or(quote!(__private::Maybe::<#ty>::write), |it| quote!(#it));
    };
    match (&last.arguments, &owner.segments[0].ident) {
        // This is what `serde_as` expands to. Its wrapper is `Serialize` only if it can be.
        (PathArguments::AngleBracketed(generics), root)
            if root == "serde_with" && last.ident == "As" =>
        {
            let colon = owner.leading_colon;
            let adapter = &generics.args;
            let wrapper = quote!(#colon #root::ser::SerializeAsWrap::<#ty, #adapter>);
            quote!(|__value, __serializer| __private::Maybe::<#wrapper>::write(&#wrapper::new(__value), __serializer))
        }
        // If the module has a `serialize`, the inner import shadows our stand-in.
        _ if last.ident.to_string().starts_with(char::is_lowercase) => {
            quote!({ use __private::serialize; { use #owner::*; serialize } })
        }
        _ => quote!({ use __private::OnlyReads as _; #serialize_with }),
    }
}

/// Whether a `skip_serializing_if` only tests for `None` or for no items, which a partial can do
/// without the user's code.
fn is_emptiness(test: &ExprPath) -> bool {
    const EMPTY: [&str; 10] = [
        "str", "String", "Vec", "VecDeque", "BTreeSet", "HashSet", "IndexSet", "BTreeMap",
        "HashMap", "IndexMap",
    ];
    let names = Vec::from_iter(test.path.segments.iter().map(|segment| segment.ident.to_string()));
    match &*names {
        [.., owner, method] if method == "is_empty" => EMPTY.contains(&&**owner),
        [.., owner, method] => owner == "Option" && method == "is_none",
        _ => false,
    }
}
