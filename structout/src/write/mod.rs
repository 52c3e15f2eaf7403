//! Writes what a prompt shows: a type in `typescript`, and a few-shot example as a model is to write it.
//!
//! What serde gives is kept as `data`. The `fitter` follows the branches of the type's schema to
//! make an `answer` of it, which is written as `json` or as `tags`. An `example` keeps a text only
//! if the readers give the value back from it.

mod answer;
mod data;
mod example;
mod fitter;
mod json;
mod tags;
pub(crate) mod typescript;

pub(crate) use self::example::{Example, Examples, Notation};
