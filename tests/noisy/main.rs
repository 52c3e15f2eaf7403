//! Writes random values as untidy tags and JSON, and reads them back. Every case has a seed.

mod ambiguous;
mod dice;
mod exact;
mod examples;
mod json;
mod loose;
mod paths;
mod properties;
mod stand_ins;
mod tags;
mod values;
