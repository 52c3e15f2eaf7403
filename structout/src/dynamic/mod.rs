//! Schemas and tools that are known only at run time.
//!
//! A `source` is split into `cases`, and `import` makes a shape of their `layout`, `rules` and
//! `words`. From there the checks, the writer and the readers are those of a derived type. Each
//! provider has a `form`, and the original schema has the last word on a value.

mod cases;
mod contradictions;
mod faults;
mod findings;
mod form;
mod formats;
mod import;
mod layout;
mod lookalikes;
mod mcp;
mod messages;
mod names;
mod normalize;
mod original;
mod repairs;
mod repeats;
mod rules;
mod schema;
mod source;
mod stack;
mod tool;
#[cfg(feature = "tree")]
mod tree;
mod wanted;
mod words;

pub use self::mcp::{McpTools, SkippedTool};
pub use self::schema::DynamicSchema;
pub use self::tool::DynamicTool;
pub(crate) use self::wanted::Wanted;
