//! No examples against four, on a real model and on samples that people labelled.
//!
//! The samples are the RateBook set of the Snips NLU benchmark, which is kept outside the repository.
//! `docs/evaluation.md` has the result and the command.

use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};
use structout::client::Options;
use structout::eval::{Eval, Sample};
use structout::{Client, Request, StructuredOutput, api};

const EXAMPLES: usize = 4;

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

    let api = api::Compatible::new(variable("STRUCTOUT_COMPATIBLE_URL"), "");
    let eval = Eval::new(&Client::with_options(api, Options::new().reasks(0))).concurrency(1);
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
