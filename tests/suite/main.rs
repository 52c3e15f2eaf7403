//! Every test that uses the library from outside, in one binary.

mod api;
mod blocking;
mod parse;
mod schema;
mod support;
mod validate;
