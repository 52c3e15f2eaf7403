//! Splits `#[structout(…)]` into keys, and says what is wrong with one that is misspelt or misplaced.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Ident, Token};

use crate::errors::Errors;

/// Where an attribute stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Type,
    Variant,
    Tool,
    Field,
    Inner,
    Range,
    Length,
}

use Position::{Field, Inner, Length, Range, Tool, Type, Variant};

/// Each key, as it is written, and where it can stand.
const KEYS: &[(&str, &[Position])] = &[
    ("providers(anthropic, openai)", &[Type]),
    ("max_depth = 3", &[Type]),
    ("oversized", &[Type]),
    ("show_partial", &[Type]),
    ("name = \"…\"", &[Type, Tool]),
    ("crate = path", &[Type]),
    ("description = \"…\"", &[Type, Variant, Tool, Field]),
    ("reshape", &[Type, Variant, Field]),
    ("wire = Type", &[Type, Field]),
    ("ignore(transform)", &[Type, Variant, Tool, Field]),
    ("enforced", &[Field]),
    ("custom = function", &[Type, Field, Inner]),
    ("range(min = 1, max = 5)", &[Field, Inner, Type]),
    ("multiple_of = 5", &[Field, Inner, Type]),
    ("length(min = 1, max = 200)", &[Field, Inner, Type]),
    ("pattern = \"…\"", &[Field, Inner, Type]),
    ("format = \"email\"", &[Field, Inner, Type]),
    ("choice = \"teams\"", &[Field, Inner, Type]),
    ("quote = \"page\"", &[Field, Inner, Type]),
    ("unique", &[Field, Inner, Type]),
    ("inner(length(min = 1))", &[Field, Inner, Type]),
    ("min = 1", &[Range, Length]),
    ("max = 5", &[Range, Length]),
    ("exclusive_min = 0", &[Range]),
    ("exclusive_max = 1", &[Range]),
];

/// The keys, ours and serde's, whose value is a type.
const TYPE_KEYS: [&str; 4] = ["wire", "from", "try_from", "into"];

fn name_of(example: &str) -> &str {
    let end = example.bytes().position(|byte| byte == b'(' || byte == b' ');
    &example[..end.unwrap_or(example.len())]
}

/// The cheap test comes first, as a macro is built without optimisation and this runs for each key.
fn is_example_of(example: &str, name: &str) -> bool {
    example.starts_with(name) && name_of(example) == name
}

impl Position {
    fn keys(self) -> Vec<&'static str> {
        let allowed = KEYS.iter().filter(|(_, places)| places.contains(&self));
        allowed.map(|(example, _)| name_of(example)).collect()
    }

    fn words(self) -> &'static str {
        match self {
            Type => "on a type",
            Variant => "on a variant",
            Tool => "on a tool",
            Field => "on a field",
            Inner => "in `inner(…)`",
            Range => "in `range(…)`",
            Length => "in `length(…)`",
        }
    }
}

/// `name`, `name = value` or `name(value)`.
pub(super) struct Key {
    pub(super) ident: Ident,
    pub(super) name: &'static str,
    value: TokenStream,
    tokens: TokenStream,
    example: &'static str,
}

impl Key {
    pub(super) fn value<T: Parse>(&self, errors: &mut Errors) -> Option<T> {
        self.value_with(T::parse, errors)
    }

    pub(super) fn value_with<T>(
        &self,
        parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
        errors: &mut Errors,
    ) -> Option<T> {
        let value = parser.parse2(self.value.clone());
        if let Err(error) = &value {
            errors.at(self, format_args!("{error}\nhelp: write it as `{}`", self.example));
        }
        value.ok()
    }

    pub(super) fn nested(&self, position: Position, errors: &mut Errors) -> Vec<Key> {
        if self.value.is_empty() {
            errors.at(
                self,
                format_args!("`{}` is empty\nhelp: write it as `{}`", self.name, self.example),
            );
        }
        keys(split(self.value.clone()), position, errors)
    }
}

impl ToTokens for Key {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.tokens.clone());
    }
}

