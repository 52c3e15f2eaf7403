//! An item as serde reads it. Whatever was a mistake has been reported and left out.

use proc_macro2::{Span, TokenStream};
use syn::{Expr, ExprPath, Generics, Ident, LitStr, Member, Path, Type, Visibility};

use crate::tokens::Wrapper;

/// Which derive an item has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Output,
    Tools,
}

pub(crate) struct Item<'a> {
    pub(crate) role: Role,
    pub(crate) ident: &'a Ident,
    pub(crate) vis: &'a Visibility,
    pub(crate) generics: &'a Generics,
    pub(crate) crate_path: Path,
    pub(crate) schema_name: String,
    pub(crate) description: Description,
    /// The providers that the item targets, or `None` for all. An empty list stands for a faulty
    /// attribute, which has been reported.
    pub(crate) providers: Option<Vec<Provider>>,
    pub(crate) max_depth: Option<u8>,
    pub(crate) oversized: bool,
    pub(crate) show_partial: bool,
    /// The variants of an enum that is read from their discriminants.
    pub(crate) numbered: Vec<Numbered>,
    pub(crate) customs: Vec<ExprPath>,
    pub(crate) conversion: Conversion,
    /// The item or a part of it is deprecated, or it allows the use of something that is.
    pub(crate) mentions_deprecated: bool,
    pub(crate) body: Body,
    pub(crate) withheld: Withheld,
    pub(crate) borrowing: Option<Borrowing>,
    /// A hash of the item's tokens, which tells it from another type of the same name.
    pub(crate) family: u64,
}

pub(crate) struct Numbered {
    pub(crate) number: i128,
    pub(crate) ident: Ident,
    pub(crate) description: Description,
}

/// The fields that serde's derive borrows from the text, so that no reply can be read into the item.
pub(crate) struct Borrowing {
    /// The type of the first such field.
    pub(crate) ty: Type,
    pub(crate) problem: String,
    pub(crate) fixes: Vec<String>,
}

/// What schemars' `skip` hides from the model, although serde reads it.
#[derive(Default)]
pub(crate) struct Withheld {
    /// The names and aliases of the hidden variants.
    pub(crate) variants: Vec<String>,
    /// A hidden variant is untagged.
    pub(crate) collects: bool,
    pub(crate) replaced: Vec<Replaced>,
}

/// A type that must hide nothing, because another stands for it in the schema.
pub(crate) struct Replaced {
    pub(crate) ty: Type,
    /// The end of the error message for a type that does hide something.
    pub(crate) ending: String,
}

/// What stands between a type's own fields and its JSON.
#[derive(Clone, Copy, Default)]
pub(crate) struct Conversion {
    /// The item is read from another type, as with `from` or `try_from`.
    pub(crate) on_reading: bool,
    /// The item has `try_from`, which can refuse JSON that fits the shape.
    pub(crate) is_fallible: bool,
    /// An attribute such as `into` changes how the item is serialized, so a partial cannot be
    /// serialized field by field.
    pub(crate) on_writing: bool,
    /// The item has a serde `bound`, which can limit its `Deserialize` to one lifetime.
    pub(crate) is_bounded: bool,
    pub(crate) is_transparent: bool,
}

pub(crate) enum Body {
    Struct(Fields),
    Enum(Tagging, Vec<Variant>),
    /// The item is read from this other type, as with `from` or `try_from`.
    Converted(Box<Type>),
    /// The item cannot be described, and the reason has been reported.
    Faulty,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Provider {
    pub(crate) key: &'static str,
    /// The marker types in `structout::provider` that this key targets.
    pub(crate) markers: &'static [&'static str],
}

pub(crate) const PROVIDERS: &[Provider] = &[
    Provider { key: "anthropic", markers: &["Anthropic"] },
    Provider { key: "openai", markers: &["OpenAi", "Compatible"] },
    Provider { key: "gemini", markers: &["Gemini"] },
];

/// What `providers(none)` lists.
pub(crate) const NO_PROVIDER: Provider = Provider { key: "none", markers: &[] };

pub(crate) enum Tagging {
    External,
    Internal(String),
    Adjacent(String, String),
}

pub(crate) struct Variant {
    pub(crate) ident: Ident,
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    pub(crate) description: Description,
    pub(crate) fields: Fields,
    /// The variant's name as a tool, with the span of the token that gives the name.
    pub(crate) tool: syn::LitStr,
    pub(crate) untagged: bool,
    pub(crate) other: bool,
    /// The variant has `#[default]`.
    pub(crate) is_default: bool,
    /// Its name when it is serialized, or `None` if it never is.
    pub(crate) serialized: Option<String>,
}

