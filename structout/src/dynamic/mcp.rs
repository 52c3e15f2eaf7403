//! Reads the result of MCP's `tools/list`.

use std::collections::HashSet;
use std::fmt;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::DynamicTool;
use crate::Error;

/// The tools of an MCP server, gathered from the pages of `tools/list`. A tool that cannot be used
/// is left out, and [`skipped`](Self::skipped) says why. Needs the feature `dynamic`.
///
/// ```
/// use structout::tools::McpTools;
///
/// let mut listed = McpTools::new();
/// let first = r#"{"tools":[{"name":"add","inputSchema":{"type":"integer"}}],"nextCursor":"2"}"#;
/// assert_eq!(listed.add_page(first)?.as_deref(), Some("2"));
/// let last = r#"{"tools":[{"name":"get_time","inputSchema":{"type":"object"}}]}"#;
/// assert_eq!(listed.add_page(last)?, None);
///
/// assert_eq!(listed.tools()?[0].name(), "get_time");
/// assert_eq!(listed.skipped()[0].name.as_deref(), Some("add"));
/// # Ok::<(), structout::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct McpTools {
    tools: Vec<DynamicTool>,
    skipped: Vec<SkippedTool>,
    sent_names: HashSet<String>,
    cursors: HashSet<String>,
    is_complete: bool,
}

/// A tool that [`McpTools`] has left out. It is displayed as its error, which names it.
#[derive(Debug)]
#[non_exhaustive]
pub struct SkippedTool {
    /// The tool's name, unless the server gave none.
    pub name: Option<String>,
    /// Why it cannot be used.
    pub error: Error,
}

impl McpTools {
    /// Starts a list that has no pages yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the `result` of one `tools/list`, or a list of tools alone. Returns the `cursor` to ask
    /// for the next page with, or `None` after the last page.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](crate::ErrorKind::BadRequest) if the text is neither, or if an earlier page
    /// had the same `nextCursor`, as the pages would then never end.
    pub fn add_page(&mut self, json_text: impl AsRef<str>) -> Result<Option<String>, Error> {
        let Page { tools, next_cursor } = Page::read(json_text.as_ref())?;
        if next_cursor.clone().is_some_and(|cursor| !self.cursors.insert(cursor)) {
            return Err(Error::bad_request(
                "two pages of MCP tools have the same `nextCursor`",
                "send it as the `cursor` of the next tools/list",
            ));
        }
        for listed in tools {
            match tool(listed).and_then(|tool| self.claim_name(tool)) {
                Ok(tool) => self.tools.push(tool),
                Err(error) => self.skipped.push(SkippedTool { name: name(listed), error }),
            }
        }
        self.is_complete = next_cursor.is_none();
        Ok(next_cursor)
    }

    /// The tools that can be used, in the server's order.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](crate::ErrorKind::BadRequest) until the last page has been added.
    pub fn tools(&self) -> Result<&[DynamicTool], Error> {
        if !self.is_complete {
            return Err(Error::bad_request(
                "the last page of MCP tools is missing",
                "call `add_page` until it returns no `nextCursor`",
            ));
        }
        Ok(&self.tools)
    }

    /// The tools that were left out: those that are malformed, that [`DynamicTool::new`] refuses,
    /// or that have the name of an earlier one.
    pub fn skipped(&self) -> &[SkippedTool] {
        &self.skipped
    }

    fn claim_name(&mut self, tool: DynamicTool) -> Result<DynamicTool, Error> {
        if self.sent_names.insert(tool.sent_name().to_owned()) {
            return Ok(tool);
        }
        let problem = format!("the tool {:?} has the name of an earlier one", tool.name());
        Err(Error::bad_request(problem, "rename one of them"))
    }
}

impl fmt::Display for SkippedTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

/// The tools of a list that is whole and has no faulty one.
pub(super) fn all_tools(text: &str) -> Result<Vec<DynamicTool>, Error> {
    let page = Page::read(text)?;
    if page.next_cursor.is_some() {
        return Err(Error::bad_request(
            "this list of MCP tools has a `nextCursor`, so it is only one page",
            "gather the pages with `McpTools`",
        ));
    }
    page.tools.into_iter().map(tool).collect()
}

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(borrow)]
    tools: Vec<&'a RawValue>,
    #[serde(rename = "nextCursor")]
    next_cursor: Option<String>,
}

impl<'a> Page<'a> {
    fn read(text: &'a str) -> Result<Self, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let page = match text.trim_start().starts_with('[') {
            true => serde_json::from_str(text).map(|tools| Self { tools, next_cursor: None }),
            false => serde_json::from_str(text),
        };
        page.map_err(|error| {
            Error::bad_request(
                format!("this is not a list of MCP tools: {error}"),
                "give the `result` of tools/list",
            )
        })
    }
}

fn tool(listed: &RawValue) -> Result<DynamicTool, Error> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with a `name` and an `inputSchema`")]
    struct Tool<'a> {
        name: String,
        title: Option<String>,
        description: Option<String>,
        #[serde(borrow, rename = "inputSchema")]
        schema: &'a RawValue,
    }
    let tool: Tool<'_> = serde_json::from_str(listed.get()).map_err(|error| {
        let subject = name(listed).map_or("a tool".to_owned(), |name| format!("the tool {name:?}"));
        Error::bad_request(format!("{subject} is malformed: {error}"), "correct it")
    })?;
    let description = tool.description.or(tool.title).unwrap_or_default();
    DynamicTool::new(&tool.name, &description, tool.schema.get())
}

fn name(listed: &RawValue) -> Option<String> {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    serde_json::from_str(listed.get()).ok().map(|Named { name }| name)
}
