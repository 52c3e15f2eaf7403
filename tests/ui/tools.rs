use serde::Deserialize;
use structout::{StructuredOutput, Tools};

#[derive(Deserialize, Tools)]
enum Names {
    /// No provider takes a space.
    #[structout(name = "find account")]
    Spaced,
    /// Nor one that comes from serde.
    #[serde(rename = "close account")]
    Renamed,
    /// Gemini wants a letter first.
    #[structout(name = "2fa")]
    Digit,
    /// Only Gemini takes a dot.
    #[structout(name = "account.open")]
    Dotted,
    /// OpenAI takes 64 characters.
    #[structout(name = "a2345678901234567890123456789012345678901234567890123456789012345")]
    Long,
    /// A name cannot be empty.
    #[structout(name = "")]
    Empty,
}

#[derive(Deserialize, Tools)]
enum Repeated {
    /// The first.
    FindAccount,
    /// The second.
    #[structout(name = "find_account")]
    Lookup,
}

#[derive(Deserialize, Tools)]
enum Undescribed {
    Bare,
    ///
    Blank,
    #[structout(description = "\n")]
    Newline,
}

#[derive(Deserialize, Tools)]
struct NotAnEnum {
    email: String,
}

#[derive(Deserialize, Tools)]
enum Generic<T> {
    /// Find it.
    Find { key: T },
}

#[derive(Deserialize, Tools)]
#[serde(untagged)]
enum Untagged {
    /// Find it.
    Find { key: String },
    /// Close it.
    Close { id: u8 },
}

#[derive(Deserialize, Tools)]
enum PartlyUntagged {
    /// Find it.
    Find { key: String },
    /// Close it.
    #[serde(untagged)]
    Close { id: u8 },
}

#[derive(Deserialize, StructuredOutput)]
enum Key {
    Email(String),
    Id(u8),
}

#[derive(Deserialize, Tools)]
enum Parameters {
    /// A tuple.
    Move(u8, u8),
    /// A string.
    Search(String),
    /// An enum.
    Find(Key),
}

#[derive(Deserialize, Tools)]
enum Nothing {}

#[derive(Deserialize, StructuredOutput)]
enum NotTools {
    #[structout(name = "find")]
    Find,
}

#[derive(Deserialize, Tools)]
enum OddParameters {
    /// Searches.
    Search {
        #[serde(rename = "$top")]
        top: u8,
        #[serde(rename = "@id")]
        link: String,
        id: u8,
        #[serde(rename = "名前")]
        name: String,
    },
    /// Lists.
    List(Page),
}

#[derive(Deserialize, StructuredOutput)]
struct Page {
    #[serde(rename = "page[size]")]
    size: u8,
}

fn main() {}
