//! The derive macros of `structout`. Use them through that crate.
