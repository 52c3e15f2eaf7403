//! What a schema becomes, and that its values come back as they were.

use serde_json::{Value, json};
use structout::provider::{Anthropic, Compatible, Gemini, OpenAi, Standard};
use structout::{DynamicSchema, StructuredOutput};

use crate::{assert_round_trips, holding, schema, sent};

#[test]
fn it_is_sent_as_the_same_derived_type_is() {
    /// A review.
    #[derive(StructuredOutput)]
    struct Review {
        /// 5 is the best.
        #[structout(range(min = 1, max = 5))]
        stars: i64,
        #[structout(pattern = r"^\d+-[a-z]$", length(max = 9))]
        order: Option<String>,
        #[structout(unique, length(min = 1))]
        aspects: Vec<String>,
    }
    let dynamic = DynamicSchema::new(
        r#"{"description":"A review.","type":"object","required":["stars","aspects"],"properties":{
            "stars":{"description":"5 is the best.","type":"integer","minimum":1,"maximum":5},
            "order":{"type":"string","pattern":"^\\d+-[a-z]$","maxLength":9},
            "aspects":{"type":"array","items":{"type":"string"},"uniqueItems":true,"minItems":1}}}"#,
    )
    .unwrap();
    assert_eq!(dynamic.as_sent::<Anthropic>(), structout::schema::<Review, Anthropic>().as_str());
    assert_eq!(dynamic.as_sent::<OpenAi>(), structout::schema::<Review, OpenAi>().as_str());
    assert_eq!(dynamic.as_sent::<Gemini>(), structout::schema::<Review, Gemini>().as_str());
    assert_eq!(dynamic.as_sent::<Compatible>(), structout::schema::<Review, Compatible>().as_str());
    assert_eq!(dynamic.as_sent::<Standard>(), structout::schema::<Review, Standard>().as_str());
    assert_eq!(
        dynamic.unenforced::<OpenAi>(),
        ["/properties/order/maxLength", "/properties/aspects/uniqueItems"]
    );
}

#[test]
fn absent_and_null_stay_apart() {
    let form = schema(json!({"type": "object", "required": ["needed"], "properties": {
        "plain": {"type": "string"},
        "nullable": {"type": ["integer", "null"]},
        "needed": {"type": ["integer", "null"]},
        "free": {},
        "only": {"type": "null"},
    }}));
    let written = r#"{"plain":null,"nullable":null,"needed":null,"free":null,"only":null}"#;
    assert_eq!(form.parse::<OpenAi>(written).unwrap(), json!({"needed": null}));
    assert_round_trips(
        &form,
        &[
            json!({"needed": null, "nullable": null, "free": null, "only": null}),
            json!({"needed": 1, "plain": ""}),
        ],
    );
}

