//! The type cases, and the tests of what judges them.

/// Gives each type the derives that a case needs.
macro_rules! types {
    ($($item:item)*) => {
        $(#[derive(Debug, serde::Deserialize, serde::Serialize, structout::StructuredOutput)] $item)*
    };
}

mod checker;
mod collections;
mod descriptions;
mod enums;
mod examples;
mod flatten;
mod foreign;
mod generics;
mod helper;
mod limits;
mod recorded;
mod recursion;
mod reshape;
mod roots;
mod rule_table;
mod rules;
mod scalars;
mod sharing;
mod structs;
mod tools;
mod validators;
