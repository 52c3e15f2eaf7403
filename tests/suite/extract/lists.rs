//! Each item comes out once, in its order and at its place.

use std::sync::{Arc, Mutex};

use structout::Cache;
use structout::api::Api;

use super::*;
use crate::support::Random;

#[tokio::test(start_paused = true)]
async fn a_text_that_fits_is_the_request_as_it_is() {
    let text = text_of(numbered_duties(3));
    let script = model(|shown| duties_in(shown, false));
    let whole = Extract::new(&client(&script)).run(&request::<Contract>(&text)).await.unwrap();
    assert_eq!((whole.value.duties.len(), whole.quotes.len(), whole.parts), (3, 3, 1));
    let ordinary = api::Anthropic::new("key").encode(&request::<Contract>(&text)).unwrap();
    assert_eq!(script.requests().len(), 1);
    assert_eq!(script.requests()[0].body().as_bytes(), ordinary.body());
}

#[tokio::test(start_paused = true)]
async fn items_come_once_each_at_their_places_though_words_recur_and_cuts_divide_them() {
    let mut random = Random(28);
    for round in 0..40 {
        let kinds = random.pick(&[1, 3, 1000]);
        let sentence = |_| format!("<Zoë shall pay.\n\nThe fee is {}.>", random.below(kinds));
        let sentences = Vec::from_iter((0..40).map(sentence));
        let text = text_of(&sentences);
        let script = model(move |shown| duties_in(shown, round % 2 == 0));
        let extract = extract(&script, 20 + random.below(900));
        let whole = extract.run(&request::<Contract>(&text)).await.unwrap();

        assert_eq!(clauses(&whole.value), sentences, "round {round}");
        let starts = Vec::from_iter(whole.quotes.iter().map(|quote| quote.range.start));
        assert_eq!(starts, Vec::from_iter(text.match_indices('<').map(|it| it.0)), "round {round}");
        assert_eq!(whole.quotes[39].pointer, "/duties/39/clause");
        assert_eq!(whole.usage.total(), 15 * script.requests().len() as u64);
    }
}

#[tokio::test(start_paused = true)]
async fn words_that_are_an_item_in_the_context_and_none_in_the_part_come_once() {
    let text = format!("Ann shall pay. {FILLER}\n\nNot so: Ann shall pay. {FILLER}");
    let script = model(|shown| {
        let is_shown = shown.text.starts_with("Ann shall pay.");
        json!({"duties": Value::from_iter(is_shown.then(|| json!({"clause": "Ann shall pay."})))})
    });
    let whole = extract(&script, 60).run(&request::<Contract>(&text)).await.unwrap();
    assert_eq!(Vec::from_iter(whole.quotes.iter().map(|it| it.range.start)), [0]);
}

#[tokio::test(start_paused = true)]
async fn an_item_that_only_a_neighbour_gives_is_kept_and_one_that_it_quotes_otherwise_is_not_doubled()
 {
    let text = text_of(["Ann shall pay the rent.", "Bob shall mend the roof."]);
    let script = model(|shown| {
        let mut clauses = match shown.own.start {
            0 => vec!["Ann shall pay the rent.", "Bob shall mend"],
            _ => vec!["shall pay the rent"],
        };
        // It finds Bob's duty only when that is in its context.
        let context = &shown.text[shown.own.end..];
        clauses.retain(|it| if it.starts_with("Bob") { context } else { &shown.text }.contains(it));
        json!({"duties": Value::from_iter(clauses.iter().map(|it| json!({"clause": it})))})
    });
    let whole = extract(&script, 65).run(&request::<Contract>(&text)).await.unwrap();
    assert_eq!(clauses(&whole.value), ["Ann shall pay the rent.", "Bob shall mend"]);
}

#[tokio::test(start_paused = true)]
async fn items_with_no_quote_are_counted_by_a_reading_with_no_context() {
    let mut random = Random(29);
    for round in 0..30 {
        let kinds = random.pick(&[1, 3, 1000]);
        let sentences = Vec::from_iter((0..40).map(|_| format!("<Fee {}.>", random.below(kinds))));
        let script = model(move |shown| json!({"result": shown.marked(round % 2 == 0)}));
        let text = text_of(&sentences);
        let whole =
            extract(&script, 60 + random.below(600)).run(&request::<Vec<String>>(&text)).await;
        assert_eq!(whole.unwrap().value, sentences, "round {round}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_item_with_no_quote_across_a_cut_comes_once() {
    let sentences = Vec::from_iter((0..20).map(|number| format!("<Pay.\n\nFee {number}.>")));
    for strays in [false, true] {
        let script = model(move |shown| json!({"result": shown.marked(strays)}));
        let whole = extract(&script, 50).run(&request::<Vec<String>>(&text_of(&sentences))).await;
        assert_eq!(whole.unwrap().value, sentences);
    }
}

#[tokio::test(start_paused = true)]
async fn a_model_that_keeps_to_its_part_is_asked_once_for_each_and_the_start_can_be_cached() {
    let text = text_of(numbered_duties(100));
    let script = model(|shown| duties_in(shown, false));
    let request = request::<Contract>(&text).cache(Cache::OneHour).user("Go.");
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    let extract = extract(&script, 1000).on_progress(move |it| log.lock().unwrap().push(it));
    let whole = tokio::spawn(async move { extract.run(&request).await }).await.unwrap().unwrap();
    assert_eq!((whole.value.duties.len(), script.requests().len()), (100, whole.parts));

    let bodies =
        Vec::from_iter(script.requests().iter().map(|it| it.body().parse::<Value>().unwrap()));
    for body in &bodies {
        let parts = body["messages"][0]["content"].as_array().unwrap();
        assert_eq!(parts[0], bodies[0]["messages"][0]["content"][0]);
        assert_eq!(parts[0]["cache_control"]["ttl"], "1h");
        assert_eq!(body.to_string().matches("cache_control").count(), 1);
        assert_eq!(parts.last().unwrap()["text"], "Go.");
    }
    let seen = seen.lock().unwrap();
    assert!(seen.is_sorted_by_key(|it| it.read_bytes));
    let last = seen.last().unwrap();
    assert_eq!((seen[0].read_bytes, last.read_bytes, last.usage), (0, text.len(), whole.usage));
}

#[tokio::test(start_paused = true)]
async fn a_blank_text_of_any_length_has_no_items() {
    let script = model(|shown| duties_in(shown, false));
    let whole = extract(&script, 10).run(&request::<Contract>(&" \r\n".repeat(50))).await.unwrap();
    assert_eq!((whole.value.duties.len(), script.requests().len()), (0, 1));
}

#[tokio::test(start_paused = true)]
async fn a_cut_can_divide_a_word() {
    let script = model(|shown| duties_in(shown, false));
    let whole = extract(&script, 2).run(&request::<Contract>("<abcde>")).await.unwrap();
    assert_eq!(clauses(&whole.value), ["<abcde>"]);
}
