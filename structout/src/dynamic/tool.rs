//! A tool that is known only at run time.

use std::fmt;
use std::sync::Arc;

use structout_core::schema::check::is_tool_name;

use super::names::respelled;
use super::{DynamicSchema, mcp};
use crate::Error;

/// A tool with a JSON Schema for its arguments, such as one from an MCP server. Needs the feature
/// `dynamic`. Offer it with [`Request::dynamic_tools`](crate::Request::dynamic_tools). Clones are cheap.
///
/// ```
/// use structout::tools::DynamicTool;
///
/// let listed = r#"{"tools":[{"name":"get_time","description":"Tell the time.","inputSchema":{"type":"object"}}]}"#;
/// assert_eq!(DynamicTool::from_mcp(listed)?[0].name(), "get_time");
/// # Ok::<(), structout::Error>(())
/// ```
///
/// - A name that any provider would refuse, such as `issues/search`, is sent respelled, with a hash
///   of it at the end. A handler, `ToolChoice::Named` and `Reply::unenforced_tools` have your name.
///   A history and a stream's events have [`sent_name`](Self::sent_name), which is the same in
///   every process.
/// - Anthropic refuses a top-level key outside `^[a-zA-Z0-9_.-]{1,64}$`, such as `$top`. For the
///   Claude API, Vertex AI, Bedrock and compatible servers, it is respelled in the same way. A
///   handler gets your key. A history, a stream's events and a violation's pointer have the one
///   that was sent.
/// - A provider's budgets go to the output first, then to the tools of an enum, and then to these
///   in their order. A tool that does not fit goes without `strict`, and `Reply::unenforced_tools`
///   lists it.
/// - Properties keep the order of the text. A schema that has been through a `serde_json::Map`, as
///   in rmcp, has them sorted unless serde_json's feature `preserve_order` is on.
#[derive(Clone)]
pub struct DynamicTool {
    texts: Arc<Texts>,
    schema: DynamicSchema,
}

struct Texts {
    name: String,
    sent_name: String,
    description: String,
}

impl DynamicTool {
    /// A tool whose arguments follow `input_schema`. A schema that says nothing of its properties,
    /// such as `{"type":"object"}`, is a tool with no arguments, as in MCP. For any arguments, add
    /// `"additionalProperties":true`.
    ///
    /// # Errors
    ///
    /// Those of [`DynamicSchema::new`], and [`BadRequest`](crate::ErrorKind::BadRequest) if the name
    /// is empty or no object fits the schema.
    pub fn new(
        name: &str,
        description: &str,
        input_schema: impl AsRef<str>,
    ) -> Result<Self, Error> {
        if name.is_empty() {
            return Err(Error::bad_request("a tool's name is empty", "give it one"));
        }
        let sent_name = if is_tool_name(name) { name.to_owned() } else { respelled(name) };
        let schema = DynamicSchema::of(input_schema.as_ref(), true).map_err(|error| {
            let problem = format!("in the tool {name:?}, {}", error.problem());
            let next_step = error.next_step();
            error.reworded(problem, next_step)
        })?;
        // Some APIs refuse an empty description.
        let description = if description.trim().is_empty() { name } else { description }.to_owned();
        Ok(Self {
            texts: Arc::new(Texts { name: name.to_owned(), sent_name, description }),
            schema,
        })
    }

    /// The tools in the result of MCP's `tools/list`, or in its list `tools` alone. It gives all of
    /// them or none. [`McpTools`](crate::tools::McpTools) follows pages, and keeps the other tools
    /// if one is at fault.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](crate::ErrorKind::BadRequest) if the text is neither or has a `nextCursor`,
    /// and those of [`new`](Self::new) for the first tool that is at fault.
    pub fn from_mcp(json_text: impl AsRef<str>) -> Result<Vec<Self>, Error> {
        mcp::all_tools(json_text.as_ref())
    }

    /// The name that the tool was given, which is the one that a handler gets.
    pub fn name(&self) -> &str {
        &self.texts.name
    }

    /// The name that a model knows it by, as in a history and in a stream's events. It differs only
    /// if some provider would refuse [`name`](Self::name).
    pub fn sent_name(&self) -> &str {
        &self.texts.sent_name
    }

    pub(crate) fn description(&self) -> &str {
        &self.texts.description
    }

    /// The schema of its arguments.
    pub fn schema(&self) -> &DynamicSchema {
        &self.schema
    }
}

impl fmt::Debug for DynamicTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynamicTool").field("name", &self.name()).finish_non_exhaustive()
    }
}
