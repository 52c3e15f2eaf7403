//! Respells the names of tools and of their parameters that a provider would refuse.

use structout_core::schema::dialect::{ANTHROPIC, COMPATIBLE, Dialect};
use structout_core::shape::arena::Arena;
use structout_core::shape::{Field, Kind, Link, Shape, Variant};
use structout_core::text::mix_text;
use structout_core::text::names::same_but_for_case;

/// Makes a name that every provider takes. Saved histories hold the result, so it depends only on
/// `name` and must never change.
pub(super) fn respelled(name: &str) -> String {
    let letter =
        |letter: char| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' };
    let start = if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "_" };
    let stem: String = name.chars().map(letter).take(54).collect();
    format!("{start}{stem}_{:08x}", mix_text(0, name) >> 32)
}

/// A copy of a tool's parameters with the top-level keys respelled that `dialect` refuses, or
/// `None` if it takes them all.
pub(super) fn respell_parameters(link: Link, dialect: &Dialect, arena: &mut Arena) -> Option<Link> {
    // A compatible server can be a gateway that passes the keys on to Anthropic.
    let dialect = if dialect.name == COMPATIBLE.name { &ANTHROPIC } else { dialect };
    let shape = link.shape();
    let kind = match shape.kind {
        Kind::Newtype([only]) => {
            let link = respell_parameters(only.link, dialect, arena)?;
            Kind::Newtype(arena.keep([Field { link, ..*only }]))
        }
        // A union of several cases is wrapped, so its keys are not at the top level.
        Kind::Enum(tagging, [only]) => {
            let content = Some(respell_parameters(only.content?, dialect, arena)?);
            Kind::Enum(tagging, arena.keep([Variant { content, ..*only }]))
        }
        Kind::Struct(fields) if !fields.iter().all(|it| dialect.takes_parameter(it.name)) => {
            let mut fields = fields.to_vec();
            for index in 0..fields.len() {
                if !dialect.takes_parameter(fields[index].name) {
                    fields[index] = respell_field(fields[index], &fields, arena);
                }
            }
            Kind::Struct(arena.keep(fields))
        }
        _ => return None,
    };
    let reserved = arena.reserve(*shape);
    let family = if shape.family == 0 { 0 } else { reserved.link().id | 1 };
    // SAFETY: only the link's id has been read.
    #[allow(unsafe_code)]
    Some(unsafe { reserved.fill(Shape { kind, family, ..*shape }) })
}

/// The field keeps its key in `serialized`, which is the one that a value has. A model may write
/// that key too, as it sees it in descriptions and in calls that another provider made.
fn respell_field(field: Field, siblings: &[Field], arena: &mut Arena) -> Field {
    let mut name = respelled(field.name);
    while siblings.iter().any(|sibling| same_but_for_case(sibling.name, &name)) {
        name = respelled(&name);
    }
    let description = format!("The parameter `{}`.\n{}", field.name, field.description);
    Field {
        name: arena.text(name),
        aliases: arena.keep([field.name]),
        description: arena.text(description.trim_end()),
        ..field
    }
}
