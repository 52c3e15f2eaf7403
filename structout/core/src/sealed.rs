//! Keeps other crates from implementing the traits whose hidden items may change.

pub trait Sealed {}
