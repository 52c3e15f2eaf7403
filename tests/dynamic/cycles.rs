//! Models that refer to each other, as an ORM's do.

use serde_json::{Map, Value, json};
use structout::api::Api;
use structout::provider::{Anthropic, Gemini, OpenAi, Standard};
use structout::tools::DynamicTool;
use structout::{DynamicSchema, ErrorKind, Request};

use crate::{all_apis, assert_round_trips, faults, schema};

/// Whether the first of `count` models refers to the second.
type Graph = fn(from: usize, to: usize, count: usize) -> bool;
/// The schema of a property that holds a reference.
type Relation = fn(Value) -> Value;

const COMPLETE: Graph = |from, to, _| from != to;
const RING: Graph = |from, to, count| to == (from + 1) % count;
const TWO_WAY_RING: Graph = |from, to, count| RING(from, to, count) || RING(to, from, count);
const STAR: Graph = |from, to, _| (from == 0) != (to == 0);
const SPARSE: Graph = |from, to, count| RING(from, to, count) || (from * 7 + to * 3) % 11 == 0;
const ACYCLIC: Graph = |from, to, _| from < to;

const BARE: Relation = |reference| reference;
const OPTIONAL: Relation = |it| json!({"anyOf": [it, {"type": "null"}], "default": null});
const LIST: Relation = |it| OPTIONAL(json!({"type": "array", "items": it}));
const EITHER: Relation = |it| json!({"anyOf": [it, {"type": "integer", "minimum": 1}]});
const MAP: Relation = |it| json!({"type": "object", "additionalProperties": it});

fn models(count: usize, graph: Graph, relation: Relation, about: &str) -> Value {
    let model = |from| {
        let mut properties = Map::from_iter([("id".to_owned(), json!({"type": "integer"}))]);
        for to in (0..count).filter(|to| graph(from, *to, count)) {
            properties
                .insert(format!("m{to}"), relation(json!({"$ref": format!("#/$defs/M{to}")})));
        }
        let model = json!({
            "description": about, "type": "object", "properties": properties, "required": ["id"],
        });
        (format!("M{from}"), model)
    };
    json!({"$defs": Map::from_iter((0..count).map(model)), "$ref": "#/$defs/M0"})
}

/// How many times longer than the schema the longest request with it is.
fn growth(models: &Value) -> f64 {
    let text = models.to_string();
    let output = DynamicSchema::new(&text).unwrap();
    let tools = [DynamicTool::new("save", "Save it.", &text).unwrap()];
    let mut longest = 0;
    for (api, model) in all_apis() {
        let request = Request::dynamic(model, &output).user("Go.");
        let requests = [
            api.encode(&request),
            api.encode(&request.clone().prompted()),
            api.encode(&Request::text(model).dynamic_tools(&tools).user("Go.")),
        ];
        for request in requests {
            longest = longest.max(request.unwrap().body().len());
        }
    }
    longest as f64 / text.len() as f64
}

#[test]
fn a_request_is_within_ten_times_its_schema() {
    let graphs = [COMPLETE, RING, TWO_WAY_RING, STAR, SPARSE, ACYCLIC];
    for count in [3, 7] {
        for (graph_index, graph) in graphs.into_iter().enumerate() {
            for (relation_index, relation) in
                [BARE, OPTIONAL, LIST, EITHER, MAP].into_iter().enumerate()
            {
                let growth = growth(&models(count, graph, relation, "A table."));
                assert!(growth <= 10.0, "{count}, {graph_index}, {relation_index}: {growth}");
            }
        }
    }
}

#[test]
fn many_models_and_long_descriptions_are_within_ten_times_too() {
    for models in [
        models(12, SPARSE, BARE, ""),
        models(12, ACYCLIC, LIST, ""),
        models(30, COMPLETE, OPTIONAL, ""),
        models(100, TWO_WAY_RING, LIST, ""),
        models(12, COMPLETE, OPTIONAL, &"A table. ".repeat(300)),
    ] {
        let growth = growth(&models);
        assert!(growth <= 10.0, "{growth}");
    }
}

#[test]
fn seven_models_stay_enforced_where_recursion_is_taken() {
    for relation in [OPTIONAL, LIST] {
        let form = schema(models(7, COMPLETE, relation, ""));
        assert_eq!(form.unenforced::<OpenAi>(), [""; 0]);
        assert_eq!(form.unenforced::<Gemini>(), [""; 0]);
        assert_eq!(form.unenforced::<Standard>(), [""; 0]);
        let as_text = form.unenforced::<Anthropic>();
        assert!(as_text.iter().all(|pointer| !pointer.starts_with("/$defs/M0/")), "{as_text:?}");
    }
}

#[test]
fn a_value_that_goes_round_a_cycle_comes_back_and_is_checked() {
    for count in [7, 12] {
        let form = schema(models(count, COMPLETE, OPTIONAL, ""));
        let around =
            |id| json!({"id": 0, "m6": {"id": 6, "m2": null, "m0": {"id": 0, "m3": {"id": id}}}});
        assert_round_trips(&form, &[around(json!(3))]);
        for (api, model) in all_apis() {
            let request = Request::dynamic(model, &form).example("A.", &around(json!("3")));
            assert!(api.encode(&request.user("B.")).is_err());
        }
    }
}

#[test]
fn required_lists_and_unions_of_all_models_are_within_ten_times_too() {
    let mut required = models(7, COMPLETE, |it| json!({"type": "array", "items": it}), "");
    let mut polymorphic = models(7, RING, BARE, "");
    let any = Vec::from_iter((0..7).map(|to| json!({"$ref": format!("#/$defs/M{to}")})));
    for name in (0..7).map(|index| format!("M{index}")) {
        let model = &mut required["$defs"][&name];
        model["required"] = model["properties"].as_object().unwrap().keys().cloned().collect();
        polymorphic["$defs"][&name]["properties"]["owner"] = json!({"anyOf": any});
    }
    for models in [required, polymorphic] {
        let growth = growth(&models);
        assert!(growth <= 10.0, "{growth}");
    }
}

#[test]
fn a_fault_under_the_longest_cycle_is_found() {
    let form = schema(models(120, RING, LIST, ""));
    let faults = faults::<OpenAi>(&form, json!({"id": 0, "m1": [{"id": 1, "m2": [{}]}]}));
    assert_eq!(faults, ["/m1/0/m2/0/id: is required"]);
    let (api, model) = all_apis().next().unwrap();
    let request = Request::dynamic(model, &form).example("A.", &json!({"id": 0, "m1": [{}]}));
    assert!(api.encode(&request.user("B.")).is_err());

    let error = DynamicSchema::new(models(130, RING, LIST, "").to_string()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
}
