//! Doc comments as descriptions.

use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use super::rustdoc;
use crate::ast::{Description, Wording};

pub(super) fn description(attributes: &[Attribute]) -> Description {
    let values: Vec<&Expr> = attributes
        .iter()
        .filter_map(|attribute| match &attribute.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        })
        .collect();
    match values.iter().map(|value| literal(value)).collect::<Option<Vec<_>>>() {
        Some(comments) => {
            let written = Some(tidy(&comments)).filter(|text| !text.is_empty())?;
            let sent = rustdoc::strip(&written);
            Some(Wording {
                written: (written != sent).then(|| written.into_token_stream()),
                ..sent.into_token_stream().into()
            })
        }
        // A doc attribute holds a macro, such as `include_str!`, which only the compiler can
        // expand.
        None => Some(quote!(::core::concat!(#(#values, "\n"),*).trim_ascii()).into()),
    }
}

fn literal(value: &Expr) -> Option<String> {
    match value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        Expr::Group(group) => literal(&group.expr),
        _ => None,
    }
}

/// Removes the indentation that all lines share and a block comment's stars, and keeps deeper
/// indentation.
fn tidy(comments: &[String]) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for comment in comments {
        let starred = comment
            .lines()
            .skip(1)
            .all(|line| line.trim().is_empty() || line.trim_start().starts_with('*'));
        lines.extend(comment.split('\n').enumerate().map(|(index, line)| {
            line.trim_start()
                .strip_prefix('*')
                .filter(|_| starred && index > 0)
                .unwrap_or(line)
                .trim_end()
        }));
    }
    let indentation = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.iter().filter(|line| !line.is_empty()).map(indentation).min().unwrap_or(0);
    let lines: Vec<_> = lines.iter().map(|line| line.get(shared..).unwrap_or("")).collect();
    lines.join("\n").trim().to_owned()
}
