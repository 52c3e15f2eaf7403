//! An MCP server with one tool, through rmcp.
//!
//! rmcp holds a schema as a `serde_json::Map` and takes no other form, so the properties are
//! sorted unless you switch on serde_json's `preserve_order`.

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use structout::{Schema, provider::Standard};

use crate::Verdict;

// MCP takes plain JSON Schema, and a server cannot know which provider's model will call it.
const VERDICT: Schema = structout::schema::<Verdict, Standard>();

/// A server that takes verdicts. It does without `#[tool]`, whose `Parameters` would read the
/// arguments with serde alone and so check no rule.
pub struct Reviews;

impl ServerHandler for Reviews {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema: JsonObject =
            serde_json::from_str(VERDICT.as_str()).expect("a schema's root is an object");
        let tool = Tool::new(VERDICT.name(), "Gives a verdict on a review.", schema);
        Ok(ListToolsResult::with_all_items(vec![tool]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != VERDICT.name() {
            return Err(ErrorData::invalid_params(format!("no tool `{}`", request.name), None));
        }
        let arguments = Value::Object(request.arguments.unwrap_or_default()).to_string();
        let result = match structout::parse::<Verdict>(&arguments) {
            Ok(Verdict { rating, .. }) => {
                CallToolResult::success(vec![ContentBlock::text(format!("Rated {rating} of 5."))])
            }
            Err(error) => match error.violations() {
                // A tool error is meant for the model, which can then correct its call.
                Some(faults) => CallToolResult::error(vec![ContentBlock::text(faults.to_string())]),
                None => return Err(ErrorData::internal_error(error.to_string(), None)),
            },
        };
        Ok(result.into())
    }
}
