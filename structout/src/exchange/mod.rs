//! From a conversation to a value, with no I/O and no Rust type.

mod again;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) mod call;
mod checking;
mod decode;
mod enforcement;
mod query;
mod receiver;
mod reply;
mod transcript;
mod written_call;

pub(crate) use self::checking::Checking;
pub(crate) use self::decode::{Decode, decode};
pub(crate) use self::query::Query;
pub(crate) use self::receiver::Receiver;
pub use self::reply::{Reply, Responder};

type Response = http::Response<Vec<u8>>;
