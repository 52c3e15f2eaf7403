//! What is known of each provider, with no I/O.
//!
//! A [`protocol`] is a format of request and response bodies. A [`host`] serves one of them, and an
//! [`endpoint`] is a host's address and credentials as a user has set them.

pub(crate) mod endpoint;
pub(crate) mod host;
pub(crate) mod protocol;
