//! No examples against four, and a patch against a whole answer, on a real model and on samples that
//! people labelled.
//!
//! The samples are the RateBook set of the Snips NLU benchmark, which is kept outside the repository.
//! `docs/performance.md` has the results and the commands.

mod confidence;
mod log;

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use structout::api::Api;
use structout::client::Options;
use structout::eval::{Eval, Sample};
use structout::{CheckError, Client, Request, StructuredOutput, api};

const EXAMPLES: usize = 4;
/// The fewest ratings that make an answer long enough to be mended.
const RATINGS_IN_A_LIST: usize = 4;

/// A request to rate a book. Each value is a piece of the request, or null if it has none.
#[derive(Deserialize, Serialize, StructuredOutput)]
struct Rating {
    /// The title of the work.
    object_name: Option<String>,
    /// The kind of work, such as book or essay.
    object_type: Option<String>,
    /// The word that points to the work, such as this or current.
    object_select: Option<String>,
    /// The word for a series of works, such as saga.
    object_part_of_series_type: Option<String>,
    /// The rating that is given.
    rating_value: Option<String>,
    /// The highest rating of the scale.
    best_rating: Option<String>,
    /// Stars or points.
    rating_unit: Option<String>,
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set"))
}

fn server() -> api::Compatible {
    api::Compatible::new(variable("STRUCTOUT_COMPATIBLE_URL"), "")
}

fn eval() -> Eval<api::Compatible> {
    Eval::new(&Client::with_options(server(), Options::new().reasks(0))).concurrency(1)
}

fn request(examples: &[Sample<Rating>], input: &str) -> Request<Rating> {
    let start =
        Request::new("local").system("Fill in the fields from the request.").max_tokens(200);
    let add = |request: Request<Rating>, example: &Sample<Rating>| {
        request.example(example.input(), &example.expected().unwrap())
    };
    examples.iter().fold(start, add).user(input)
}

#[tokio::test]
async fn examples_help_a_small_model_and_a_replay_gives_the_same_report() {
    let samples = Sample::<Rating>::read_all(variable("STRUCTOUT_LABELLED")).unwrap();
    let (examples, scored) = samples.split_at(EXAMPLES);
    let count = env::var("STRUCTOUT_SAMPLES").map_or(scored.len(), |count| count.parse().unwrap());
    let scored = &scored[..count];
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("labelled");
    fs::create_dir_all(&folder).unwrap();
    let recording = folder.join("recording.jsonl");

    let eval = eval();
    let mut reports = Vec::new();
    for examples in [&[], examples] {
        let ask = |input: &String| request(examples, input);
        let report = eval.clone().record(&recording).run(scored, ask).await.unwrap();
        println!("\n# {} examples\n\n{report}", examples.len());
        assert_eq!(report.unscored().count(), 0);
        let name = folder.join(format!("{}-examples", examples.len()));
        fs::write(name.with_extension("html"), report.to_html()).unwrap();
        fs::write(name.with_extension("json"), serde_json::to_string(&report).unwrap()).unwrap();
        assert_eq!(eval.clone().replay(&recording).run(scored, ask).await.unwrap(), report);
        reports.push(report);
    }
    let comparison = reports[1].compare(&reports[0]).unwrap();
    println!("\n{comparison}");
    assert!(comparison.after > comparison.before);
}

/// The same fields, with a rule to break.
#[derive(Deserialize, StructuredOutput)]
struct RuledRating {
    object_name: Option<String>,
    object_type: Option<String>,
    object_select: Option<String>,
    object_part_of_series_type: Option<String>,
    /// The rating that is given, as the request words it.
    #[structout(length(min = 1))]
    rating_value: String,
    best_rating: Option<String>,
    rating_unit: Option<String>,
}

/// The request after a scripted first answer, which is right but for one empty `rating_value`.
fn second_request(input: &str, draft: &Value, is_whole: bool) -> Request<Vec<RuledRating>> {
    let mut request = Request::<Vec<RuledRating>>::new("local")
        .system("Fill in the fields from each request, in order.")
        .max_tokens(500)
        .user(input);
    if is_whole {
        // A check's fault has the whole answer asked for.
        request = request.check(|all| match all.iter().any(|it| it.rating_value.is_empty()) {
            true => Err(CheckError::at("", "must be corrected")),
            false => Ok(()),
        });
    }
    let content = json!({"result": draft}).to_string();
    let body = json!({"choices": [{"message": {"content": content}, "finish_reason": "stop"}]});
    let response = http::Response::new(body.to_string().into_bytes());
    let error = server().decode(&request, &response).err().unwrap();
    let again = request.ask_again(&error).unwrap();
    let sent = String::from_utf8(server().encode(&again).unwrap().into_body()).unwrap();
    assert_eq!(sent.contains("Give the whole answer"), is_whole);
    again
}

#[tokio::test]
#[ignore = "a list takes a small model minutes"]
async fn a_patch_scores_no_lower_than_a_whole_answer() {
    let text = fs::read_to_string(variable("STRUCTOUT_LABELLED")).unwrap();
    let rows = Vec::from_iter(text.lines().map(|line| line.parse::<Value>().unwrap()));
    let count = env::var("STRUCTOUT_SAMPLES").map_or(usize::MAX, |count| count.parse().unwrap());
    let mut lines = String::new();
    let mut drafts = HashMap::new();
    for (id, group) in rows.chunks_exact(RATINGS_IN_A_LIST).take(count).enumerate() {
        let input = String::from_iter(group.iter().map(|row| format!("{}\n", row["input"])));
        let mut list = Value::from_iter(group.iter().map(|row| row["expected"].clone()));
        lines += &format!("{}\n", json!({"id": id, "input": input, "expected": list}));
        list[id % RATINGS_IN_A_LIST]["rating_value"] = "".into();
        drafts.insert(input, list);
    }
    let samples = Sample::<Vec<RuledRating>>::parse_all(&lines).unwrap();
    let mut reports = Vec::new();
    for is_whole in [false, true] {
        let ask = |input: &String| second_request(input, &drafts[input], is_whole);
        let report = eval().run(&samples, ask).await.unwrap();
        println!("\n# {}\n\n{report}", if is_whole { "Whole" } else { "Patch" });
        reports.push(report);
    }
    let comparison = reports[0].compare(&reports[1]).unwrap();
    println!("\n{comparison}");
    assert!(comparison.after >= comparison.before);
}
