//! `#[serde(flatten)]`.

use structout_conformance::case;

types! {
    struct Stamp { by: String, at: Option<u32> }
    struct Note { title: String, #[serde(flatten)] stamp: Stamp, body: String }
}
case!(a_struct_is_merged_in_place: Note, has(r#""required":["title","by","at","body"]"#));

types! { struct Pinned { #[serde(flatten)] note: Box<Note>, rank: u8 } }
case!(flattening_nests: Pinned, has(r#""required":["title","by","at","body","rank"]"#));

types! {
    #[serde(tag = "op")]
    enum Op { Start { delay: u8 }, Stop }
    struct Command { id: String, #[serde(flatten)] op: Op }
}
case!(fields_merge_into_each_branch_after_the_tag: Command, wrapped, has(r#""required":["op","id","delay"]"#), has(r#""required":["op","id"]"#),
    writes([Command { id: "".into(), op: Op::Stop }]));

types! {
    enum Target { File(String), Range { from: u8 }, Everything }
    struct Job { id: bool, #[serde(flatten)] target: Target }
}
case!(an_external_enum: Job, wrapped, writes([Target::File("".into()), Target::Everything].map(|target| Job { id: true, target })));

types! {
    #[serde(tag = "unit", content = "amount")]
    enum Size { Bytes(u32), Unknown }
    struct Task { #[serde(flatten)] op: Op, #[serde(flatten)] size: Size }
}
case!(two_enums_give_every_pair: Task, wrapped, has(r#""required":["op","unit","delay","amount"]"#), has(r#""required":["op","unit"]"#),
    writes([Task { op: Op::Stop, size: Size::Bytes(1) }, Task { op: Op::Start { delay: 0 }, size: Size::Unknown }]));

types! {
    #[serde(untagged)]
    enum Source { Link { url: String }, Inline { text: String } }
    struct Document { name: String, #[serde(flatten)] source: Source }
}
case!(an_untagged_enum: Document, wrapped, writes([Document { name: "".into(), source: Source::Inline { text: "".into() } }]));

types! { #[serde(tag = "kind")] enum Entry { Signed { id: bool, #[serde(flatten)] stamp: Stamp }, Blank } }
case!(inside_a_variant: Entry, wrapped, has(r#""required":["kind","id","by","at"]"#));
