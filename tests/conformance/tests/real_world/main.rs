//! Run-time schemas that other people wrote. The stages `real-schemas` and `libraries` run these.

mod benchmark;
mod libraries;
mod target;
