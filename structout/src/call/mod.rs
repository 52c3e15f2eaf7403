//! From a conversation to a value, with no I/O and no Rust type.

mod again;
mod checking;
mod decode;
mod enforcement;
#[cfg(any(feature = "blocking", feature = "client"))]
pub(crate) mod machine;
mod query;
mod receiver;
mod reply;
pub(crate) mod stream_decoder;
mod transcript;
mod written_call;

pub(crate) use self::checking::Checking;
pub(crate) use self::decode::{Decode, decode};
pub(crate) use self::query::Query;
pub(crate) use self::receiver::Receiver;
pub use self::reply::{Reply, Responder};

type Response = http::Response<Vec<u8>>;
