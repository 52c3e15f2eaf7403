//! Compiles `job`, `eval` and `extract` outside the library, where `crate::` reaches only its public API. So a user
//! could have written them.

#[path = "../../structout/src/eval/mod.rs"]
pub mod eval;
#[path = "../../structout/src/extract/mod.rs"]
pub mod extract;
#[path = "../../structout/src/job/mod.rs"]
pub mod job;

use structout::{
    Client, Confidence, Error, ErrorKind, Quote, Reply, Request, Responder, StructuredOutput,
    Usage, Violations, api, batch, client, excerpt, mode, stored, tools, tree,
};
