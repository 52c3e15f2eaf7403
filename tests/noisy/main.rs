//! Writes random values as untidy tags and JSON, and reads them back. Every case has a seed.

mod ambiguous;
mod dice;
mod json;
mod properties;
mod tags;
mod values;
