//! Getting a type's schema.

use schemars::{JsonSchema, schema_for};
use structout::Targets;
use structout::provider::OpenAi;

use crate::harness::{Contender, compare};
use crate::invoice::{Invoice, Ledger};

pub fn run() {
    case::<Invoice>("12 fields");
    case::<Ledger>("130 fields");
}

fn case<T: JsonSchema + Targets<OpenAi>>(name: &str) {
    compare(
        name,
        vec![
            Contender::new("schemars", || schema_for!(T)),
            Contender::new("structout", structout::schema::<T, OpenAi>),
        ],
    );
}
