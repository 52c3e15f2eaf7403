//! Proves schemas against serde, two other implementations of JSON Schema, and providers' rules.
//!
//! [`case!`] is the way in. After a change to a schema, `INSTA_UPDATE=always` rewrites the snapshots.

mod case;
pub mod checker;
pub mod dialects;
pub mod elsewhere;
mod generate;
mod oracles;
mod round_trip;
mod sentences;
mod snapshot;

pub use case::Case;
pub use generate::Generator;
pub use sentences::restore_keywords;
