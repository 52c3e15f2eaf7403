//! The trait of a type that can be filled in, and the macros that implement it.

use std::sync::Arc;

use structout_core::shape::Showing;

use super::ended::{Ended, Written};
use super::view::View;
use crate::StructuredOutput;
use crate::read::table::Guard;

/// As much of a `T` as has arrived.
///
/// | `T` | `Partial<T>` |
/// |---|---|
/// | A struct or a tuple | The same fields, each an `Option` that is `None` until it arrives |
/// | An enum | The same variants, with such fields. An enum of unit variants is its own partial. |
/// | A string | A `String` that grows, and is always a prefix of the final one |
/// | A number, or a parsed type such as a date | Itself, once complete |
/// | A list or a set | A `Vec` of partials, of which only the last can be unfinished |
/// | A map | A `Vec` of `(key, value)` partials |
/// | `Option<T>`, `Box<T>` | `Option<Partial<T>>`, `Box<Partial<T>>` |
/// | A newtype, or a converted value | The partial of what it is in JSON, once complete |
/// | A type that does not derive `Streamable` | A [`Whole`](crate::stream::Whole), once complete |
///
/// The derive's partials can be cloned, printed and serialized, whatever their types derive, and
/// never show more than their types do. So a struct that has a `Serialize` or a `Debug` is shown by
/// that, once it is whole. If both are derived, say `#[structout(show_partial)]` on the type. It is
/// then shown as it arrives, as serde's attributes tell it to.
///
/// ```
/// use structout::{Partial, Streamable, StructuredOutput, stream::Parser};
///
/// #[derive(StructuredOutput, Streamable)]
/// struct Book { title: String, year: u16 }
///
/// let mut parser = Parser::<Book>::new();
/// parser.push(br#"{"title":"Dune","year":19"#)?;
///
/// let book: &Partial<Book> = parser.partial();
/// assert_eq!((book.title.as_deref(), book.year), (Some("Dune"), None));
/// assert_eq!(serde_json::to_string(book)?, r#"{"title":"Dune"}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
#[doc = include_str!("docs/partial.md")]
pub type Partial<T> = <T as Streamable>::Partial;

/// A type that [`Parser`](crate::stream::Parser) can fill in as it arrives.
///
/// Derive it on the output, and on each type in it that is to fill in too. For a type that implements
/// [`StructuredOutput`] by hand, see [`streamable_like!`](crate::streamable_like).
///
/// ```
/// use structout::{Streamable, StructuredOutput, stream::Parser};
///
/// #[derive(StructuredOutput, Streamable)]
/// struct Recipe { steps: Vec<Step> }
///
/// #[derive(StructuredOutput, Streamable)]
/// struct Step { text: String }
///
/// let mut parser = Parser::<Recipe>::new();
/// parser.push(br#"{"steps":[{"text":"Boil."},{"text":"Sti"#)?;
/// let steps = parser.partial().steps.as_ref().unwrap();
/// assert_eq!(steps[1].text.as_deref(), Some("Sti"));
/// # Ok::<(), structout::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be streamed",
    note = "if the type is yours, add #[derive(structout::Streamable)] to it"
)]
pub trait Streamable: StructuredOutput + Sized {
    /// See [`Partial`].
    type Partial;

    /// What [`Parser::partial`](crate::stream::Parser::partial) gives: the partial where there is an empty
    /// one to start from, and otherwise an `Option` of it.
    type Root;

    /// The empty partial, if `Root` is one.
    #[doc(hidden)]
    fn blank() -> Option<Self::Partial>;

    #[doc(hidden)]
    fn root(slot: &Option<Self::Partial>) -> &Self::Root;

