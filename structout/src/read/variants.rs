//! Which variant a written name means.

use std::iter;

use structout_core::shape::Variant;
use structout_core::text::names::{self, Likeness, Match};

/// The position of the tagged variant that `name` names.
pub(super) fn find<'v>(
    variants: impl IntoIterator<Item = &'v Variant, IntoIter: Clone>,
    name: &str,
    loosest: Likeness,
) -> Match<usize> {
    let tagged = variants.into_iter().enumerate().filter(|(_, variant)| !variant.untagged);
    let known = tagged.flat_map(|(index, variant)| {
        iter::once(&variant.name).chain(variant.aliases).map(move |name| (*name, index))
    });
    names::find(known, name, loosest)
}

/// Whether `written` is exactly the variant's name or one of its aliases.
#[inline]
pub(super) fn is_spelled(variant: &Variant, written: &str) -> bool {
    written == variant.name || variant.aliases.contains(&written)
}

/// The variant that `name` means: the one with that spelling, or else in another letter case, or
/// else the `#[serde(other)]` variant.
pub(super) fn named(variants: &[Variant], name: &str) -> Option<usize> {
    find(variants, name, Likeness::Case).one().or_else(|| {
        let other = variants.iter().position(|variant| variant.other)?;
        // Only a name that is really unknown means `other`. A blank, markup, or a known name with
        // quotes or a remark around it is an error instead.
        let is_known = |name| !matches!(find(variants, name, Likeness::Spacing), Match::None);
        let before_a_remark = name.split(['(', ',', ':', '\n']).next().unwrap_or(name);
        let is_unknown = name.contains(char::is_alphanumeric)
            && !["</", "&quot;"].iter().any(|markup| name.contains(markup))
            && !is_known(name)
            && !is_known(before_a_remark);
        is_unknown.then_some(other)
    })
}
