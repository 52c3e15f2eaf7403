//! An agent that takes its tools from an MCP server, and ends in a typed answer.
//!
//! ```sh
//! pip install mcp-server-time
//! cargo run --example mcp --features dynamic,serde_json/preserve_order -- mcp-server-time
//! ```
//!
//! The server is real, and the model is scripted to call that server's tools. With
//! `--provider NAME --ask "text"` before the command, the model is real too and any server will do.

#[path = "../support/model.rs"]
mod model;
mod output;

use std::process::ExitCode;

use clap::Parser;
use rmcp::model::{CallToolRequestParams, PaginatedRequestParams};
use rmcp::transport::TokioChildProcess;
use rmcp::{Peer, RoleClient, ServiceError, ServiceExt};
use serde::Deserialize;
use structout::testing::Script;
use structout::tools::{DynamicCall, McpTools, ToolError, ToolOutput};
use structout::{Client, Request, StructuredOutput, api};
use tokio::process::Command;

use crate::model::Model;

const QUESTION: &str = "What time is it in Kolkata when it is 16:30 in Tokyo?";
const MOST_PAGES: usize = 1000;

/// The answer to the user's question.
#[derive(Debug, Deserialize, StructuredOutput)]
struct Answer {
    #[structout(length(min = 1, max = 500))]
    text: String,
    /// Whether a tool's result bears it out.
    is_confirmed: bool,
}

/// An agent that takes its tools from an MCP server.
/// With no provider, the model is scripted and the server must be mcp-server-time.
#[derive(Parser)]
#[command(name = "mcp")]
struct Arguments {
    #[command(flatten)]
    model: Option<Model>,
    /// The question for the model
    #[arg(id = "input", long = "ask", value_name = "TEXT", requires = "provider")]
    question: Option<String>,
    /// The server's command and its arguments; it inherits the environment, keys included
    #[arg(required = true, trailing_var_arg = true)]
    server: Vec<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Err(failure) = run(Arguments::parse()).await else { return ExitCode::SUCCESS };
    eprintln!("error: {failure}");
    ExitCode::FAILURE
}

async fn run(arguments: Arguments) -> Result<(), Box<dyn std::error::Error>> {
    let program = &arguments.server[0];
    let mut command = Command::new(program);
    command.args(&arguments.server[1..]);
    let child = TokioChildProcess::new(command).map_err(|error| format!("{program}: {error}"))?;
    let server = ().serve(child).await?;
    let listed = list_tools(&server).await?;
    for skipped in listed.skipped() {
        eprintln!("left out: {skipped}");
    }

    let script = script();
    let (client, request) = match &arguments.model {
        Some(model) => (Client::new(model.api()?), model.request(|name| Request::new(name))),
        None => {
            let client = Client::new(api::Anthropic::new("no key").into());
            (client.transport(script.clone()), Request::<Answer>::new("scripted"))
        }
    };
    let request = request
        .dynamic_tools(listed.tools()?)
        .user(arguments.question.as_deref().unwrap_or(QUESTION));
    let outcome = client.run(&request, async |call| pass_on(call, &server).await).await;
    server.cancel().await?;

    if let Some(last) = script.requests().last() {
        println!("last request: {}", last.body());
    }
    let Answer { text, is_confirmed } = outcome?.value;
    println!("answer: {text}\nconfirmed: {is_confirmed}");
    Ok(())
}

async fn list_tools(server: &Peer<RoleClient>) -> Result<McpTools, Box<dyn std::error::Error>> {
    let mut listed = McpTools::new();
    let mut cursor = None;
    for _ in 0..MOST_PAGES {
        let params = PaginatedRequestParams::default().with_cursor(cursor);
        let page = server.list_tools(Some(params)).await?;
        // rmcp holds each schema in a `serde_json::Map`, which sorts its keys without
        // `preserve_order`.
        cursor = listed.add_page(serde_json::to_string(&page)?)?;
        if cursor.is_none() {
            return Ok(listed);
        }
    }
    Err(format!("the server has more than {MOST_PAGES} pages of tools").into())
}

/// The model can correct a call that the server refuses, but it cannot mend a broken connection.
async fn pass_on(call: DynamicCall, server: &Peer<RoleClient>) -> Result<ToolOutput, ToolError> {
    println!("call: {} {}", call.name, serde_json::json!(call.arguments));
    let request = CallToolRequestParams::new(call.name).with_arguments(call.arguments);
    match server.call_tool(request).await {
        Ok(result) => output::of(&result),
        Err(ServiceError::McpError(refusal)) => Err(ToolError::tell(refusal.message)),
        Err(broken) => Err(broken.into()),
    }
}

/// The first call names a zone that does not exist, which only the server can know.
fn script() -> Script {
    let call =
        r#"{"source_timezone":"Asia/Tokyo","time":"16:30","target_timezone":"Asia/Kolkata"}"#;
    Script::new()
        .calls([("convert_time", &*call.replace("Asia/Kolkata", "India/Kolkata"))])
        .calls([("convert_time", call)])
        .answer(r#"{"text":"It is one in the afternoon.","is_confirmed":true}"#)
}
