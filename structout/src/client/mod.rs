//! The only layer that does I/O or knows a clock.

pub mod blocking;
