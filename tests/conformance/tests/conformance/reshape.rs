//! Maps and tuples.

use std::collections::{BTreeMap, HashMap};
use structout_conformance::case;

types! { struct Call { #[structout(reshape)] args: HashMap<String, String> } }
case!(a_map_is_a_list_of_entries: Call, reshaped, has(r#""properties":{"key":{"type":"string"},"value":{"type":"string"}}"#));

types! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Day { Mon, Tue }
    struct Keys { #[structout(reshape)] days: BTreeMap<Day, bool>, #[structout(reshape)] years: BTreeMap<i16, bool>, #[structout(reshape)] flags: BTreeMap<bool, bool> }
}
case!(keys_keep_their_types: Keys, reshaped, has(r#""key":{"type":"string","enum":["Mon","Tue"]}"#));

types! { struct Scores { #[structout(reshape, length(min = 1, max = 3), inner(range(max = 10)))] by_name: BTreeMap<String, u8> } }
case!(inner_rules_are_for_a_maps_values: Scores, reshaped, has_in(("OpenAi", r#""value":{"type":"integer","minimum":0,"maximum":10}"#)));

types! { struct Point { #[structout(reshape)] at: (f64, String) } }
case!(a_tuple_is_an_object_of_positions: Point, reshaped, has(r#""properties":{"0":{"type":"number"},"1":{"type":"string"}}"#));

type Rows = Vec<BTreeMap<String, (bool, (u8,))>>;
types! { struct Deep { #[structout(reshape)] rows: Option<Rows> } }
case!(reshape_reaches_through_lists_and_options: Deep, reshaped);

types! { #[serde(tag = "kind")] enum Tagged { Counts { #[structout(reshape)] of: BTreeMap<String, u8> }, At(Point) } }
case!(inside_a_tagged_enum: Tagged, wrapped, reshaped);

types! { #[structout(reshape)] struct Pair(u8, String); struct Holder { pair: Pair } }
case!(a_tuple_struct: Holder, reshaped);

types! { enum Figure { #[structout(reshape)] Line(i8, i8), Dot } }
case!(a_tuple_variant: Figure, wrapped, reshaped);

case!(a_map_as_the_output: BTreeMap<String, bool>, wrapped, reshaped);
case!(a_tuple_as_the_output: (bool, String), wrapped, reshaped);

types! {
    #[structout(providers(gemini))]
    struct Native { #[structout(length(min = 1), inner(range(max = 10)))] map: BTreeMap<String, u8>, pair: (bool, String) }
}
case!(gemini_takes_maps_and_tuples_as_they_are: Native, has(r#""prefixItems""#), has(r#""additionalProperties":{"type":"integer""#),
    writes([Native { map: [("a".into(), 1)].into(), pair: (true, "".into()) }]));

types! {
    #[structout(reshape)]
    struct Sparse(u8, #[serde(skip)] (), bool);
    #[serde(tag = "t", content = "c")]
    enum Adjacent { #[structout(reshape)] Pair(bool, String), Sparse(Sparse) }
}
case!(a_tuple_leaves_out_skipped_fields: Adjacent, wrapped, reshaped, has(r#""required":["0","1"]"#));

types! {
    #[serde(untagged)]
    enum Loose { Map(#[structout(reshape)] BTreeMap<String, bool>), #[structout(reshape)] Pair(u8, u8), Text(String) }
}
case!(inside_an_untagged_enum: Loose, wrapped, reshaped, variants(["Map", "Pair", "Text"]));

types! { struct Merged { id: bool, #[serde(flatten)] call: Call, #[serde(flatten)] point: Point } }
case!(inside_a_flattened_struct: Merged, reshaped);
