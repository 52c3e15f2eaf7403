//! The requests as one log, read at once and in parts.

use structout::extract::Extract;

use super::*;

const LINES: usize = 80;

/// One line of the log. Each other value is a piece of that line, or null if it has none.
#[derive(Deserialize, Serialize, StructuredOutput)]
struct Entry {
    /// The whole line.
    line: String,
    /// The rating that is given.
    rating_value: Option<String>,
    /// The highest rating of the scale.
    best_rating: Option<String>,
}

#[tokio::test]
#[ignore = "it takes a small model up to an hour"]
async fn parts_give_what_one_request_cannot() {
    let text = fs::read_to_string(variable("STRUCTOUT_LABELLED")).unwrap();
    let rows = Vec::from_iter(text.lines().take(LINES).map(|line| line.parse::<Value>().unwrap()));
    let log =
        String::from_iter(rows.iter().map(|row| format!("{}\n", row["input"].as_str().unwrap())));
    let entry = |row: &Value| {
        let expected = &row["expected"];
        json!({"line": row["input"], "rating_value": expected["rating_value"], "best_rating": expected["best_rating"]})
    };
    let sample =
        json!({"id": "log", "input": log, "expected": Value::from_iter(rows.iter().map(entry))});
    let samples = Sample::<Vec<Entry>>::parse_all(&sample.to_string()).unwrap();
    let request = Request::<Vec<Entry>>::new("local")
        .system("Give an entry for each line of the log.")
        .temperature(0)
        .max_tokens(2600)
        .document("log", &log);

    let options = Options::new().read_timeout(std::time::Duration::from_secs(3600));
    let client = Client::with_options(server(), options);
    let eval = Eval::without_client();
    let extract = Extract::new(&client).part_chars(200).context_chars(0);
    let (at_once, in_parts) = tokio::join!(
        eval.run_fn(&samples, async |_| Ok(client.send(&request).await?.value)),
        eval.run_fn(&samples, async |_| Ok(extract.run(&request).await?.value)),
    );
    let (at_once, in_parts) = (at_once.unwrap(), in_parts.unwrap());
    for (name, report) in [("At once", &at_once), ("In parts", &in_parts)] {
        let items = report.samples[0].answer.as_array().map_or(0, Vec::len);
        println!("\n# {name}: {items} items\n\n{report}");
    }
    assert!(in_parts.score() > at_once.score());
}
