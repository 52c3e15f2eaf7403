//! A page with the list of duties beside the text, in which each is marked.

use html_escape::encode_text;
use structout::extract::Extracted;

use crate::Contract;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Duties</title>
<style>
body { display: grid; grid-template-columns: 1fr 2fr; height: 100vh; margin: 0; font: 16px/1.5 system-ui }
nav, main { overflow: auto; padding: 1rem }
main { white-space: pre-wrap; border-left: 1px solid #ccc }
mark { scroll-margin: 30vh }
mark:target { outline: 3px solid #c60 }
</style>
"#;

pub fn of(text: &str, whole: &Extracted<Contract>) -> String {
    let mut list = String::new();
    let mut marked = String::new();
    let mut end = 0;
    let mut last_mark = 0;
    // A duty has one quote, so the two lists are in step.
    for (index, (duty, quote)) in whole.value.duties.iter().zip(&whole.quotes).enumerate() {
        // Marks cannot overlap, so a duty gets what is left of its quote.
        let start = quote.range.start.max(end);
        if start < quote.range.end {
            marked += &encode_text(&text[end..start]);
            end = quote.range.end;
            last_mark = index;
            marked +=
                &format!(r#"<mark id="duty-{index}">{}</mark>"#, encode_text(&text[start..end]));
        }
        let (party, clause) = (encode_text(&duty.party), encode_text(&duty.clause));
        list += &format!("<li><b>{party}:</b> <a href=\"#duty-{last_mark}\">{clause}</a></li>\n");
    }
    marked += &encode_text(&text[end..]);
    format!("{HEAD}<nav><h1>Duties</h1><ol>\n{list}</ol></nav><main>{marked}</main>\n")
}
