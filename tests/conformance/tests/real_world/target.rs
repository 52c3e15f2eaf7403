//! Each provider's bodies, and the checks on them.

use serde_json::{Value, json};
use structout::api::{self, Api};
use structout::mode::Kind;
use structout::tools::DynamicTool;
use structout::{DynamicSchema, Request};
use structout_conformance::checker::{self, Fault, Rule};

/// One provider, seen through its request and response bodies alone.
pub struct Target {
    pub api: api::Any,
    pub model: &'static str,
    pub check: fn(&Value) -> Vec<Fault>,
    schema_at: &'static str,
    example_at: &'static str,
    pub tools_at: &'static str,
    pub parameters_at: &'static str,
    response: fn(&str) -> Value,
}

fn anthropic(model: &'static str, check: fn(&Value) -> Vec<Fault>) -> Target {
    Target {
        api: api::Anthropic::new("key").into(),
        model,
        check,
        schema_at: "/output_config/format/schema",
        example_at: "/messages/1/content",
        tools_at: "/tools",
        parameters_at: "/input_schema",
        response: |text| json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}),
    }
}

/// Claude after 5.5 has no budget of unions.
fn later_claude(schema: &Value) -> Vec<Fault> {
    let mut faults = checker::anthropic(schema);
    faults.retain(|fault| !matches!(fault.rule, Rule::Unions | Rule::UnionsInOneObject));
    faults
}

pub fn targets() -> [Target; 5] {
    let openai = Target {
        api: api::OpenAiChat::new("key").into(),
        model: "gpt-5.6-terra",
        check: checker::openai,
        schema_at: "/response_format/json_schema/schema",
        example_at: "/messages/1/content",
        tools_at: "/tools",
        parameters_at: "/function/parameters",
        response: |text| json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}),
    };
    let compatible = Target {
        api: api::Compatible::new("http://127.0.0.1:9/v1", "key").into(),
        model: "local",
        check: checker::compatible,
        example_at: "/messages/2/content",
        ..openai
    };
    let gemini = Target {
        api: api::Gemini::new("key").into(),
        model: "gemini-3.8-flash",
        check: checker::gemini,
        schema_at: "/generationConfig/responseJsonSchema",
        example_at: "/contents/1/parts",
        tools_at: "/tools/0/functionDeclarations",
        parameters_at: "/parametersJsonSchema",
        response: |text| json!({"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}]}),
    };
    [
        openai,
        gemini,
        anthropic("claude-opus-5-6", later_claude),
        anthropic("claude-opus-5", checker::anthropic),
        compatible,
    ]
}

impl Target {
    pub fn response(&self, text: &str) -> structout::http::Response<Vec<u8>> {
        structout::http::Response::new((self.response)(text).to_string().into_bytes())
    }

    /// Writes `value` as an example, has the model answer with that text, and reads it.
    pub fn round_trip(
        &self,
        schema: &DynamicSchema,
        value: &Value,
    ) -> Result<(Value, Kind), String> {
        let request = Request::dynamic(self.model, schema).example("First.", value).user("Next.");
        let body = self.api.encode(&request).map_err(|error| error.to_string())?.into_body();
        let body: Value = serde_json::from_slice(&body).unwrap();
        let turn = body.pointer(self.example_at).unwrap();
        let text = turn.as_str().or(turn[0]["text"].as_str()).unwrap();
        let written: Value = serde_json::from_str(text).unwrap();
        if let Some(sent) = body.pointer(self.schema_at) {
            let faults = (self.check)(sent);
            assert!(faults.is_empty(), "{} would refuse {sent}: {faults:?}", self.model);
            let validator =
                jsonschema::options().should_validate_formats(true).build(sent).unwrap();
            validator
                .validate(&written)
                .map_err(|error| format!("the sent schema rules it out: {error}"))?;
        }
        let reply =
            self.api.decode(&request, &self.response(text)).map_err(|error| error.to_string())?;
        assert_eq!(reply.mode == Kind::Strict, body.pointer(self.schema_at).is_some());
        assert_eq!(canonical(&reply.value), canonical(value));
        Ok((written, reply.mode))
    }

    /// Checks a request for a value of `schema` against the provider's rules.
    pub fn ask(&self, schema: &DynamicSchema) {
        let request = Request::dynamic(self.model, schema).user("Go.");
        let body: Value =
            serde_json::from_slice(self.api.encode(&request).unwrap().body()).unwrap();
        let sent = body.pointer(self.schema_at).expect("the schema is enforced");
        let faults = (self.check)(sent);
        assert!(faults.is_empty(), "{} would refuse {sent}: {faults:?}", self.model);
    }

    /// Checks a request with `tools` against the provider's rules, and returns how many are strict.
    pub fn offer(&self, tools: &[DynamicTool]) -> usize {
        let request = Request::text(self.model).dynamic_tools(tools).user("Go.");
        let body: Value =
            serde_json::from_slice(self.api.encode(&request).unwrap().body()).unwrap();
        let sent = body.pointer(self.tools_at).unwrap().as_array().unwrap();
        assert_eq!(sent.len(), tools.len());
        let is_loose = |tool: &&Value| self.model.starts_with("claude") && tool["strict"] != true;
        let parameters = |tool: &Value| tool.pointer(self.parameters_at).unwrap().clone();
        for tool in sent.iter().filter(|_| self.model.starts_with("claude")) {
            for key in parameters(tool)["properties"].as_object().unwrap().keys() {
                let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
                assert!((1..=64).contains(&key.len()) && key.bytes().all(is_plain), "{key}");
            }
        }
        let strict: Vec<_> = sent.iter().filter(|tool| !is_loose(tool)).collect();
        // Anthropic's budgets are over the request, so they are checked on one object of all the tools.
        let all: serde_json::Map<_, _> =
            strict.iter().zip(0..).map(|(it, at)| (format!("{at}"), parameters(it))).collect();
        let required: Vec<_> = all.keys().collect();
        let together = json!({"type": "object", "properties": all, "required": required, "additionalProperties": false});
        for schema in strict
            .iter()
            .map(|it| parameters(it))
            .chain(self.model.starts_with("claude").then_some(together))
        {
            let faults = (self.check)(&schema);
            assert!(faults.is_empty(), "{} would refuse {schema}: {faults:?}", self.model);
        }
        strict.len()
    }
}

/// JSON Schema takes `1.0` and `1` for one number.
pub fn canonical(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key.clone(), canonical(it))).collect()
        }
        Value::Number(number) if number.is_f64() && number.as_f64().unwrap().fract() == 0.0 => {
            json!(number.as_f64().unwrap() as i64)
        }
        other => other.clone(),
    }
}
