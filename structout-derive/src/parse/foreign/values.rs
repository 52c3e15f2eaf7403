//! What the derive can know of a value in another crate's attribute. Those crates evaluate their
//! values at run time, but we need them at compile time.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Expr, Lit, UnOp};

use crate::parse::keys::split;

/// What an expression needs, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Needs {
    Nothing,
    /// The expression calls a function or reads a lazy static.
    Running,
    /// The expression names a variable, such as `self` or a context, that only the validator's code
    /// has.
    Validator,
}

/// `variables` are the names that the validator's code binds. Any other name is a constant's.
pub(super) fn needs(value: &Expr, variables: &[String]) -> Needs {
    let needs = |part: &Expr| needs(part, variables);
    let running =
        |parts: &mut dyn Iterator<Item = &Expr>| parts.map(needs).fold(Needs::Running, Ord::max);
    match value {
        Expr::Lit(_) => Needs::Nothing,
        Expr::Path(path) => match path.path.get_ident() {
            Some(name) if name == "self" || variables.iter().any(|variable| name == variable) => {
                Needs::Validator
            }
            _ => Needs::Nothing,
        },
        Expr::Macro(call) if !call.mac.path.is_ident("format") => Needs::Nothing,
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
            needs(&unary.expr).max(Needs::Running)
        }
        Expr::Unary(unary) => needs(&unary.expr),
        Expr::Group(group) => needs(&group.expr),
        Expr::Paren(paren) => needs(&paren.expr),
        Expr::Cast(cast) => needs(&cast.expr),
        Expr::Reference(reference) => needs(&reference.expr),
        Expr::Field(field) => needs(&field.base),
        Expr::Binary(binary) => needs(&binary.left).max(needs(&binary.right)),
        Expr::MethodCall(call) if call.method == "len" || call.method == "pow" => {
            call.args.iter().map(needs).fold(needs(&call.receiver), Ord::max)
        }
        Expr::MethodCall(call) => running(&mut call.args.iter().chain([&*call.receiver])),
        Expr::Call(call) => running(&mut call.args.iter()),
        _ => Needs::Running,
    }
}

/// The JSON of a value that is made of literals alone, with or without `json!` around it.
pub(super) fn json(tokens: TokenStream) -> Option<String> {
    let trees = Vec::from_iter(tokens.clone());
    match &*trees {
        [TokenTree::Punct(sign), rest @ ..] if sign.as_char() == '&' => {
            json(rest.iter().cloned().collect())
        }
        [.., TokenTree::Ident(name), TokenTree::Punct(bang), TokenTree::Group(group)]
            if bang.as_char() == '!' =>
        {
            match &*name.to_string() {
                "json" => json(group.stream()),
                "vec" => json_list(group.stream()),
                _ => None,
            }
        }
        [TokenTree::Ident(word)] if word == "null" => Some(word.to_string()),
        [TokenTree::Group(group)] => match group.delimiter() {
            Delimiter::Bracket => json_list(group.stream()),
            Delimiter::Brace => {
                let member = |member: TokenStream| {
                    let mut trees = member.into_iter();
                    let key = json(trees.next()?.into())?;
                    Some(format!("{key}:{}", json(trees.skip(1).collect())?))
                };
                let members: Option<Vec<_>> =
                    split(group.stream()).into_iter().map(member).collect();
                Some(format!("{{{}}}", members?.join(",")))
            }
            Delimiter::None => json(group.stream()),
            Delimiter::Parenthesis => None,
        },
        _ => match syn::parse2(tokens).ok()? {
            Lit::Str(text) => Some(quoted(&text.value())),
            Lit::Char(letter) => Some(quoted(&letter.value().to_string())),
            Lit::Int(whole) => Some(whole.base10_digits().to_owned()),
            Lit::Float(float) => Some(float.base10_digits().trim_end_matches('.').to_owned()),
            Lit::Bool(flag) => Some(flag.value.to_string()),
            _ => None,
        },
    }
}

fn json_list(items: TokenStream) -> Option<String> {
    let items: Option<Vec<_>> = split(items).into_iter().map(json).collect();
    Some(format!("[{}]", items?.join(",")))
}

fn quoted(text: &str) -> String {
    let escape = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => "\\n".to_owned(),
        ..' ' => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
