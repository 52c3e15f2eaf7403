//! A tool that is known only at run time.

use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::DynamicSchema;
use crate::Error;
use crate::schema::check::is_tool_name;
use crate::text::mix_text;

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
    /// such as `{"type":"object"}`, is a tool with no arguments.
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
            let (problem, next_step) =
                (format!("in the tool {name:?}, {}", error.0.problem), error.0.next_step);
            error.reworded(problem, next_step)
        })?;
        // Some APIs refuse an empty description.
        let description = if description.trim().is_empty() { name } else { description }.to_owned();
        Ok(Self {
            texts: Arc::new(Texts { name: name.to_owned(), sent_name, description }),
            schema,
        })
    }

    /// The tools in the result of MCP's `tools/list`, or in its list `tools` alone.
    ///
    /// # Errors
    ///
    /// [`BadRequest`](crate::ErrorKind::BadRequest) if the text is neither, and those of
    /// [`new`](Self::new) for the first tool that is at fault.
    pub fn from_mcp(json_text: impl AsRef<str>) -> Result<Vec<Self>, Error> {
        #[derive(Deserialize)]
        struct Listing<'a> {
            #[serde(borrow)]
            tools: Vec<Listed<'a>>,
        }
        #[derive(Deserialize)]
        struct Listed<'a> {
            name: String,
            title: Option<String>,
            description: Option<String>,
            #[serde(borrow, rename = "inputSchema")]
            schema: &'a RawValue,
        }
        let text = json_text.as_ref().trim_start_matches('\u{feff}');
        let listed = match text.trim_start().starts_with('[') {
            true => serde_json::from_str(text),
            false => serde_json::from_str(text).map(|Listing { tools }| tools),
        };
        let listed = listed.map_err(|error| {
            Error::bad_request(
                format!("this is not a list of MCP tools: {error}"),
                "give the `result` of tools/list",
            )
        })?;
        let tool = |it: Listed<'_>| {
            Self::new(&it.name, &it.description.or(it.title).unwrap_or_default(), it.schema.get())
        };
        listed.into_iter().map(tool).collect()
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

/// Makes a name that every provider takes. Saved histories hold the result, so it depends only on
/// `name` and must never change.
fn respelled(name: &str) -> String {
    let letter =
        |letter: char| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' };
    let start = if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "_" };
    let stem: String = name.chars().map(letter).take(54).collect();
    format!("{start}{stem}_{:08x}", mix_text(0, name) >> 32)
}

impl fmt::Debug for DynamicTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynamicTool").field("name", &self.name()).finish_non_exhaustive()
    }
}
