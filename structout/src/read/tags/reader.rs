//! From a reply to its value and its prose.

use std::ops::Range;

use serde::de::DeserializeOwned;
use structout_core::json::{Document, Json, Step};
#[cfg(not(doc))]
use structout_core::obstacle::{Proof, Str};
use structout_core::schema::{WRAPPER, is_wrapped};
use structout_core::shape::Link;
use structout_core::validate::{Rule, Validator, Violations};

use super::convert::Converter;
use super::element::{Element, Flaw};
use super::layout::{Layout, same_name};
use super::pairs::paired;
use super::tokens::{Role, plain_name, tokenize};
use super::tree::Builder;
use crate::read::context::Context;
use crate::read::parse;
use crate::read::placement::{self, Notation, Placement};
use crate::read::table::{Holds, Key};
use crate::read::value::read_guided;
use crate::{Error, StructuredOutput};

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
/// field that is inside a sentence or has two values that differ, a tag that the text ends in, and all that
/// [`parse`](crate::parse) refuses in a value.
pub fn parse<T: StructuredOutput + DeserializeOwned>(
    #[cfg(doc)] text: &str,
    #[cfg(not(doc))] text: &Str<T, impl Proof<T>>,
) -> Result<T, Error> {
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
    #[cfg(doc)] text: &str,
    #[cfg(not(doc))] text: &Str<T, impl Proof<T>>,
) -> Result<Tagged<T>, Error> {
    parse::alone(T::SHAPE, text, || read(text, &Context::alone::<T>()))
}

pub(crate) fn read<T: StructuredOutput + DeserializeOwned>(
    text: &str,
    context: &Context<'_>,
) -> Result<Tagged<T>, Violations> {
    with_document(text, T::SHAPE, context, read_guided)
}

/// Finds the tags of `output` in `text`, and gives them to `read` as JSON, with whether that is wrapped.
pub(crate) fn with_document<T>(
    text: &str,
    output: Link,
    context: &Context<'_>,
    read: impl FnOnce(Json<'_>, bool, &Context<'_>) -> Result<T, Violations>,
) -> Result<Tagged<T>, Violations> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (document, wrapped, prose) = extract(text, output, is_wrapped(output), context)?;
    // Every value in a tag is text, so JSON in one is no repair to report.
    let own = context.for_tags();
    let value = read(document.root(), wrapped, &own)?;
    context.findings.swap(&own.findings);
    // With every field optional, a refusal would otherwise read as a value.
    if !wrapped
        && document.root().entries().next().is_none()
        && !Layout::of(&[output]).keys.is_empty()
    {
        let message = "must have at least one of its tags, empty if need be, but the text has none";
        return Err(Violations::one(String::new(), Rule::Required, message));
    }
    Ok(Tagged { value, prose })
}

