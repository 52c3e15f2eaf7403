//! Finds the fields whose spelling leaves a check nothing to report. A type's name can be shadowed,
//! so these fields are still checked, but all in one constant.

use quote::ToTokens;
use syn::{Expr, ExprLit, Lit, Type};

use crate::ast::{Field, Rules};
use crate::tokens::is_from_prelude;

pub(super) fn is_plain_field(field: &Field, ty: &Type) -> bool {
    !field.flatten && !field.reshape && is_plain_text(&field.name) && is_from_prelude(ty)
}

pub(super) fn is_plain_text(name: &str) -> bool {
    name.chars().all(|letter| letter.is_alphanumeric() || "_- ".contains(letter))
}

/// Whether every provider takes `name` for a tool's parameter.
pub(super) fn is_plain_parameter(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// The name of a plain field's type, if the field's only rules are small literal bounds that suit
/// the type, with the lower one first.
pub(super) fn suited_type(rules: &Rules, ty: &Type) -> Option<String> {
    let Rules {
        numbers,
        pattern: None,
        format: None,
        choice: None,
        unique: false,
        enforced: false,
        inner: None,
        spelled_options: None,
        demands,
        tokens: _,
        customs: _,
        own: _,
        foreign: _,
        on_value: _,
    } = rules
    else {
        return None;
    };
    if !demands.is_empty() {
        return None;
    }
    let mut words = ty.to_token_stream().into_iter().map(|token| token.to_string());
    let name = words.find(|word| word != "Option" && word != "<").unwrap_or_default();
    let (methods, most) = match &*name {
        "bool" => return None,
        "String" | "Vec" => (["length_min", "length_max"], i16::MAX),
        "i8" | "u8" => (["min", "max"], i8::MAX.into()),
        _ => (["min", "max"], i16::MAX),
    };
    let small = |value: &Expr| {
        let digits = match value {
            Expr::Lit(ExprLit { lit: Lit::Int(whole), .. }) => whole.base10_digits(),
            Expr::Lit(ExprLit { lit: Lit::Float(float), .. }) if name.starts_with('f') => {
                float.base10_digits()
            }
            _ => return None,
        };
        digits.parse().ok().filter(|value: &f32| (0.0..=most.into()).contains(value))
    };
    let are_sound = match &**numbers {
        [(method, only)] => methods.contains(method) && small(only).is_some(),
        [(first, low), (second, high)] if [*first, *second] == methods => {
            small(low).zip(small(high)).is_some_and(|(low, high)| low < high)
        }
        _ => false,
    };
    are_sound.then_some(name)
}
