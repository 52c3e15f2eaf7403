//! What the library costs a crate that depends on it, before anything runs.

pub mod paired;
mod programs;
pub mod tree;
pub mod used_schema;
mod user_crate;
