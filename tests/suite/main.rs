//! Every test that uses the library from outside, in one binary.

mod accepted;
mod api;
mod batch;
mod choices;
mod client;
mod hygiene;
mod limits;
mod parse;
mod schema;
mod stream;
mod support;
mod tools;
mod validate;
