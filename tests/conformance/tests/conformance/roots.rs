//! Outputs that are not objects.

use structout_conformance::{case, elsewhere::Address};

case!(a_list: Vec<Address>, wrapped, has(r#"{"result":{"type":"array","items":{"#), writes([vec![]]));
case!(a_string: String, wrapped, writes([r#"{"result":1}"#.into()]));
case!(a_number: u8, wrapped);
case!(an_optional_struct: Option<Address>, wrapped, writes([None]));

types! { enum Mood { Glad, Sad } }
case!(a_unit_enum: Mood, wrapped, writes([Mood::Glad, Mood::Sad]));

types! { struct Answer { result: Vec<bool> } }
case!(a_field_named_result_is_not_a_wrapper: Answer);
case!(a_wrapped_field_named_result: Option<Answer>, wrapped);
