//! The parser, the decoder and the clients' streams.

mod clients;
mod decoder;
pub mod events;
mod forms;
mod hidden;
mod own_code;
mod parser;
mod patches;
mod properties;
mod turns;
