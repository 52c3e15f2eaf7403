//! Compiles `job` and `eval` outside the library, where `crate::` reaches only its public API. So a user
//! could have written them.

#[path = "../../structout/src/eval/mod.rs"]
pub mod eval;
#[path = "../../structout/src/job/mod.rs"]
pub mod job;

use structout::{
    Client, Error, ErrorKind, Quote, Reply, Request, Responder, StructuredOutput, Usage,
    Violations, api, batch, client, mode, stored, tools, tree,
};
