//! How well each source of confidence tells right from wrong, and whether a threshold from one half of the
//! samples holds on the other. The server's default temperature must be above 0.

use std::collections::BTreeSet;

use structout::eval::{Calibration, Report};

use super::*;

#[derive(Deserialize, Serialize, StructuredOutput)]
struct Message {
    #[structout(choice = "intents")]
    intent: String,
}

async fn measure<T: StructuredOutput + serde::de::DeserializeOwned>(
    name: &str,
    samples: &[Sample<T>],
    ask: impl Fn(&String) -> Request<T>,
) where
    T: structout::Targets<structout::provider::Compatible>,
{
    let count = env::var("STRUCTOUT_SAMPLES").map_or(usize::MAX, |count| count.parse().unwrap());
    let samples = &samples[..samples.len().min(count)];
    for source in ["probabilities", "agreement"] {
        let ask = |input: &String| match source {
            "agreement" => ask(input).temperature(0).with_agreement(3),
            _ => ask(input).temperature(0).with_confidence(),
        };
        let report = eval().run(samples, ask).await.unwrap();
        let auc = report.calibration().auc().unwrap();
        let curve = report.calibration().curve();
        let quarter = curve.iter().find(|point| point.coverage >= 0.25).unwrap();
        println!("\n# {name}, {source}: score {:.3}, AUC {auc:.3}, {quarter:.3?}", report.score());
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{source}.html"));
        fs::write(path, report.to_html()).unwrap();

        let [first, second] = halves(report);
        for max_error in [0.1, 0.2, 0.3, 0.4, 0.5] {
            match first.threshold(max_error) {
                Ok(it) => println!("{it}. The other half: {:.3?}", second.at(it.min_confidence)),
                Err(error) => println!("{}", error.problem()),
            }
        }
        assert!(auc > 0.6);
    }
}

fn halves(mut report: Report) -> [Calibration; 2] {
    let mut second = report.clone();
    second.samples = report.samples.split_off(report.samples.len() / 2);
    [report.calibration(), second.calibration()]
}

#[tokio::test]
#[ignore = "it takes a small model an hour"]
async fn on_ratings() {
    let samples = Sample::<Rating>::read_all(variable("STRUCTOUT_LABELLED")).unwrap();
    measure("ratings", &samples, |input| request(&[], input)).await;
}

#[tokio::test]
#[ignore = "it takes a small model an hour"]
async fn on_banking() {
    let text = fs::read_to_string(variable("STRUCTOUT_BANKING")).unwrap();
    let intent = |line: &str| {
        line.parse::<Value>().unwrap()["expected"]["intent"].as_str().map(str::to_owned)
    };
    let intents = BTreeSet::from_iter(text.lines().filter_map(intent));
    let start = Request::<Message>::new("local")
        .system("Give the intent of the message to a bank.")
        .choices("intents", &intents)
        .max_tokens(40);
    measure("banking", &Sample::parse_all(&text).unwrap(), |input| start.clone().user(input)).await;
}
