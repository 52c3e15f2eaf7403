//! Compiles and runs every code sample in `docs/`.
