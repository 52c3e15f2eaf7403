//! Reads a value from XML-like tags among prose.
//!
//! [`Request::tags`](crate::Request::tags) asks a model for them.

mod convert;
mod doubts;
mod instructions;
mod names;
mod pairs;
mod tokens;
mod tree;

use serde::de::DeserializeOwned;

use self::convert::Converter;
pub(crate) use self::instructions::instructions;
use self::names::{has_key, plain_name};
use self::tree::Builder;
use crate::read::json::Json;
use crate::read::layout::{Key, Layout};
use crate::read::{self, Context};
use crate::schema::{WRAPPER, is_wrapped};
use crate::shape::Link;
use crate::validate::{Rule, Step, Validator, Violations};
use crate::{Error, StructuredOutput};

/// The name that a model is told to give the items of a list.
const ITEM: &str = "item";

/// A validated value, and the text that was around its tags.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tagged<T> {
    /// The value.
    pub value: T,
    /// The text without the value's tags and without think blocks.
    pub prose: String,
}

/// Reads a `T` from the tags named after its fields, and validates it.
///
/// ```
/// #[derive(serde::Deserialize, structout::StructuredOutput)]
/// struct Review {
///     score: u8,
///     fix: Option<String>,
/// }
///
/// let review: Review = structout::tags::parse("Nearly. <score>4</score> <fix>use a < b</fix>")?;
/// assert_eq!((review.score, review.fix.as_deref()), (4, Some("use a < b")));
/// # Ok::<(), structout::Error>(())
/// ```
///
/// # Errors
///
/// [`Invalid`](crate::ErrorKind::Invalid), with the path, for a required tag that is missing, a
/// field with two values that differ, a tag that the text ends in, and all that
/// [`parse`](crate::parse) refuses in a value.
pub fn parse<T: StructuredOutput + DeserializeOwned>(text: &str) -> Result<T, Error> {
    parse_with_prose(text).map(|tagged| tagged.value)
}

/// As [`parse`], and keeps the prose.
///
/// ```
/// # #[derive(serde::Deserialize, structout::StructuredOutput)]
/// # struct Review { score: u8 }
/// let review = structout::tags::parse_with_prose::<Review>("Nearly there.\n<score>4</score>")?;
/// assert_eq!((review.value.score, &*review.prose), (4, "Nearly there."));
/// # Ok::<(), structout::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`parse`].
pub fn parse_with_prose<T: StructuredOutput + DeserializeOwned>(
    text: &str,
) -> Result<Tagged<T>, Error> {
    read(text, &Context::alone::<T>()).map_err(|violations| Error::invalid_text(violations, text))
}

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Result<Tagged<T>, Violations> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (json, wrapped, prose) = extract(text, T::SHAPE, const { is_wrapped(T::SHAPE) })?;
    // Every value in a tag is text, so JSON in one is no repair to report.
    let value = read::read_guided(&json, wrapped, &Context::strict(context.choices).lenient())?;
    Ok(Tagged { value, prose })
}

/// Returns the output as JSON, whether it was in its wrapper, and the prose.
fn extract(
    text: &str,
    output: Link,
    wrapped: bool,
) -> Result<(Json<'_>, bool, String), Violations> {
    let tokens = tokens::tokenize(text);
    let wrapper = Layout {
        keys: Vec::from_iter(wrapped.then_some(Key { name: WRAPPER, aliases: &[], link: output })),
        ..Layout::default()
    };
    let mut layout = Layout::of([output]);
    layout.keys.extend(&wrapper.keys);
    let mut builder = Builder::new(text, &tokens);
    let is_result_a_field = has_key(&Layout::of([output]), WRAPPER);
    let ends_in_a_tag = ends_in_a_tag(text, &layout);
    let elements = builder.root(layout);

    let mut converter = Converter { text, faults: Validator::new() };
    let wrappers: Vec<_> =
        elements.iter().filter(|element| has_key(&wrapper, element.name)).collect();
    let is_in_wrapper = !wrappers.is_empty() && wrappers.len() == elements.len();
    let json = if is_in_wrapper {
        let json = converter.field(&wrappers, &[output]);
        converter.faults.nest(0, Step::Key(WRAPPER));
        json
    } else if !wrappers.is_empty() && !is_result_a_field {
        let message = "must hold the whole answer, but some of its tags are outside it";
        return Err(Violations::one(format!("/{WRAPPER}"), Rule::Unique, message.into()));
    } else if wrapped && elements.is_empty() {
        return Err(Violations::one(format!("/{WRAPPER}"), Rule::Required, "is required".into()));
    } else {
        converter.object(&elements, &[output])
    };
    converter.faults.finish()?;
    if ends_in_a_tag || builder.ends_in_a_thought {
        let place = if ends_in_a_tag { "a tag" } else { "a think block" };
        let message = format!("must be complete, but the text ends in {place}");
        return Err(Violations::one(String::new(), Rule::Syntax, message));
    }

    let mut spans: Vec<_> =
        elements.iter().map(|element| element.whole.clone()).chain(builder.thoughts).collect();
    spans.sort_by_key(|span| span.start);
    Ok((json, is_in_wrapper, prose(text, &spans)))
}

/// Whether the text stops partway through what can be the opening tag of a field.
fn ends_in_a_tag(text: &str, layout: &Layout) -> bool {
    let Some((_, rest)) = text.rsplit_once('<').filter(|(_, rest)| !rest.contains(['>', '\n']))
    else {
        return false;
    };
    let written = plain_name(rest);
    layout.keys.iter().flat_map(Key::names).map(plain_name).any(|name| {
        name.starts_with(&written) || (written.starts_with(&name) && !rest.starts_with(' '))
    })
}

/// The text between `spans`. A line that held only those is left out.
fn prose(text: &str, spans: &[std::ops::Range<usize>]) -> String {
    let mut prose = String::new();
    let mut from = 0;
    for span in spans {
        prose.push_str(&text[from..span.start]);
        from = span.end;
        let kept = prose.trim_end_matches([' ', '\t']).len();
        let rest = text[from..].trim_start_matches([' ', '\t', '\r']);
        if rest.starts_with('\n') && (kept == 0 || prose[..kept].ends_with('\n')) {
            // The blank lines above and below it would add up.
            let after = &rest[1..];
            let follows_a_gap =
                prose[..kept].ends_with("\n\n") || prose[..kept].ends_with("\n\r\n");
            let gap = after.strip_prefix('\r').unwrap_or(after).strip_prefix('\n');
            from = text.len() - gap.filter(|_| follows_a_gap).unwrap_or(after).len();
        }
        prose.truncate(kept);
    }
    prose.push_str(&text[from..]);
    prose.trim().replace("\r\n", "\n")
}
