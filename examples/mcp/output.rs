//! Turns the result of an MCP call into what the model is given.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value;
use structout::Attachment;
use structout::tools::{ToolError, ToolOutput};

/// The media types that providers take in a tool's result.
const IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const PDF: &str = "application/pdf";

/// The result's text and `structuredContent`, with its images and PDFs attached.
pub fn of(result: &CallToolResult) -> Result<ToolOutput, ToolError> {
    let (text, attachments) = split(result)?;
    if result.is_error == Some(true) {
        let note = if attachments.is_empty() { "" } else { "\n[An error's files are not shown.]" };
        return Err(ToolError::tell(text + note));
    }
    let mut output = ToolOutput::new(text);
    for attachment in attachments {
        output = output.attach(attachment);
    }
    Ok(output)
}

fn split(result: &CallToolResult) -> Result<(String, Vec<Attachment>), ToolError> {
    let mut texts = Vec::new();
    let mut attachments = Vec::new();
    for block in &result.content {
        match file(block) {
            Some((PDF, data)) => attachments.push(Attachment::pdf(BASE64_STANDARD.decode(data)?)),
            Some((media_type, data)) if IMAGES.contains(&media_type) => {
                attachments.push(Attachment::image(media_type, BASE64_STANDARD.decode(data)?));
            }
            Some((media_type, _)) => {
                texts.push(format!("[A file of type {media_type} is not shown.]"))
            }
            None => texts.push(match block.as_text() {
                Some(block) => block.text.clone(),
                None => serde_json::to_string(block)?,
            }),
        }
    }
    // Most servers repeat the structured content as text, and once is enough.
    if let Some(structured) = &result.structured_content
        && !texts
            .iter()
            .any(|text| serde_json::from_str(text).is_ok_and(|it: Value| it == *structured))
    {
        texts.push(structured.to_string());
    }
    Ok((texts.join("\n"), attachments))
}

/// The media type and the Base64 data of a block that is not text.
fn file(block: &ContentBlock) -> Option<(&str, &str)> {
    match block {
        ContentBlock::Image(image) => Some((&image.mime_type, &image.data)),
        ContentBlock::Audio(audio) => Some((&audio.mime_type, &audio.data)),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::BlobResourceContents { mime_type, blob, .. } => {
                Some((mime_type.as_deref().unwrap_or("application/octet-stream"), blob))
            }
            _ => None,
        },
        _ => None,
    }
}
