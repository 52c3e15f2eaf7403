//! Enums in each of serde's representations.

use structout_conformance::case;

types! {
    #[serde(rename_all = "snake_case")]
    enum Level { Low, #[serde(alias = "max")] VeryHigh, #[serde(skip)] _Internal }
    struct Alert { level: Level, previous: Option<Level> }
}
case!(unit_variants_are_an_enum_and_null_is_a_branch: Alert,
    has(r#""previous":{"anyOf":[{"type":"string","enum":["low","very_high"]},{"type":"null"}]}"#),
    writes([Alert { level: Level::VeryHigh, previous: None }]));

types! {
    enum Pay { Cash, Card { last4: String }, Cheque, Voucher(u32), Nothing(()), Blank {} }
    struct Order { pay: Pay, refund: Option<Pay> }
}
case!(external_tags_are_any_of: Order, has(r#""pay":{"anyOf":[{"type":"string","enum":["Cash","Cheque"]},"#),
    writes([Pay::Cash, Pay::Cheque, Pay::Card { last4: "1".into() }, Pay::Voucher(1), Pay::Nothing(()), Pay::Blank {}].map(|pay| Order { pay, refund: None })));

types! { #[serde(tag = "kind")] enum Step { Go { a: String }, Stop } }
case!(an_internal_tag_comes_first: Step, wrapped, has(r#""properties":{"kind":{"type":"string","enum":["Go"]},"a":"#),
    writes([Step::Go { a: "x".into() }, Step::Stop]));

types! {
    struct Inner { size: u8 }
    struct Unit;
    #[serde(tag = "a")]
    enum Out { In(Inner), Boxed(Box<Inner>), Unit(Unit) }
}
case!(a_tag_merges_into_a_newtype_variants_struct: Out, wrapped, has(r#""required":["a","size"]"#),
    writes([Out::In(Inner { size: 1 }), Out::Unit(Unit)]));

types! { #[serde(tag = "area")] enum Routed { Move(Step), Other(Inner) } }
case!(nested_internal_tags_both_come_first: Routed, wrapped, has(r#""required":["area","kind","a"]"#), writes([Routed::Move(Step::Stop)]));

types! { #[serde(tag = "area")] enum Paid { By(Pay), Level(Level) } }
case!(an_external_enum_merges_under_an_internal_tag: Paid, wrapped,
    writes([Paid::By(Pay::Cash), Paid::By(Pay::Voucher(1)), Paid::Level(Level::Low)]));

types! { #[serde(tag = "t", content = "c")] enum Cell { Blank, Text(String), Maybe(Option<bool>), Span { to: i32 }, List(Vec<Level>) } }
case!(adjacent_tags: Cell, wrapped, has(r#""required":["t","c"]"#),
    writes([Cell::Blank, Cell::Text("".into()), Cell::Maybe(None), Cell::Span { to: 1 }, Cell::List(vec![])]));

types! { #[serde(untagged)] enum Scalar { Flag(bool), Whole(i64), Text(String), List(Vec<i32>), Nothing } }
case!(untagged_scalars: Scalar, wrapped, variants(["Flag", "Whole", "Text", "List", "Nothing"]), writes([Scalar::Nothing, Scalar::Whole(1)]));

types! { #[serde(untagged)] enum Contact { Both { email: String, phone: String }, Email { email: String }, Sized(Inner) } }
case!(untagged_objects: Contact, wrapped, variants(["Both", "Email", "Sized"]), writes([Contact::Email { email: "".into() }]));

types! { #[serde(untagged)] enum Layered { Level(Level), Step(Step), Count(Option<u8>) } }
case!(untagged_enums_and_options_join_one_union: Layered, wrapped,
    variants(["Level", "Step(Go", "Step(Stop", "Count(Some", "Count(None"]), writes([Layered::Count(None)]));

types! { enum Limit { Auto, Percent(u8), #[serde(untagged)] Exact(u32) } }
case!(tagged_and_untagged_variants_mix: Limit, wrapped, variants(["Auto", "Percent", "Exact"]), writes([Limit::Auto, Limit::Exact(7)]));

types! { #[serde(tag = "kind")] enum Open { Known { id: bool }, #[serde(other)] Unknown } }
case!(other_is_offered_by_its_name: Open, wrapped, variants(["Known", "Unknown"]), writes([Open::Unknown]));

types! {
    #[serde(tag = "op", rename_all = "kebab-case", rename_all_fields = "camelCase")]
    enum Edit { MoveTo { new_path: String }, #[serde(rename_all = "UPPERCASE")] SetMode { mode: bool }, #[serde(skip_deserializing)] _Undo }
}
case!(variant_fields_are_renamed: Edit, wrapped, has(r#"["move-to"]},"newPath""#), has(r#""MODE""#));

types! { #[serde(tag = "kind")] enum Only { One { id: bool } } }
case!(one_object_variant_is_not_wrapped: Only, writes([Only::One { id: true }]));

types! { #[serde(tag = "kind")] enum Buffered { Values { letter: char, ratio: f32, big: u64, unit: (), level: Level, host: std::net::Ipv4Addr }, Stop } }
case!(values_survive_serdes_buffering: Buffered, wrapped);

types! {
    enum Hollow { Skipped(#[serde(skip)] u8), Fields { #[serde(skip)] _id: u8 }, Plain }
    #[serde(tag = "t", content = "c")]
    enum HollowAdjacent { Fields { #[serde(skip)] _id: u8 }, Unit(()), Plain }
    struct Hollows { external: Hollow, adjacent: HollowAdjacent }
}
case!(variants_whose_fields_are_skipped: Hollows, writes([Hollows { external: Hollow::Skipped(0), adjacent: HollowAdjacent::Unit(()) }]));

types! { #[serde(tag = "kind")] enum Loose { Known { id: bool }, #[serde(untagged)] Bare { text: String }, #[serde(untagged)] Count(u8) } }
case!(an_internal_tag_mixes_with_untagged_variants: Loose, wrapped, variants(["Known", "Bare", "Count"]));

types! { #[serde(tag = "kind")] enum Found { Contact(Contact), Cell(Cell) } }
case!(untagged_and_adjacent_enums_merge_under_an_internal_tag: Found, wrapped, has(r#""required":["kind","t","c"]"#));
