//! The manual: a tutorial, and a short guide for each task. Start with the [`tutorial`].

macro_rules! guides {
    ($($page:ident)*) => {
        guides!(@each [$($page)*] $($page)*);
    };
    (@each $all:tt $($page:ident)*) => {
        $(guides!(@one $page $all);)*
    };
    // A page defines its links for a Git host, and an earlier definition takes the place of that.
    (@one $page:ident [$($other:ident)*]) => {
        $(#[doc = concat!("[", stringify!($other), "]: crate::guides::", stringify!($other))])*
        #[doc = ""]
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        pub mod $page {}
    };
}

guides! {
    tutorial types migrating dynamic providers requests clients hosts interop streaming
    tools testing checks documents evaluation confidence jobs performance
}
