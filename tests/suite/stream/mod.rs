//! The parser, the decoder and the clients' streams.

mod parser;
