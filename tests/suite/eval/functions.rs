//! Scoring an agent or a pipeline.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::{BoxFuture, try_join_all};
use serde::{Deserialize, Serialize};
use serde_json::json;
use structout::client::{Body, Transport};
use structout::eval::{Eval, Sample};
use structout::testing::Script;
use structout::{Client, Error, ErrorKind, Request, StructuredOutput, Tools, api};

use super::recording::new_file;

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Rating {
    #[structout(range(max = 5))]
    stars: u8,
}

#[derive(Deserialize, Tools)]
enum Shop {
    /// Fetches the review.
    Fetch {},
}

/// Samples that each expect five stars.
fn samples<T: StructuredOutput>(inputs: &[&str]) -> Vec<Sample<T>> {
    let sample = |(id, input)| json!({"id": id, "input": input, "expected": {"stars": 5}});
    let array = serde_json::Value::from_iter(inputs.iter().enumerate().map(sample));
    Sample::parse_all(&array.to_string()).unwrap()
}

async fn rate(text: &str) -> Result<Rating, Error> {
    tokio::time::sleep(Duration::from_millis(30)).await;
    match text {
        "down" => Err(Error::new(ErrorKind::Transport, "the index is down", "try later")),
        _ => match text.parse() {
            Ok(stars) => Ok(Rating { stars }),
            Err(_) => Err(Error::new(ErrorKind::Invalid, "no rating was found", "look closer")),
        },
    }
}

#[tokio::test(start_paused = true)]
async fn any_async_function_is_scored_and_its_errors_count_by_their_kind() {
    let run = async {
        let samples = samples(&["5", "4", "9", "none", "down"]);
        Eval::without_client().run_fn(&samples, |text| rate(text)).await
    };
    let report = tokio::spawn(run).await.unwrap().unwrap();
    let headlines = "Score: 25.0%, with 1 of 4 samples all right
Not scored: 1 of 5 samples (1 transport)
No answer: 2 invalid
Tokens: not reported
Latency: median 30 ms";
    assert!(report.to_string().starts_with(headlines), "{report}");
}

#[tokio::test(start_paused = true)]
async fn samples_run_at_the_same_time_up_to_the_limit_and_keep_their_order() {
    let running = Cell::new(0);
    let most = Cell::new(0);
    let function = async |text: &String| {
        running.set(running.get() + 1);
        most.set(most.get().max(running.get()));
        let stars = text.parse().unwrap();
        tokio::time::sleep(Duration::from_secs(u64::from(stars))).await;
        running.set(running.get() - 1);
        Ok(Rating { stars })
    };
    let samples = samples(&["5", "4", "3", "2", "1"]);
    let report = Eval::without_client().concurrency(3).run_fn(&samples, function).await.unwrap();
    assert_eq!(most.get(), 3);
    let answers = Vec::from_iter(report.samples.iter().map(|it| it.answer["stars"].clone()));
    assert_eq!(answers, [5, 4, 3, 2, 1]);
}

#[tokio::test]
async fn a_value_that_serializes_in_another_form_is_an_error_and_no_score() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Renamed {
        #[serde(rename(serialize = "points"))]
        stars: u8,
    }

    let samples = samples(&["a"]);
    let eval = Eval::without_client();
    let error = eval.run_fn(&samples, async |_| Ok(Renamed { stars: 5 })).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Eval);
    assert!(error.to_string().contains(r#"must not have the key "points""#), "{error}");
}

/// Takes a while over each response, so that the calls of one sample overlap.
struct Slow(Script);

impl Transport for Slow {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
    ) -> BoxFuture<'_, std::io::Result<http::Response<Body>>> {
        Box::pin(async {
            let response = self.0.send(request).await;
            tokio::time::sleep(Duration::from_millis(10)).await;
            response
        })
    }
}

/// Fetches the review with a tool, and takes the highest of three votes on it.
async fn agent(client: Client<api::Anthropic>, text: &str) -> Result<Rating, Error> {
    let fetch = Request::text("model").user(text).tools::<Shop>();
    let review = client.run(&fetch, async |Shop::Fetch {}| Ok("Fetched.")).await?.value;
    let vote = Request::<Rating>::new("judge").user(review);
    let votes = try_join_all([(); 3].map(|()| client.send(&vote))).await?;
    Ok(Rating { stars: votes.iter().map(|vote| vote.value.stars).max().unwrap() })
}

#[tokio::test(start_paused = true)]
async fn an_agent_is_recorded_and_replayed_with_its_concurrent_calls() {
    let stars = |count: u8| json!({"stars": count}).to_string();
    let votes = Script::new().answer(stars(3)).status(529, "").answer(stars(4)).answer(stars(5));
    let script = Script::from_fn(move |request| match request.last_user_text() {
        "Good." => votes.clone(),
        "good" if request.body().contains("Fetched.") => Script::new().answer("Good."),
        _ => Script::new().calls([("fetch", "{}")]),
    });
    let path = new_file("agent");
    let client = Client::new(api::Anthropic::new("key")).transport(Slow(script));
    let eval = Eval::new(&client).record(&path);
    let run = async move {
        let samples = samples(&["good", "endless"]);
        eval.run_with_client(&samples, |client, text| agent(client, text)).await
    };
    let live = tokio::spawn(run).await.unwrap().unwrap();
    assert_eq!((live.score(), live.failures.get("step_limit")), (0.5, Some(&1)));
    assert_eq!(live.samples[0].latency_ms, 50);

    let keyless = Client::new(api::Anthropic::new("")).transport(Script::new());
    let eval = Eval::new(&keyless).replay(&path);
    let samples = samples(&["good", "endless"]);
    let replayed = eval.run_with_client(&samples, |client, text| agent(client, text)).await;
    assert_eq!(replayed.unwrap(), live);

    // A function that swallows the error of a request that was not recorded does not hide it.
    let stubborn =
        async |client, _: &String| agent(client, "new").await.or(Ok(Rating { stars: 5 }));
    let error = eval.run_with_client(&samples, stubborn).await.unwrap_err();
    assert!(error.problem().starts_with("the recording lacks a request"));

    let error = eval.run_fn(&samples, |text| rate(text)).await.unwrap_err();
    assert!(error.problem().starts_with("`run_fn` cannot record or replay"));
}

#[tokio::test]
async fn a_field_that_is_not_serialized_is_scored_as_its_default() {
    #[derive(Deserialize, Serialize, StructuredOutput)]
    struct Tagged {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        tags: Vec<String>,
    }

    let samples = Sample::<Tagged>::parse_all(r#"{"id":1,"input":"a","expected":{"tags":[]}}"#);
    let samples = samples.unwrap();
    let eval = Eval::without_client();
    let report = eval.run_fn(&samples, async |_| Ok(Tagged { tags: Vec::new() })).await.unwrap();
    assert_eq!(report.score(), 1.0);
}
