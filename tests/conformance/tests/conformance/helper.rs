//! A case fails when a schema and its type disagree.

use structout_conformance::{Case, schemas};

types! {
    struct Small { n: u8 }
    struct Wide { n: u16 }
    struct Capped { #[structout(range(max = 9))] n: u8 }
    struct Larger { n: u8, extra: bool }
    #[serde(untagged)]
    enum Either { Flag(bool), Text(String) }
}

#[test]
#[should_panic(expected = "parse refuses")]
fn a_schema_that_is_too_wide() {
    Case::<Small>::new("", "", schemas!(Wide)).prove();
}

#[test]
#[should_panic(expected = "must be at most 9")]
fn a_rule_that_the_model_is_not_told() {
    Case::<Capped>::new("", "", schemas!(Small)).prove();
}

#[test]
#[should_panic(expected = "does not fit")]
fn a_schema_that_is_too_narrow() {
    Case::<Small>::new("", "", schemas!(Capped)).writes([Small { n: 10 }]).prove();
}

#[test]
#[should_panic(expected = "came back as")]
fn a_property_that_is_dropped() {
    Case::<Small>::new("", "", schemas!(Larger)).prove();
}

#[test]
#[should_panic(expected = "but was read as")]
fn a_branch_that_is_read_as_another_variant() {
    Case::<Either>::new("", "", schemas!(Either)).wrapped().variants(["Text", "Flag"]).prove();
}