/// Returns the output as JSON, whether it was in its wrapper, and the prose.
fn extract(
    text: &str,
    output: Link,
    wrapped: bool,
    context: &Context<'_>,
) -> Result<(Document, bool, String), Violations> {
    let tokens = paired(tokenize(text));
    let wrapper = Key { name: WRAPPER, aliases: &[], link: output, holds: Holds::Tag };
    let mut layout = Layout::of(&[output]);
    let is_result_a_field = layout.has_key(WRAPPER);
    layout.keys.extend(wrapped.then_some(&wrapper));
    let ends_in_a_tag = ends_in_a_tag(text, &layout);
    let mut builder = Builder::new(text, &tokens, output.shape().name, context.was_accepted);
    let mut elements = builder.root(layout);
    let count = elements.iter().filter(|element| element.flaw != Some(Flaw::Stranger)).count();
    let fields = elements.iter().filter(|element| element.is_spoken());
    let mut spans: Vec<_> = fields.map(|element| element.whole.clone()).collect();
    spans.extend(builder.thoughts.iter().cloned());
    spans.sort_by_key(|span| span.start);
    // Where a tag has no partner, that is the fault to report, and the prose's bounds are unknown.
    let is_unpaired = |it: &Element<'_>| matches!(it.flaw, Some(Flaw::Unclosed | Flaw::Unopened));
    if !context.was_accepted && !elements.iter().any(is_unpaired) {
        let comments = tokens.iter().filter(|token| token.role == Role::Comment);
        let mut skipped = std::mem::take(&mut builder.thoughts);
        skipped.extend(comments.map(|token| token.span.clone()));
        skipped.sort_by_key(|span| span.start);
        place(text, &mut elements, &skipped, output.shape().name);
    }

    let mut converter = Converter {
        text,
        out: Document::default(),
        faults: Validator::new(),
        was_accepted: context.was_accepted,
    };
    let is_wrapper = |element: &&Element<'_>| wrapped && same_name(element.name, WRAPPER);
    let wrappers: Vec<_> = elements.iter().filter(is_wrapper).collect();
    let is_in_wrapper = count > 0 && wrappers.len() == count;
    if is_in_wrapper {
        converter.under(Step::Key(WRAPPER), |converter| converter.field(&wrappers, &[output]));
    } else if !wrappers.is_empty() && !is_result_a_field {
        let message = "must hold the whole answer, but some of its tags are outside it";
        return Err(Violations::one(format!("/{WRAPPER}"), Rule::Unique, message));
    } else if wrapped && count == 0 {
        return Err(Violations::one(format!("/{WRAPPER}"), Rule::Required, "is required"));
    } else {
        converter.object(&elements, &[output]);
    }
    if ends_in_a_tag || builder.ends_in_a_thought {
        let place = if ends_in_a_tag { "a tag" } else { "a think block" };
        let message = format!("must be complete, but the text ends in {place}");
        return Err(Violations::one(String::new(), Rule::Syntax, message));
    }
    converter.faults.finish()?;
    Ok((converter.out, is_in_wrapper, prose(text, &spans)))
}

/// Notes each outermost element that is not where an answer stands. Thinking and comments are in
/// `skipped`.
fn place(text: &str, elements: &mut [Element<'_>], skipped: &[Range<usize>], output: &str) {
    let mut gaps = Vec::new();
    let mut runs: Vec<Vec<&mut Element<'_>>> = Vec::new();
    let mut end = 0;
    let mut is_quoted = false;
    for element in elements.iter_mut().filter(|element| element.is_spoken()) {
        let gap = placement::outside(text, end..element.whole.start.max(end), skipped);
        end = end.max(element.whole.end);
        let ends_a_quote = is_quoted && gap.matches('\n').count() > 1;
        match runs.last_mut() {
            Some(run) if gap.trim().is_empty() && !ends_a_quote => run.push(element),
            _ => {
                is_quoted = placement::is_in_a_block_quote(&gap);
                gaps.push(gap);
                runs.push(vec![element]);
            }
        }
    }
    gaps.push(placement::outside(text, end..text.len(), skipped));
    for (run, placement) in runs.into_iter().zip(placement::of(&gaps, output, Notation::Tags)) {
        for element in run.into_iter().filter(|element| element.placement == Placement::Answer) {
            element.placement = placement;
        }
    }
}

/// Whether the text stops partway through what can be the opening tag of a field.
fn ends_in_a_tag(text: &str, layout: &Layout<'_>) -> bool {
    let Some((_, rest)) = text.rsplit_once('<').filter(|(_, rest)| !rest.contains(['>', '\n']))
    else {
        return false;
    };
    let written = plain_name(rest);
    layout.keys.iter().flat_map(|key| key.names()).map(plain_name).any(|name| {
        name.starts_with(&written) || (written.starts_with(&name) && !rest.starts_with(' '))
    })
}

/// The text outside `spans`. A line with nothing else on it is left out.
fn prose(text: &str, spans: &[Range<usize>]) -> String {
    let mut prose = String::new();
    let mut from = 0;
    for span in spans {
        prose.push_str(&text[from..span.start]);
        from = span.end;
        let kept = prose.trim_end_matches([' ', '\t']).len();
        let rest = text[from..].trim_start_matches([' ', '\t', '\r']);
        if rest.starts_with('\n') && (kept == 0 || prose[..kept].ends_with('\n')) {
            // A line between two blank lines takes one of them with it, or the gap would double.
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
