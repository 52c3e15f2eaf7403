//! What the clients share: their [`Options`], and the record of each [`Attempt`].
//!
//! This is the only layer that does I/O or knows a clock. Both clients are thin loops around one
//! state machine that does neither.
//!
#![doc = include_str!("docs/shared.md")]

#[cfg(feature = "client")]
pub(crate) mod asynchronous;
mod backoff;
#[cfg(feature = "blocking")]
#[doc(hidden)]
pub mod blocking;
pub(crate) mod broken;
mod builder;
pub(crate) mod network;
mod progress;
mod secrets;
#[doc(hidden)]
pub mod testing;

#[cfg(feature = "client")]
pub use self::asynchronous::handling::call_sendable;
#[cfg(feature = "client")]
pub use self::asynchronous::stream::Stream;
#[cfg(feature = "client")]
pub use self::asynchronous::transport::{Body, Reqwest, Transport};
pub use self::backoff::Backoff;
pub use self::secrets::Secrets;
pub use crate::call::machine::{Attempt, Options};
