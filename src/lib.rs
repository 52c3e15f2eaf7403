//! Compiles and runs every code sample in `docs/`.

#[cfg(doctest)]
#[doc = include_str!("../docs/requests.md")]
mod requests {}