#[derive(Default)]
pub(crate) struct Fields {
    pub(crate) style: Style,
    /// The fields, without those that serde skips or that are hidden from the model.
    pub(crate) list: Vec<Field>,
    pub(crate) reshape: bool,
    pub(crate) denies_unknown: bool,
    /// The names and aliases of the hidden fields.
    pub(crate) hidden: Vec<String>,
    /// A hidden field is a flattened map.
    pub(crate) collects: bool,
    /// The user's code fills in a field that serde skips or that is hidden.
    pub(crate) fills_skipped: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Style {
    #[default]
    Unit,
    Newtype,
    Tuple,
    Named,
}

pub(crate) struct Field {
    pub(crate) member: Member,
    pub(crate) vis: Visibility,
    pub(crate) name: String,
    pub(crate) aliases: Vec<String>,
    pub(crate) description: Description,
    pub(crate) ty: Type,
    pub(crate) source: Source,
    pub(crate) wire_check: Option<WireCheck>,
    /// The field is an `Option` that must not be `None`.
    pub(crate) is_required: bool,
    pub(crate) deserialize_with: Option<ExprPath>,
    /// Its key when it is serialized, or `None` if it never is.
    pub(crate) serialized: Option<String>,
    pub(crate) serialize_with: Option<ExprPath>,
    pub(crate) skip_serializing_if: Option<ExprPath>,
    pub(crate) rules: Rules,
    pub(crate) default: Option<DefaultValue>,
    pub(crate) flatten: bool,
    pub(crate) reshape: bool,
}

/// What serde gives a field that is missing.
pub(crate) enum DefaultValue {
    /// The `Default` of the field's type.
    OfType,
    /// The value of this expression, in which `Self` is the item.
    Given(TokenStream),
}

/// The type that says how a field looks in JSON.
pub(crate) enum Source {
    OwnType,
    /// The field is an `Option` of this type, and must not be `None`.
    Required(Box<Type>),
    Wire(Box<Type>),
    /// No type describes the field, and that has been reported.
    Faulty,
}

/// The options, lists and maps that a wire type's shape must have, and the error if it lacks one.
pub(crate) struct WireCheck {
    pub(crate) wrappers: Vec<Wrapper>,
    pub(crate) message: String,
    pub(crate) span: Span,
}

pub(crate) type Description = Option<Wording>;

/// Expressions for a constant `&str`.
#[derive(Clone)]
pub(crate) struct Wording {
    pub(crate) sent: TokenStream,
    /// The text with the whole doc comment, if a part of that is not sent.
    pub(crate) written: Option<TokenStream>,
    /// An attribute gave the text, or added to it.
    pub(crate) is_from_attribute: bool,
}

impl From<TokenStream> for Wording {
    fn from(sent: TokenStream) -> Self {
        Self { sent, written: None, is_from_attribute: false }
    }
}

#[derive(Default)]
pub(crate) struct Rules {
    /// The attribute's own tokens, for errors to point at.
    pub(crate) tokens: TokenStream,
    /// Each numeric rule, with the method of `structout`'s `Rules` that sets it. Two crates can
    /// give the same bound.
    pub(crate) numbers: Vec<(&'static str, Expr)>,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) format: Option<LitStr>,
    pub(crate) choice: Option<LitStr>,
    pub(crate) unique: bool,
    pub(crate) enforced: bool,
    pub(crate) customs: Vec<ExprPath>,
    pub(crate) inner: Option<Box<Rules>>,
    pub(crate) demands: Vec<Demand>,
    /// The keys that our attribute gives.
    pub(crate) own: Vec<&'static str>,
    /// The keys that other crates' attributes give, with repeats.
    pub(crate) foreign: Vec<&'static str>,
    /// The keys in `foreign` that come from garde or validator.
    pub(crate) on_value: Vec<&'static str>,
    /// The key of a rule that would mean something else if an alias hid an `Option`, with the
    /// number of `Option`s that are spelled.
    pub(crate) spelled_options: Option<(&'static str, usize)>,
}

pub(crate) enum Pattern {
    Literal(structout_pattern::Pattern),
    /// An expression for a constant `&str`, which only `const fn`s can translate.
    Constant(Box<Expr>),
}

/// A value of `structout`'s enum of this name. The first field, if it is a string, names the
/// variant there.
pub(crate) enum Demand {
    Flag(&'static str),
    Part(&'static str, Expr),
    Pattern(Pattern),
    /// The variant's name, the name of its `Unit`, and the bound.
    Length(&'static str, &'static str, Expr),
}

impl Rules {
    /// Whether there is anything for a schema to say.
    pub(crate) fn has_data(&self) -> bool {
        // Every field is named, so that a new rule cannot be left out unnoticed.
        let Self {
            numbers,
            pattern,
            format,
            choice,
            unique,
            demands,
            spelled_options,
            inner,
            tokens: _,
            enforced: _,
            customs: _,
            own: _,
            foreign: _,
            on_value: _,
        } = self;
        !numbers.is_empty()
            || pattern.is_some()
            || format.is_some()
            || choice.is_some()
            || *unique
            || !demands.is_empty()
            || spelled_options.is_some()
            || inner.as_ref().is_some_and(|inner| inner.has_data())
    }

    pub(crate) fn has_customs(&self) -> bool {
        !self.customs.is_empty() || self.inner.as_ref().is_some_and(|inner| inner.has_customs())
    }
}
