//! What an agent decides to do, in each of the ways that serde tags an enum.

use serde::{Deserialize, Serialize};
use structout::StructuredOutput;

use crate::streaming::words;

macro_rules! outputs {
    ($($item:item)*) => {$(
        #[derive(Debug, PartialEq, Serialize, Deserialize, StructuredOutput)]
        $item
    )*};
}

outputs! {
    pub struct Edit { #[structout(range(min = 1))] line: u32, old: String, new: String }
    pub struct Patch { path: String, #[structout(length(min = 1))] edits: Vec<Edit> }
    #[serde(rename_all = "snake_case")]
    pub enum Scope { Code, Docs, Web }
    /// A step with the enum's keys among its own.
    pub struct Reasoned { thought: String, #[serde(flatten)] action: Internal }
}

macro_rules! actions {
    ($($name:ident: $function:ident, $tagging:meta;)*) => {$(
        outputs! {
            #[$tagging]
            #[serde(rename_all = "snake_case")]
            pub enum $name {
                Search { query: String, scope: Scope, #[structout(range(max = 50))] limit: Option<u32> },
                Patch(Patch),
                Run { command: String, arguments: Vec<String> },
                Answer { text: String, #[structout(range(min = 0.0, max = 1.0))] confidence: f32 },
                Stop,
            }
        }

        pub fn $function(index: usize) -> $name {
            let edit = |at| Edit { line: at as u32 + 1, old: words(at, 4), new: words(at + 1, 5) };
            match index % 5 {
                0 => $name::Search {
                    query: words(index, 6),
                    scope: Scope::Docs,
                    limit: index.is_multiple_of(2).then_some(10),
                },
                1 => $name::Patch(Patch {
                    path: format!("src/{index}.rs"),
                    edits: (index..index + 2).map(edit).collect(),
                }),
                2 => $name::Run {
                    command: words(index, 1),
                    arguments: (index..index + 3).map(|at| words(at, 1)).collect(),
                },
                3 => $name::Answer { text: words(index, 16) + ".\n", confidence: 0.75 },
                _ => $name::Stop,
            }
        }
    )*};
}

actions! {
    Internal: internal, serde(tag = "type");
    Adjacent: adjacent, serde(tag = "type", content = "input");
}

pub fn reasoned(index: usize) -> Reasoned {
    Reasoned { thought: words(index, 10), action: internal(index) }
}
