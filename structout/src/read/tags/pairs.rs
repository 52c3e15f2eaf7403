//! Pairs each closing tag with an opening tag of its name.

use std::collections::HashMap;

use super::tokens::{Role, Token};

/// The opening tags of one name that have no partner yet.
#[derive(Default)]
struct Waiting {
    open: Vec<usize>,
    /// The opening tags inside a pair that has closed. They were probably left open, so they are
    /// matched last.
    buried: Vec<usize>,
}

/// Gives each token its partner.
pub(super) fn paired(mut tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let mut partners = vec![None; tokens.len()];
    let mut numbers: HashMap<&str, usize> = HashMap::new();
    let mut waiting: Vec<Waiting> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if !matches!(token.role, Role::Opens | Role::Closes) {
            continue;
        }
        let name = *numbers.entry(&token.plain).or_insert_with(|| {
            waiting.push(Waiting::default());
            waiting.len() - 1
        });
        if token.role == Role::Opens {
            waiting[name].open.push(index);
            open.push((index, name));
            continue;
        }
        let partner = waiting[name].open.pop();
        if let Some(partner) = partner {
            let place = open.partition_point(|(opening, _)| *opening < partner);
            for (inner, name) in open.drain(place..).skip(1) {
                waiting[name].open.pop();
                waiting[name].buried.push(inner);
            }
        }
        if let Some(partner) = partner.or_else(|| waiting[name].buried.pop()) {
            (partners[index], partners[partner]) = (Some(partner), Some(index));
        }
    }
    for (token, partner) in tokens.iter_mut().zip(partners) {
        token.partner = partner;
    }
    tokens
}
