//! Makes a `&'static str` of a schema whose length depends on a generic type.

use std::marker::PhantomData;

use super::check;
use super::survey::Survey;
use super::template::Template;
use super::totals::{Measure, Totals};
use super::write::{LARGEST, write};
use crate::StructuredOutput;
use crate::schema::provider::Provider;
use crate::shape::Link;
use crate::text::Text;

/// What a schema is written for: an output, or the parameters of one tool.
pub trait Subject {
    const LINK: Link;
    /// Whether the subject must be checked before its schema is written, as no derive may have seen
    /// it whole.
    const IS_UNCHECKED: bool;
    const IS_TOOL: bool = false;
    /// Whether the schema is for [`schema`](super::schema), and not for a request.
    const IS_CONSTANT: bool = false;
}

pub struct Output<T: ?Sized>(PhantomData<T>);

impl<T: StructuredOutput + ?Sized> Subject for Output<T> {
    const LINK: Link = T::SHAPE;
    const IS_UNCHECKED: bool = true;
}

struct Constant<T: ?Sized>(PhantomData<T>);

impl<T: StructuredOutput + ?Sized> Subject for Constant<T> {
    const LINK: Link = T::SHAPE;
    const IS_UNCHECKED: bool = true;
    const IS_CONSTANT: bool = true;
}

/// The schema for use outside a request, which has no holes for defaults. For most types it equals
/// a request's schema, and is then not written a second time.
pub(super) const fn constant<T: StructuredOutput + ?Sized, P: Provider>() -> Template {
    const fn of<S: Subject, P: Provider>() -> Template {
        Written::<S, P>::TEMPLATE
    }
    if Surveyed::<Output<T>>::TOTALS.get(Measure::Absences) == 0 {
        of::<Output<T>, P>()
    } else {
        of::<Constant<T>, P>()
    }
}

/// A constant may only run for so long, so each pass over a type is a constant of its own.
struct Surveyed<S>(PhantomData<S>);

impl<S: Subject> Surveyed<S> {
    const SURVEY: &Survey = &Survey::of(S::LINK);
    const SHARING: &Survey = &Self::SURVEY.sharing_descriptions(S::LINK);
    const TOTALS: &Totals = &{ Self::SURVEY.totals };
}

/// The size of a draft's buffer. The compiler keeps every draft in memory, so a longer schema is
/// only measured there and then written again.
const LONGEST_DRAFT: usize = 64 << 10;

pub struct Written<S, P>(PhantomData<(S, P)>);

impl<S: Subject, P: Provider> Written<S, P> {
    pub const TEMPLATE: Template = Template {
        name: S::LINK.shape().schema_name,
        link: S::LINK,
        json: fitting::<S, P>(Self::LEN),
        totals: Surveyed::<S>::TOTALS,
        dialect: P::DIALECT,
        is_refused: false,
    };

    /// The draft has the schema's length, and all of its text if that fits in `LONGEST_DRAFT`.
    const DRAFT: &Text = {
        let () = Self::CHECKED;
        &written::<S, P, LONGEST_DRAFT>()
    };

    const LEN: usize = {
        let len = Self::DRAFT.len();
        assert!(
            len <= LARGEST,
            "this schema is larger than 768 KiB, the most that structout writes\nhelp: shorten its descriptions, or split the output into smaller types"
        );
        len
    };

    const CHECKED: () = if S::IS_UNCHECKED {
        check::output(S::LINK, P::DIALECT);
    };
}

/// An array's length cannot depend on a type, so the schema is drafted and then copied into the
/// smallest of these sizes that holds it. Only the constant of that size is ever evaluated.
const fn fitting<S: Subject, P: Provider>(len: usize) -> &'static str {
    macro_rules! first_that_fits {
        ($($bits:literal)*) => {$(
            if len <= 2 << $bits {
                return stored::<S, P, { 2 << $bits }>();
            }
            if len <= 3 << $bits {
                return stored::<S, P, { 3 << $bits }>();
            }
        )*};
    }
    first_that_fits!(6 7 8 9 10 11 12 13 14 15 16 17 18);
    unreachable!()
}

const fn stored<S: Subject, P: Provider, const N: usize>() -> &'static str {
    const { Text::as_str(const { &copied::<S, P, N>() }) }
}

const fn copied<S: Subject, P: Provider, const N: usize>() -> Text<[u8; N]> {
    if Written::<S, P>::LEN > LONGEST_DRAFT {
        return written::<S, P, N>();
    }
    let mut text = Text::new();
    Text::push(&mut text, Written::<S, P>::DRAFT.as_str());
    text
}

const fn written<S: Subject, P: Provider, const N: usize>() -> Text<[u8; N]> {
    let mut text = Text::new();
    let shares = P::DIALECT.shares_descriptions;
    let survey = if shares { Surveyed::<S>::SHARING } else { Surveyed::<S>::SURVEY };
    write(S::LINK, S::IS_TOOL, S::IS_CONSTANT, P::DIALECT, survey, &mut text);
    text
}
