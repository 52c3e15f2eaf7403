//! From a request to a reply, with no I/O.
//!
//! A [`Query`] is a request with no Rust type, addressed to one host, and encodes itself. A
//! [`Receiver`] gathers the response, and [`decode`] says what follows from it. The `machine` repeats
//! those steps for the clients until there is a value or a last error.

mod asking;
mod checking;
pub(crate) mod decode;
mod enforcement;
mod failure;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) mod machine;
mod mend;
mod query;
mod reader;
mod receiver;
mod reply;
pub(crate) mod stream_decoder;
#[cfg(feature = "confidence")]
mod sureness;
mod transcript;
mod written_call;

pub(crate) use self::checking::Checking;
pub(crate) use self::failure::Failure;
pub(crate) use self::query::Query;
pub(crate) use self::reader::{Decode, Reader};
pub(crate) use self::receiver::Receiver;
pub use self::reply::{Reply, Responder};

pub(crate) type Response = http::Response<Vec<u8>>;
