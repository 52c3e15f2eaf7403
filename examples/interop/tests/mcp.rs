//! What an rmcp client gets from the example's server, over a transport in memory.

use rmcp::model::{CallToolRequestParams, CallToolResult, ErrorCode};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, json};
use structout::{provider::Standard, schema};
use structout_interop::{Verdict, with_rmcp::Reviews};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, duplex};
use tokio::task::JoinHandle;

/// Gives a client, and a task that ends with all that the server wrote once the client has gone.
async fn connect() -> (RunningService<RoleClient, ()>, JoinHandle<String>) {
    let (client_out, server_in) = duplex(4096);
    let (server_out, tap_in) = duplex(4096);
    let (mut tap_out, client_in) = duplex(4096);
    tokio::spawn(async { Reviews.serve((server_in, server_out)).await.unwrap().waiting().await });
    let tap = tokio::spawn(async move {
        let (mut lines, mut written) = (BufReader::new(tap_in).lines(), String::new());
        while let Some(line) = lines.next_line().await.unwrap() {
            tap_out.write_all(format!("{line}\n").as_bytes()).await.unwrap();
            written += &line;
        }
        written
    });
    (().serve((client_in, client_out)).await.unwrap(), tap)
}

async fn call(name: &'static str, arguments: Value) -> Result<CallToolResult, ServiceError> {
    let mut request = CallToolRequestParams::new(name);
    request.arguments = arguments.as_object().cloned();
    connect().await.0.call_tool(request).await
}

fn text(result: &CallToolResult) -> &str {
    &result.content[0].as_text().unwrap().text
}

#[tokio::test]
async fn the_schema_is_ours_and_keeps_its_order_only_with_preserve_order() {
    let (client, tap) = connect().await;
    let tools = client.list_all_tools().await.unwrap();
    client.cancel().await.unwrap();
    let written = tap.await.unwrap();

    let schema = schema::<Verdict, Standard>();
    assert_eq!(tools[0].name, "verdict");
    assert_eq!(json!(tools[0].input_schema), json!(schema));
    if cfg!(any(feature = "genai", feature = "rig")) {
        assert!(written.contains(&format!(r#""inputSchema":{schema}"#)), "{written}");
    } else {
        assert!(written.contains(r#""properties":{"rating":{"#), "{written}");
    }
}

#[tokio::test]
async fn valid_arguments_reach_the_tool() {
    let result = call("verdict", json!({ "reasons": "It is praise.", "rating": 4 })).await.unwrap();
    assert_eq!((result.is_error, text(&result)), (Some(false), "Rated 4 of 5."));
}

#[tokio::test]
async fn a_broken_rule_is_a_tool_error_that_says_where() {
    let result = call("verdict", json!({ "reasons": "It is praise.", "rating": 9 })).await.unwrap();
    assert_eq!((result.is_error, text(&result)), (Some(true), "/rating: must be at most 5"));
}

#[tokio::test]
async fn a_call_without_arguments_is_a_tool_error() {
    let result = call("verdict", Value::Null).await.unwrap();
    assert_eq!(
        (result.is_error, text(&result)),
        (Some(true), "/reasons: is required; /rating: is required")
    );
}

#[tokio::test]
async fn an_unknown_tool_is_a_protocol_error() {
    let outcome = call("other", json!({ "reasons": "It is praise.", "rating": 4 })).await;
    let Err(ServiceError::McpError(error)) = outcome else { panic!("{outcome:?}") };
    assert_eq!(error.code, ErrorCode::INVALID_PARAMS);
}