/// The well-formed keys in `entries`. Only `custom` and `ignore` can be repeated.
pub(super) fn keys(entries: Vec<TokenStream>, position: Position, errors: &mut Errors) -> Vec<Key> {
    let mut keys: Vec<Key> = Vec::new();
    for tokens in entries {
        let Some(key) = errors.keep(key(tokens, position)) else { continue };
        if !matches!(key.name, "custom" | "ignore")
            && keys.iter().any(|earlier| earlier.name == key.name)
        {
            errors.at(&key, format_args!("`{}` is given twice\nhelp: keep one", key.name));
        } else {
            keys.push(key);
        }
    }
    keys
}

/// Splits a list at its commas, except for commas between generic arguments.
pub(super) fn split(list: TokenStream) -> Vec<TokenStream> {
    let mut entries: Vec<Vec<TokenTree>> = vec![Vec::new()];
    let mut angles = 0;
    for token in list {
        let entry = entries.last_mut().expect("there is always one");
        let in_type = matches!(entry.first(), Some(TokenTree::Ident(key)) if TYPE_KEYS.iter().any(|name| key == name));
        let after_path =
            matches!(entry.last(), Some(TokenTree::Punct(before)) if before.as_char() == ':');
        match if let TokenTree::Punct(punct) = &token { punct.as_char() } else { ' ' } {
            ',' if angles == 0 => {
                entries.push(Vec::new());
                continue;
            }
            '<' if in_type || after_path || angles > 0 => angles += 1,
            '>' if angles > 0 => angles -= 1,
            _ => {}
        }
        entry.push(token);
    }
    entries.into_iter().filter(|entry| !entry.is_empty()).map(TokenStream::from_iter).collect()
}

fn key(tokens: TokenStream, position: Position) -> syn::Result<Key> {
    let parser = |input: ParseStream<'_>| {
        let ident = input.call(Ident::parse_any).map_err(|error| {
            let known = position.keys().join("`, `");
            syn::Error::new(
                error.span(),
                format_args!("expected a key\nhelp: use one of `{known}`"),
            )
        })?;
        let equals: Option<Token![=]> = input.parse()?;
        Ok((ident, equals.is_some(), input.parse::<TokenStream>()?))
    };
    let (ident, equals, rest) = parser.parse2(tokens.clone())?;
    let example = example(&ident, position)?;
    let name = name_of(example);
    let mut trees = rest.clone().into_iter();
    let value = match (example[name.len()..].chars().next(), equals, trees.next(), trees.next()) {
        (None, false, None, _) | (Some(' '), true, Some(_), _) => rest,
        (Some('('), false, Some(TokenTree::Group(group)), None)
            if group.delimiter() == Delimiter::Parenthesis =>
        {
            group.stream()
        }
        _ => {
            return Err(syn::Error::new_spanned(
                tokens,
                format_args!("`{name}` is not written like this\nhelp: write it as `{example}`"),
            ));
        }
    };
    Ok(Key { ident, name, value, tokens, example })
}

fn example(ident: &Ident, position: Position) -> syn::Result<&'static str> {
    let name = ident.to_string();
    let message = match KEYS.iter().find(|(example, _)| is_example_of(example, &name)) {
        Some((example, places)) if places.contains(&position) => return Ok(example),
        Some((_, places)) => {
            // Few types can take a rule, so the help does not suggest moving one to the type.
            let is_rule = places.contains(&Inner) && name != "custom";
            let places = places.iter().filter(|place| !is_rule || **place != Type);
            let places: Vec<_> = places.map(|place| place.words()).collect();
            format!(
                "`{name}` does not belong {}\nhelp: put it {}",
                position.words(),
                places.join(" or ")
            )
        }
        None => format!("unknown key `{name}`\nhelp: {}", suggestion(&name, position.keys())),
    };
    Err(syn::Error::new(ident.span(), message))
}

pub(super) fn suggestion(name: &str, known: Vec<&str>) -> String {
    let name = name.to_lowercase();
    let nearest = known.iter().map(|known| (edits(&name, known), known)).min();
    match nearest {
        Some((edits, nearest)) if edits <= 2 && edits < name.len() => {
            format!("did you mean `{nearest}`?")
        }
        _ => format!("use one of `{}`", known.join("`, `")),
    }
}

/// The Levenshtein distance.
fn edits(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
