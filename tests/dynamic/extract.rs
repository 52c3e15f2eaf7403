//! A long document with a schema that comes at run time.

#[path = "../../examples/support/shown.rs"]
mod shown;

use structout::extract::Extract;
use structout::job::Job;

use self::shown::Shown;
use super::*;

#[tokio::test(start_paused = true)]
async fn lists_join_values_are_settled_and_the_schema_has_the_last_word() {
    let schema = schema(json!({
        "type": "object",
        "properties": {
            "owner": {"type": "string"},
            "note": {"type": ["string", "null"]},
            "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true},
            "rows": {"type": "array", "minItems": 30, "items": {"type": "string", "pattern": "^row[0-9]+$"}},
        },
        "required": ["owner", "note", "rows"],
    }));
    let script = Script::from_fn(|request| {
        let shown = Shown::of(&request.user_texts()[0], "log");
        let told = request.last_user_text();
        let mut rows = Vec::from_iter(shown.text.split_whitespace());
        rows.extend((!told.contains("not valid") && shown.own.start == 0).then_some("oops"));
        let answer = match told.contains("different values") {
            true => json!({"/owner": "Ann"}),
            false => json!({"owner": rows[0], "note": null, "tags": ["a"], "rows": rows}),
        };
        Script::new().answer(answer.to_string())
    });
    let rows = Vec::from_iter((0..300).map(|number| format!("row{number}")));
    let client = structout::Client::new(api::Anthropic::new("key")).transport(script.clone());
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("extract-dynamic.jsonl");
    _ = std::fs::remove_file(&path);
    let extract =
        Extract::with_job(Job::new(&client).journal(path)).part_chars(150).context_chars(20);

    let request = Request::dynamic("m", &schema).document("log", rows.join("\n"));
    let expected = json!({"owner": "Ann", "note": null, "tags": ["a"], "rows": rows});
    assert_eq!(extract.run(&request).await.unwrap().value, expected);
    let sent = script.requests().len();
    assert_eq!(extract.run(&request).await.unwrap().value, expected);
    assert_eq!(script.requests().len(), sent);

    let short = Request::dynamic("m", &schema).prompted().document("log", rows[..29].join("\n"));
    let error = extract.run(&short).await.unwrap_err();
    assert_eq!(error.reason.violations().unwrap().iter().next().unwrap().pointer(), "/rows");
}
