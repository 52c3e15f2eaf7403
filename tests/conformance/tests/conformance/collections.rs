//! Options and lists.

use std::collections::{BTreeSet, BinaryHeap, HashSet, LinkedList, VecDeque};
use structout_conformance::case;

types! { struct Person { nick: Option<String> } }
case!(an_option_is_required_and_nullable: Person,
    has(r#"{"nick":{"anyOf":[{"type":"string"},{"type":"null"}]}},"required":["nick"]"#),
    writes([Person { nick: None }, Person { nick: Some("null".into()) }]));

types! { struct Holes { items: Vec<Option<String>>, list: Option<Vec<Option<bool>>>, twice: Option<Box<Option<bool>>> } }
case!(null_is_allowed_at_every_depth: Holes, writes([Holes { items: vec![None], list: Some(vec![None]), twice: None }]));

types! { struct Team { lead: Option<Person>, members: Vec<Person> } }
case!(optional_and_listed_structs_are_typed: Team, has(r#""items":{"type":"object""#), writes([Team { lead: None, members: vec![] }]));

types! { struct Sequences { queue: VecDeque<i32>, chain: LinkedList<bool>, grid: Vec<Vec<f64>> } }
case!(sequences: Sequences);

types! { struct Arrays { none: [bool; 0], one: [String; 1], matrix: [[i32; 2]; 3] } }
case!(arrays_have_their_exact_length: Arrays, has_in(("Gemini", r#""minItems":3,"maxItems":3"#)),
    writes([Arrays { none: [], one: ["".into()], matrix: [[0; 2]; 3] }]));

types! { struct Sets { sorted: BTreeSet<u8>, hashed: HashSet<String>, heap: BinaryHeap<i32> } }
case!(sets_ask_for_unique_items: Sets, unordered, has("Must have unique items."));
