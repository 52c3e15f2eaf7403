//! The most tools that an API takes.

use structout::api::{self, Any, Api};
use structout::tools::DynamicTool;
use structout::{ErrorKind, Request};

#[test]
fn one_tool_too_many_is_refused_before_it_is_sent() {
    let tool = |index| DynamicTool::new(&format!("t{index}"), "", r#"{"type":"object"}"#).unwrap();
    let tools = Vec::from_iter((0..513).map(tool));
    let apis: [(Any, _, usize); 2] = [
        (api::OpenAiChat::new("key").into(), "gpt-5.6-terra", 128),
        (api::Gemini::new("key").into(), "gemini-3.8-flash", 512),
    ];
    for (api, model, most) in apis {
        let request = |count| Request::text(model).user("Go.").dynamic_tools(&tools[..count]);
        assert!(api.encode(&request(most)).is_ok(), "{model}");
        let error = api.encode(&request(most + 1)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadRequest);
        assert!(error.to_string().contains(&most.to_string()), "{error}");
    }
}
