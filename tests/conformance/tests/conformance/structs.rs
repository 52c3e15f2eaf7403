//! Structs, and serde's attributes on them.

use serde::{Deserialize, Deserializer, Serializer};
use structout_conformance::{case, elsewhere::Address};

types! { struct Verdict { reasoning: String, label: bool, confidence: f64 } }
case!(properties_keep_their_declared_order: Verdict,
    has(r#"{"reasoning":{"type":"string"},"label":{"type":"boolean"},"confidence":{"type":"number"}}"#));

types! { struct Empty {} }
case!(no_fields: Empty, writes([Empty {}]));

types! {
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Renamed { unit_price: f64, #[serde(rename = "größe \\ 1")] size: bool, #[serde(alias = "old")] r#type: String }
}
case!(renames_are_used_and_aliases_are_not: Renamed, has(r#""required":["unitPrice","größe \\ 1","type"]"#));

types! { struct Partly { #[serde(skip)] _cache: Vec<std::time::Instant>, #[serde(default)] tags: Vec<String> } }
case!(skipped_fields_are_absent_and_defaults_are_told: Partly, has(r#""required":["tags"]"#));

types! {
    struct Marker;
    struct Metres(f64);
    #[serde(transparent)]
    struct Name { text: String }
    struct Wrappers { marker: Marker, length: Metres, name: Option<Name> }
}
case!(newtypes_are_what_they_hold: Wrappers, has(r#""marker":{"type":"null"},"length":{"type":"number"}"#),
    writes([Wrappers { marker: Marker, length: Metres(1.5), name: Some(Name { text: "a".into() }) }]));

types! { struct Outer(Verdict); }
case!(a_newtype_of_a_struct_is_not_wrapped: Outer);

mod billing {
    types! { pub struct Account { pub address: super::Address, pub open: bool } }
}
use billing::Account as Renaming;
type Accounts = Vec<Renaming>;
types! { struct Customer { accounts: Accounts, home: Address } }
case!(types_nest_across_modules_and_crates: Customer, has("Where the post goes."));

types! {
    #[derive(Clone)]
    #[serde(from = "Vec<bool>", into = "Vec<bool>")]
    struct Bits { bits: std::collections::VecDeque<bool> }
    #[derive(Clone)]
    #[serde(try_from = "Digit", into = "Digit")]
    struct Checked(char);
    struct Digit(#[structout(range(max = 9))] u8);
    struct Converted { bits: Bits, digit: Checked }
}

impl From<Vec<bool>> for Bits {
    fn from(bits: Vec<bool>) -> Self {
        Self { bits: bits.into() }
    }
}

impl From<Bits> for Vec<bool> {
    fn from(value: Bits) -> Self {
        value.bits.into()
    }
}

impl TryFrom<Digit> for Checked {
    type Error = &'static str;

    fn try_from(digit: Digit) -> Result<Self, Self::Error> {
        char::from_digit(digit.0.into(), 10).map(Self).ok_or("not a digit")
    }
}

impl From<Checked> for Digit {
    fn from(value: Checked) -> Self {
        Self(value.0 as u8 - b'0')
    }
}

case!(conversions_show_the_type_that_serde_reads: Converted, has(r#""bits":{"type":"array""#), has_in(("OpenAi", r#""maximum":9"#)));

fn read_seconds<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<std::time::Duration, D::Error> {
    u64::deserialize(deserializer).map(std::time::Duration::from_secs)
}

fn write_seconds<S: Serializer>(
    value: &std::time::Duration,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(value.as_secs())
}

types! {
    struct Timeout {
        #[serde(deserialize_with = "read_seconds", serialize_with = "write_seconds")]
        #[structout(wire = u64, range(max = 60))]
        after: std::time::Duration,
    }
}
case!(wire_describes_a_field_with_its_own_reader: Timeout, has_in(("Gemini", r#"{"type":"integer","minimum":0,"maximum":60}"#)));

types! {
    #[serde(transparent)]
    struct Cached { #[serde(skip)] _hits: u8, value: bool }
    #[derive(Default)]
    #[serde(default)]
    struct Settings { cached: Option<Cached>, nothing: Option<()> }
}
case!(transparent_passes_over_skipped_fields: Settings, has(r#""cached":{"anyOf":[{"type":"boolean"},"#));

types! { struct Split { #[serde(rename(serialize = "out", deserialize = "in"))] field: bool } }

#[test]
fn the_name_that_serde_reads_is_the_one_shown() {
    for written in structout_conformance::schemas!(Split) {
        assert!(written.text.contains(r#""required":["in"]"#), "{}", written.text);
    }
}
