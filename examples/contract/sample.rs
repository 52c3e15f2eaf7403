//! A made-up contract, and a scripted model that reads it.

use serde_json::{Value, json};
use structout::testing::Script;

use crate::shown::Shown;

const LAW: &str = "This lease is governed by the law of Scotland.";
/// The model is cut off if it has more duties to give, so some parts are halved.
const MOST_DUTIES: usize = 40;

/// About 250 KB, with 300 duties, many of them in the same words.
pub fn contract() -> String {
    let tasks = ["insure", "repair", "inspect", "heat", "clean"];
    let filler = "The plan of this unit is for guidance only, and its figures are not binding. ";
    let mut text = String::from("LEASE OF THE HARBOUR YARD\n\n");
    for number in 1..=300 {
        let party = if number % 3 == 0 { "Landlord" } else { "Tenant" };
        let task = tasks[number % tasks.len()];
        let (before, after) = (filler.repeat(number % 7), filler.repeat(7));
        text +=
            &format!("{number}. Unit {number}\n{before}The {party} shall {task} it. {after}\n\n");
    }
    text + LAW
}

/// It takes each sentence with "shall" for a duty, those of the context too.
pub fn model() -> Script {
    Script::from_fn(|request| {
        let shown = Shown::of(&request.user_texts()[0], "contract").text;
        let duty = |sentence: &str| {
            let party = sentence.trim().strip_prefix("The ")?.split_once(" shall ")?.0;
            sentence.ends_with('.').then(|| json!({"clause": sentence.trim(), "party": party}))
        };
        let duties = Vec::from_iter(shown.split_inclusive(['.', '\n']).filter_map(duty));
        if duties.len() > MOST_DUTIES {
            return Script::new().truncated(r#"{"governing_law":null,"duties":[{"#);
        }
        let law = shown.contains(LAW).then_some("Scotland");
        Script::new()
            .answer(json!({"governing_law": law, "duties": Value::from(duties)}).to_string())
    })
}
