use std::ops::Range;

/// Where a claim was found. The fields are those of [`Quote`](super::Quote).
#[derive(Clone)]
pub(crate) struct Occurrence {
    pub(crate) range: Range<usize>,
    pub(crate) is_ambiguous: bool,
}

/// How much of a word or a number a quote must hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    WholeWords,
    /// A quote that is not found as whole words may begin or end inside one, as version 0.1 allowed.
    /// Its place is then ambiguous. One that differs from the source in its spaces or hyphens, as that
    /// version allowed in more places, has no place and is no fault.
    AnyPart,
}