#[test]
fn maps_tuples_free_values_and_other_roots_come_back() {
    let map = schema(json!({"additionalProperties": {"type": "integer"}}));
    assert_eq!(
        map.parse::<OpenAi>(r#"{"result":[{"key":"a","value":1}]}"#).unwrap(),
        json!({"a": 1})
    );
    assert_round_trips(&map, &[json!({}), json!({"result": 1}), json!({"key": 1, "value": 2})]);
    let pair =
        holding(json!({"prefixItems": [{"type": "string"}, {"type": "number"}], "items": false}));
    assert_eq!(
        pair.parse::<OpenAi>(r#"{"x":{"0":"a","1":2.5}}"#).unwrap(),
        json!({"x": ["a", 2.5]})
    );
    let tricky = [
        json!("{}"),
        json!("1"),
        json!(1),
        json!(null),
        json!([]),
        json!({}),
        json!({"json": "1"}),
        json!([{"key": "a", "value": 1}]),
        json!(u64::MAX),
    ];
    for free in
        [json!({}), json!(true), json!({"type": ["object", "array", "string", "number", "null"]})]
    {
        assert_round_trips(&schema(free), &tricky);
    }
    let longer = json!({"prefixItems": [{"type": "string"}], "items": {"type": "integer"}});
    assert_round_trips(&schema(longer), &[json!([]), json!(["a", 1, 2])]);
}

#[test]
fn other_properties_are_offered_only_where_the_schema_asks_for_them() {
    let listed = json!({"a": {"type": "integer"}});
    let closed = sent::<OpenAi>(&schema(json!({"properties": listed})));
    assert_eq!(
        (&closed["required"], &closed["additionalProperties"]),
        (&json!(["a"]), &json!(false))
    );
    for (keyword, value) in [
        ("additionalProperties", json!(true)),
        ("patternProperties", json!({"^x-": {"type": "string"}})),
    ] {
        let open = schema(json!({"properties": listed, keyword: value}));
        assert_round_trips(&open, &[json!({"a": 1}), json!({"x-b": "c", "a": 1})]);
        assert!(
            open.parse::<OpenAi>(r#"{"a":1,"other_properties":[{"key":"a","value":"2"}]}"#)
                .is_err()
        );
    }
}

#[test]
fn all_of_is_merged_in_order_and_one_of_becomes_any_of() {
    let merged = DynamicSchema::new(
        r##"{"$defs":{"base":{"properties":{"z":{"type":"number","minimum":0}},"required":["z"]}},
            "allOf":[{"$ref":"#/$defs/base"},{"properties":{"a":{"const":"k"},"z":{"type":"integer","minimum":3}},"required":["a"]}]}"##,
    );
    assert_eq!(
        merged.unwrap().as_sent::<OpenAi>(),
        r#"{"type":"object","properties":{"z":{"type":"integer","minimum":3},"a":{"type":"string","enum":["k"]}},"required":["z","a"],"additionalProperties":false}"#
    );
    let shapes = holding(json!({"properties": {"id": {"type": "integer"}}, "oneOf": [
        {"properties": {"kind": {"const": "circle"}, "radius": {"type": "number"}}, "required": ["kind"]},
        {"properties": {"kind": {"const": "square"}, "side": {"type": "number"}}, "required": ["kind"]},
    ]}));
    assert_eq!(sent::<Gemini>(&shapes)["properties"]["x"]["anyOf"].as_array().unwrap().len(), 2);
    assert_eq!(shapes.unenforced::<Gemini>(), ["/properties/x/oneOf"]);
    assert_round_trips(
        &shapes,
        &[
            json!({"x": {"kind": "square"}}),
            json!({"x": {"id": 1, "kind": "circle", "radius": 0.5}}),
        ],
    );
}

#[test]
fn enums_keep_their_values_and_descriptions() {
    let sizes = holding(
        json!({"oneOf": [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}]}),
    );
    assert_eq!(
        sent::<OpenAi>(&sizes)["properties"]["x"],
        json!({"description": "- s: Small\n- l: Large", "type": "string", "enum": ["s", "l"]})
    );
    assert_eq!(
        sent::<OpenAi>(&holding(json!({"enum": [1, 2.5]})))["properties"]["x"],
        json!({"type": "number", "enum": [1, 2.5]})
    );
    let mixed = [json!("a"), json!(1), json!(true), json!(null), json!([1]), json!({"b": 2})];
    assert_round_trips(&schema(json!({"enum": mixed})), &mixed);
    // Anthropic may answer in another case, and OpenAI refuses a quote.
    let (twins, quoted) =
        (holding(json!({"enum": ["mB", "MB"]})), holding(json!({"enum": ["5\"", "6"]})));
    assert_eq!(
        (twins.unenforced::<Anthropic>(), twins.unenforced::<OpenAi>()),
        (vec!["/properties/x/enum".to_owned()], vec![])
    );
    assert_eq!(
        (quoted.unenforced::<OpenAi>(), quoted.unenforced::<Anthropic>()),
        (vec!["/properties/x/enum".to_owned()], vec![])
    );
    assert_round_trips(&twins, &[json!({"x": "MB"})]);
    assert_round_trips(&quoted, &[json!({"x": "5\""})]);
    let long = holding(json!({"enum": Vec::from_iter((0..1001).map(|it| format!("v{it}")))}));
    assert_eq!(long.unenforced::<OpenAi>(), ["/properties/x/enum"]);
}

#[test]
fn a_condition_goes_into_words_and_its_properties_are_offered() {
    let form = schema(json!({
        "properties": {"abroad": {"type": "boolean"}},
        "if": {"properties": {"abroad": {"const": true}}},
        "then": {"properties": {"country": {"type": "string"}}, "required": ["country"]},
    }));
    assert_eq!(form.unenforced::<OpenAi>(), ["/if", "/then"]);
    assert!(
        sent::<OpenAi>(&form)["description"].as_str().unwrap().contains(r#""then": {"properties""#)
    );
    assert_round_trips(
        &form,
        &[json!({"abroad": true, "country": "NO"}), json!({"abroad": false})],
    );
}

#[test]
fn recursion_is_lowered_only_for_who_refuses_it_and_only_where_it_recurs() {
    let tree = |required: Value| {
        schema(json!({"type": "object", "required": required, "properties": {
            "name": {"type": "string"}, "children": {"type": "array", "items": {"$ref": "#"}},
        }}))
    };
    let (optional, required) = (tree(json!(["name"])), tree(json!(["name", "children"])));
    let lowered = ["/properties/children/items"];
    assert!(
        required.unenforced::<OpenAi>().is_empty() && optional.unenforced::<Gemini>().is_empty()
    );
    assert_eq!(required.unenforced::<Gemini>(), lowered);
    assert_eq!(optional.unenforced::<Anthropic>(), lowered);
    let claude = sent::<Anthropic>(&required);
    assert_eq!(claude["properties"]["children"]["items"]["type"], "string");
    assert!(claude["description"].as_str().unwrap().starts_with(r##"The $ref "#" stands for: {"##));
    let value = json!({"name": "a", "children": [{"name": "b", "children": [{"name": "c", "children": []}]}]});
    assert_round_trips(&optional, std::slice::from_ref(&value));
    assert_round_trips(&required, &[value]);
    let nested =
        schema(json!({"anyOf": [{"type": "string"}, {"type": "array", "items": {"$ref": "#"}}]}));
    assert_round_trips(&nested, &[json!("[]"), json!(["\"a\"", ["b", []]])]);
    assert_round_trips(
        &schema(json!({"type": "array", "items": {"$ref": "#"}})),
        &[json!([[], [[]]])],
    );
}

#[test]
fn depth_is_lowered_at_the_last_level_that_fits() {
    for depth in [12, 45] {
        let (mut deep, mut value) = (json!({"type": "integer"}), json!(1));
        for _ in 0..depth {
            (deep, value) =
                (json!({"properties": {"a": deep}, "required": ["a"]}), json!({"a": value}));
        }
        let deep = schema(deep);
        assert_eq!(deep.unenforced::<OpenAi>(), ["/properties/a".repeat(10)]);
        assert_eq!(deep.unenforced::<Anthropic>().is_empty(), depth == 12);
        assert_round_trips(&deep, &[value]);
    }
}

#[test]
fn only_objects_count_towards_openais_depth() {
    let nested = |objects| {
        let mut deep = json!({"type": "integer"});
        for _ in 0..objects {
            deep = json!({"properties": {"a": {"type": "array", "items": deep}}});
        }
        schema(deep)
    };
    assert_eq!(nested(6).unenforced::<OpenAi>(), [""; 0]);

    // A map and a tuple are each sent as an object, and the root's wrapper is one too.
    let mut deep = json!({"type": "integer"});
    for _ in 0..5 {
        let pair = json!({"prefixItems": [deep, {"type": "integer"}]});
        deep = json!({"additionalProperties": pair});
    }
    let ninth = "/additionalProperties/prefixItems/0".repeat(4) + "/additionalProperties";
    assert_eq!(schema(deep).unenforced::<OpenAi>(), [ninth]);
}

#[test]
fn each_draft_keeps_its_own_meaning() {
    let four = json!({"type": "number", "minimum": 0, "exclusiveMinimum": true});
    let mut named = four.clone();
    named["$schema"] = "http://json-schema.org/draft-04/schema#".into();
    for form in [four, named].map(schema) {
        assert_eq!(
            sent::<OpenAi>(&form)["properties"]["result"],
            json!({"type": "number", "exclusiveMinimum": 0})
        );
        assert!(form.parse::<OpenAi>("0").is_err());
    }
    let beside = |draft: &str| {
        schema(json!({
            "$schema": draft, "$id": "https://example.com/root.json",
            "definitions": {"a b": {"$id": "item.json", "type": "integer"}},
            "properties": {"x": {"$ref": "#/definitions/a%20b", "maximum": 1}, "y": {"$ref": "item.json"}},
        }))
    };
    assert!(
        beside("http://json-schema.org/draft-07/schema#")
            .parse::<OpenAi>(r#"{"x":2,"y":3}"#)
            .is_ok()
    );
    let later = beside("https://json-schema.org/draft/2019-09/schema");
    assert!(later.parse::<OpenAi>(r#"{"x":2,"y":3}"#).is_err());
    assert_eq!(sent::<OpenAi>(&later)["properties"]["y"]["anyOf"][0], json!({"type": "integer"}));
    // Draft 4 would read the bound, and pass over `const`.
    assert!(DynamicSchema::new(r#"{"const":1,"minimum":0,"exclusiveMinimum":true}"#).is_err());
}

#[test]
fn a_key_that_only_a_condition_or_unevaluated_properties_asks_for_is_offered() {
    for (keyword, value) in [
        ("anyOf", json!([{"required": ["b"]}, {"required": ["c"]}])),
        ("dependentRequired", json!({"a": ["b"]})),
        ("dependentSchemas", json!({"a": {"required": ["b"]}})),
        ("unevaluatedProperties", json!({"type": "integer"})),
    ] {
        let form = schema(json!({"properties": {"a": {"type": "integer"}}, keyword: value}));
        assert_round_trips(&form, &[json!({"a": 1, "b": 2})]);
    }
    let rest = json!({"prefixItems": [{"type": "null"}, {"type": "null"}], "unevaluatedItems": {"type": "string"}});
    assert_round_trips(&schema(rest), &[json!([null, null, "a"])]);
}

#[test]
fn a_keyword_that_the_layout_does_not_stand_for_is_unenforced() {
    let pair = json!({"prefixItems": [{}, {}]});
    for (form, pointer) in [
        (json!({"enum": ["a", "bb"], "minLength": 2}), "/minLength"),
        (json!({"anyOf": [{"const": "a"}, {"const": "b"}], "not": {"const": "a"}}), "/not"),
        (
            json!({"allOf": [
                {"properties": {"x": {"properties": {"a": {}}, "unevaluatedProperties": false}}},
                {"properties": {"x": {"properties": {"b": {}}}}},
            ]}),
            "/allOf/0/properties/x/unevaluatedProperties",
        ),
        (json!({"allOf": [pair, pair]}), "/allOf/1/prefixItems"),
        (
            json!({"properties": {"a": {}}, "allOf": [{"unevaluatedProperties": false}]}),
            "/allOf/0/unevaluatedProperties",
        ),
    ] {
        let (form, keyword) = (schema(form), pointer.rsplit('/').next().unwrap());
        assert!(form.unenforced::<OpenAi>().iter().any(|it| it == pointer), "{pointer}");
        assert!(form.as_sent::<OpenAi>().contains(keyword), "{pointer}");
    }
}
