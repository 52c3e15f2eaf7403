//! The threshold's guarantee, in a seeded simulation where the true error rate is known.

use structout::eval::{Eval, Report, Sample, Verdict};

use super::*;
use crate::support::Random;

async fn scored<T>(expected: Value, answer: &str) -> Report
where
    T: structout::Targets<structout::provider::OpenAi> + serde::de::DeserializeOwned,
{
    let samples = Sample::<T>::parse_all(
        &json!({"id": "a", "input": "Go.", "expected": expected}).to_string(),
    );
    let client = structout::Client::new(api::OpenAiChat::new("key")).transport(saying(&[answer]));
    let ask = |text: &String| Request::new("m").user(text).with_confidence();
    Eval::new(&client).run(&samples.unwrap(), ask).await.unwrap()
}

#[tokio::test]
async fn each_verdict_has_the_confidence_of_what_the_answer_has_there() {
    let item = |team, severity| json!({"team": team, "severity": severity});
    let answer = r#"{"result":[{"team":|"b"@0.9|,"severity":|5@0.8|},{"team":|"x"@0.7|,"severity":|0@0.6|},null]}"#;
    let report = scored::<Vec<Option<Route>>>(json!([item("a", 1), item("b", 2)]), answer).await;
    let rounded = |it: &structout::eval::ScoredValue| {
        json!([it.pointer, it.verdict, it.confidence.map(|it| (it * 10.0).round())])
    };
    let expected = json!([
        ["/0/team", "missed", null],
        ["/0/severity", "missed", null],
        ["/1/team", "right", 9.0],
        ["/1/severity", "wrong", 8.0],
        ["/-/team", "invented", 7.0],
        ["/-/severity", "invented", 6.0],
        ["/-", "invented", 10.0],
    ]);
    assert_eq!(Value::from_iter(report.samples[0].values.iter().map(rounded)), expected);
    assert!(report.to_html().contains(">from 0.600</text>"));
    assert_eq!(
        serde_json::from_str::<Report>(&json!(report).to_string()).unwrap().calibration().auc(),
        Some(0.75)
    );

    let report = scored::<Option<Route>>(item("a", 1), r#"{"result":|null@0.5|}"#).await;
    assert!(report.samples[0].values.iter().all(|it| it.confidence == Some(0.5)));
}

fn uniform(random: &mut Random) -> f64 {
    (random.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30)
}

/// A run in which a value of confidence `c` is wrong with the chance `slope * (1 - c)`. Confidences are uniform,
/// so a threshold `t` has the error `slope * (1 - t) / 2`. All values of a sample share their luck.
fn simulated(
    template: &Report,
    samples: usize,
    values: usize,
    slope: f64,
    random: &mut Random,
) -> Report {
    let mut report = template.clone();
    let sample = |_| {
        let mut sample = template.samples[0].clone();
        let (confidence, luck) = (uniform(random), uniform(random));
        sample.values[0].confidence = Some(confidence);
        sample.values[0].verdict =
            if luck < slope * (1.0 - confidence) { Verdict::Wrong } else { Verdict::Right };
        sample.values = vec![sample.values[0].clone(); values];
        sample
    };
    report.samples = (0..samples).map(sample).collect();
    report
}

#[tokio::test]
async fn the_promised_error_rate_holds_as_often_as_stated() {
    let template = scored::<bool>(json!(true), r#"{"result":true}"#).await;
    let runs = std::env::var("STRUCTOUT_RUNS").map_or(60, |runs| runs.parse().unwrap());
    let mut random = Random(29);
    for (values, certainty) in [(1, 0.95), (1, 0.5), (7, 0.95), (7, 0.5)] {
        let mut broken = 0;
        let mut naive_broken = 0;
        let mut coverage = 0.0;
        for _ in 0..runs {
            let calibration = simulated(&template, 600, values, 0.3, &mut random).calibration();
            let is_broken = |threshold: f64| usize::from(0.3 * (1.0 - threshold) / 2.0 > 0.1);
            let naive = calibration.curve().into_iter().rfind(|point| point.error <= Some(0.1));
            naive_broken += is_broken(naive.unwrap().threshold);
            if let Ok(threshold) = calibration.certainty(certainty).threshold(0.1) {
                broken += is_broken(threshold.min_confidence);
                coverage += (1.0 - threshold.min_confidence) / runs as f64;
            }
        }
        println!(
            "{values} values, {certainty}: {broken} broken ({naive_broken} naive) of {runs}, coverage {coverage:.3}"
        );
        assert!(broken as f64 <= (1.0 - certainty) * runs as f64);
        assert!(naive_broken > runs / 3 && coverage > 0.05);
    }
}

#[tokio::test]
async fn too_few_samples_are_said_to_be() {
    let template = scored::<bool>(json!(true), r#"{"result":true}"#).await;
    let flawless = |samples| {
        let mut report = template.clone();
        report.samples = vec![template.samples[0].clone(); samples];
        report.threshold(0.02)
    };
    let problem = "251 samples are too few to show at most 2% wrong with a certainty of 95%, which takes at least 252";
    assert_eq!(flawless(251).unwrap_err().problem(), problem);
    let sentence =
        "For at most 2% wrong (95% certain), accept a confidence of 0 or more, which covers 100.0%";
    assert_eq!(flawless(252).unwrap().to_string(), sentence);

    let poor = simulated(&template, 400, 1, 100.0, &mut Random(1));
    assert!(poor.threshold(0.02).unwrap_err().problem().contains("show no threshold"));
    for max_error in [0.0, 2.0, f64::NAN] {
        assert_eq!(poor.threshold(max_error).unwrap_err().kind(), ErrorKind::Eval);
    }
    assert!(
        poor.calibration_of("/other")
            .threshold(0.5)
            .unwrap_err()
            .problem()
            .contains("no scored value")
    );
}

#[tokio::test]
async fn neither_what_answers_lack_nor_their_length_hides_mistakes() {
    let short = scored::<Vec<u8>>(json!([1]), r#"{"result":[|1|]}"#).await;
    let mixed = |other: &Report, others: usize| {
        let mut report = short.clone();
        report.samples = vec![short.samples[0].clone(); 600 - others];
        report.samples.extend(vec![other.samples[0].clone(); others]);
        report
    };
    let lacking = scored::<Vec<u8>>(json!(vec![1; 30]), r#"{"result":[|2|]}"#).await;
    assert!(mixed(&lacking, 120).calibration().at(0.0).error.unwrap() > 0.199);
    assert!(mixed(&lacking, 120).threshold(0.05).is_err());

    let long = scored::<Vec<u8>>(json!([]), &json!({"result": vec![2; 100]}).to_string()).await;
    assert!(mixed(&long, 10).calibration().at(0.0).error.unwrap() < 0.02);
    assert!(mixed(&long, 10).threshold(0.1).is_err());
}

#[tokio::test]
async fn the_fewest_samples_that_are_named_are_enough_for_answers_with_several_values() {
    let template = scored::<Vec<u8>>(json!([1, 2]), r#"{"result":[1,2]}"#).await;
    let flawless = |samples| {
        let mut report = template.clone();
        report.samples = vec![template.samples[0].clone(); samples];
        report.threshold(0.02)
    };
    let error = flawless(300).unwrap_err();
    let fewest: usize = error.problem().rsplit(' ').next().unwrap().parse().unwrap();
    assert!(flawless(fewest - 1).is_err());
    assert!(flawless(fewest).unwrap().to_string().contains("each answer counting equally"));
}