    /// The partial that an edit begins, if it fits the type.
    #[doc(hidden)]
    fn start(edit: Edit<'_>) -> Option<Self::Partial>;

    #[doc(hidden)]
    fn update(partial: &mut Self::Partial, path: &[usize], edit: Edit<'_>);

    #[doc(hidden)]
    fn duplicate(partial: &Self::Partial) -> Self::Partial;

    #[doc(hidden)]
    fn view(partial: &Self::Partial) -> View<'_>;
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Edit<'a> {
    /// Begins an empty string, list or object.
    Open,
    /// Begins the variant at this index.
    Variant(usize),
    /// Is a whole value, as JSON.
    Scalar(&'a str),
    Append(&'a str),
    /// Is the `Some(None)` of an `Option<Option<T>>`.
    Cleared,
    /// The value is whole. The function gives it as it was written.
    End(&'a dyn Fn() -> Written),
}

impl Edit<'_> {
    #[inline]
    pub(super) fn begins_at(self, path: &[usize]) -> bool {
        path.is_empty() && !matches!(self, Self::Append(_))
    }
}

/// Makes an edit at `path` below a value that may not have begun.
#[inline]
pub fn edit<T: Streamable>(slot: &mut Option<T::Partial>, path: &[usize], edit: Edit<'_>) {
    if let Some(partial) = edit.begins_at(path).then(|| T::start(edit)).flatten() {
        *slot = Some(partial);
    } else if let Some(partial) = slot {
        T::update(partial, path, edit);
    }
}

/// Keeps the text of the struct `T`, if `edit` ends it.
#[inline]
pub fn end<T: StructuredOutput>(ended: &mut Ended, edit: Edit<'_>) {
    if let Edit::End(written) = edit
        && (T::SHAPE.shape().showing.is_some_and(Showing::may_hide) || Guard::of(T::SHAPE).conceals)
    {
        // An item that does not fit its list ends too, and is not the one before it.
        ended.0.get_or_insert_with(|| Arc::new(written()));
    }
}

/// Clones a field of a partial.
pub fn duplicate<T: Streamable>(slot: &Option<T::Partial>) -> Option<T::Partial> {
    slot.as_ref().map(T::duplicate)
}

/// Shows a field of a partial.
pub fn view<T: Streamable>(slot: &Option<T::Partial>) -> Option<View<'_>> {
    slot.as_ref().map(T::view)
}

/// `Clone`, `Debug` and `Serialize` for the partial of `$whole`.
#[doc(hidden)]
#[macro_export]
macro_rules! __partial_traits {
    ([$($generics:tt)*] $partial:ty, $whole:ty, [$($bounds:tt)*]) => {
        #[automatically_derived]
        impl $($generics)* ::core::clone::Clone for $partial $($bounds)* {
            fn clone(&self) -> Self {
                <$whole as $crate::Streamable>::duplicate(self)
            }
        }

        #[automatically_derived]
        impl $($generics)* ::core::fmt::Debug for $partial $($bounds)* {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&<$whole as $crate::Streamable>::view(self), f)
            }
        }

        #[automatically_derived]
        impl $($generics)* $crate::__private::Serialize for $partial $($bounds)* {
            fn serialize<__S: $crate::__private::Serializer>(&self, serializer: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                $crate::__private::Serialize::serialize(&<$whole as $crate::Streamable>::view(self), serializer)
            }
        }
    };
}

/// The items of [`Streamable`] for a type whose root starts as `None`, or as `blank`.
#[doc(hidden)]
#[macro_export]
macro_rules! __root {
    () => {
        type Root = ::core::option::Option<Self::Partial>;

        fn blank() -> ::core::option::Option<Self::Partial> {
            ::core::option::Option::None
        }

        fn root(slot: &::core::option::Option<Self::Partial>) -> &Self::Root {
            slot
        }
    };
    (blank) => {
        type Root = Self::Partial;

        fn blank() -> ::core::option::Option<Self::Partial> {
            <Self as $crate::Streamable>::start($crate::__private::Edit::Open)
        }

        fn root(slot: &::core::option::Option<Self::Partial>) -> &Self::Root {
            slot.as_ref().expect("it starts blank, and is never emptied")
        }
    };
}

/// The items of [`Streamable`](crate::Streamable) for a type that streams as another does.
///
/// ```
/// # use structout::manual::{Inspector, Link, Rules, Shape};
/// # struct Sku(String);
/// # impl structout::StructuredOutput for Sku {
/// #     const SHAPE: Link = Link::new(&Shape::like::<String>("Sku"));
/// #     fn inspect<I: Inspector>(&self, rules: &Rules, inspector: &mut I) { self.0.inspect(rules, inspector) }
/// # }
/// impl structout::Streamable for Sku {
///     // The type that was given to `Shape::like`.
///     structout::streamable_like!(String);
/// }
/// ```
#[macro_export]
macro_rules! streamable_like {
    (@plain $like:ty) => {
        $crate::streamable_like!(@view $like, |view| view);
    };
    (@view $like:ty, |$view:ident| $shown:expr) => {
        type Partial = <$like as $crate::Streamable>::Partial;
        type Root = <$like as $crate::Streamable>::Root;

        fn blank() -> ::core::option::Option<Self::Partial> {
            <$like as $crate::Streamable>::blank()
        }

        fn root(slot: &::core::option::Option<Self::Partial>) -> &Self::Root {
            <$like as $crate::Streamable>::root(slot)
        }

        #[inline]
        fn start(edit: $crate::__private::Edit<'_>) -> ::core::option::Option<Self::Partial> {
            <$like as $crate::Streamable>::start(edit)
        }

        #[inline]
        fn update(
            partial: &mut Self::Partial,
            path: &[::core::primitive::usize],
            edit: $crate::__private::Edit<'_>,
        ) {
            <$like as $crate::Streamable>::update(partial, path, edit);
        }

        fn duplicate(partial: &Self::Partial) -> Self::Partial {
            <$like as $crate::Streamable>::duplicate(partial)
        }

        fn view(partial: &Self::Partial) -> $crate::__private::View<'_> {
            let $view = <$like as $crate::Streamable>::view(partial);
            $shown
        }
    };
    ($like:ty) => {
        $crate::streamable_like!(@view $like, |view| {
            use $crate::__private::{Maybe, Otherwise as _, Showing};
            view.guarded(Showing::new(true, Maybe::<Self>::RESERIALIZE, true, Maybe::<Self>::REDEBUG))
        });
    };
}
