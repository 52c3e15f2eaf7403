//! Types that hold themselves.

use std::collections::BTreeMap;
use structout_conformance::case;

types! { #[structout(providers(openai, gemini))] struct Node { name: String, #[serde(default)] kids: Vec<Node> } }
case!(by_ref: Node, has(r##""items":{"$ref":"#/$defs/node"}"##),
    has_in(("OpenAi", r#""required":["name","kids"]"#)), has_in(("Gemini", r#""required":["name"]"#)),
    writes([Node { name: "".into(), kids: vec![Node { name: "".into(), kids: vec![] }] }]));
case!(by_ref_under_a_wrapped_root: Vec<Node>, wrapped);

types! {
    #[structout(providers(openai, gemini))]
    struct Chain {
        /// The rest.
        next: Option<Box<Chain>>,
    }
}
case!(by_ref_through_an_option: Chain, has("The rest."), writes([Chain { next: Some(Box::new(Chain { next: None })) }]));

types! {
    #[structout(providers(openai))]
    #[serde(tag = "op")]
    enum Expr {
        Number { value: i32 },
        Add {
            /// The left side.
            left: Box<Expr>,
            right: Box<Expr>,
        },
    }
}
case!(by_ref_through_an_enum: Expr, wrapped, has(r##"{"description":"The left side.","anyOf":[{"$ref":"#/$defs/expr"}]}"##));

types! {
    #[structout(providers(openai, gemini))]
    struct Folder { #[serde(default)] files: Vec<File> }
    #[structout(providers(openai, gemini))]
    struct File { name: String, archive: Folder }
}
case!(mutual_by_ref: Folder);
case!(mutual_by_ref_from_the_other_type: File);

types! {
    #[structout(providers(openai, gemini))]
    struct Tree<T> { value: T, #[serde(default = "Vec::new")] branches: Vec<Tree<T>> }
    #[structout(providers(openai, gemini))]
    struct Forest { flags: Tree<bool>, words: Tree<String> }
}
case!(generic_by_ref: Forest);
case!(generic_by_ref_inside_itself: Tree<Tree<bool>>);

types! {
    #[structout(providers(openai, gemini))]
    struct Links { #[serde(default)] replies: Vec<Thread> }
    #[structout(providers(openai, gemini))]
    struct Thread { text: String, #[serde(flatten)] links: Links }
}
case!(by_ref_through_a_flattened_struct: Thread);

types! { #[structout(providers(openai, gemini))] struct Trie { #[serde(default)] #[structout(reshape)] next: BTreeMap<char, Trie> } }
case!(by_ref_through_a_map: Trie, reshaped);

types! {
    #[structout(providers(openai, gemini))]
    #[serde(tag = "kind")]
    enum Block { Text { text: String }, Group { blocks: Option<Blocks> } }
    #[structout(providers(openai, gemini))]
    struct Blocks(Vec<Block>);
}
case!(by_ref_through_a_variant_and_a_newtype: Block, wrapped);
case!(by_ref_from_a_newtype: Blocks, wrapped);

types! { #[structout(max_depth = 3)] struct Outline { title: String, #[serde(default)] sections: Vec<Outline> } }
case!(max_depth_leaves_the_field_out_of_the_last_level: Outline, has(r#"{"title":{"type":"string"}},"required":["title"]"#));

#[test]
fn max_depth_counts_occurrences() {
    for written in structout_conformance::schemas!(Outline) {
        assert_eq!(written.text.matches(r#""title":"#).count(), 3, "{}", written.dialect);
    }
}

types! { #[structout(max_depth = 1)] struct Lone { id: bool, parent: Option<Box<Lone>> } }
case!(max_depth_of_one: Lone, has(r#""required":["id"]"#));

types! { #[structout(max_depth = 2)] enum Query { All, Term(String), Not(Box<Query>), Any(Vec<Query>) } }
case!(max_depth_leaves_variants_out: Query, wrapped, writes([Query::Not(Box::new(Query::All)), Query::Any(vec![Query::Term("".into())])]));

types! {
    #[structout(max_depth = 2)]
    struct Department { name: String, #[serde(default)] teams: Vec<Team> }
    struct Team { size: u8, department: Department }
}
case!(mutual_by_max_depth: Department);
case!(mutual_by_max_depth_from_the_other_type: Team);

types! { #[structout(max_depth = 2)] struct Nest<T> { value: T, inner: Option<Box<Nest<T>>> } }
case!(generic_by_max_depth: Nest<u8>);
case!(generic_by_max_depth_inside_itself: Nest<Nest<bool>>);

types! {
    struct Part { id: bool, #[serde(flatten)] parts: Parts }
    #[structout(max_depth = 2)]
    struct Parts { count: u8, #[serde(default)] children: Vec<Part> }
}
case!(max_depth_through_a_flattened_struct: Part);

types! {
    #[structout(max_depth = 2)]
    struct Question { text: String, answer: Option<Box<Answer>> }
    #[structout(max_depth = 2)]
    struct Answer { yes: bool, follow_up: Option<Box<Question>> }
}
case!(max_depth_on_both_types_of_a_cycle: Question);

types! { #[structout(providers(openai, gemini))] struct Book { outline: Outline, sequel: Option<Box<Book>> } }
case!(max_depth_inside_a_type_that_is_a_ref: Book, has_in(("Gemini", r#""required":["title","sections"]"#)));

types! { #[structout(providers(openai, gemini), max_depth = 2)] struct Shelf { node: Node, #[serde(default)] below: Vec<Shelf> } }
case!(a_ref_inside_a_type_with_max_depth: Shelf);

types! { #[structout(max_depth = 1)] #[serde(tag = "op")] enum Stump { Leaf { id: bool }, Fork { left: Box<Stump> } } }
case!(an_enum_that_max_depth_leaves_one_variant_is_still_wrapped: Stump, wrapped);

types! { #[structout(providers(openai))] #[serde(untagged)] enum Nested { Number(i32), List(Vec<Nested>) } }
case!(by_ref_through_an_untagged_enum: Nested, wrapped, variants(["Number", "List"]));

types! {
    #[structout(max_depth = 2)]
    struct Room { id: bool, #[serde(default)] doors: Vec<Door> }
    struct Door { locked: bool, to: Option<Room> }
    #[structout(providers(gemini))]
    struct Floor { room: Room, above: Option<Box<Floor>> }
}
case!(an_unrolled_cycle_stays_required_beside_a_ref: Floor, has(r#""required":["locked","to"]"#), has(r#""required":["id","doors"]"#));
