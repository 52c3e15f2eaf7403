use serde::Deserialize;
use structout::StructuredOutput;

#[derive(Deserialize, StructuredOutput)]
struct Hidden {
    #[serde(deserialize_with = "u8::deserialize")]
    level: u8,
}

#[derive(Deserialize, StructuredOutput)]
enum HiddenVariant {
    #[serde(deserialize_with = "u8::deserialize")]
    Level(u8),
}

struct Seconds {
    value: u64,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(remote = "Seconds")]
struct Remote {
    value: u64,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(field_identifier)]
enum Identifier {
    Name,
}

#[derive(Deserialize, StructuredOutput)]
#[repr(C, packed)]
struct Packed {
    value: u32,
}

#[derive(Deserialize, StructuredOutput)]
#[serde(tag = "kind")]
struct TaggedStruct {
    value: u32,
}

#[derive(Deserialize, StructuredOutput)]
enum Empty {}

#[derive(Deserialize, StructuredOutput)]
struct SkippedNewtype(#[serde(skip)] u8);

#[derive(Deserialize, StructuredOutput)]
#[serde(from = "u8")]
struct Converted {
    #[structout(range(max = 5))]
    value: u32,
}

impl From<u8> for Converted {
    fn from(value: u8) -> Self {
        Self { value: value.into() }
    }
}

#[derive(StructuredOutput)]
struct SameName {
    name: String,
    #[serde(alias = "name")]
    title: String,
}

#[derive(Deserialize, StructuredOutput)]
struct SerdeMistake {
    #[serde(renam = "b")]
    a: u8,
}

#[derive(StructuredOutput)]
union Union {
    a: u8,
}

#[derive(StructuredOutput)]
#[derive(Deserialize_repr)]
enum Numbered {
    High,
}

use serde::Deserialize as Deserialize_repr;

#[derive(StructuredOutput)]
enum Small {
    #[serde(rename = "é")]
    Acute,
}

#[derive(StructuredOutput)]
enum Capital {
    #[serde(rename = "É")]
    Acute,
}

#[derive(StructuredOutput)]
#[serde(untagged)]
enum Letter {
    Small(Small),
    Capital(Capital),
}

#[derive(StructuredOutput)]
#[serde(untagged)]
#[structout(providers(openai))]
enum Doubling {
    Leaf(bool),
    Count { left: Box<Doubling>, by: u8 },
    Named { left: Box<Doubling>, by: String },
}

fn main() {}
