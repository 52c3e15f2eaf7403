//! A list is never given with a part missing.

use structout::job::Job;
use structout::{CheckError, ErrorKind};

use super::*;

fn limited_to(most: usize) -> Script {
    scripted(move |shown, _| match shown.marked(true).len() > most {
        true => Script::new().truncated(r#"{"duties":[{"#),
        false => saying(duties_in(shown, true)),
    })
}

#[tokio::test(start_paused = true)]
async fn what_is_cut_off_is_halved_however_many_parts_that_hits() {
    let sentences = numbered_duties(1500);
    let text = text_of(&sentences);
    for part_chars in [3000, 1_000_000] {
        let whole = extract(&limited_to(30), part_chars).run(&request::<Contract>(&text)).await;
        assert_eq!(clauses(&whole.unwrap().value), sentences);
    }
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_is_too_long_is_halved() {
    let sentences = numbered_duties(100);
    let script = scripted(|shown, _| match shown.text.len() > 2500 {
        true => Script::new().status(400, "prompt is too long: 9000 tokens > 8000 maximum"),
        false => saying(duties_in(shown, false)),
    });
    let whole = extract(&script, 40_000).run(&request::<Contract>(&text_of(&sentences))).await;
    assert_eq!(clauses(&whole.unwrap().value), sentences);
}

#[tokio::test(start_paused = true)]
async fn a_model_that_never_stops_is_not_paid_for_at_every_size() {
    let text = text_of(numbered_duties(1000));
    let script = limited_to(0);
    let error = extract(&script, 6000).run(&request::<Contract>(&text)).await.unwrap_err();
    assert_eq!(error.reason.kind(), ErrorKind::Truncated);
    assert_eq!(Vec::from_iter(error.unread.iter().map(|it| it.len())), [text.len()]);
    assert!(script.requests().len() < 25, "{}", script.requests().len());
}

#[tokio::test(start_paused = true)]
async fn a_part_that_fails_is_an_error_with_its_range_and_the_rest() {
    let text = text_of(numbered_duties(50));
    let script = scripted(|shown, _| match shown.text[shown.own.clone()].contains("fee 20.") {
        true => Script::new().refusal("No."),
        false => saying(duties_in(shown, false)),
    });
    let error = extract(&script, 300).run(&request::<Contract>(&text)).await.unwrap_err();
    let [range] = &*error.unread else { panic!("{error:?}") };
    assert!(text[range.clone()].contains("fee 20."));
    assert_eq!(error.reason.kind(), ErrorKind::Refused);
    assert!(error.to_string().starts_with(&format!("for the bytes {range:?} of the document")));
    assert!(!format!("{error} {error:?}").contains("Ann"));

    let read: Contract = serde_json::from_str(&error.read).unwrap();
    assert_eq!(read.duties.len() + text[range.clone()].matches('<').count(), 50);
    assert_eq!(error.quotes.len(), read.duties.len());
}

#[tokio::test(start_paused = true)]
async fn a_false_quote_is_asked_again_in_its_part() {
    let sentences = numbered_duties(10);
    let script = scripted(|shown, told| match told.contains("word for word") {
        true => saying(duties_in(shown, false)),
        false => saying(json!({"duties": [{"clause": "Bob shall pay."}]})),
    });
    let whole =
        extract(&script, 200).run(&request::<Contract>(&text_of(&sentences))).await.unwrap();
    assert_eq!(clauses(&whole.value), sentences);
    assert_eq!(script.requests().len(), 2 * whole.parts);
}

#[tokio::test(start_paused = true)]
async fn rules_and_checks_about_the_whole_run_once_on_the_whole() {
    #[derive(Debug, Deserialize, StructuredOutput)]
    struct Bounded {
        #[structout(length(min = 20, max = 30))]
        duties: Vec<Duty>,
    }
    let script = model(|shown| duties_in(shown, false));
    let run = async |count| {
        let request = request::<Bounded>(&text_of(numbered_duties(count)))
            .check(|it| if it.duties.len() % 5 == 0 { Ok(()) } else { Err("no multiple of five") })
            .check_async(async |it: Bounded| match it.duties.len() {
                25 => Err(CheckError::at("/duties", "is unlucky")),
                _ => Ok(()),
            });
        let whole = extract(&script, 200).run(&request).await;
        whole
            .map(|it| it.value.duties.len())
            .map_err(|it| it.reason.violations().unwrap().to_string())
    };
    assert_eq!(run(20).await, Ok(20));
    assert_eq!(run(21).await.unwrap_err(), "no multiple of five");
    assert!(run(25).await.unwrap_err().contains("is unlucky"));
    assert!(run(35).await.unwrap_err().contains("at most 30"));
    assert!(
        script
            .requests()
            .iter()
            .all(|it| !it.body().contains("20 to 30") && !it.body().contains("minItems"))
    );
}

#[tokio::test(start_paused = true)]
async fn a_cap_on_tokens_holds_over_all_rounds() {
    let script = limited_to(30);
    let job = Job::new(&client(&script)).max_total_tokens(100);
    let request = request::<Contract>(&text_of(numbered_duties(1000)));
    let error = Extract::with_job(job).part_chars(20_000).run(&request).await.unwrap_err();
    assert_eq!(error.reason.kind(), ErrorKind::TokenLimit);
    assert_eq!((script.requests().len(), error.usage.total()), (7, 105));
}

#[tokio::test(start_paused = true)]
async fn what_cannot_be_read_in_parts_is_refused_before_it_is_sent() {
    let script = Script::new();
    let no_document = Request::<Vec<String>>::new("m").user("Some text.");
    let error = extract(&script, 5).run(&no_document).await.unwrap_err();
    assert!(error.to_string().contains(".document(…)"), "{error}");
    let plain = Request::text("m").document("text", "Some text.");
    assert_eq!(
        extract(&script, 5).run(&plain).await.unwrap_err().reason.kind(),
        ErrorKind::BadRequest
    );
    assert!(script.requests().is_empty());
}
