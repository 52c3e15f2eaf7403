//! Tools as an MCP server lists them.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use structout::api::{self, Api};
use structout::provider::{Anthropic, OpenAi};
use structout::testing::Script;
use structout::tools::{DynamicCall, DynamicTool, History, McpTools, Mixed, ToolChoice, ToolError};
use structout::{ErrorKind, Request, Tools};

use crate::{apis, scripted, sent};

#[derive(Debug, Deserialize, PartialEq, Tools)]
enum Desk {
    /// Ask a person for help.
    Escalate { reason: String },
}

/// A saved history holds this, so it must never change.
const RESPELLED: &str = "issues_search_44b7cc5f";

fn listed() -> Vec<DynamicTool> {
    let search = json!({"type": "object", "required": ["query"], "properties": {
        "query": {"type": "string"}, "page": {"type": "integer", "minimum": 1},
    }});
    let tools = json!({"tools": [
        {"name": "issues/search", "description": "Find issues.", "inputSchema": search, "annotations": {}},
        {"name": "whoami", "inputSchema": {"type": "object"}},
    ]});
    DynamicTool::from_mcp(tools.to_string()).unwrap()
}

fn summary(call: DynamicCall) -> String {
    format!("{} {}", call.name, Value::Object(call.arguments))
}

#[test]
fn only_valid_calls_reach_the_handler_under_their_own_names() {
    for (api, model) in apis() {
        let script = Script::new()
            .calls([
                (RESPELLED, r#"{"query":"a","page":0}"#),
                (RESPELLED, r#"{"query":"b","page":null}"#),
                ("whoami", "{}"),
                ("escalate", r#"{"reason":"c"}"#),
            ])
            .answer("Done.");
        let request = Request::text(model).tools::<Desk>().dynamic_tools(&listed()).user("Go.");
        let mut seen = Vec::new();
        let reply = scripted(api, &script).run(&request, |call| {
            seen.push(match call {
                Mixed::Typed(Desk::Escalate { reason }) => reason,
                Mixed::Dynamic(call) => summary(call),
            });
            Ok("ok")
        });
        assert_eq!(reply.unwrap().value, "Done.");
        assert_eq!(seen, [r#"issues/search {"query":"b"}"#, "whoami {}", "c"]);
        assert!(!script.requests()[0].body().contains("issues/search"));
        assert!(script.requests()[1].body().contains("/page: must be at least 1"));
    }
}

#[test]
fn any_name_is_sent_as_one_that_all_take() {
    assert_eq!(listed()[0].sent_name(), RESPELLED);
    let names = ["a.b", "a:b", "a_b", "9lives", "日本語", &"x".repeat(65), &"x".repeat(66)];
    let tools = names.map(|name| DynamicTool::new(name, "", "{}").unwrap());
    let sent: std::collections::HashSet<_> = tools.iter().map(DynamicTool::sent_name).collect();
    assert_eq!(sent.len(), names.len());
    for name in sent {
        assert_eq!(DynamicTool::new(name, "", "{}").unwrap().sent_name(), name);
    }
    let (api, choice) = (api::Anthropic::new("key"), ToolChoice::Named("issues/search".into()));
    let request =
        Request::text("claude-opus-5").dynamic_tools(&listed()).tool_choice(choice).user("Go.");
    let body: Value = serde_json::from_slice(api.encode(&request).unwrap().body()).unwrap();
    assert_eq!(body["tool_choice"]["name"], RESPELLED);
    let twin = DynamicTool::new("escalate", "", "{}").unwrap();
    let error = api
        .encode(&Request::text("claude-opus-5").tools::<Desk>().dynamic_tools(&[twin]).user("Go."));
    assert!(error.unwrap_err().to_string().contains("two tools have the name `escalate`"));
}

#[test]
fn budgets_are_counted_over_the_request() {
    let optional = r#"{"properties":{"a":{"type":"string"},"b":{"type":"string"}}}"#;
    let tools: Vec<_> =
        (0..10).map(|it| DynamicTool::new(&format!("t.{it}"), "", optional).unwrap()).collect();
    let answer = structout::DynamicSchema::new(optional).unwrap();
    let unenforced = |model| {
        let script = Script::new().answer("{}");
        let request = Request::dynamic(model, &answer).dynamic_tools(&tools).user("Go.");
        scripted(api::Anthropic::new("key"), &script)
            .run(&request, |_| Ok(""))
            .unwrap()
            .unenforced_tools
    };
    assert_eq!(unenforced("claude-opus-5"), ["t.7", "t.8", "t.9"]);
    assert!(unenforced("claude-opus-5-6").is_empty());
}

#[test]
fn a_paused_call_is_read_again_from_its_history() {
    let request = || Request::text("claude-opus-5").dynamic_tools(&listed());
    let script = Script::new().calls([(RESPELLED, r#"{"query":"a","page":null}"#)]).answer("Done.");
    let client = scripted(api::Anthropic::new("key"), &script);
    let error =
        client.run(&request().user("Go."), |_| Err::<(), _>(ToolError::pause())).unwrap_err();
    let saved: History =
        serde_json::from_str(&serde_json::to_string(error.history().unwrap()).unwrap()).unwrap();
    let mut seen = Vec::new();
    let handler = |call| {
        seen.push(summary(call));
        Ok("ok")
    };
    client.run(&request().resume(&saved), handler).unwrap();
    assert_eq!(seen, [r#"issues/search {"query":"a"}"#]);
}

#[test]
fn a_faulty_tool_is_named() {
    let error =
        DynamicTool::from_mcp(r#"[{"name":"add","inputSchema":{"type":"integer"}}]"#).unwrap_err();
    assert_eq!(error.to_string(), "in the tool \"add\", no object fits the schema; correct it");
    assert_eq!(DynamicTool::from_mcp("{}").unwrap_err().kind(), ErrorKind::BadRequest);
}

fn page(tools: Value, cursor: Option<&str>) -> String {
    json!({"tools": tools, "nextCursor": cursor}).to_string()
}

#[test]
fn an_unusable_tool_is_left_out_with_its_reason() {
    let tool = |name: &str, schema| json!({"name": name, "inputSchema": schema});
    let tools = json!([
        tool("first", json!({})),
        tool("foreign", json!({"$ref": "other.json"})),
        {"name": "bare"},
        {"inputSchema": {}},
        null,
        tool("first", json!({})),
        tool("last", json!({})),
    ]);
    let mut listed = McpTools::new();
    assert_eq!(listed.add_page(page(tools, None)).unwrap(), None);
    let kept = Vec::from_iter(listed.tools().unwrap().iter().map(DynamicTool::name));
    assert_eq!(kept, ["first", "last"]);
    let reasons = [
        (Some("foreign"), "`$ref`"),
        (Some("bare"), "missing field `inputSchema`"),
        (None, "missing field `name`"),
        (None, "an object with a `name`"),
        (Some("first"), "the name of an earlier one"),
    ];
    assert_eq!(listed.skipped().len(), reasons.len());
    for (skipped, (name, reason)) in listed.skipped().iter().zip(reasons) {
        assert_eq!(skipped.name.as_deref(), name);
        assert!(skipped.to_string().contains(reason), "{skipped}");
    }
}

#[test]
fn a_page_is_not_taken_for_the_whole_list() {
    let one = |name: &str, cursor| page(json!([{"name": name, "inputSchema": {}}]), cursor);
    let error = DynamicTool::from_mcp(one("a", Some("2"))).unwrap_err();
    assert!(error.to_string().contains("`nextCursor`"), "{error}");
    assert_eq!(DynamicTool::from_mcp(one("a", None)).unwrap().len(), 1);

    let mut listed = McpTools::new();
    assert!(listed.tools().is_err());
    assert_eq!(listed.add_page(one("a", Some("2"))).unwrap().as_deref(), Some("2"));
    assert!(listed.tools().is_err());
    let error = listed.add_page(one("a", Some("2"))).unwrap_err();
    assert!(error.to_string().contains("the same `nextCursor`"), "{error}");
    assert_eq!(listed.add_page(one("b", None)).unwrap(), None);
    assert_eq!(listed.tools().unwrap().len(), 2);
    assert!(listed.skipped().is_empty());
}

/// A saved history holds this, so it must never change.
const RESPELLED_TOP: &str = "__top_6b388148";

fn parameter_names(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn a_key_that_anthropic_refuses_is_respelled_and_comes_back() {
    let schema = json!({"properties": {
        "$top": {"type": "integer", "minimum": 1},
        "filter": {"properties": {"$and": {"type": "string"}}},
    }});
    let tools = [DynamicTool::new("search", "", schema.to_string()).unwrap()];
    let vertex =
        api::Vertex::new("project", "global", || Ok::<_, std::io::Error>("token".to_owned()))
            .unwrap();
    let bedrock = api::Bedrock::new("us-east-1", "key");
    let gateway = api::Compatible::new("http://127.0.0.1:9/v1", "key");
    let apis: [(api::Any, _); 4] = [
        (api::Anthropic::new("key").into(), "claude-opus-5"),
        (vertex.into(), "claude-opus-5"),
        (bedrock.into(), "anthropic.claude-opus-5"),
        (gateway.into(), "anthropic/claude-opus-5"),
    ];
    for (api, model) in apis {
        let arguments = [
            json!({RESPELLED_TOP: 0}),
            json!({RESPELLED_TOP: 1, "filter": {"$and": "a"}}),
            json!({"$top": 2}),
            json!({"$top": 3, RESPELLED_TOP: 4}),
        ]
        .map(|it| it.to_string());
        let script =
            Script::new().calls(arguments.iter().map(|it| ("search", &**it))).answer("Done.");
        let request = Request::text(model).dynamic_tools(&tools).user("Go.");
        let mut seen = Vec::new();
        let handler = |call: DynamicCall| {
            seen.push(Value::Object(call.arguments));
            Ok("ok")
        };
        scripted(api, &script).run(&request, handler).unwrap();
        assert_eq!(seen, [json!({"$top": 1, "filter": {"$and": "a"}}), json!({"$top": 2})]);
        let requests = script.requests();
        assert!(
            !requests[0].body().contains(r#""$top""#) && requests[0].body().contains(r#""$and""#)
        );
        assert!(requests[1].body().contains(&format!("/{RESPELLED_TOP}: must be at least 1")));
    }
    assert_eq!(parameter_names(&sent::<OpenAi>(tools[0].schema())), ["$top", "filter"]);
}

#[test]
fn respelled_keys_never_collide_strict_or_not() {
    let long = ["x".repeat(65), "x".repeat(66)];
    let keys = ["$top", RESPELLED_TOP, "page[size]", "page size", "", "größe", &long[0], &long[1]];
    let properties: Map<_, _> =
        keys.iter().map(|key| (key.to_string(), json!({"enum": [key]}))).collect();
    let object = json!({"properties": properties, "required": keys});
    let mut recursive = object.clone();
    recursive["properties"]["next"] = json!({"$ref": "#"});
    let union =
        json!({"$defs": {"a": object}, "anyOf": [{"$ref": "#/$defs/a"}, {"$ref": "#/$defs/a"}]});
    for schema in [object, recursive, union] {
        // Only the first 20 tools are strict.
        let tool = |index| DynamicTool::new(&format!("t{index}"), "", schema.to_string()).unwrap();
        let tools = Vec::from_iter((0..21).map(tool));
        let request = Request::text("claude-opus-5").dynamic_tools(&tools).user("Go.");
        let body = api::Anthropic::new("key").encode(&request).unwrap().into_body();
        let body: Value = serde_json::from_slice(&body).unwrap();
        assert!(body["tools"][0]["strict"] == true && body["tools"][20]["strict"] != true);
        for sent in [0, 20].map(|index| &body["tools"][index]["input_schema"]) {
            let mut written = Map::new();
            for name in parameter_names(sent) {
                let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
                assert!((1..=64).contains(&name.len()) && name.bytes().all(is_plain), "{name}");
                written.insert(name.to_owned(), sent["properties"][name]["enum"][0].clone());
            }
            let value = tools[0].schema().parse::<Anthropic>(&Value::Object(written).to_string());
            let expected: Map<_, _> =
                keys.iter().map(|key| (key.to_string(), json!(key))).collect();
            assert_eq!(value.unwrap(), Value::Object(expected));
        }
    }
}
