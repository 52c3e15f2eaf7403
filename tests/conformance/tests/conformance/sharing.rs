//! Types that occur more than once.

use structout_conformance::case;

types! { struct Small { flag: bool } struct Twice { a: Small, b: Small } }
case!(a_small_shared_type_is_inlined: Twice, has(r#""b":{"type":"object""#));

macro_rules! large_enum {
    ($($extra:ident)?) => {
        types! {
            /// A code.
            pub enum Code {
                A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, B0, B1, B2, B3, B4, B5, B6, B7, B8, B9,
                C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, D0, D1, D2, D3, D4, D5, D6, D7, D8, D9, E0, $($extra)?
            }
        }
    };
}
large_enum!();

types! {
    struct Route {
        from: Code,
        /// Where it ends.
        to: Code,
        via: Option<Code>,
        stops: Vec<Code>,
    }
}
case!(a_large_shared_type_is_defined_once: Route, has(r##""from":{"$ref":"#/$defs/code"}"##),
    has_in(("OpenAi", r##""to":{"description":"Where it ends.","anyOf":[{"$ref":"#/$defs/code"}]}"##)),
    has_in(("Anthropic", r##""to":{"description":"Where it ends.","$ref":"#/$defs/code"}"##)));

mod other {
    large_enum!(Extra);
}
types! { struct Namesakes { a: Code, b: Code, c: other::Code, d: other::Code } }
case!(definitions_with_one_name_stay_apart: Namesakes,
    writes([Namesakes { a: Code::A0, b: Code::A0, c: other::Code::Extra, d: other::Code::Extra }]));

types! { struct Leg<T> { code: Code, load: T } struct Legs { a: Leg<bool>, b: Leg<bool>, c: Leg<String>, d: Leg<String> } }
case!(generic_instances_get_a_definition_each: Legs, has(r#""$defs""#));

types! { #[serde(untagged)] enum CodeOrCount { Code(Code), Count(u8) } struct Mixed { a: CodeOrCount, b: Option<CodeOrCount>, c: Code } }
case!(a_shared_union: Mixed, writes([Mixed { a: CodeOrCount::Count(1), b: None, c: Code::E0 }]));
